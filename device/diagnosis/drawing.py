"""Each stage of recognition as a colour picture, for `identify --explain` and the live view."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import ROI_PX, Floats, Grey
from device.recognition.landmarks import Affine, Landmarks

Picture = NDArray[np.uint8]  # rows × columns × (blue, green, red)
Colour = tuple[int, int, int]

NIGHT: Colour = (27, 20, 14)
TEAL: Colour = (191, 212, 45)
AMBER: Colour = (64, 160, 255)
WHITE: Colour = (248, 243, 238)

_SUBPIXEL_BITS = 4
_CLOSE_UP_MARGIN = 45  # ROI pixels, enough for the finger valleys


def marked_frame(frame: Grey, palm: Landmarks | None, side_px: int) -> Picture:
    """The frame, its longer side `side_px`, with the palm's ROI and key points if it has one."""
    zoom = side_px / max(frame.shape)
    size = [max(1, round(length * zoom)) for length in frame.shape[::-1]]
    picture = cv2.cvtColor(cv2.resize(frame, size, None, 0, 0, cv2.INTER_AREA), cv2.COLOR_GRAY2BGR)
    if palm:
        _mark(picture, palm, np.eye(2, 3) * zoom)
    return picture


def key_points(frame: Grey, palm: Landmarks, side_px: int) -> Picture:
    """The palm turned upright, with the valleys from which its ROI was placed."""
    zoom = side_px / (ROI_PX + 2 * _CLOSE_UP_MARGIN)
    to_picture = cv2.invertAffineTransform(palm.roi_to_frame(_CLOSE_UP_MARGIN)) * zoom
    upright = cv2.warpAffine(frame, to_picture, (side_px, side_px))
    picture = cv2.cvtColor(upright, cv2.COLOR_GRAY2BGR)
    _mark(picture, palm, to_picture)
    return picture


def roi_picture(roi: Grey, side_px: int) -> Picture:
    return _tinted([(_stretched(roi.astype(np.float32), 1), WHITE)], side_px)


def vein_picture(veins: Floats, side_px: int) -> Picture:
    return _tinted([(_stretched(veins, 35), TEAL)], side_px)


def overlay(veins: Floats, enrolled: Floats, alignment: Floats, side_px: int) -> Picture:
    """The probe's veins in teal under the enrolled ones in amber: white where they agree."""
    laid = cv2.warpAffine(_stretched(enrolled, 50), alignment, (ROI_PX, ROI_PX))
    return _tinted([(_stretched(veins, 50), TEAL), (laid, AMBER)], side_px)


def _mark(picture: Picture, palm: Landmarks, to_picture: Affine) -> None:
    def placed(points: NDArray[np.float64]) -> NDArray[np.int32]:
        moved = points @ to_picture[:, :2].T + to_picture[:, 2]
        return np.rint(moved * 2**_SUBPIXEL_BITS).astype(np.int32)

    corners = np.array([(0, 0, 1), (ROI_PX, 0, 1), (ROI_PX, ROI_PX, 1), (0, ROI_PX, 1)])
    square = placed(corners @ palm.roi_to_frame().T)
    cv2.polylines(picture, [square], True, TEAL, 2, cv2.LINE_AA, _SUBPIXEL_BITS)
    radius = round(max(2.5, palm.size_px * np.hypot(*to_picture[0, :2]) / 32) * 2**_SUBPIXEL_BITS)
    for valley in placed(np.array(palm.valleys).reshape(-1, 2)):
        cv2.circle(picture, valley, radius, AMBER, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)


def _stretched(field: Floats, black_percent: float) -> Floats:
    """From 0 to 1, since a network trained on soft targets uses little of its range."""
    black, white = np.percentile(field, (black_percent, 99))
    return np.clip((field - black) / (white - black + 1e-6), 0, 1).astype(np.float32)


def _tinted(layers: Sequence[tuple[Floats, Colour]], side_px: int) -> Picture:
    light = sum(field[:, :, None] * np.subtract(colour, NIGHT) for field, colour in layers)
    picture = np.clip(np.add(light, NIGHT), 0, 255).astype(np.uint8)
    return cv2.resize(picture, (side_px, side_px), interpolation=cv2.INTER_CUBIC)
