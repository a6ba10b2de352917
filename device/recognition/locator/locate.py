"""Frame to landmarks: a blob gives the rough size, gaps give the valleys, edges give the scale."""

import cmath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from device.recognition.arrays import Grey
from device.recognition.landmarks import Landmarks, Side
from device.recognition.locator.blob import Blob, backlight_level, find_blob
from device.recognition.locator.edges import USUAL_EDGE, palm_edges
from device.recognition.locator.gaps import GapMap, Tip
from device.recognition.locator.pyramid import Pyramid
from device.recognition.locator.refine import valley_ends
from device.recognition.locator.side import SURE, rightness
from device.recognition.locator.valleys import Valleys, best_valleys
from device.recognition.unusable import Unusable

LOCATOR_VERSION = 3

# The ROI's side, and how far its centre lies below the valleys, in spans of a usual hand.
# It reaches nearly to the palm's edges: smaller ones matched worse across the two scanners.
ROI_SPANS = 1.6
ROI_DEPTH_SPANS = 0.85


class _Search(NamedTuple):
    size: float  # of the palm, against the blob's
    depths: tuple[float, ...]  # of the gaps to trace
    good_enough: float  # a cost that ends the searching


# Most frames end at the first. Shallow gaps lie against clutter or between touching
# fingers; the blob is too large with a sleeve or a wall, and too small when the light fades.
_PLAIN = _Search(1.0, (0.45,), 5.5)
_THOROUGH = _Search(1.0, (0.5, 0.27, 0.13), 6.5)
_SEARCHES = (
    _PLAIN,
    _THOROUGH,
    _Search(1.0, (0.2, 0.11, 0.06), 7.5),
    _Search(0.62, _THOROUGH.depths, 7.5),
    _Search(1.5, _THOROUGH.depths, 7.5),
)
_DOUBTFUL_COST = 7.0
_MOST_COST = 11.0  # clean real palms cost under 7, and 99 % of real fists more than this

_SMALLEST_FRAME_PX = 48
_SMALLEST_ROI_PX = 64  # below this a vein is narrower than two pixels
_LEAST_IN_FRAME = 0.8  # of the ROI, its rim aside
_LEAST_CONTRAST = 15  # grey levels between the blob and the darkest background
_DIM, _SATURATED = 40, 253  # grey levels of the blob
_ROI_GRID = np.add.outer(1j * np.linspace(-0.39, 0.39, 10), np.linspace(-0.39, 0.39, 10))


class _Hand(NamedTuple):
    pyramid: Pyramid
    blob: Blob
    gaps: GapMap
    tips: list[Tip]
    valleys: Valleys


def locate_palm(frame: Grey) -> Landmarks | Unusable:
    """Finds a palm that faces the camera, at any rotation, or says why there is none."""
    if min(frame.shape) < max(_SMALLEST_FRAME_PX, max(frame.shape) / 8):
        return Unusable.NO_HAND
    pyramid = Pyramid(frame)
    blob = find_blob(pyramid)
    if blob.bright - blob.darkest < _LEAST_CONTRAST:
        if blob.bright > _SATURATED:
            return Unusable.TOO_BRIGHT
        in_the_dark = blob.bright < _DIM and _find_hand(pyramid, blob, [_PLAIN], _DOUBTFUL_COST)
        return Unusable.TOO_DARK if in_the_dark else Unusable.NO_HAND
    hand = _find_hand(pyramid, blob, _SEARCHES, _MOST_COST)
    if _cost(hand) > _DOUBTFUL_COST:
        for look in _second_looks(frame, pyramid):
            hand = _find_hand(*look, [_THOROUGH], _cost(hand) - 1) or hand
    if hand is None:
        return _why_no_palm(pyramid, blob)
    landmarks = _measure(hand)
    return _badly_placed(pyramid, landmarks) or landmarks


def _cost(hand: _Hand | None) -> float:
    return hand.valleys.cost if hand else _MOST_COST


