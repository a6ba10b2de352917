"""What the two processes and the clients say to each other: one JSON object to a packet."""

import json
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from typing import Any

from device.door import events, notices

LARGEST_BYTES = 16_384


class Task(StrEnum):
    IDENTIFY = "identify"
    ENROL = "enrol"
    WAIT = "wait"


# From the door process to the vision process


@dataclass(frozen=True)
class Configure:
    settings: dict[str, Any]
    rig: str | None


@dataclass(frozen=True)
class Look:
    task: str
    view: bool = False
    enrolment: int = 0
    second_hand: bool = False
    name: str | None = None
    administrator: bool = False
    by_window: bool = False


@dataclass(frozen=True)
class Switched:
    at: float
    lit: bool  # when switching off: it had stayed on until then


# From the vision process, besides events


@dataclass(frozen=True)
class SwitchAsked:
    on: bool


@dataclass(frozen=True)
class Looked:
    sight: str


@dataclass(frozen=True)
class Busy:
    """Deriving templates, not hung."""


@dataclass(frozen=True)
class Loaded:
    model: str
    palms: int


@dataclass(frozen=True)
class Frames:
    """Comes with a memory file that holds a lit frame, then an unlit one."""

    height: int
    width: int
    exposure_us: int


# From clients, besides commands. Each request is answered last by Done or Declined.


@dataclass(frozen=True)
class StatusAsked:
    pass


@dataclass(frozen=True)
class WatchAsked:
    """From now on, send every notice and every change of status."""


@dataclass(frozen=True)
class ViewAsked:
    pass


@dataclass(frozen=True)
class LookAsked:
    """Look now, and answer once whatever is in view has been dealt with."""


@dataclass(frozen=True)
class Health:
    pid: int
    vision_pid: int | None
    uptime_s: float
    simulated: bool
    model: str | None  # None until the vision process has loaded one
    palms: int | None


@dataclass(frozen=True)
class Done:
    pass


@dataclass(frozen=True)
class Declined:
    reason: str


@dataclass(frozen=True)
class Packet:
    message: Any
    expires: float | None = None  # on the system's monotonic clock
    file: int | None = None  # the receiver closes it


_TYPES: dict[str, Any] = {
    name: kind for name, kind in (vars(events) | vars(notices) | globals()).items()
    if is_dataclass(kind)
}  # fmt: skip


def send(
    link: socket.socket, message: object, expires: float | None = None, files: Sequence[int] = ()
) -> None:
    packet = json.dumps([type(message).__name__, vars(message), expires]).encode()
    socket.send_fds(link, [packet], files)


def receive(link: socket.socket) -> Packet:
    """Raises `ConnectionError` when the other end has gone, or has sent something else."""
    content, files, _, _ = socket.recv_fds(link, LARGEST_BYTES, 1)
    try:
        name, values, expires = json.loads(content)
        return Packet(_TYPES[name](**values), expires, next(iter(files), None))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        for file in files:
            os.close(file)
        raise ConnectionError("the connection has ended") from error
