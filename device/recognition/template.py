"""Vein map to template."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats

TEMPLATE_VERSION = 1
CELLS = 32


@dataclass(frozen=True)
class Template:
    field: NDArray[np.int8]

    def to_bytes(self) -> bytes:
        return self.field.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Template":
        return cls(np.frombuffer(data, np.int8).reshape(CELLS, CELLS, 3))


def describe(veins: Floats) -> Template:
    smooth = cv2.GaussianBlur(veins, (0, 0), 2.0)
    xx, yy, xy = (cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    field = np.dstack([xx - yy, 2 * xy, xx + yy])
    strength = np.linalg.norm(field, axis=2, keepdims=True)
    field /= strength + strength.mean() + 1e-9
    field = cv2.resize(field, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    return Template(np.rint(127 * field).astype(np.int8))
