"""Equations 9 to 12: the mean, over blocks, of each block's least Hamming distance over shifts.

With pixels coded ±1 and the padding 0, a shift's differing pixels are (overlap - correlation) / 2.
One FFT gives every shift's correlation, and rounding it recovers the whole number exactly.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from trainer.parallel import on_all_cores

VeinMaps = NDArray[np.bool_]  # maps × rows × columns

BLOCK_PX = 50
SHIFT_PX = 30
PAIRS_AT_ONCE = 8  # keeps the spectra in the processor's cache


def distances(
    maps: VeinMaps,
    pairs: ArrayLike,
    block_px: int = BLOCK_PX,
    shift_px: int = SHIFT_PX,
) -> NDArray[np.float64]:
    """d'(E, F), from 0 (identical) to 1, for each pair of indices into `maps`.

    As many whole blocks as fit are cut from the middle. Shifts with no overlap are not tried.
    """
    reach = min(shift_px, block_px - 1)
    size = fft.next_fast_len(block_px + reach, real=True)
    spectra = fft.rfft2(_blocks(maps, block_px) * np.float32(2) - 1, (size, size))
    shifts = np.arange(-reach, reach + 1)
    overlap = np.outer(*[block_px - np.abs(shifts)] * 2).astype(np.float64)
    # The inverse transform as two matrix products, which compute only the wanted shifts.
    waves = np.exp(2j * np.pi * np.outer(shifts, np.arange(size)) / size) / size
    down = waves.astype(np.complex64)
    frequencies = np.arange(size // 2 + 1)
    mirrored = np.where(2 * frequencies % size, 2, 1)
    across = (waves[:, frequencies] * mirrored).conj().astype(np.complex64, "C").view(np.float32).T

    def compare(some_pairs: NDArray[np.intp]) -> NDArray[np.float64]:
        enrolled, probes = some_pairs.T
        rows = (down @ (spectra[enrolled] * spectra[probes].conj())).view(np.float32)
        correlation = (rows.reshape(-1, len(across)) @ across).reshape(-1, overlap.size)
        np.rint(correlation, out=correlation)
        best = (correlation / overlap.ravel()).argmax(axis=1)
        area = overlap.ravel()[best]
        differing = (area - correlation[np.arange(len(best)), best]) / 2
        per_block = (differing / area).reshape(len(enrolled), spectra.shape[1])
        return sum(per_block.T) / spectra.shape[1]

    indices = np.asarray(pairs, np.intp).reshape(-1, 2)
    batches = np.split(indices, range(PAIRS_AT_ONCE, len(indices), PAIRS_AT_ONCE))
    return np.concatenate(list(on_all_cores(compare, batches, "Matching")))


def _blocks(maps: VeinMaps, block_px: int) -> VeinMaps:
    """Maps × blocks × rows × columns."""
    count, height, width = maps.shape
    down, across = height // block_px, width // block_px
    top, left = height % block_px // 2, width % block_px // 2
    middle = maps[:, top : top + down * block_px, left : left + across * block_px]
    tiled = middle.reshape(count, down, block_px, across, block_px).swapaxes(2, 3)
    return tiled.reshape(count, down * across, block_px, block_px)