def _second_looks(frame: Grey, pyramid: Pyramid) -> Iterator[tuple[Pyramid, Blob]]:
    """For when the bright part of the frame is more than the hand."""
    yield pyramid, find_blob(pyramid, lit_backdrop=True)
    if level := backlight_level(pyramid):
        # Blacked out, a light behind the hand looks like any other gap between the fingers.
        shaded = Pyramid(frame, brightest=level)
        yield shaded, find_blob(shaded)


def _find_hand(
    pyramid: Pyramid, blob: Blob, searches: Sequence[_Search], most_cost: float
) -> _Hand | None:
    if blob.radius < 2 * pyramid.thumbnail_step:
        return None
    best, least_cost = None, most_cost
    maps: dict[float, GapMap] = {}
    for size, depths, good_enough in searches:
        if size not in maps:
            maps[size] = GapMap(pyramid, blob, blob.radius * size)
        tips = maps[size].tips(depths)
        valleys = best_valleys(maps[size], tips, blob)
        if valleys and valleys.cost < least_cost:
            best, least_cost = _Hand(pyramid, blob, maps[size], tips, valleys), valleys.cost
        if least_cost < good_enough:
            break
    return best


def _measure(hand: _Hand) -> Landmarks:
    pyramid, blob = hand.pyramid, hand.blob
    valleys = valley_ends(pyramid, hand.valleys, blob.black)
    origin, span = (valleys[0] + valleys[2]) / 2, valleys[2] - valleys[0]
    edges = palm_edges(pyramid, origin, span, blob.black)
    vote = rightness(hand.gaps, hand.tips, valleys, edges)
    side: Side | None = None if abs(vote) < SURE else "right" if vote > 0 else "left"
    bulge = 0.06 * min(max(vote, -1), 1)
    left = edges[0].out if edges[0] else USUAL_EDGE + bulge
    right = edges[1].out if edges[1] else USUAL_EDGE - bulge
    # Blending edges with valleys repeated best between visits, and limits the harm of a lost edge.
    usual_span = span * ((left + right) / 2 / USUAL_EDGE) ** 0.8
    centre = origin + span * (right - left) / 4 + usual_span * ROI_DEPTH_SPANS * 1j
    return Landmarks(
        (centre.real, centre.imag),
        cmath.phase(span),
        ROI_SPANS * abs(usual_span),
        tuple((valley.real, valley.imag) for valley in valleys),
        side,
    )


def _badly_placed(pyramid: Pyramid, marks: Landmarks) -> Unusable | None:
    if marks.size_px < _SMALLEST_ROI_PX:
        return Unusable.TOO_FAR
    roi = complex(*marks.centre) + cmath.rect(marks.size_px, marks.angle_rad) * _ROI_GRID
    inside = (
        (roi.real > 0) & (roi.real < pyramid.width) & (roi.imag > 0) & (roi.imag < pyramid.height)
    )
    if inside.mean() >= _LEAST_IN_FRAME:
        return None
    fills_frame = marks.size_px > 0.9 * min(pyramid.width, pyramid.height)
    return Unusable.TOO_CLOSE if fills_frame else Unusable.OFF_CENTRE


def _why_no_palm(pyramid: Pyramid, blob: Blob) -> Unusable:
    """The likeliest cause, from the blob alone."""
    shorter = min(pyramid.width, pyramid.height)
    x, y = blob.centre.real, blob.centre.imag
    to_border = min(x, y, pyramid.width - x, pyramid.height - y)
    if blob.radius < 0.07 * shorter:
        return Unusable.NO_HAND
    if blob.bright < _DIM:
        return Unusable.TOO_DARK if blob.bright > 3 * blob.darkest + 15 else Unusable.NO_HAND
    if blob.bright > _SATURATED and blob.radius > 0.15 * shorter:
        return Unusable.TOO_BRIGHT
    if blob.radius > 0.42 * shorter:
        return Unusable.TOO_CLOSE
    if to_border < min(1.3 * blob.radius, 0.3 * shorter):
        return Unusable.OFF_CENTRE
    return Unusable.NO_FINGERS
