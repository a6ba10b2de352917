"""How an enrolled palm lies on the probe: first the best rigid view, then a gentle bend.

A *warp* is 2×6: the probe's x and y as quadratics in the enrolled palm's, in palm units. Twelve
numbers follow a tilted or cupped hand, yet are too few to fit one stranger's veins to another's.
"""

import itertools
import math
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from device.recognition.arrays import ROI_PX, Floats, Levels
from device.recognition.filters import centres, filtered, smoother
from device.recognition.landmarks import Affine
from device.recognition.template import GUIDE, KEY_CELLS, KEY_SIGMA_PX, LEVELS

# Turn in degrees, and scale.
POSES = [*itertools.product((0, -5, 5, -10, 10), (1.0, 0.92, 1.087)), (0, 0.85), (0, 1.18)]
REACH_STEPS = 4  # each way, of half a key cell: ±12.5 ROI pixels

ENLARGED_CELLS = 224
COARSE_CELLS = 24
COARSE_GAIN, FINE_GAIN = 0.75, 0.45  # finite differences read only so much of the true slope
WEAKEST_CORRELATION = 0.3  # bounds the step between palms that do not match

_STEPS = range(-REACH_STEPS, REACH_STEPS + 1)


def _rigid(turn_deg: float, scale: float, right_steps: int, down_steps: int) -> Floats:
    cos, sin = (scale * trig(math.radians(turn_deg)) for trig in (math.cos, math.sin))
    linear = np.array([[cos, -sin], [sin, cos]])
    shift = linear @ (right_steps, down_steps) / KEY_CELLS
    return np.column_stack([shift, linear, np.zeros((2, 3))]).astype(np.float32)


VIEWS = np.array([(*pose, x, y) for pose in POSES for y in _STEPS for x in _STEPS])
VIEW_WARPS = np.array([_rigid(*view) for view in VIEWS])


@cache
def _terms(cells: int) -> Floats:
    """6 × cells²: 1, x, y and the quadratics, each of zero mean but the first."""
    x, y = (axis.ravel() for axis in np.meshgrid(centres(cells), centres(cells)))
    return np.array([np.ones_like(x), x, y, x * x - 1 / 3, x * y, y * y - 1 / 3], np.float32)


def enlarged(field: Floats) -> Floats:
    """Interpolated once, finely enough that every later warp can take the nearest value."""
    return cv2.resize(field, (ENLARGED_CELLS, ENLARGED_CELLS), interpolation=cv2.INTER_LINEAR)


def warped(field: Floats, warps: Floats, cells: int) -> Floats:
    """An `enlarged` field as each warp lays it on a grid: warps × cells², zero off the palm."""
    in_cells = warps * np.float32(len(field) / 2)
    in_cells[:, :, 0] += (len(field) - 1) / 2
    terms = _terms(cells)
    return cv2.remap(field, in_cells[:, 0] @ terms, in_cells[:, 1] @ terms, cv2.INTER_NEAREST)


def affine_warps(affines: Affine) -> Floats:
    """From 2×3 matrices in palm units."""
    warps = np.zeros((len(affines), 2, 6), np.float32)
    warps[:, :, :3] = affines[:, :, [2, 0, 1]]
    return warps


def in_pixels(warp: Floats) -> Floats:
    """The warp without its bend, as 2×3 from the enrolled ROI's pixels to the probe's."""
    linear, half = warp[:, 1:3], np.full(2, (ROI_PX - 1) / 2, np.float32)
    return np.column_stack([linear, half + warp[:, 0] * ROI_PX / 2 - linear @ half])


class Aligner:
    """Holds one probe's guide field, ready to be laid on many enrolled palms."""

    def __init__(self, guide: Floats) -> None:
        coarse = filtered(guide, smoother(KEY_SIGMA_PX, GUIDE.cells))
        self._guide, self._coarse = enlarged(guide), enlarged(coarse / (coarse.std() + 1e-6))
        # Sampled at half cells and past the rim, one sheet holds every shift of a pose.
        span = 2 * KEY_CELLS - 1
        side = span + 2 * REACH_STEPS
        unshifted = VIEW_WARPS[len(_STEPS) ** 2 // 2 :: len(_STEPS) ** 2]
        sheets = warped(self._coarse, unshifted * np.float32(side / 2 / KEY_CELLS), side)
        windows = sliding_window_view(sheets.reshape(-1, side, side), (1, span, span))
        self.views: Floats = windows[..., ::2, ::2].reshape(len(VIEWS), -1)  # a key for each view

    def view_scores(self, keys: Levels) -> Floats:
        """Keys × views; higher is closer."""
        return keys.astype(np.float32) @ self.views.T

    def refine(self, guides: Levels, warps: Floats, coarse_steps: int, fine_steps: int) -> Floats:
        """Improve each of `warps` against its enrolled guide field, coarse to fine."""
        fine = guides.astype(np.float32) / LEVELS
        coarse = filtered(fine, smoother(KEY_SIGMA_PX, GUIDE.cells, COARSE_CELLS))
        coarse /= (
            np.sqrt(np.einsum("nyx,nyx->n", coarse, coarse))[:, None, None] / COARSE_CELLS + 1e-6
        )
        warps = _climb(self._coarse, coarse, warps, coarse_steps, COARSE_GAIN)
        return _climb(self._guide, fine, warps, fine_steps, FINE_GAIN)


def _climb(field: Floats, enrolled: Floats, warps: Floats, steps: int, gain: float) -> Floats:
    """Gauss-Newton ascent of the correlation. White fields make its Hessian a plain number."""
    count, cells, _ = enrolled.shape
    slope, solve = _slope(cells), _solver(cells)
    slopes = np.empty((2, count, cells, cells), np.float32)
    np.matmul(enrolled.reshape(-1, cells), slope.T, out=slopes[0].reshape(-1, cells))
    np.matmul(slope, enrolled, out=slopes[1])
    slopes = slopes.reshape(2, count, -1)
    steepness = np.einsum("anp,anp->n", slopes, slopes) / (2 * cells**2) + 1e-6
    flat = enrolled.reshape(count, -1)
    warps = warps.copy()
    for _ in range(steps):
        seen = warped(field, warps, cells)
        correlation = np.maximum(np.einsum("np,np->n", seen, flat) / cells**2, WEAKEST_CORRELATION)
        pull = ((slopes * seen) @ solve).swapaxes(0, 1)
        warps -= pull * (gain / (correlation * steepness))[:, None, None]
    return warps


@cache
def _solver(cells: int) -> Floats:
    """From a displacement at each cell to the six terms that fit it best."""
    return np.linalg.pinv(_terms(cells)).astype(np.float32)


@cache
def _slope(cells: int) -> Floats:
    """Differences per palm unit, as a matrix."""
    return np.gradient(np.eye(cells, dtype=np.float32), 2 / cells, axis=0)
