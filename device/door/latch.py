"""The lock and the door it holds.

The lock is released only by GRANT or HOLD, and every released state has a deadline.
"""

import math
from enum import StrEnum

from device.settings import Settings

# A door rebounds, and its contact lags the bolt: a guess at how long either can take.
SETTLING_S = 2


class State(StrEnum):
    LOCKED = "locked"
    RELEASED = "released"
    PASSING = "released, door open"
    AJAR = "locked, door open"
    LEFT_OPEN = "locked, door left open"
    HELD = "held"
    HELD_AJAR = "held, door open"


class Trigger(StrEnum):
    GRANT = "grant"
    HOLD = "hold"
    RELOCK = "relock"
    TIMEOUT = "timeout"
    OPENED = "opened"
    CLOSED = "closed"


class Alarm(StrEnum):
    FORCED = "door forced"
    HELD_OPEN = "door held open"
    TAMPER = "housing opened"


S, T = State, Trigger
# A pair that is absent changes nothing.
TRANSITIONS: dict[State, dict[Trigger, State]] = {
    S.LOCKED: {T.GRANT: S.RELEASED, T.HOLD: S.HELD, T.OPENED: S.AJAR},
    S.RELEASED: {
        T.GRANT: S.RELEASED,
        T.HOLD: S.HELD,
        T.RELOCK: S.LOCKED,
        T.TIMEOUT: S.LOCKED,
        T.OPENED: S.PASSING,
    },
    S.PASSING: {
        T.GRANT: S.PASSING,
        T.HOLD: S.HELD_AJAR,
        T.RELOCK: S.AJAR,
        T.TIMEOUT: S.AJAR,
        T.CLOSED: S.LOCKED,
    },
    # A cut contact reads as open for ever, and must keep nobody in or out.
    S.AJAR: {T.GRANT: S.PASSING, T.HOLD: S.HELD_AJAR, T.TIMEOUT: S.LEFT_OPEN, T.CLOSED: S.LOCKED},
    S.LEFT_OPEN: {T.GRANT: S.PASSING, T.HOLD: S.HELD_AJAR, T.CLOSED: S.LOCKED},
    S.HELD: {T.HOLD: S.HELD, T.RELOCK: S.LOCKED, T.TIMEOUT: S.LOCKED, T.OPENED: S.HELD_AJAR},
    S.HELD_AJAR: {T.HOLD: S.HELD_AJAR, T.RELOCK: S.AJAR, T.TIMEOUT: S.AJAR, T.CLOSED: S.HELD},
}
HOLDING = {S.HELD, S.HELD_AJAR}
RELEASING = {S.RELEASED, S.PASSING} | HOLDING
OPEN = {S.PASSING, S.AJAR, S.LEFT_OPEN, S.HELD_AJAR}


class Latch:
    def __init__(self, settings: Settings, now: float) -> None:
        self._settings = settings
        self._since = now
        self.state = State.LOCKED
        self.deadline = math.inf
        self.alarms: set[Alarm] = set()

    def fire(self, trigger: Trigger, now: float, hold_s: float = 0) -> None:
        before, after = self.state, TRANSITIONS[self.state].get(trigger)
        if after is None:
            return
        if trigger is Trigger.GRANT:
            self.deadline = now + self._settings.lock.unlock_s
        elif trigger is Trigger.HOLD:
            self.deadline = now + hold_s
        elif after is State.AJAR:
            self.deadline = now + self._settings.door.held_open_s
        elif after not in RELEASING:
            self.deadline = math.inf

        if after is State.LOCKED or after in HOLDING:
            self.alarms.clear()
        elif after is State.LEFT_OPEN:
            self.alarms.add(Alarm.HELD_OPEN)
        elif before is State.LOCKED and after is State.AJAR and self._forced(now):
            self.alarms.add(Alarm.FORCED)
        self.state, self._since = after, now

    def _forced(self, now: float) -> bool:
        return self._settings.door.forced_alarm and now - self._since > SETTLING_S


def diagram() -> str:
    """The transition table in Mermaid, for the docs."""
    lines = ["stateDiagram-v2", *(f"    {state.name}: {state}" for state in State)]
    for before, row in TRANSITIONS.items():
        for after in dict.fromkeys(row.values()):
            triggers = ", ".join(trigger for trigger in row if row[trigger] is after)
            lines.append(f"    {before.name} --> {after.name}: {triggers}")
    return "\n".join(lines)
