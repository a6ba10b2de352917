"""A first guess at the palm: the largest disc inside the bright part of the frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from device.recognition.arrays import Floats, Grey
from device.recognition.locator.pyramid import Pyramid

# Splitting on square roots keeps a lamp in view from claiming the bright class for itself.
_ROOTS = np.sqrt(np.arange(256) * 255).astype(np.uint8)


@dataclass(frozen=True)
class Blob:
    centre: complex
    radius: float  # about one span
    bright: int  # grey level of the skin
    darkest: int  # grey level of the frame's darkest parts

    @property
    def black(self) -> int:
        """The level of no light. In a frame that is all hand, the darkest parts are skin."""
        return min(self.darkest, self.bright // 3)


def find_blob(pyramid: Pyramid, lit_backdrop: bool = False) -> Blob:
    """With a `lit_backdrop`, the bright part is split again, into the backdrop and the hand."""
    thumbnail, step = pyramid.thumbnail, pyramid.thumbnail_step
    roots = cv2.LUT(thumbnail, _ROOTS)
    # Pure black is usually padding, which would be split from everything else.
    roots = cv2.max(roots, _quantile(roots, 0.05, least=1))
    level, mask = cv2.threshold(roots, 0, 1, cv2.THRESH_OTSU)
    if lit_backdrop:
        level, mask = cv2.threshold(cv2.max(roots, level), 0, 1, cv2.THRESH_OTSU)
    # In a frame that is all hand, the split would fall between two shades of skin.
    _, mask = cv2.threshold(
        roots, min(level, 0.87 * cv2.mean(roots, mask)[0]), 1, cv2.THRESH_BINARY
    )
    mask[[0, -1]] = mask[:, [0, -1]] = 0
    _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 5))
    half = int(radius * 0.7)
    bright = _quantile(thumbnail[y - half : y + half + 1, x - half : x + half + 1], 0.75)
    return Blob(complex(x + 0.5, y + 0.5) * step, radius * step, bright, _quantile(thumbnail, 0.02))


def backlight_level(pyramid: Pyramid) -> int | None:
    """The grey level that parts the frame's middle from a lamp or a sunlit wall, if any."""
    thumbnail = pyramid.thumbnail
    rows, columns = thumbnail.shape
    skin = _quantile(thumbnail[rows // 3 : 2 * rows // 3, columns // 3 : 2 * columns // 3], 0.5)
    # Cutting at a rare grey level passes between things, and not through the palm.
    counts = _histogram(thumbnail) / thumbnail.size
    clean_cut = (1 - counts.cumsum()) / (np.convolve(counts, np.ones(9), "same") + 0.0005)
    first = min(int(1.12 * skin) + 1, 250)
    limit = first + int(clean_cut[first:].argmax())
    return limit if clean_cut[limit] > 4 else None


def _histogram(image: Grey) -> Floats:
    return cv2.calcHist([image], [0], None, [256], [0, 256]).ravel()


def _quantile(image: Grey, share: float, least: int = 0) -> int:
    counts = _histogram(image)[least:].cumsum()
    return least + int(counts.searchsorted(share * counts[-1]))
