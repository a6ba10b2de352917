"""Miura's repeated line tracking: veins are where many random walks along dark lines pass.

All the walks advance together, one array operation a step.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats, Grey
from trainer.qin.labellers.labels import graded

WALKS = 3000
PROFILE_HALF_WIDTH_PX = 5
SMOOTHING_PX = 1.2
LONGEST_WALK = 40
VEIN_SHARE = 0.3
SIDEWAYS, UPRIGHT = 0.5, 0.25  # chance that a step keeps to the walk's heading on that axis

_STEPS = np.array([(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx])
# Which steps each kind of move forbids: left, right, up, down, and any way.
_FORBIDDEN = np.array(
    [_STEPS[:, axis] != sign for axis in (1, 0) for sign in (-1, 1)] + [np.zeros(8, bool)]
)


def repeated_line_tracking(roi: Grey) -> Floats:
    rng = np.random.default_rng(0)  # a ROI's labels are the same at every call
    depths = _valley_depths(roi).reshape(roi.size, len(_STEPS))
    strides = _STEPS @ (roi.shape[1], 1)
    walks = np.arange(WALKS)
    at = rng.integers(roi.size, size=WALKS)
    sideways, upright = rng.integers(2, size=WALKS), 2 + rng.integers(2, size=WALKS)
    # One bit per walk and pixel: no walk crosses its own path.
    trodden = np.zeros((roi.size, WALKS // 8 + 1), np.uint8)
    passes = np.zeros(roi.size, np.float32)
    for _ in range(LONGEST_WALK):
        byte, bit = walks >> 3, (1 << (walks & 7)).astype(np.uint8)
        np.add.at(trodden.ravel(), at * trodden.shape[1] + byte, bit)
        luck = rng.random(len(walks))
        move = np.where(luck < SIDEWAYS + UPRIGHT, upright[walks], len(_FORBIDDEN) - 1)
        move = np.where(luck < SIDEWAYS, sideways[walks], move)
        around = (at[:, None] + strides) * trodden.shape[1] + byte[:, None]
        closed = _FORBIDDEN[move] | (trodden.take(around, mode="clip") & bit[:, None] > 0)
        choices = depths[at] * ~closed
        best = choices.argmax(axis=1)
        going = choices[np.arange(len(best)), best] > 0
        walks, at = walks[going], (at + strides[best])[going]
        passes += np.bincount(at, minlength=roi.size)
    return graded(cv2.GaussianBlur(np.sqrt(passes.reshape(roi.shape)), (0, 0), 1), VEIN_SHARE)


def _valley_depths(roi: Grey) -> Floats:
    """Rows × columns × steps: how far the profile across each step dips; 0 for leaving the ROI."""
    reach = PROFILE_HALF_WIDTH_PX + 1
    smooth = cv2.GaussianBlur(roi.astype(np.float32), (0, 0), SMOOTHING_PX)
    padded, inside = np.pad(smooth, reach, mode="reflect"), np.pad(np.ones_like(smooth), reach)

    def moved(image: Floats, offset: NDArray[np.int_]) -> Floats:
        top, left = reach + offset
        return image[top : top + roi.shape[0], left : left + roi.shape[1]]

    depths = []
    for step in _STEPS:
        across = np.rint(PROFILE_HALF_WIDTH_PX * step[::-1] * (1, -1) / np.hypot(*step)).astype(int)
        banks = moved(padded, step + across) + moved(padded, step - across)
        depths.append((banks - 2 * moved(padded, step)) * moved(inside, step))
    return np.stack(depths, axis=-1)
