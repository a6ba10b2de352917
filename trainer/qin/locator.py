"""Section II as printed: hand mask, Algorithm 1's key points, orientation and ROI.

It needs the fingers to point left, as in CASIA's frames, and a gap beside the thumb.
"""

import cmath
from itertools import count, pairwise

import cv2
import numpy as np

from device.recognition.arrays import Grey
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable

KEY_POINTS = 4
# The paper gives none of these. Lengths suit 768×576 frames, so others are scaled to that area.
WORKING_AREA_PX = 768 * 576
EDGE_OVER_MEAN = 4  # of the squared Sobel gradient
MEDIAN_PX = 9


def locate_as_printed(frame: Grey) -> Landmarks | Unusable:
    zoom = (WORKING_AREA_PX / frame.size) ** 0.5
    mask = hand_mask(cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
    if not mask.any():
        return Unusable.NO_HAND
    points = key_points(mask)
    if len(points) < KEY_POINTS:
        return Unusable.NO_FINGERS
    # The paper numbers the points by a picture. The thumb's is the end one that stands apart.
    points.sort(key=lambda point: point.imag)
    thumb = points.pop(0 if abs(points[0] - points[1]) > abs(points[3] - points[2]) else 3)
    first, second, third = points
    if first.imag == third.imag:
        return Unusable.NO_FINGERS
    down = (third - first) / abs(third - first)  # equation 1, as a direction
    to_wrist = down * -1j
    span = abs(third - first)
    depth = max(1, round(((thumb - first) / to_wrist).real))
    width = _narrowest_width(mask, (first + third) / 2, down, span, depth)
    if width is None:
        return Unusable.NO_FINGERS
    # Equation 2: each corner lies halfway from its key point to the palm's edge.
    top, bottom = (width[0] - span / 2) / 2, (width[1] + span / 2) / 2
    side = bottom - top
    centre = (first + third) / 2 + down * (top + bottom) / 2 + to_wrist * side / 2
    middle, *valleys = ((at.real / zoom, at.imag / zoom) for at in (centre, third, second, first))
    return Landmarks(middle, cmath.phase(-down), side / zoom, tuple(valleys))


def hand_mask(frame: Grey) -> Grey:
    """Section II-A: Otsu's foreground less Sobel's edges, as one smooth blob without holes."""
    bright = cv2.threshold(frame, 0, 1, cv2.THRESH_OTSU)[1]
    slope = sum(cv2.Sobel(frame, cv2.CV_32F, dx, 1 - dx) ** 2 for dx in (0, 1))
    bright[slope > EDGE_OVER_MEAN * np.mean(slope)] = 0
    outlines, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(outlines, key=cv2.contourArea)[-1:]
    filled = cv2.drawContours(np.zeros_like(bright), largest, -1, 1, cv2.FILLED)
    return cv2.medianBlur(filled, MEDIAN_PX)


def key_points(mask: Grey) -> list[complex]:
    """Algorithm 1: where regions to the left of a sweeping vertical line join, as x + yi.

    Only the line's own column is labelled at each step, since regions can join nowhere else.
    """
    points: list[complex] = []
    behind: list[tuple[int, int, int]] = []  # the last column's runs: top, bottom and region
    unused = count()
    for x, column in enumerate(mask.T):
        ahead = []
        for top, bottom in _runs(column):
            touched = [run for run in behind if run[0] < bottom and top < run[1]]
            for (_, gap_top, above), (gap_bottom, _, below) in pairwise(touched):
                if above != below:
                    points.append(complex(x, (gap_top + gap_bottom - 1) / 2))
            ahead.append((top, bottom, touched[0][2] if touched else next(unused)))
        behind = ahead
        if len(points) >= KEY_POINTS:
            break
    return points[:KEY_POINTS]


def _narrowest_width(
    mask: Grey, start: complex, down: complex, span: float, depth: int
) -> tuple[int, int] | None:
    """The palm's edges, along `down` from `start`, where it is narrowest within `depth`."""
    reach = len(mask)
    corner, across = start - down * reach, down * -1j
    to_mask = np.array(
        [[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]]
    )
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(mask, to_mask, (depth, 2 * reach), flags=flags)
    # A column that a gap between fingers still cuts ends at a key point, not at the palm's edge.
    clear = span * 2 / 3
    edges = [
        (top - reach, bottom - 1 - reach)
        for column in upright.T
        for top, bottom in _runs(column)
        if top < reach - clear and reach + clear < bottom
    ]
    return min(edges, key=lambda edge: edge[1] - edge[0], default=None)


def _runs(column: Grey) -> list[list[int]]:
    """The first row of each run of hand, and the row after its last."""
    return np.flatnonzero(np.diff(column, prepend=0, append=0)).reshape(-1, 2).tolist()
