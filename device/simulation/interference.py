"""What enrolment and probe may share besides the palm. None of it may admit a stranger.

Each case takes a frame and a random generator. A pattern is the same in every frame of one size,
as it would be on one reader; the generator draws only what changes between frames.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import cv2
import numpy as np

from device.recognition.arrays import Floats, Grey
from device.simulation.holding import Rng, develop

Case = Callable[[Grey, Rng], Grey]


def flicker(frame: Grey, rng: Rng, depth: float, rows: float, drifting: bool = False) -> Grey:
    """Mains light on a rolling shutter."""
    phase = rng.uniform(0, 2 * np.pi) if drifting else 0
    return develop(frame * (1 + depth * np.sin(_along(frame, 90) * 2 * np.pi / rows + phase)), rng)


def blinds(frame: Grey, rng: Rng, depth: float, drifting: bool = False) -> Grey:
    """Shadows that bend a little, as they do over a hand."""
    place = _along(frame, 70) + 4 * np.sin(_along(frame, 160) / 45)
    return develop(frame * _bars(place + drifting * rng.uniform(0, 23), 23, depth), rng)


def mesh(frame: Grey, rng: Rng, depth: float) -> Grey:
    shade = _bars(_along(frame, 20), 14, depth) * _bars(_along(frame, 110), 14, depth)
    return develop(frame * shade, rng)


def grime(frame: Grey, rng: Rng, depth: float, grain_px: float) -> Grey:
    """A film over the whole window; `depth` is its standard deviation."""
    return develop(frame * (1 + depth * _mottle(frame.shape, grain_px)), rng)


def specks(frame: Grey, rng: Rng, depth: float) -> Grey:
    """Dust on about a fortieth of the window."""
    return develop(frame * (1 - depth * np.clip(3 * (_mottle(frame.shape, 2.5) - 2), 0, 1)), rng)


def scratches(frame: Grey, rng: Rng, count: int) -> Grey:
    fixed = np.random.default_rng(1)
    lines = np.zeros(frame.shape, np.float32)
    for start, end in fixed.uniform(0, frame.shape[::-1], (count, 2, 2)).astype(int):
        cv2.line(lines, start, end, fixed.uniform(0.05, 0.2), 2)
    return develop(frame * (1 - cv2.GaussianBlur(lines, (0, 0), 1)), rng)


def pattern_noise(frame: Grey, rng: Rng, depth: float) -> Grey:
    """Each pixel and each column of the sensor has a gain of its own."""
    pixels = _mottle(frame.shape, 0.3)
    return develop(frame * (1 + depth * (pixels + 0.5 * pixels[0])), rng)


def blur(frame: Grey, rng: Rng, sigma_px: float) -> Grey:
    return develop(cv2.GaussianBlur(frame.astype(np.float32), (0, 0), sigma_px), rng)


def smear(frame: Grey, rng: Rng, length_px: int) -> Grey:
    """Movement during the exposure."""
    return develop(cv2.blur(frame.astype(np.float32), (length_px, 1)), rng)


def saturation(frame: Grey, rng: Rng, share: float) -> Grey:
    """Exposed so that `share` of the hand is pure white."""
    hand = frame[frame > cv2.threshold(frame, 0, 1, cv2.THRESH_OTSU)[0]]
    return develop(frame * (255 / np.quantile(hand, 1 - share)), rng)


def glove(frame: Grey, rng: Rng, knit: float = 0.0) -> Grey:
    """The hand's outline and broad shading, with nothing of the skin."""
    hand = cv2.threshold(frame, 0, 1, cv2.THRESH_OTSU)[1].astype(np.float32)
    soften = partial(cv2.GaussianBlur, ksize=(0, 0), sigmaX=max(frame.shape) / 40)
    cloth = soften(frame * hand) / (soften(hand) + 1e-3)
    cloth *= _bars(_along(frame, rng.normal(0, 5)), 9, knit)
    return develop(np.where(hand > 0, cloth, frame), rng)


def _both(first: Case, second: Case) -> Case:
    return lambda frame, rng: second(first(frame, rng), rng)


# Owners must still get in through these.
MILD: dict[str, Case] = {
    "flicker 4 %": partial(flicker, depth=0.04, rows=16),
    "flicker 4 %, drifting": partial(flicker, depth=0.04, rows=28, drifting=True),
    "blur 1.5 px": partial(blur, sigma_px=1.5),
    "grime 1 %": partial(grime, depth=0.01, grain_px=3),
    "smudges 2 %": partial(grime, depth=0.02, grain_px=6),
    "dust": partial(specks, depth=0.2),
    "12 scratches": partial(scratches, count=12),
    "pattern noise 1 %": partial(pattern_noise, depth=0.01),
}
SEVERE: dict[str, Case] = {
    "flicker 20 %": partial(flicker, depth=0.2, rows=11),
    "blinds": partial(blinds, depth=0.3),
    "blinds, drifting": partial(blinds, depth=0.3, drifting=True),
    "mesh": partial(mesh, depth=0.2),
    "grime 2 %": partial(grime, depth=0.02, grain_px=3),
    "grime 5 %": partial(grime, depth=0.05, grain_px=3),
    "fine grime 15 %": partial(grime, depth=0.15, grain_px=1.5),
    "80 scratches": partial(scratches, count=80),
    "pattern noise 6 %": partial(pattern_noise, depth=0.06),
    "blur 3 px": partial(blur, sigma_px=3),
    "blur 6 px": partial(blur, sigma_px=6),
    "movement": partial(smear, length_px=21),
    "saturation": partial(saturation, share=0.45),
    "glove": glove,
    "knitted glove": partial(glove, knit=0.15),
    "glove behind grime": _both(glove, partial(grime, depth=0.03, grain_px=3)),
}


def _along(frame: Grey, degrees: float) -> Floats:
    """Each pixel's distance along a direction; 0° is to the right and 90° down."""
    rows, columns = (np.arange(size, dtype=np.float32) for size in frame.shape)
    turn = np.float32(np.radians(degrees))
    return np.add.outer(rows * np.sin(turn), columns * np.cos(turn))


def _bars(place: Floats, period_px: float, depth: float) -> Floats:
    return 1 - depth * np.clip(0.5 + 1.5 * np.sin(place * 2 * np.pi / period_px), 0, 1)


@lru_cache(maxsize=4)
def _mottle(shape: tuple[int, ...], grain_px: float) -> Floats:
    noise = np.random.default_rng(0).standard_normal(shape, np.float32)
    mottle = cv2.GaussianBlur(noise, (0, 0), grain_px)
    return mottle / mottle.std()
