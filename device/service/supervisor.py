"""Keeps a vision process alive without ever waiting for one: a hung driver can outlive SIGKILL."""

import math
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from device.door import events
from device.service import messages

START_PATIENCE_S = 60
LOOK_PATIENCE_S = 10
RETRY_S = (1, 15)  # doubling from the first to the second
SETTLED_S = 60
LAST_WAIT_S = 0.2
MOST_UNKILLABLE = 2
MOST_PACKETS = 16  # between two turns of the door's loop


class Supervisor:
    def __init__(self, state: Path, configure: messages.Configure, now: float) -> None:
        self._state, self._configure = state, configure
        self._process: subprocess.Popen[bytes] | None = None
        self._dying: list[subprocess.Popen[bytes]] = []
        self.link: socket.socket | None = None
        self._start_at = self._started_at = self._polled_at = now
        self._retry_s: float = RETRY_S[0]
        self._patience_s = math.inf
        self._working = False

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def idle(self) -> bool:
        return self.link is not None and self._patience_s == math.inf

    def send(self, message: object) -> None:
        self._patience_s = LOOK_PATIENCE_S if self._working else START_PATIENCE_S
        if self.link:
            with suppress(OSError):  # the next poll finds that it has gone
                messages.send(self.link, message)

    def poll(self, now: float) -> Iterator[messages.Packet]:
        """What it has sent, and the faults of its comings and goings."""
        # If this process was itself held up, the other is not to blame.
        self._patience_s -= min(now - self._polled_at, 1)
        self._polled_at = now
        self._dying = [process for process in self._dying if process.poll() is None]
        try:
            if self.link:
                yield from self._receive(self.link, now)
            elif now >= self._start_at and len(self._dying) < MOST_UNKILLABLE:
                self._start(now)
        except BlockingIOError:
            if self._patience_s <= 0:
                yield from self._lost(events.FaultChanged("vision", "it stopped answering"), now)
        except OSError:
            yield from self._lost(events.FaultChanged("vision", "its process ended"), now)

    def close(self) -> None:
        self._stop()
        for process in self._dying:
            with suppress(subprocess.TimeoutExpired):
                process.wait(LAST_WAIT_S)

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._dying.append(self._process)
        if self.link:
            self.link.close()
        self._process = self.link = None
        self._patience_s, self._working = math.inf, False

    def _receive(self, link: socket.socket, now: float) -> Iterator[messages.Packet]:
        for _ in range(MOST_PACKETS):
            packet = messages.receive(link)
            match packet.message:
                case events.FaultChanged("camera", _) as fault:
                    yield from self._lost(fault, now)
                    return
                case messages.Busy():
                    self._patience_s = START_PATIENCE_S
                case messages.Looked():
                    self._patience_s = math.inf
                    if not self._working:
                        self._working = True
                        yield messages.Packet(events.CameraStarted())
                        yield messages.Packet(events.FaultChanged("camera", None))
                        yield messages.Packet(events.FaultChanged("vision", None))
            yield packet

    def _start(self, now: float) -> None:
        self._started_at = now
        self.link, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.link.setblocking(False)
        with theirs:
            messages.send(self.link, self._configure)
            module = [sys.executable, "-P", "-m", "device.service.vision"]
            self._process = subprocess.Popen(
                [*module, str(theirs.fileno()), self._state],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C is for the door, which stops in order
                env={"LIBCAMERA_LOG_LEVELS": "ERROR", **os.environ},
            )

    def _lost(self, fault: events.FaultChanged, now: float) -> Iterator[messages.Packet]:
        self._stop()
        if now - self._started_at > SETTLED_S:
            self._retry_s = RETRY_S[0]
        self._start_at = now + self._retry_s
        self._retry_s = min(2 * self._retry_s, RETRY_S[1])
        yield messages.Packet(fault)
        yield messages.Packet(events.HandGone())
