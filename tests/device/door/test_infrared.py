import pytest

from device.door.infrared import LONGEST_PULSE_S, Infrared, Purpose
from device.door.watch import Sight, due_look

TICK_S = 0.01


def greedy(infrared, purposes, seconds):
    """Ask for light at every tick and never give it back; the time that it was lit."""
    lit_s = 0
    for tick in range(round(seconds / TICK_S)):
        for purpose in purposes:
            infrared.light(purpose, tick * TICK_S)
        lit_s += infrared.lit * TICK_S
    return lit_s


def test_a_pulse_ends_by_itself_and_says_so():
    infrared = Infrared(0)
    infrared.light(Purpose.ENTRY, 0)
    infrared.light(Purpose.WATCH, LONGEST_PULSE_S - 0.01)
    assert infrared.lit
    assert not infrared.darken(LONGEST_PULSE_S)


def test_the_array_is_lit_half_the_time_at_most():
    assert 150 < greedy(Infrared(0), Purpose, 300) <= 150 + 8  # the reserves


def test_watching_and_viewing_leave_entry_all_its_light():
    infrared = Infrared(0)
    greedy(infrared, [Purpose.WATCH, Purpose.VIEW], 100)
    infrared.darken(100)
    for frame in range(40):
        assert due_look(infrared, Sight.PALM, 0, expecting=True, viewed=True) is Purpose.ENTRY
        infrared.light(Purpose.ENTRY, 100 + frame / 10)
        assert infrared.darken(100 + frame / 10 + 0.06)


@pytest.mark.parametrize(
    ("sight", "waited_s", "expecting", "viewed", "purpose"),
    [
        (Sight.NOTHING, 0.1, True, False, None),
        (Sight.NOTHING, 0.4, True, False, Purpose.WATCH),
        (Sight.NOTHING, 0.1, True, True, Purpose.VIEW),
        (Sight.NOTHING, 3, False, False, None),
        (Sight.NOTHING, 4, False, False, Purpose.WATCH),
        (Sight.SOMETHING, 0.4, False, False, Purpose.WATCH),
        (Sight.HAND, 0, True, False, Purpose.WATCH),
    ],
)
def test_only_a_readable_palm_draws_on_entry(sight, waited_s, expecting, viewed, purpose):
    assert due_look(Infrared(0), sight, waited_s, expecting, viewed) is purpose
