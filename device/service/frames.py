"""Lit and unlit frames, the reader's own light in them, and the exposure they call for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from device.errors import PalmlatchError
from device.hardware.camera import FIRST_EXPOSURE_US, Camera, same_exposure
from device.recognition.arrays import ROI_PX, Grey
from device.recognition.landmarks import Landmarks
from device.service.messages import Switched

# Guesses, in grey levels and shares, to be settled on a real camera.
CELLS = (48, 36)
NOTICED_GREY = 24
NOTICED_SHARE = 0.02
LEAST_OWN_LIGHT = 0.2  # of all the light on a palm
CLIPPED_GREY = 250
MOST_CLIPPED = 0.02
WELL_EXPOSED = (105, 195)
BEST_GREY = 150
EXPOSURES_US = (100, 12_000)  # any longer smears a moving hand
MOST_SPOILT = 20  # pairs in a row


@dataclass(frozen=True)
class Pair:
    lit: Grey
    unlit: Grey
    exposure_us: int
    taken_at: float = 0

    @cached_property
    def own_light(self) -> Grey:
        """The scene as the reader's array alone lights it."""
        return _difference(self.lit, self.unlit)

    @cached_property
    def reflecting(self) -> Grey:
        """The lit brightness of each part that the array brightens; a few count as none."""
        lit, unlit = (cv2.resize(frame, CELLS) for frame in (self.lit, self.unlit))
        brightened = (_difference(lit, unlit) >= NOTICED_GREY) & _ours(lit, unlit)
        return lit[brightened & (brightened.mean() >= NOTICED_SHARE)]

    def swamped(self, palm: Landmarks) -> bool:
        """Whether other light outshines ours on the palm, or clips and cannot be subtracted."""
        lit, unlit = _under(palm, self.lit), _under(palm, self.unlit)
        return _clipped(lit, unlit) or not _ours(lit.mean(), unlit.mean())

    @property
    def dazzled(self) -> bool:
        """Whether other light clips enough of the view to break up a hand's outline."""
        return _clipped(cv2.resize(self.lit, CELLS), cv2.resize(self.unlit, CELLS))

    def wanted_exposure_us(self, palm: Landmarks | None) -> int:
        """For the palm, or failing that for the brighter part of what reflects."""
        grey = _under(palm, self.lit).mean() if palm else np.percentile(self.reflecting, 85)
        if WELL_EXPOSED[0] <= grey <= WELL_EXPOSED[1]:
            return self.exposure_us
        factor = 0.25 if grey >= CLIPPED_GREY else (BEST_GREY / max(grey, 1)) ** 2
        return int(np.clip(self.exposure_us * factor, *EXPOSURES_US))


class Photographer:
    def __init__(self, camera: Camera, switch: Callable[[bool], Switched]) -> None:
        self._camera = camera
        self._switch = switch
        self._exposure_us = self._usual_us = FIRST_EXPOSURE_US
        self._spoilt = 0

    def take(self) -> Pair | None:
        """None if the light or the exposure did not hold throughout."""
        pair = self._attempt()
        self._spoilt = 0 if pair else self._spoilt + 1
        if self._spoilt >= MOST_SPOILT:
            raise PalmlatchError("its frames come too slowly or unevenly to be lit")
        return pair

    def _attempt(self) -> Pair | None:
        before = self._camera.capture()
        if not (pulse := self._switch(True)).lit:
            return None
        lit = self._camera.capture()
        lasted = self._switch(False).lit
        after = self._camera.capture()  # a screen that came on with the pulse is still on
        if not lasted or not same_exposure(before.exposure_us, lit.exposure_us):
            return None
        return Pair(lit.pixels, np.maximum(before.pixels, after.pixels), lit.exposure_us, pulse.at)

    def meter(self, pair: Pair, palm: Landmarks | None, hand: bool) -> None:
        """Expose for the hand. Without one, go back to what suited the last palm."""
        wanted_us = pair.wanted_exposure_us(palm) if pair.reflecting.size else self._usual_us
        if palm:
            # One very near palm must not leave it too short to notice the next hand.
            self._usual_us = max(wanted_us, FIRST_EXPOSURE_US // 2)
        elif not hand:
            wanted_us = min(wanted_us, self._usual_us)
        if not same_exposure(wanted_us, self._exposure_us):
            self._exposure_us = wanted_us
            self._camera.set_exposure(wanted_us)


def _difference(lit: Grey, unlit: Grey) -> Grey:
    """Light adds up in the squares of grey levels."""
    light = lit.astype(np.uint16)
    light *= light
    cv2.subtract(light, np.square(unlit, dtype=np.uint16), dst=light)
    grey = light.astype(np.float32)
    return cv2.convertScaleAbs(cv2.sqrt(grey, dst=grey))


def _clipped(lit: Grey, unlit: Grey) -> bool:
    return bool(((lit >= CLIPPED_GREY) & (unlit >= 2 * NOTICED_GREY)).mean() > MOST_CLIPPED)


def _ours(lit: Grey, unlit: Grey) -> NDArray[np.bool_]:
    return unlit <= lit * (1 - LEAST_OWN_LIGHT) ** 0.5


def _under(palm: Landmarks, frame: Grey) -> Grey:
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
    return cv2.warpAffine(
        frame, palm.roi_to_frame(), (ROI_PX, ROI_PX), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
