from device.door import events
from device.door.switches import Switches


def heard(part, levels):
    """`levels` has a character for every 20 ms: # is pressed or open."""
    switches = Switches({part: levels[0] == "#"})
    polls = (switches.poll({part: it == "#"}, tick / 50) for tick, it in enumerate(levels))
    return [event for poll in polls for event in poll]


def test_a_bouncing_press_counts_once_and_a_glitch_not_at_all():
    assert heard("exit_button", ".#.#.#####.#.#....") == [events.ExitPressed()]
    assert heard("exit_button", "..#..#.##...") == []


def test_a_button_that_is_down_at_start_does_nothing():
    assert heard("exit_button", "#" * 200 + "....") == []
    assert heard("enrol_button", "#" * 200 + "....") == []


def test_a_contact_that_is_open_at_start_is_reported():
    assert heard("tamper", "####") == [events.HousingMoved(True)]
    assert heard("door_contact", "####....") == [events.DoorMoved(True), events.DoorMoved(False)]


def test_a_long_press_is_not_also_a_tap():
    assert heard("enrol_button", "." + "#" * 400 + "....") == [events.EnrolHeld()]


def test_a_hold_is_never_reported_after_release():
    """https://github.com/gpiozero/gpiozero/issues/697"""
    assert heard("enrol_button", "." + "#" * 100 + "." * 400) == [events.EnrolTapped()]
