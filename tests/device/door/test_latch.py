import math
from pathlib import Path

import pytest

from device.door.latch import OPEN, RELEASING, Latch, State, Trigger, diagram
from device.settings import Settings

ROUTES = {
    State.LOCKED: [],
    State.RELEASED: [Trigger.GRANT],
    State.PASSING: [Trigger.GRANT, Trigger.OPENED],
    State.AJAR: [Trigger.OPENED],
    State.LEFT_OPEN: [Trigger.OPENED, Trigger.TIMEOUT],
    State.HELD: [Trigger.HOLD],
    State.HELD_AJAR: [Trigger.HOLD, Trigger.OPENED],
}


@pytest.mark.parametrize("trigger", Trigger)
@pytest.mark.parametrize("state", State)
def test_every_state_and_trigger(state, trigger):
    latch = Latch(Settings(), 0)
    for step in ROUTES[state]:
        latch.fire(step, 0, hold_s=100)
    assert latch.state is state
    deadline = latch.deadline

    latch.fire(trigger, 1, hold_s=100)

    released = latch.state in RELEASING
    if trigger in (Trigger.GRANT, Trigger.HOLD):
        assert released and latch.deadline < math.inf
    elif trigger in (Trigger.RELOCK, Trigger.TIMEOUT):
        assert not released
    elif released:
        assert state in RELEASING and latch.deadline == deadline
    is_open = {Trigger.OPENED: True, Trigger.CLOSED: False}.get(trigger, state in OPEN)
    assert (latch.state in OPEN) == is_open


def test_the_manual_shows_the_transition_table():
    assert diagram() in (Path(__file__).parents[3] / "docs/door.md").read_text()
