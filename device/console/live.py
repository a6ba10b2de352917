"""The live view: what the camera sees, and what recognition makes of it. Nothing is stored."""

import base64
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2

from device.diagnosis import drawing
from device.diagnosis.data_checks import active_model
from device.diagnosis.optics import gauges, outshone
from device.errors import PalmlatchError
from device.recognition.crop import Crop
from device.recognition.pipeline import find_crop
from device.recognition.quality import flaw
from device.recognition.unusable import Unusable
from device.recognition.veins import VeinNetwork
from device.service.client import Reader
from device.service.frames import Pair
from device.storage.store import Store

FRAME_PX, PALM_PX = 768, 240
OUTSHONE = "what is in view is lit by something else: shade the reader"
TURN_PATIENCE_S = 3
NETWORK_LIFE_S = 10  # then it is loaded again, in case the model has changed


class LiveView:
    """Pages share one look at a time, so that many cost the reader no more than one."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._turn = threading.Lock()
        self._latest: dict[str, Any] = {}
        self._network: tuple[VeinNetwork, float] | None = None

    def next(self) -> dict[str, Any]:
        seen = self._latest
        if not self._turn.acquire(timeout=TURN_PATIENCE_S):
            raise PalmlatchError("waiting for the camera")
        try:
            if self._latest is seen:
                with Reader(self._state) as reader:
                    self._latest = self._describe(reader.view())
            return self._latest
        finally:
            self._turn.release()

    def _describe(self, pair: Pair) -> dict[str, Any]:
        crop = find_crop(pair.own_light)
        palm = crop.landmarks if isinstance(crop, Crop) else None
        frame = _data_url(drawing.marked_frame(pair.lit, palm, FRAME_PX))
        if not isinstance(crop, Crop):
            reason = OUTSHONE if outshone(pair) else None if crop is Unusable.NO_HAND else crop
            return {"frame": frame, "unusable": reason, "roi": None, "veins": None, "gauges": []}
        roi = crop.roi()
        return {
            "frame": frame,
            "unusable": flaw(roi),
            "roi": _data_url(drawing.roi_picture(roi, PALM_PX)),
            "veins": _data_url(drawing.vein_picture(self._vein_network()(roi), PALM_PX)),
            "gauges": gauges(pair, crop),
        }

    def _vein_network(self) -> VeinNetwork:
        if not self._network or time.monotonic() > self._network[1]:
            model = active_model(None)  # a camera is aimed before there is a database
            with suppress(PalmlatchError), Store(self._state) as store:
                model = active_model(store)
            self._network = VeinNetwork(model.weights), time.monotonic() + NETWORK_LIFE_S
        return self._network[0]


def _data_url(picture: drawing.Picture) -> str:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
