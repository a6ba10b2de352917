"""Which commands count: each carries the time it was sent, and is good once, for a few seconds.

MQTT cannot say how long a message waited in a sender, a network or a broker, or whether it is a
copy. Its own time tells both, however it travelled.
"""

import re

from device.errors import PalmlatchError

COMMAND_TEMPLATE = "{{ value }} {{ now().timestamp() }}"
LIFE_S = 5
AHEAD_S = 2  # how far the sender's clock may lead

_COMMAND = re.compile(rb"(LOCK|UNLOCK) (\d{1,12}(?:\.\d{1,9})?)\s*")


class Gate:
    def __init__(self, now: float) -> None:
        # The latest time that a bridge before this one can have accepted.
        self._latest = now + AHEAD_S

    def admit(self, payload: bytes, retained: bool, now: float) -> str:
        """LOCK or UNLOCK, or else it raises with the reason."""
        if not (command := _COMMAND.fullmatch(payload)):
            raise PalmlatchError("it is not LOCK or UNLOCK, a space and the Unix time")
        sent = float(command[2])
        if sent > now + AHEAD_S:
            raise PalmlatchError(f"it is dated {sent - now:.0f} s ahead; check both clocks")
        if sent < now - LIFE_S:
            raise PalmlatchError(f"it is {now - sent:.0f} s old; if it is not, check both clocks")
        if sent <= self._latest:
            raise PalmlatchError("it is a repeat, or was sent as the bridge started")
        self._latest = sent  # even if retained: a copy may come without the flag
        if retained:
            raise PalmlatchError("it is retained")
        return command[1].decode()
