"""Square grids over the ROI, and filters on them.

A grid of any size covers the whole ROI, which runs from -1 to 1 in *palm units*. Separable filters
are matrices, applied as `M @ image @ M.T`: at these sizes that beats OpenCV, and takes batches.
"""

from functools import cache

import cv2
import numpy as np

from device.recognition.arrays import ROI_PX, Floats, Spectrum


def centres(cells: int) -> Floats:
    """Of a grid's cells, in palm units."""
    return ((2 * np.arange(cells) + 1) / cells - 1).astype(np.float32)


@cache
def smoother(sigma_px: float, cells: int, out_cells: int = 0, *, slopes: bool = False) -> Floats:
    """A Gaussian, `sigma_px` ROI pixels wide, from one grid to another or the same.

    With `slopes` it fits a line, not a level, so that uneven light leaves no rim at the edges.
    """
    offsets = (centres(cells) - centres(out_cells or cells)[:, None]) * (ROI_PX / 2 / sigma_px)
    weights = np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 4)  # denormal tails are slow
    if slopes:
        first, second = ((weights * offsets**n).sum(axis=1, keepdims=True) for n in (1, 2))
        weights *= second - offsets * first
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def filtered(images: Floats, matrix: Floats) -> Floats:
    return matrix @ images @ matrix.T


@cache
def taper(width_px: float) -> Floats:
    """Fades the ROI's rim, whose edges would otherwise be alike in every palm."""
    from_edge_px = (1 - np.abs(centres(ROI_PX))) * ROI_PX / 2
    ramp = np.sin(np.pi / 2 * np.minimum(from_edge_px / width_px, 1))
    return np.outer(ramp, ramp).astype(np.float32)


@cache
def cycles(cells: int) -> Floats:
    """Cycles per ROI at each bin of a centred spectrum."""
    along = np.arange(cells, dtype=np.float32) - cells // 2
    return np.hypot(along, along[:, None])


def middle(spectrum: Spectrum, cells: int) -> Spectrum:
    """The low frequencies of a centred spectrum."""
    start = (len(spectrum) - cells) // 2
    return spectrum[start : start + cells, start : start + cells]


def spectrum_of(image: Floats) -> Spectrum:
    return np.fft.fftshift(cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0])


def image_of(spectrum: Spectrum) -> Floats:
    """The inverse of `spectrum_of`."""
    pairs = np.fft.ifftshift(spectrum).astype(np.complex64)[..., None].view(np.float32)
    return cv2.idft(pairs, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)


def median(values: Floats) -> float:
    """The upper middle value: several times quicker than numpy's on a few hundred."""
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2])
