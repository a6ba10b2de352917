"""How commands, the console and the MQTT bridge talk to a running reader."""

import os
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from device.door import events
from device.door.notices import Notice, Status
from device.errors import PalmlatchError
from device.service import messages
from device.service.control import address
from device.storage.names import clean_name

if TYPE_CHECKING:
    from device.service.frames import Pair

REQUEST_LIFE_S = 4
PATIENCE_S = 5  # longer, so that a request given up on can no longer take effect
LOOK_PATIENCE_S = 300  # the door declines much sooner if the camera fails


class NotRunningError(PalmlatchError):
    """No reader answers on this state."""


class Reader:
    """One connection, for one thread. They are cheap, so open one for each job."""

    def __init__(self, state: Path) -> None:
        self._state = state
        self._news: deque[Notice | Status] = deque()
        self._link = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with self._explained():
            folder = os.open(state, os.O_PATH)
            try:
                self._link.settimeout(PATIENCE_S)
                self._link.connect(address(folder))
            finally:
                os.close(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._link.close()

    def status(self) -> tuple[Status, messages.Health]:
        *_, status, health = self._ask(messages.StatusAsked())
        return status.message, health.message

    def unlock(self, source: str, hold_s: float | None = None) -> None:
        """For `[lock] unlock_s`, or with no alarms for `hold_s`. The log names the `source`."""
        self._ask(events.UnlockAsked(source, hold_s))

    def relock(self, source: str) -> None:
        self._ask(events.RelockAsked(source))

    def start_enrolment(self, name: str, administrator: bool = False) -> None:
        """Follow it with `watch`, until ENROLMENT_FINISHED or ENROLMENT_FAILED."""
        self._ask(events.EnrolmentAsked(clean_name(name), administrator))

    def cancel_enrolment(self) -> None:
        self._ask(events.CancelAsked())

    def open_window(self) -> None:
        """For ten minutes, a long press enrols the first administrator."""
        self._ask(events.WindowAsked())

    def look(self) -> None:
        """Return once the reader has dealt with whatever is in view now."""
        self._ask(messages.LookAsked(), LOOK_PATIENCE_S)

    def view(self) -> "Pair":
        """The next lit and unlit frames. It waits for light, so a loop gets a few a second."""
        import numpy as np

        from device.service.frames import Pair

        packet = self._ask(messages.ViewAsked(), LOOK_PATIENCE_S)[-1]
        height, width = packet.message.height, packet.message.width
        assert packet.file is not None
        try:
            pixels = np.frombuffer(os.pread(packet.file, 2 * height * width, 0), np.uint8)
        finally:
            os.close(packet.file)
        lit, unlit = pixels.reshape(2, height, width)
        return Pair(lit, unlit, packet.message.exposure_us)

    def watch(self) -> None:
        """From now on `news` gives the status, then every notice and change of status.

        A watcher that falls some hundreds behind is dropped, and gets `NotRunningError`.
        """
        self._ask(messages.WatchAsked())

    def news(self, patience_s: float | None = None) -> Iterator[Notice | Status]:
        """Ends when nothing has come for `patience_s`."""
        with self._explained():
            while True:
                while self._news:
                    yield self._news.popleft()
                self._link.settimeout(patience_s)
                try:
                    self._news.append(messages.receive(self._link).message)
                except (TimeoutError, BlockingIOError):
                    return

    def _ask(self, request: object, patience_s: float = PATIENCE_S) -> list[messages.Packet]:
        packets: list[messages.Packet] = []
        with self._explained():
            self._link.settimeout(patience_s)
            messages.send(self._link, request, expires=time.monotonic() + REQUEST_LIFE_S)
            while True:
                packet = messages.receive(self._link)
                message: Any = packet.message
                if isinstance(message, messages.Done):
                    return packets
                if isinstance(message, messages.Declined):
                    raise PalmlatchError(message.reason)
                if isinstance(message, Notice | Status):
                    self._news.append(message)
                packets.append(packet)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.close()
            if isinstance(error, PermissionError):
                cause = f"no permission to use the reader on {self._state}; run as its user"
            elif isinstance(error, TimeoutError | BlockingIOError):
                cause = f"the reader on {self._state} does not answer"
            else:
                cause = (
                    f"no reader is running on {self._state}; "
                    "start it with `systemctl start palmlatch` or `palmlatch run`"
                )
            raise NotRunningError(cause) from error
