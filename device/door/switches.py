"""Polled input levels to events: debouncing, and telling a long press from a tap.

Polling needs no callback thread that could die, and a hold is judged on the level itself, so it
cannot be reported after the button is let go. A button that is down at start does nothing.
"""

import math
from collections.abc import Iterator, Mapping

from device.door.events import DoorMoved, EnrolHeld, EnrolTapped, Event, ExitPressed, HousingMoved

BOUNCE_S = 0.03
LONG_PRESS_S = 2


class Switches:
    def __init__(self, levels: Mapping[str, bool]) -> None:
        """`levels` has an entry for each input that is fitted: True if pressed, open or near."""
        self.levels = {**levels, **dict.fromkeys(levels.keys() & {"door_contact", "tamper"}, False)}
        self._changing_since: dict[str, float] = {}
        self._long_press_at = math.inf

    def poll(self, levels: Mapping[str, bool], now: float) -> Iterator[Event]:
        for part, level in levels.items():
            if level == self.levels[part]:
                self._changing_since.pop(part, None)
            elif now - self._changing_since.setdefault(part, now) >= BOUNCE_S:
                del self._changing_since[part]
                self.levels[part] = level
                yield from self._changed(part, level, now)
        if levels.get("enrol_button") and now >= self._long_press_at:
            self._long_press_at = math.inf
            yield EnrolHeld()

    def _changed(self, part: str, level: bool, now: float) -> Iterator[Event]:
        match part, level:
            case "exit_button", True:
                yield ExitPressed()
            case "enrol_button", True:
                self._long_press_at = now + LONG_PRESS_S
            case "enrol_button", False if self._long_press_at < math.inf:
                self._long_press_at = math.inf
                yield EnrolTapped()
            case "door_contact", _:
                yield DoorMoved(level)
            case "tamper", _:
                yield HousingMoved(level)
