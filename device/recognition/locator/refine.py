"""Places each found valley finely, by one rule however it was found."""

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats
from device.recognition.locator.pyramid import Pyramid
from device.recognition.locator.valleys import Valleys

_SPAN_PX = 48

# A strip along each gap, with the rough tip at (15, 16) and the fingers above.
_STRIP_SIZE = (31, 28)
_STRIP_TIP = 15 + 16j
_LANE = slice(6, 25)
_STEP_ROWS = 4


def valley_ends(pyramid: Pyramid, valleys: Valleys, black: int) -> list[complex]:
    """Each valley, moved to where its gap's depth falls fastest."""
    up = -1j * valleys.span / abs(valleys.span)
    ends = []
    for tip in valleys.tips:
        # Leaning toward the hand's axis makes the end depend less on how far the fingers spread.
        heading = tip.heading + up
        step = 1j * heading / abs(heading) * abs(valleys.span) / _SPAN_PX
        origin = tip.at - step * _STRIP_TIP
        strip = cv2.GaussianBlur(pyramid.view(origin, step, *_STRIP_SIZE), (3, 3), 0)
        end = _gap_end(cv2.subtract(strip, black) + np.float32(4))
        ends.append(tip.at if end is None else origin + step * end)
    return ends


def _gap_end(strip: Floats) -> complex | None:
    from_left = np.maximum.accumulate(strip, axis=1)
    from_right = np.maximum.accumulate(strip[:, ::-1], axis=1)[:, ::-1]
    depth = (1 - strip / np.minimum(from_left, from_right))[:, _LANE]
    deepest = depth.max(axis=1)
    means = np.convolve(deepest, np.full(_STEP_ROWS, 1 / _STEP_ROWS), "valid")
    ahead, behind = means[:-_STEP_ROWS], means[_STEP_ROWS:]
    falls = (ahead - behind) / (ahead + behind + 1)
    falls[:4] = 0
    peak = int(falls.argmax())
    if falls[peak] < 0.03:
        return None
    row = peak_centre(falls, peak, 3) + _STEP_ROWS - 0.5
    last = slice(round(row) - 3, round(row) + 1)
    weights = (np.maximum(depth[last] - 0.3 * deepest[last, None], 0) ** 2).sum(axis=0) + 1e-9
    return complex(_LANE.start + weights @ np.arange(len(weights)) / weights.sum(), row)


def peak_centre(values: NDArray[np.floating], peak: int, reach: int) -> float:
    """The place of a positive peak, to a fraction of a sample."""
    first = max(peak - reach, 0)
    weights = np.maximum(values[first : peak + reach + 1] - 0.6 * values[peak], 0)
    return first + float(weights @ np.arange(len(weights)) / weights.sum())
