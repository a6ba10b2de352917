"""A frame at halving sizes, so that a small view of it costs the same whatever the camera.

Throughout the locator a point is the complex number x + iy, so turning and scaling is multiplying.
"""

import cv2
import numpy as np

from device.recognition.arrays import Grey

_LARGEST_PX = 1400
_THUMBNAIL_PX = 128


class Pyramid:
    def __init__(self, frame: Grey, brightest: int = 255) -> None:
        """Pixels over `brightest` turn black."""
        self.height, self.width = frame.shape
        # Skipping pixels of a huge frame aliases only noise, which the later halvings average.
        skip = 1 + max(frame.shape) // _LARGEST_PX
        level = frame if skip == 1 else _shrink(frame, skip)
        if brightest < 255:
            _, level = cv2.threshold(level, brightest, 0, cv2.THRESH_TOZERO_INV)
        self._levels = [(skip, level)]
        while max(level.shape) > _THUMBNAIL_PX and min(level.shape) >= 8:
            skip, level = 2 * skip, _shrink(level, 2)
            self._levels.append((skip, level))
        self.thumbnail_step, self.thumbnail = self._levels[-1]

    def view(self, origin: complex, step: complex, width: int, height: int) -> Grey:
        """Pixel p of the view shows frame point origin + step × p. The frame's edge repeats."""
        skip, level = self._levels[0]
        for coarser in self._levels:
            if coarser[0] <= abs(step):
                skip, level = coarser
        origin, step = (origin - (skip - 1) / 2 * (1 + 1j)) / skip, step / skip
        return cv2.warpAffine(
            level,
            np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]),
            (width, height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def _shrink(image: Grey, by: int) -> Grey:
    return cv2.resize(image, None, fx=1 / by, fy=1 / by, interpolation=cv2.INTER_LINEAR)
