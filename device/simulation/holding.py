"""Turns a frame of a well-presented hand into the same hand as people really hold it.

Every case takes the frame, its landmarks and a random generator. Places on the hand are given in
spans (the distance between the outer finger valleys): x across, y toward the wrist, and 0 midway
between those valleys. Strengths are guesses, compared by eye with real frames.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats, Grey
from device.recognition.landmarks import Landmarks
from device.simulation.skin import smooth_noise

Rng = np.random.Generator
Case = Callable[[Grey, Landmarks, Rng], Grey]
Size = tuple[int, int]

_CAMERA_SPANS = 4.0  # a lens about 17 cm from the palm


def rotated(frame: Grey, marks: Landmarks, rng: Rng, border: int) -> Grey:
    return _reframe(frame, marks, np.exp(1j * rng.uniform(0, 2 * np.pi)), border=border)


def resized(frame: Grey, marks: Landmarks, rng: Rng, scale: float) -> Grey:
    """Nearer or farther. Shrinking averages the sensor's noise away, so some is put back."""
    if scale >= 1:
        return _reframe(frame, marks, scale)
    return develop(_reframe(cv2.GaussianBlur(frame, (0, 0), 0.35 / scale), marks, scale), rng)


def cut_off(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """The frame ends just past the finger valleys, and takes off the thumb or the palm's edge."""
    reach = rng.uniform(0.2, 0.4)
    left, right = rng.permutation([0.9, 3.0])
    corners = _to_frame(marks, np.array([-left + 0.7j, right + 0.7j, -(0.14 + reach) * 1j, 4j]))
    points = np.vstack([np.column_stack([corners.real, corners.imag]), marks.valleys])
    (x0, y0), (x1, y1) = np.maximum(points.min(axis=0), 0).astype(int), points.max(axis=0)
    return frame[y0 : int(y1), x0 : int(x1)].copy()


def close_up(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """As in a box sensor: finger roots only, little of the thumb, light fading to the edges."""
    size = (800, 600)
    span = _span(marks)
    turn = np.exp(1j * (rng.uniform(-0.2, 0.2) - np.pi / 2))
    near = _reframe(frame, marks, turn * rng.uniform(290, 340) / span, size)
    away = np.abs(_grid(near) - complex(*size) / 2 - complex(*rng.normal(0, 25, 2))) / 400
    return develop(near * (190 / _palm_level(frame, marks)) / (1 + away**2) ** 2, rng)


def tilted(frame: Grey, marks: Landmarks, rng: Rng, degrees: float) -> Grey:
    """The hand as a plane, tilted about any axis in it; its nearer side is brighter."""
    axis = rng.uniform(0, 2 * np.pi)
    turn = np.radians(degrees) * np.array([np.cos(axis), np.sin(axis), 0])
    tilt = np.eye(3)
    tilt[:, :2] = cv2.Rodrigues(turn)[0][:, :2]
    tilt[2, :2] /= _CAMERA_SPANS * abs(_span(marks))
    away = _grid(frame) - complex(*marks.centre)
    distance = np.maximum(1 + tilt[2, 0] * away.real + tilt[2, 1] * away.imag, 0.5)
    about = np.eye(3)
    about[:2, 2] = marks.centre
    lit = develop(frame * np.cos(np.radians(degrees)) / distance**2, rng)
    return _warp(lit, about @ tilt @ np.linalg.inv(about), frame.shape[::-1], cv2.BORDER_CONSTANT)


def fingers_moved(frame: Grey, marks: Landmarks, rng: Rng, gaps: float) -> Grey:
    """Scales the gaps between the fingers, row by row; at 0 only their shaded edges part them."""
    span_px, half_width, height = 160, 480, 400
    across, up = np.meshgrid(np.arange(-half_width, half_width), np.arange(height))
    upright = _to_frame(marks, (across - 1j * up) / span_px).astype(np.complex64)
    skin = cv2.remap(_skin(frame, marks), upright.real, upright.imag, cv2.INTER_LINEAR)
    moved = np.clip((up / span_px - 0.05) / 0.3, 0, 1)  # the webs stay where they are
    placed = np.cumsum(1 + (max(gaps, 0.02) - 1) * moved * (1 - skin), axis=1)
    placed -= placed[:, half_width, None]
    source = np.array([np.interp(across[0], row, across[0]) for row in placed], np.float32)
    at = _on_hand(frame, marks) * span_px
    shifted = cv2.remap(source, at.real + half_width, -at.imag, cv2.INTER_LINEAR, None, 1)
    at = _to_frame(marks, (np.where(at.imag < 0, shifted, at.real) + 1j * at.imag) / span_px)
    at = at.astype(np.complex64)
    return cv2.remap(frame, at.real, at.imag, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def fingers_together(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """Touching fingers light each other's edges: on a Pi camera, lines 10 to 50 % dark are left."""
    closed = fingers_moved(frame, marks, rng, gaps=0.0)
    filled = cv2.morphologyEx(closed, cv2.MORPH_CLOSE, _square(abs(_span(marks)) / 4))
    at = _on_hand(frame, marks)
    fingers = np.clip(1 - at.imag / 0.1, 0, 1) * (np.abs(at.real) < 0.75)
    return develop(closed + rng.uniform(0.4, 0.7) * fingers * (filled - closed), rng)


def sleeve(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """Folded cloth, wider than the palm and often brighter, up to the heel of the hand."""
    at = _on_hand(frame, marks)
    folds = _bumps(frame, marks, rng, 0.35)
    cloth = (at.imag + 0.05 * folds > rng.uniform(1.8, 2.1)) & (np.abs(at.real) < 1.35)
    shade = _palm_level(frame, marks) * rng.uniform(0.7, 1.6) * (1 + 0.15 * folds)
    return develop(np.where(cloth, shade, frame), rng)


def watch_and_rings(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """A strap with a buckle, and a dark or glinting ring on each of the two middle fingers."""
    at, level = _on_hand(frame, marks), _palm_level(frame, marks)
    worn = frame.astype(np.float32)
    worn[(np.abs(at.imag - 2.3) < 0.22) & (np.abs(at.real) < 0.9)] = 0.2 * level
    worn[np.abs(at - 2.3j) < 0.17] = 255
    on_skin = _skin(frame, marks) > 0.5
    for finger in (-0.27, 0.27):
        ring = np.abs(at.imag + rng.uniform(0.22, 0.35)) < 0.06
        worn[ring & (np.abs(at.real - finger) < 0.27) & on_skin] = level * rng.choice([0.25, 1.8])
    return develop(cv2.GaussianBlur(worn, (0, 0), 0.7), rng)


def clutter_and_glare(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """A room behind the hand, in places as bright as skin; lamps in view; a hot spot."""
    level, span_px = _palm_level(frame, marks), abs(_span(marks))
    room = np.full(frame.shape, 0.25 * level, np.float32)
    for shade in [*rng.uniform(0.05, 0.6, 26), *rng.uniform(0.6, 1.0, 4), 3, 3]:
        start = rng.uniform(0, frame.shape[::-1])
        end = start + rng.normal(0, span_px, 2)
        thickness = 1 + int(span_px * rng.uniform(0.1, 1) ** 2)
        cv2.line(room, start.astype(int), end.astype(int), float(shade * level), thickness)
    skin = _skin(frame, marks)
    scene = frame * skin + cv2.GaussianBlur(room, (0, 0), span_px / 80) * (1 - skin)
    spot = np.abs(_on_hand(frame, marks) - complex(rng.normal(0, 0.4), rng.uniform(1, 2)))
    return develop(scene * (0.55 + 0.65 * np.exp(-(spot**2) / 2)) * 190 / level, rng)


def cold(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """Veins at half their contrast, over undiminished noise."""
    span_px = abs(_span(marks))
    grey = frame.astype(np.float32)
    veins = cv2.GaussianBlur(grey, (0, 0), span_px / 150) - cv2.GaussianBlur(
        grey, (0, 0), span_px / 14
    )
    palm = cv2.erode(_skin(frame, marks), _square(span_px / 4))
    return develop(grey - 0.5 * veins * cv2.GaussianBlur(palm, (0, 0), span_px / 20), rng)


def wet(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """A patchy sheen that veils the veins, and drops that glint."""
    sheen = 0.08 * np.clip(_bumps(frame, marks, rng, 0.4), 0, 1.5)
    glints = np.clip(_bumps(frame, marks, rng, 0.04) - 2.2, 0, 0.6)
    shine = (sheen + glints) * _palm_level(frame, marks) * _skin(frame, marks)
    return develop(frame * (0.92 - sheen) + 1.5 * shine, rng)


def dirty(frame: Grey, marks: Landmarks, rng: Rng) -> Grey:
    """Smudges over a sixth of the skin, darker than most veins, and specks of grit."""
    smudges = 0.15 * np.clip(_bumps(frame, marks, rng, 0.25) - 0.8, 0, 1)
    specks = np.clip(_bumps(frame, marks, rng, 0.03) - 2.2, 0, 0.4)
    return develop(frame * (1 - (smudges + specks) * _skin(frame, marks)), rng)


CASES: dict[str, Case] = {
    "any rotation, black border": partial(rotated, border=cv2.BORDER_CONSTANT),
    "any rotation, smeared border": partial(rotated, border=cv2.BORDER_REPLICATE),
    "half size": partial(resized, scale=0.5),
    "1.5 times the size": partial(resized, scale=1.5),
    "fingers together": fingers_together,
    "fingers spread": partial(fingers_moved, gaps=1.8),
    "fingers cut off": cut_off,
    "close, light fading": close_up,
    "sleeve": sleeve,
    "watch and rings": watch_and_rings,
    "tilted 20 degrees": partial(tilted, degrees=20),
    "clutter and glare": clutter_and_glare,
    "cold": cold,
    "wet": wet,
    "dirty": dirty,
}


def _span(marks: Landmarks) -> complex:
    return complex(*marks.valleys[-1]) - complex(*marks.valleys[0])


def _to_frame(marks: Landmarks, at: NDArray[np.complex128]) -> NDArray[np.complex128]:
    return complex(*marks.valleys[0]) + (at + 0.5) * _span(marks)


def _square(side_px: float) -> Grey:
    return np.ones((int(side_px) | 1,) * 2, np.uint8)


def _grid(frame: Grey) -> NDArray[np.complex64]:
    rows, columns = frame.shape
    return np.add.outer(1j * np.arange(rows), np.arange(columns)).astype(np.complex64)


def _on_hand(frame: Grey, marks: Landmarks) -> NDArray[np.complex64]:
    """Each pixel's place on the hand."""
    return ((_grid(frame) - complex(*marks.valleys[0])) / _span(marks) - 0.5).astype(np.complex64)


def _palm_level(frame: Grey, marks: Landmarks) -> float:
    return float(np.median(cv2.getRectSubPix(frame, (int(marks.size_px / 2),) * 2, marks.centre)))


def _skin(frame: Grey, marks: Landmarks) -> Floats:
    """1 on the hand and 0 on a dark background."""
    dark = float(np.percentile(frame[::8, ::8], 20))
    share = (cv2.blur(frame, (3, 3)) - np.float32(dark)) / (_palm_level(frame, marks) - dark + 1)
    return np.clip((share - 0.15) / 0.1, 0, 1).astype(np.float32)


def _bumps(frame: Grey, marks: Landmarks, rng: Rng, spans: float) -> Floats:
    """Smooth noise whose bumps are about `spans` wide."""
    side = max(frame.shape)
    cells = max(2, int(side / (spans * abs(_span(marks)))))
    return smooth_noise(rng, cells, (side, side))[: frame.shape[0], : frame.shape[1]]


def _reframe(
    frame: Grey,
    marks: Landmarks,
    turn_and_scale: complex,
    size: Size | None = None,
    border: int = cv2.BORDER_CONSTANT,
) -> Grey:
    """Turns and scales the hand about its upper palm, which lands in the middle of the frame."""
    size = size or (frame.shape[1], frame.shape[0])
    z = complex(turn_and_scale)
    shift = complex(*size) / 2 - z * _to_frame(marks, np.array([0.6j]))[0]
    moved = np.array([[z.real, -z.imag, shift.real], [z.imag, z.real, shift.imag], [0, 0, 1]])
    return _warp(frame, moved, size, border)


def _warp(frame: Grey, homography: NDArray[np.float64], size: tuple[int, ...], border: int) -> Grey:
    return cv2.warpPerspective(frame, homography, size, borderMode=border)


def develop(scene: NDArray[np.generic], rng: Rng) -> Grey:
    """An altered scene as a frame again, with a little fresh noise."""
    noise = 0.7 * rng.standard_normal(scene.shape, np.float32)
    return np.clip(scene.astype(np.float32) + noise + 0.5, 0, 255).astype(np.uint8)
