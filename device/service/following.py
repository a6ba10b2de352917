"""A reader's news without end, across its restarts: for the console and the MQTT bridge."""

import threading
from collections.abc import Iterator
from pathlib import Path

from device.door.notices import Notice, Status
from device.errors import PalmlatchError
from device.service.client import Reader

RETRY_S = 0.5
QUIET_S = 2  # then it asks, since a frozen reader is as quiet as an idle one


def follow(state: Path, stop: threading.Event) -> Iterator[Notice | Status | None]:
    """Every notice and status until `stop`; None, again and again, while no reader answers."""
    while not stop.is_set():
        try:
            with Reader(state) as reader:
                reader.watch()
                while not stop.is_set():
                    yield from reader.news(QUIET_S)
                    reader.status()
        except PalmlatchError:
            yield None
            stop.wait(RETRY_S)
