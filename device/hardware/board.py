"""What the service needs of the machine under it. Each process imports only its own drivers."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from device.hardware.clock import time_is_known
from device.settings import Settings

if TYPE_CHECKING:
    from device.hardware.camera import Camera


class Board(Protocol):
    @property
    def rig(self) -> Path | None:
        """The folder of a simulated one."""

    def now(self) -> float:
        """Monotonic seconds."""

    def time_is_known(self) -> bool: ...

    def pin_factory(self) -> Any: ...

    def camera(self, settings: Settings) -> "Camera": ...


class RaspberryPi:
    rig = None
    now = staticmethod(time.monotonic)
    time_is_known = staticmethod(time_is_known)

    def pin_factory(self) -> Any:
        from device.hardware.pins import header_factory

        return header_factory()

    def camera(self, settings: Settings) -> "Camera":
        from device.hardware.camera import PiCamera

        return PiCamera(settings.camera)
