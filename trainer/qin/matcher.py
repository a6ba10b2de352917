"""Equations 9 to 12: the mean, over blocks, of each block's least Hamming distance over shifts.

With pixels coded ±1 and the padding 0, a shift's differing pixels are (overlap - correlation) / 2.
One transform gives every shift's correlation, and rounding it recovers the whole number exactly.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from device.recognition.arrays import Floats
from trainer.parallel import on_all_cores

VeinMaps = NDArray[np.bool_]  # maps × rows × columns
Distances = NDArray[np.float64]

PAIRS_AT_ONCE = 8  # keeps the spectra in the processor's cache


@dataclass(frozen=True)
class Matcher:
    """As many whole blocks as fit are cut from the middle. Shifts stop short of a block's side."""

    block_px: int = 50
    shift_px: int = 30
    # As printed, each enrolled block is padded on its own. The other reading pads the whole map,
    # so that a shifted block meets its neighbours' pixels.
    over_neighbours: bool = False

    def distances(self, maps: VeinMaps, pairs: ArrayLike) -> Distances:
        """d'(E, F), from 0 (identical) to 1, for each pair of indices into `maps`."""
        reach = min(self.shift_px, self.block_px - 1)
        margin = reach if self.over_neighbours else 0
        size = fft.next_fast_len(self.block_px + reach + margin, real=True)
        signs = maps * np.float32(2) - 1
        enrolled = fft.rfft2(self._blocks(signs, margin), (size, size))
        probes = fft.rfft2(self._blocks(signs, 0), (size, size)).conj()
        inverse = _PartialInverse(size, np.arange(-reach, reach + 1) + margin)
        blank = np.ones_like(signs[:1])
        overlap = inverse(
            fft.rfft2(self._blocks(blank, margin), (size, size))
            * fft.rfft2(self._blocks(blank, 0), (size, size)).conj()
        ).astype(np.float64)
        blocks = overlap.shape[1]

        def compare(some_pairs: NDArray[np.intp]) -> Distances:
            correlation = inverse(enrolled[some_pairs[:, 0]] * probes[some_pairs[:, 1]])
            best = (correlation / overlap).argmax(axis=2)[..., None]
            area = np.take_along_axis(overlap, best, axis=2)
            differing = (area - np.take_along_axis(correlation, best, axis=2)) / 2
            return (differing / area).cumsum(axis=1)[:, -1, 0] / blocks

        indices = np.asarray(pairs, np.intp).reshape(-1, 2)
        batches = np.split(indices, range(PAIRS_AT_ONCE, len(indices), PAIRS_AT_ONCE))
        return np.concatenate(list(on_all_cores(compare, batches, "Matching")))

    def _blocks(self, maps: Floats, margin: int) -> Floats:
        """Maps × blocks × rows × columns, each block with `margin` pixels of its surroundings."""
        side = self.block_px + 2 * margin
        padded = np.pad(maps, [(0, 0), (margin, margin), (margin, margin)])
        top, left = (length % self.block_px // 2 for length in maps.shape[1:])
        windows = sliding_window_view(padded, (1, side, side))
        tiled = windows[:, top :: self.block_px, left :: self.block_px]
        return tiled.reshape(len(maps), -1, side, side)


class _PartialInverse:
    """The inverse of `rfft2` at a few offsets only, as two matrix products; rounded and flat."""

    def __init__(self, size: int, offsets: NDArray[np.int_]) -> None:
        waves = np.exp(2j * np.pi * np.outer(offsets, np.arange(size)) / size) / size
        self._down = waves.astype(np.complex64)
        kept = np.arange(size // 2 + 1)
        with_mirror_images = waves[:, kept].conj() * np.where(2 * kept % size, 2, 1)
        self._across = with_mirror_images.astype(np.complex64, "C").view(np.float32).T

    def __call__(self, spectra: NDArray[np.complex64]) -> Floats:
        rows = (self._down @ spectra).view(np.float32)
        values = rows.reshape(-1, len(self._across)) @ self._across
        return np.rint(values, out=values).reshape(*spectra.shape[:2], len(self._down) ** 2)


AS_PRINTED = Matcher()
