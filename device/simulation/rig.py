"""A simulated board, kept in a folder so that any process can watch it or act on it.

As on a Pi, its pins outlive the process that drove them. Its clock can be skipped and slowed.
"""

import ctypes
import json
import mmap
import time
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from device.settings import Settings

if TYPE_CHECKING:
    from device.hardware.camera import Camera

PINS = 28
SLOWED = 0.1


class CameraState(IntEnum):
    WORKING = 0
    UNPLUGGED = 1
    HUNG = 2


@dataclass(frozen=True)
class Scene:
    """What is in front of the camera: a synthetic hand, an image file, or neither."""

    identity: int | None = None
    side: Literal["left", "right"] = "right"
    seed: int = 0  # of the pose
    scale: float = 1  # 2 is twice as near
    image: str | None = None
    reflectance: float = 1
    sunlight: float = 0  # through blinds, as a multiple of the array's light
    on_screen: bool = False  # the picture glows by itself
    cobweb: bool = False


class Wires(ctypes.Structure):
    _fields_ = (
        ("skipped_s", ctypes.c_double),
        ("high", ctypes.c_bool * PINS),  # what outputs drive
        ("changes", ctypes.c_uint32 * PINS),
        ("grounded", ctypes.c_bool * PINS),  # by a switch
        ("camera", ctypes.c_int),
        ("time_lost", ctypes.c_bool),
        ("slowed", ctypes.c_bool),
        ("real_time", ctypes.c_bool),  # frames take as long as a camera's
    )


class Rig:
    def __init__(self, folder: Path) -> None:
        self.rig = folder
        self._elapsed_s = self._read_at = time.monotonic()
        with (folder / "wires").open("a+b") as file:
            file.truncate(ctypes.sizeof(Wires))
            self.wires = Wires.from_buffer(mmap.mmap(file.fileno(), 0))

    @property
    def scene(self) -> Scene:
        path = self.rig / "scene"
        return Scene(**json.loads(path.read_text())) if path.exists() else Scene()

    @scene.setter
    def scene(self, scene: Scene) -> None:
        draft = self.rig / "next-scene"
        draft.write_text(json.dumps(vars(scene)))
        draft.replace(self.rig / "scene")

    def drive(self, pin: int, high: bool) -> None:
        if self.wires.high[pin] != high:
            self.wires.changes[pin] += 1
            self.wires.high[pin] = high

    def now(self) -> float:
        before, self._read_at = self._read_at, time.monotonic()
        self._elapsed_s += (self._read_at - before) * (SLOWED if self.wires.slowed else 1)
        return self._elapsed_s + self.wires.skipped_s

    def time_is_known(self) -> bool:
        return not self.wires.time_lost

    def pin_factory(self) -> Any:
        from device.simulation.pins import RigFactory

        return RigFactory(self)

    def camera(self, settings: Settings) -> "Camera":
        from device.simulation.camera import RigCamera

        return RigCamera(self, settings.pins.infrared)
