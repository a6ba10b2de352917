"""The three labellers that filter the image for dark lines."""

from functools import cache

import cv2
import numpy as np

from device.recognition.arrays import Floats, Grey
from device.recognition.veins import normalise_contrast
from trainer.qin.labellers.labels import graded

VEIN_SHARE = 0.35
HESSIAN_SIGMAS_PX = (2.0, 3.0)
CURVATURE_SIGMA_PX = 2.5
WEAK_GRADIENT = 0.04  # of the strongest
GABOR_ORIENTATIONS = 8
GABOR_WAVELENGTH_PX = 12.0
GABOR_SIGMA_PX = 3.0


def hessian_phase(roi: Grey) -> Floats:
    """Veins are where the Hessian's eigenvalues are those of a trough, at the best scale."""
    image = normalise_contrast(roi)
    troughs = []
    for sigma in HESSIAN_SIGMAS_PX:
        xx, xy, yy = (_derivative(image, sigma, dx, 2 - dx) for dx in (2, 1, 0))
        mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        # The eigenvalues' phase: 1 for a trough, 0 for a saddle, -1 for a ridge, 0.7 for a pit.
        phase = np.sin(2 * np.arctan2(mean, spread) / np.sqrt(2))
        troughs.append(sigma**2 * (np.abs(mean) + spread) * phase)
    return graded(np.max(troughs, axis=0), VEIN_SHARE)


def principal_curvature(roi: Grey) -> Floats:
    """The larger curvature of the field of gradient directions, which ignores contrast."""
    image = roi.astype(np.float32)
    gradient = np.array([_derivative(image, CURVATURE_SIGMA_PX, dx, 1 - dx) for dx in (1, 0)])
    length = np.hypot(*gradient)
    x, y = gradient * (length >= WEAK_GRADIENT * length.max()) / np.maximum(length, 1e-3)
    sigma = CURVATURE_SIGMA_PX / 2**0.5
    xx, yy = _derivative(x, sigma, 1, 0), _derivative(y, sigma, 0, 1)
    xy = (_derivative(x, sigma, 0, 1) + _derivative(y, sigma, 1, 0)) / 2
    return graded((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy), VEIN_SHARE)


def gabor_filters(roi: Grey) -> Floats:
    """The strongest answer of a bank of even Gabor filters."""
    darkness = -normalise_contrast(roi)
    answers = [cv2.filter2D(darkness, -1, kernel) for kernel in _gabor_bank()]
    return graded(np.max(answers, axis=0), VEIN_SHARE)


@cache
def _gabor_bank() -> list[Floats]:
    size = (2 * round(3 * GABOR_SIGMA_PX) + 1,) * 2
    kernels = [
        cv2.getGaborKernel(size, GABOR_SIGMA_PX, angle, GABOR_WAVELENGTH_PX, 0.8, 0, cv2.CV_32F)
        for angle in np.linspace(0, np.pi, GABOR_ORIENTATIONS, endpoint=False)
    ]
    return [kernel - kernel.mean() for kernel in kernels]


def _derivative(image: Floats, sigma: float, dx: int, dy: int) -> Floats:
    """Of the image smoothed by a Gaussian, `dx` times along x and `dy` times along y."""
    at = np.arange(-round(4 * sigma), round(4 * sigma) + 1) / sigma
    bell = np.exp(-(at**2) / 2)
    bell /= bell.sum()
    kernels = bell, bell * at / sigma, bell * (at**2 - 1) / sigma**2
    return cv2.sepFilter2D(image, -1, kernels[dx], kernels[dy], borderType=cv2.BORDER_REFLECT)
