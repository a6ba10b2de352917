"""Single-layer feature learning: equations 1 to 5, convolution and pooling."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csr_array

from device.recognition.arrays import Floats, Grey
from trainer.parallel import on_all_cores
from trainer.progress import progress
from trainer.wang.settings import Settings

CONTRAST_EPSILON = 0.01  # the paper's, in equation 1, read here on grey levels of 0 to 255
# Equation 2's is not given. 0.01 amplified noise, and made three times the errors.
WHITENING_EPSILON = 1.0
ROUNDS = 10  # not given in the paper
BATCH = 4096  # patches whose responses are held at once


@dataclass(frozen=True)
class Dictionary:
    """The learned filters, with the whitening folded in: responses are `patch @ filters - bias`."""

    filters: Floats  # w² × K
    bias: Floats  # K
    image_px: int

    @property
    def patch_px(self) -> int:
        return round(len(self.filters) ** 0.5)

    def describe(self, roi: Grey) -> Floats:
        """4K features of unit length: each code's maximum in each quadrant of the feature map."""
        windows = sliding_window_view(_shrink(roi, self.image_px), (self.patch_px, self.patch_px))
        rows, columns = windows.shape[:2]
        patches = normalise_patches(windows.reshape(rows * columns, -1))
        responses = patches @ self.filters
        responses -= self.bias
        winners, values = encode(responses)
        row, column = np.divmod(np.arange(rows * columns), columns)
        quadrants = 2 * (2 * row // rows) + 2 * column // columns
        pooled = np.zeros(4 * len(self.bias), np.float32)
        np.maximum.at(pooled, quadrants * len(self.bias) + winners, values)
        return pooled / max(np.linalg.norm(pooled), np.float32(1e-6))

    def describe_all(self, rois: Sequence[Grey]) -> Floats:
        return np.array(list(on_all_cores(self.describe, rois, "Extracting features")))


def learn_dictionary(rois: Sequence[Grey], settings: Settings) -> Dictionary:
    images = np.array([_shrink(roi, settings.image_px) for roi in rois])
    random = np.random.default_rng(settings.seed)
    windows = sliding_window_view(images, (1, settings.patch_px, settings.patch_px))
    chosen = tuple(random.integers(size, size=settings.patches) for size in windows.shape[:3])
    patches = normalise_patches(windows[chosen].reshape(settings.patches, -1))
    mean = patches.mean(axis=0)
    patches -= mean
    whitening = pca_whitening(patches)
    filters = whitening @ spherical_kmeans(patches @ whitening, settings.features, random)
    return Dictionary(filters, mean @ filters, settings.image_px)


def _shrink(roi: Grey, side_px: int) -> Grey:
    return cv2.resize(roi, (side_px, side_px), interpolation=cv2.INTER_AREA)


def normalise_patches(patches: Grey) -> Floats:
    """Equation 1, on one patch a row."""
    values = patches.astype(np.float32)
    values -= values.mean(axis=1, keepdims=True)
    variance = np.einsum("ij,ij->i", values, values) / values.shape[1]
    values /= np.sqrt(variance + CONTRAST_EPSILON)[:, None]
    return values


def pca_whitening(centred: Floats) -> Floats:
    """Equation 2, as the matrix by which centred patches are multiplied."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / (len(centred) - 1))
    return (axes / np.sqrt(variances + WHITENING_EPSILON)).astype(np.float32)


def encode(responses: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Equation 5: for each patch, which one element of its code is not zero, and its value."""
    winners = np.abs(responses).argmax(axis=1)
    return winners, responses[np.arange(len(responses)), winners]


def spherical_kmeans(patches: Floats, count: int, random: np.random.Generator) -> Floats:
    """Equations 3 and 4: `count` columns of unit length, each patch coded by one of them."""
    centres = random.standard_normal((patches.shape[1], count), np.float32)
    centres /= np.linalg.norm(centres, axis=0)
    for _ in progress(range(ROUNDS), "Learning features"):
        coded = [encode(patches[i : i + BATCH] @ centres) for i in range(0, len(patches), BATCH)]
        winners, values = map(np.concatenate, zip(*coded, strict=True))
        codes = csr_array((values, (winners, np.arange(len(patches)))), (count, len(patches)))
        # Adding to the old centre keeps one that won no patch.
        centres += (codes @ patches).T
        centres /= np.linalg.norm(centres, axis=0)
    return centres
