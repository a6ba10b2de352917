"""Whether a ROI shows enough of a person to be worth matching or enrolling.

The matcher does not rely on these checks to keep strangers out. They turn a hopeless frame into
advice, so each limit lies beyond the worst frame of the CASIA, PolyU and scanner sets.
"""

import numpy as np

from device.recognition.arrays import ROI_PX, Grey
from device.recognition.filters import cycles, filtered, median, smoother, spectrum_of, taper
from device.recognition.unusable import Unusable

DARKEST, DIM = 10, 30  # mean grey level; the real sets have 67 or more
WHITE, MOST_WHITE = 250, 0.5  # real: at most 0.15 of the ROI
LEAST_VEINS = 0.008  # of the mean grey level; real: 0.046 or more
LEAST_VEINS_OVER_NOISE = 2.5  # real: 3.4 or more
LEAST_DETAIL_OVER_NOISE = 1.2  # real: 1.8 or more
SOFT, BLURRED = 5, 40  # veins over detail; real: 1.5 to 7.6
STRIPED = 30  # the spectrum's root mean square over its median

_WINDOW = taper(ROI_PX / 2) ** 2  # Hann's, so that strong stripes do not leak into the rings
# Rings of the spectrum, in cycles per ROI. Their medians pass over the peaks that stripes make.
_VEINS, _DETAIL, _NOISE, _ALL = (
    (cycles(ROI_PX) >= low) & (cycles(ROI_PX) < high)
    for low, high in ((5, 10), (13, 22), (35, 40), (3, 40))
)


def flaw(roi: Grey) -> Unusable | None:
    level = float(roi.mean())
    if level < DARKEST:
        return Unusable.TOO_DARK
    if np.count_nonzero(roi >= WHITE) > MOST_WHITE * roi.size:
        return Unusable.TOO_BRIGHT
    pixels = roi.astype(np.float32)
    relief = pixels - filtered(pixels, smoother(8.0, ROI_PX, slopes=True))
    amplitude = np.abs(spectrum_of(relief * _WINDOW)) / np.linalg.norm(_WINDOW)
    veins, detail, noise = (median(amplitude[ring]) for ring in (_VEINS, _DETAIL, _NOISE))
    if veins < max(LEAST_VEINS * level, LEAST_VEINS_OVER_NOISE * noise):
        if np.sqrt(np.mean(amplitude[_ALL] ** 2)) > STRIPED * veins:
            return Unusable.PATTERNED
        return Unusable.TOO_DARK if level < DIM else Unusable.NO_VEINS
    detail_lost = detail < LEAST_DETAIL_OVER_NOISE * noise and veins > SOFT * detail
    return Unusable.MOVING if detail_lost or veins > BLURRED * detail else None
