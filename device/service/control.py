"""The private socket in the state folder. It never waits: a client that lags is dropped."""

import fcntl
import os
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from device.errors import PalmlatchError
from device.service import messages

SOCKET = "control.sock"
MOST_CLIENTS = 32
RETRY_S = 5


def address(folder: int) -> str:
    """A socket's path may have only 107 bytes, however deep its folder lies."""
    return f"/proc/self/fd/{folder}/{SOCKET}"


class Client:
    def __init__(self, link: socket.socket) -> None:
        link.setblocking(False)
        self.link = link
        self.watching = False

    @property
    def closed(self) -> bool:
        return self.link.fileno() < 0

    def send(self, message: object, *files: int) -> None:
        try:
            messages.send(self.link, message, files=files)
        except OSError:
            self.link.close()

    def request(self) -> object | None:
        try:
            packet = messages.receive(self.link)
        except BlockingIOError:
            return None
        except OSError:
            self.link.close()
            return None
        if packet.file is not None:
            os.close(packet.file)
        # One that waited out a freeze of this process is no longer wanted.
        if isinstance(packet.expires, float) and time.monotonic() <= packet.expires:
            return packet.message
        self.send(messages.Declined("the request reached the reader too late; try again"))
        return None


class Control:
    """Holding one also proves that no other service runs on this state."""

    def __init__(self, state: Path) -> None:
        self._folder = os.open(state, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(self._folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._folder)
            raise PalmlatchError(f"a reader is already running on {state}") from None
        self._listener: socket.socket | None = None
        self._retry_at = 0.0
        self._clients: list[Client] = []
        self.fault: str | None = None

    @property
    def links(self) -> list[socket.socket]:
        listening = [self._listener] if self._listener else []
        return listening + [client.link for client in self._clients if not client.closed]

    def requests(self, ready: list[socket.socket], now: float) -> Iterator[tuple[Client, object]]:
        """At most one from each client."""
        self._clients = [client for client in self._clients if not client.closed]
        for client in self._clients:
            if client.link in ready and (request := client.request()):
                yield client, request
        if not self._listener and now >= self._retry_at:
            self._listen(now)
        elif self._listener in ready:
            self._accept(self._listener)

    def publish(self, message: object) -> None:
        for client in self._clients:
            if client.watching:
                client.send(message)

    def close(self) -> None:
        for link in self.links:
            link.close()
        with suppress(OSError):
            os.unlink(SOCKET, dir_fd=self._folder)
        os.close(self._folder)

    def _listen(self, now: float) -> None:
        """A full or read-only card takes the commands away, but not the door."""
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
        try:
            Path(address(self._folder)).unlink(missing_ok=True)
            os.fchmod(listener.fileno(), 0o600)  # which its file inherits
            listener.bind(address(self._folder))
            listener.listen(MOST_CLIENTS)
        except OSError as error:
            listener.close()
            self.fault, self._retry_at = f"cannot make {SOCKET}: {error.strerror}", now + RETRY_S
        else:
            self._listener, self.fault = listener, None

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            self._clients.append(Client(listener.accept()[0]))
        if len(self._clients) > MOST_CLIENTS:  # so that idle ones cannot shut out `unlock`
            min(self._clients[:-1], key=lambda client: client.watching).link.close()
