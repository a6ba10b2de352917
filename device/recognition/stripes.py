"""Takes strong flicker bands and the shadows of blinds or mesh out of a ROI.

Templates ignore such patterns anyway, but the network would spend its range on them and lose the
veins beneath.
"""

import numpy as np

from device.recognition.arrays import ROI_PX, Grey
from device.recognition.filters import cycles, filtered, image_of, smoother, spectrum_of

# Against the usual amplitude at that frequency. Clean real palms seldom reach the first, and the
# notches would cost them some detail.
STRIPED, PEAK = 35, 5
LIGHTING_SIGMA_PX, LIGHTING_CYCLES = 8.0, 3
BLACK = 4  # grey levels added, so that the logarithm does not magnify noise in the dark

_RINGS = np.rint(cycles(ROI_PX)).astype(np.intp)
_RING_SIZES = np.bincount(_RINGS.ravel())


def without_stripes(roi: Grey) -> Grey:
    """A ROI that has none is returned as it is."""
    light = np.log(roi.astype(np.float32) + BLACK)  # shadows multiply
    lighting = filtered(light, smoother(LIGHTING_SIGMA_PX, ROI_PX, slopes=True))
    spectrum = spectrum_of(light - lighting)
    level = np.log(np.abs(spectrum) + 1e-6)
    usual = np.bincount(_RINGS.ravel(), level.ravel()) / _RING_SIZES
    excess = np.where(_RINGS >= LIGHTING_CYCLES, level - usual[_RINGS], 0)
    if excess.max() < np.log(STRIPED):
        return roi
    notched = spectrum * np.where(excess > np.log(PEAK), np.exp(-excess), 1)
    return np.clip(np.rint(np.exp(lighting + image_of(notched)) - BLACK), 0, 255).astype(np.uint8)
