"""Places each found valley finely, by one rule however it was found."""

import cv2
import numpy as np

from device.recognition.arrays import Floats
from device.recognition.locator.pyramid import Pyramid
from device.recognition.locator.valleys import Valleys

_SPAN_PX = 48

# A strip along each gap, with the rough tip at _STRIP_TIP and the fingers above.
_STRIP_SIZE = (31, 28)
_STRIP_TIP = 15 + 16j
_LANE = slice(6, 25)
_STEP_ROWS = 4
_SKIPPED_ROWS = 3
_LEAST_FALL = 0.03


def valley_ends(pyramid: Pyramid, valleys: Valleys, black: int) -> list[complex]:
    """Each valley, moved to where its gap's depth falls fastest."""
    up = -1j * valleys.span / abs(valleys.span)
    # Leaning toward the hand's axis makes an end depend less on how far the fingers spread.
    headings = [tip.heading + up for tip in valleys.tips]
    steps = [1j * heading / abs(heading) * abs(valleys.span) / _SPAN_PX for heading in headings]
    origins = [tip.at - step * _STRIP_TIP for tip, step in zip(valleys.tips, steps, strict=True)]
    strips = [
        cv2.GaussianBlur(pyramid.view(origin, step, *_STRIP_SIZE), (3, 3), 0)
        for origin, step in zip(origins, steps, strict=True)
    ]
    ends = _gap_ends(np.maximum(strips, black) - np.float32(black - 4))
    return [origin + step * end for origin, step, end in zip(origins, steps, ends, strict=True)]


def _gap_ends(strips: Floats) -> list[complex]:
    """Depth is taken row by row, below the lower of the brightest points to either side."""
    from_left = np.maximum.accumulate(strips, axis=2)[..., _LANE]
    from_right = np.maximum.accumulate(strips[..., ::-1], axis=2)[..., ::-1][..., _LANE]
    depth = 1 - strips[..., _LANE] / np.minimum(from_left, from_right)
    deepest = depth.max(axis=2)
    sums = deepest.cumsum(axis=1)
    means = (sums[:, _STEP_ROWS:] - sums[:, :-_STEP_ROWS]) / _STEP_ROWS
    ahead, behind = means[:, :-_STEP_ROWS], means[:, _STEP_ROWS:]
    cores = np.square(np.maximum(depth - 0.3 * deepest[..., None], 0)) + 1e-9
    ends = []
    for falls, core in zip((ahead - behind) / (ahead + behind + 1), cores, strict=True):
        peak = _SKIPPED_ROWS + int(falls[_SKIPPED_ROWS:].argmax())
        if falls[peak] < _LEAST_FALL:
            ends.append(_STRIP_TIP)
            continue
        row = peak_centre(falls, peak) + _STEP_ROWS + 0.5
        weights = core[max(round(row) - 3, 0) : round(row) + 1].sum(axis=0)
        ends.append(complex(_LANE.start + _centroid(weights.tolist()), row))
    return ends


def peak_centre(values: Floats, peak: int) -> float:
    """The place of a positive peak, to a fraction of a sample."""
    first, foot = max(peak - 3, 0), 0.6 * float(values[peak])
    return first + _centroid([max(value - foot, 0) for value in values[first : peak + 4].tolist()])


def _centroid(weights: list[float]) -> float:
    return sum(place * weight for place, weight in enumerate(weights)) / sum(weights)
