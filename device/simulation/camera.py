"""The simulated rig's camera. Its frames follow the infrared pin and the exposure."""

import time
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from device.errors import PalmlatchError
from device.hardware.camera import FIRST_EXPOSURE_US, FRAME_SIZE, FRAME_US, Exposure
from device.images import read_frame
from device.recognition.arrays import Grey
from device.simulation.hands import Capture, Pose, render_hand
from device.simulation.rig import CameraState, Rig, Scene

GLARE = 60**2  # of the array in a screen's glass
SLAT_PX = 40

_recorded = lru_cache(maxsize=32)(read_frame)


class RigCamera:
    def __init__(self, rig: Rig, infrared_pin: int) -> None:
        self._rig, self._infrared_pin = rig, infrared_pin
        self._exposure_us = FIRST_EXPOSURE_US
        self._pulses = 0
        self._scene = Scene()
        self._picture = _picture(self._scene, 0)
        self._stale = self._was_lit = False
        self._check()

    def capture(self) -> Exposure:
        self._check()
        if self._rig.wires.real_time:
            time.sleep(1.5 * FRAME_US / 1e6)
        lit = self._rig.wires.high[self._infrared_pin]
        if lit:
            self._pulses += 1
            self._stale = not self._scene.on_screen
        elif not self._was_lit and ((scene := self._rig.scene) != self._scene or self._stale):
            # Drawn in the dark, since it is slow, and kept until the frame after the pulse.
            self._scene, self._picture, self._stale = scene, _picture(scene, self._pulses), False
        self._was_lit = lit
        return Exposure(self._photograph(lit), self._exposure_us)

    def set_exposure(self, exposure_us: int) -> None:
        self._exposure_us = exposure_us

    def close(self) -> None:
        pass

    def _check(self) -> None:
        while self._rig.wires.camera == CameraState.HUNG:
            time.sleep(0.05)
        if self._rig.wires.camera == CameraState.UNPLUGGED:
            raise PalmlatchError("the simulated camera is unplugged")

    def _photograph(self, lit: bool) -> Grey:
        scene, picture = self._scene, self._picture
        gain = 1 if scene.image else scene.reflectance * self._exposure_us / FIRST_EXPOSURE_US
        if not (scene.on_screen or scene.sunlight):
            return cv2.convertScaleAbs(picture, alpha=gain**0.5) if lit else np.zeros_like(picture)
        light = picture.astype(np.float32) ** 2
        if scene.on_screen:
            light += GLARE * lit
        else:
            slats = np.arange(len(picture), dtype=np.float32)[:, None] // SLAT_PX % 2
            light *= lit + scene.sunlight * slats
        return cv2.convertScaleAbs(np.sqrt(gain * light))


def _picture(scene: Scene, pulse: int) -> Grey:
    if scene.image:
        return _recorded(scene.image)
    picture = np.zeros(FRAME_SIZE[::-1], np.uint8)
    if scene.identity is None and not scene.cobweb:
        return picture
    held = np.random.default_rng(scene.seed)
    tremor = np.random.default_rng([scene.seed, pulse])
    if scene.identity is not None:
        pose = Pose.random(held)
        x, y = pose.offset + tremor.normal(0, 0.008, 2)
        angle_deg = pose.angle_deg + tremor.normal(0, 1.5)
        pose = replace(pose, offset=(x, y), angle_deg=angle_deg, scale=pose.scale * scene.scale)
        picture = render_hand(scene.identity, pulse, side=scene.side, pose=pose, capture=Capture())
    if scene.cobweb:
        web = np.zeros_like(picture)
        for end in tremor.integers(0, 170, (40, 2)).tolist():
            cv2.line(web, (0, 0), end, 230, 7)
        picture = np.maximum(picture, cv2.blur(web, (9, 9)))
    return picture
