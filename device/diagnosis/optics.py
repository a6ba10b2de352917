"""How well the camera is aimed, focused and lit. These only advise; none refuses a frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from device.recognition.arrays import Grey
from device.recognition.crop import Crop
from device.service.frames import LEAST_OWN_LIGHT, WELL_EXPOSED, Pair

# Sharp hands from four real cameras measured 0.26 to 0.43; blurred by two ROI pixels, under 0.22.
LEAST_SHARPNESS = 0.23
# Their frames had bands of at most 1.1 %; with 2 % added, 1.6 % or more.
MOST_BANDING = 0.015
PALM_SHARE = (0.25, 0.65)  # of the frame's shorter side; real scanners have 0.27 to 0.6

_LEAST_HAND_SHARE = 0.05  # of the frame
_FINGER_ROOTS = 35  # ROI pixels beyond its top edge
_BAND_COLUMNS, _BAND_ROWS = 48, 40


@dataclass(frozen=True)
class Gauge:
    name: str
    value: float
    scale: float  # the gauge runs from 0 to this
    good: tuple[float, float]
    reading: str
    advice: str | None  # None while all is well


def outshone(pair: Pair) -> bool:
    """Whether something in view is bright without the array, as a screen or a sunlit hand is."""
    return bool((pair.unlit >= WELL_EXPOSED[0]).mean() > _LEAST_HAND_SHARE)


def gauges(pair: Pair, crop: Crop) -> list[Gauge]:
    return [distance(crop), focus(crop), exposure(pair, crop), flicker(pair)]


def distance(crop: Crop) -> Gauge:
    share = crop.landmarks.size_px / min(crop.frame_size)
    advice = _outside(share, PALM_SHARE, "move the hand closer", "move the hand back")
    return Gauge("distance", share, 0.9, PALM_SHARE, f"palm fills {share:.0%}", advice)


def focus(crop: Crop) -> Gauge:
    """Further blur flattens a sharp edge much, and a soft one little, whatever their contrast."""
    roots = crop.roi(_FINGER_ROOTS)[:60, 25:-25].astype(np.float32)
    fine, broad = (
        cv2.magnitude(cv2.Sobel(blurred, -1, 1, 0), cv2.Sobel(blurred, -1, 0, 1))
        for blurred in (cv2.GaussianBlur(roots, (0, 0), sigma) for sigma in (0.5, 1.5))
    )
    edges = fine >= np.quantile(fine, 0.98)
    sharpness = float(1 - (broad[edges].sum() + 1) / (fine[edges].sum() + 1))
    advice = "hold still, wipe the window, and set [camera] focus_cm to the hand's distance"
    return Gauge(
        "focus",
        sharpness,
        0.5,
        (LEAST_SHARPNESS, 0.5),
        f"sharpness {sharpness:.2f}",
        advice if sharpness < LEAST_SHARPNESS else None,
    )


def exposure(pair: Pair, crop: Crop) -> Gauge:
    grey = float(crop.roi().mean())
    advice = _outside(
        grey,
        WELL_EXPOSED,
        "if it stays dark, raise [camera] gain or brighten the array",
        "if it stays bright, lower [camera] gain or dim the array",
    )
    if pair.swamped(crop.landmarks):
        advice = f"under {LEAST_OWN_LIGHT:.0%} of the light is the reader's, or it clips; shade it"
    reading = f"grey {grey:.0f} at {pair.exposure_us / 1000:.1f} ms"
    return Gauge("exposure", grey, 255, WELL_EXPOSED, reading, advice)


def flicker(pair: Pair) -> Gauge:
    depth = _banding(pair.own_light)
    advice = "drive the array steadily, without PWM, and shade the reader from lamps"
    return Gauge(
        "flicker",
        depth,
        4 * MOST_BANDING,
        (0, MOST_BANDING),
        f"bands of {depth:.1%}",
        advice if depth > MOST_BANDING else None,
    )


def _banding(frame: Grey) -> float:
    """The depth of bands that cross the whole hand, as flicker gives on a rolling shutter."""
    narrow = cv2.resize(frame, (_BAND_COLUMNS, len(frame)), interpolation=cv2.INTER_AREA)
    lit = (narrow > np.quantile(narrow, 0.95) / 2).astype(np.uint8)
    inside = cv2.erode(lit, np.ones((_BAND_ROWS + 1, 1), np.uint8)) > 0
    rows = inside.sum(axis=1) >= _BAND_COLUMNS / 6
    if rows.sum() < _BAND_ROWS:
        return 0.0
    level = np.log1p(narrow.astype(np.float32))
    fine, broad = (cv2.GaussianBlur(level, (1, 0), 0, sigmaY=sigma) for sigma in (1, 10))
    # A vein crosses few columns, so a row's median holds only what the whole row shares.
    profile = np.ma.median(np.ma.array(fine - broad, mask=~inside)[rows], axis=1).data
    return float(np.median(np.abs(profile - np.median(profile))) * 2**0.5)


def _outside(value: float, good: tuple[float, float], too_low: str, too_high: str) -> str | None:
    return too_low if value < good[0] else too_high if value > good[1] else None
