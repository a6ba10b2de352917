"""ROI to vein map, through the int8 network."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from device.errors import PalmlatchError
from device.recognition.arrays import ROI_PX, Floats, Grey
from device.recognition.filters import filtered, smoother

INPUT_LIMIT = 3.0  # standard deviations; beyond that lie only glints and the hand's edge
LIGHTING_SIGMA_PX = 5.0
CONTRAST_SIGMA_PX = 8.0
CONTRAST_FLOOR = 0.3  # grey levels: the noise of rounding to 8 bits

_MUTING = threading.Lock()


def normalise_contrast(roi: Grey) -> Floats:
    """The network's input: 100×100, locally of zero mean and unit contrast, within ±INPUT_LIMIT."""
    pixels = roi.astype(np.float32)
    detail = pixels - filtered(pixels, smoother(LIGHTING_SIGMA_PX, ROI_PX, slopes=True))
    variance = filtered(detail * detail, smoother(CONTRAST_SIGMA_PX, ROI_PX))
    return np.clip(detail / np.sqrt(variance + CONTRAST_FLOOR**2), -INPUT_LIMIT, INPUT_LIMIT)


@contextmanager
def _stderr_muted() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no setting to stop that."""
    with _MUTING, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


class VeinNetwork:
    """Gives each pixel's probability of lying on a vein. One thread at a time may call it."""

    def __init__(self, weights: bytes) -> None:
        # From bytes, not a path: a mapped file that is overwritten kills the process.
        try:
            self._interpreter = Interpreter(model_content=weights, num_threads=1)
            with _stderr_muted():
                self._interpreter.allocate_tensors()
            (self._input,) = self._interpreter.get_input_details()
            (self._output,) = self._interpreter.get_output_details()
        except (ValueError, RuntimeError) as error:
            raise PalmlatchError(f"the model does not load: {error}") from error
        side_px = int(self._input["shape"][1]) if len(self._input["shape"]) == 4 else 0
        self._border_px = (side_px - ROI_PX) // 2
        padded_px = ROI_PX + 2 * self._border_px
        if (
            self._border_px < 0
            or list(self._input["shape"]) != [1, padded_px, padded_px, 1]
            or list(self._output["shape"]) != [1, ROI_PX, ROI_PX, 2]
            or not self._input["dtype"] == self._output["dtype"] == np.int8
        ):
            raise PalmlatchError(f"the model is not an int8 network for {ROI_PX}×{ROI_PX} ROIs")

    def __call__(self, roi: Grey) -> Floats:
        scale, zero = self._input["quantization"]
        levels = np.clip(np.rint(normalise_contrast(roi) / scale) + zero, -128, 127)
        padded = cv2.copyMakeBorder(
            levels.astype(np.int8), *[self._border_px] * 4, cv2.BORDER_REFLECT_101
        )
        self._interpreter.set_tensor(self._input["index"], padded[None, :, :, None])
        self._interpreter.invoke()
        scale, zero = self._output["quantization"]
        veins = self._interpreter.get_tensor(self._output["index"])[0, :, :, 1]
        return (veins.astype(np.float32) - zero) * np.float32(scale)
