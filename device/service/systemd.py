"""The service's two ties to systemd: its watchdog, and the note that `palmlatch secure` reads."""

import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from device.settings import PinSettings

FEED_EVERY_S = 0.5
PINS_NOTE = "pins.json"


class Watchdog:
    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")  # which the vision process must not inherit
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._fed_at: float | None = None

    def feed(self) -> None:
        """The first call also says that the service is ready."""
        now = time.monotonic()
        if not self._address or (self._fed_at and now - self._fed_at < FEED_EVERY_S):
            return
        kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
        with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as link:
            link.sendto(b"WATCHDOG=1" if self._fed_at else b"READY=1", self._address)
            self._fed_at = now


def note_pins(pins: PinSettings) -> None:
    """The settings file may be changed or broken by the time these have to be secured."""
    if note := _note():
        note.write_text(json.dumps(vars(pins)))


def noted_pins() -> PinSettings | None:
    note = _note()
    return PinSettings(**json.loads(note.read_text())) if note and note.exists() else None


def _note() -> Path | None:
    folder = os.environ.get("RUNTIME_DIRECTORY")
    return Path(folder, PINS_NOTE) if folder else None
