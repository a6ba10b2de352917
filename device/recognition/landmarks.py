"""Where a palm lies in a frame.

Coordinates are (x, y) in frame pixels, y downwards, with whole numbers at pixel centres.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import ROI_PX

Point = tuple[float, float]
Side = Literal["left", "right"]
Affine = NDArray[np.float64]  # 2×3


@dataclass(frozen=True)
class Landmarks:
    """The ROI square, with the fingers beyond its top edge. It is never mirrored."""

    centre: Point
    angle_rad: float  # 0 with the fingers up, growing as the hand turns clockwise on screen
    size_px: float
    valleys: tuple[Point, ...] = ()  # between the four fingers, from the ROI's left to its right
    side: Side | None = None  # None when unsure

    def roi_to_frame(self, margin: int = 0) -> Affine:
        """Maps the pixels of the ROI, grown by `margin` on every side, to frame pixels."""
        scale = self.size_px / ROI_PX
        cos, sin = scale * math.cos(self.angle_rad), scale * math.sin(self.angle_rad)
        turn = np.array([[cos, -sin], [sin, cos]])
        middle = np.full(2, (ROI_PX - 1) / 2 + margin)
        return np.column_stack([turn, self.centre - turn @ middle])
