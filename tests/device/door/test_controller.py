import pytest

from device.door import events
from device.door.controller import Door
from device.door.signals import BEAT_S, Signal, levels
from device.errors import PalmlatchError
from device.settings import DoorSettings, Settings

STRANGER = events.PalmRefused("not an enrolled palm")
OPENED, CLOSED = events.DoorMoved(True), events.DoorMoved(False)


class Doorway:
    """A door on a fake clock."""

    def __init__(self, settings=None):
        self.now = 0
        self.door = Door(settings or Settings(), self.now)
        self.lock, self.said = ["held"], []
        self.do(events.CameraStarted(), 10)

    def do(self, *steps):
        """Each step is an event, or seconds to wait."""
        for step in steps:
            if isinstance(step, events.Event):
                self.said += map(str, self.door.handle(step))
            else:
                self.now += step
                self.said += map(str, self.door.advance(self.now))
            if (lock := "released" if self.door.released else "held") != self.lock[-1]:
                self.lock.append(lock)
        return self.door.status()

    def show(self, administrator=False, age_s=0):
        return self.do(events.PalmMatched(self.now - age_s, administrator, person="Ada"))


@pytest.fixture
def way():
    return Doorway()


def test_a_match_unlocks_for_the_set_time(way):
    way.show()
    assert way.do(4.9).lock == "unlocked"
    assert way.do(0.1).lock == "locked"
    assert way.said == ["admitted: Ada"]


@pytest.mark.parametrize("age_s", [3.1, -1, float("nan")])
def test_a_match_that_is_not_fresh_opens_nothing(way, age_s):
    way.show(age_s=age_s)
    assert (way.lock, way.said) == (["held"], ["refused: Ada, the match came too late"])


def test_closing_the_door_relocks_it_and_a_rebound_is_no_alarm(way):
    assert way.do(events.ExitPressed(), 1, OPENED, 1, CLOSED).lock == "locked"
    way.do(0.2, OPENED, 0.2, CLOSED, 100)
    assert (way.lock, way.said) == (["held", "released", "held"], ["unlocked: exit button"])


def test_a_door_left_open_raises_an_alarm_until_it_closes(way):
    assert way.do(events.ExitPressed(), OPENED, 5, 29).alarms == []
    assert way.do(1).signal == Signal.ALARM
    way.do(CLOSED)
    assert way.said[1:] == ["alarm: door held open", "alarm cleared: door held open"]


def test_a_forced_door_stays_in_alarm_but_keeps_nobody_in_or_out(way):
    assert way.do(OPENED, events.ExitPressed(), 5).alarms == ["door forced"]
    way.show()
    assert way.lock == ["held", "released", "held", "released"]
    assert way.do(CLOSED).alarms == []


def test_a_door_with_an_inside_handle_need_not_raise_the_forced_alarm():
    way = Doorway(Settings(door=DoorSettings(forced_alarm=False)))
    assert way.do(OPENED, 29).alarms == []
    assert way.do(1).alarms == ["door held open"]


def test_the_siren_stops_after_a_minute_and_the_light_goes_on(way):
    way.do(events.HousingMoved(True))
    assert way.door.outputs()["buzzer"]
    way.do(60.01)
    assert way.door.outputs() == {"lock": False, "green": False, "red": True, "buzzer": False}


def test_a_hold_raises_no_alarm_and_is_neither_cut_short_nor_lengthened(way):
    way.do(events.UnlockAsked("by command", 3600), OPENED, 600, CLOSED, events.ExitPressed(), 2999)
    assert way.lock == ["held", "released"]
    assert way.do(events.ExitPressed(), 1).lock == "locked"
    assert [line for line in way.said if "exit" not in line] == [
        "unlocked: by command, held for 60 min",
        "locked: the hold has ended",
    ]


@pytest.mark.parametrize("hold_s", [0, -1, 12 * 3600 + 1, float("inf"), float("nan")])
def test_a_hold_is_bounded(way, hold_s):
    with pytest.raises(PalmlatchError, match="limit of 12 h"):
        way.do(events.UnlockAsked("by command", hold_s))
    assert way.do(0).lock == "locked"


def test_five_refusals_pause_palms_for_thirty_seconds_but_not_the_exit(way):
    assert way.do(*[STRANGER] * 4, *[events.HandUnreadable("too far")] * 9).pause_left_s is None
    assert way.do(STRANGER, 29).signal == Signal.PAUSED
    assert way.show().lock == "locked"
    assert way.do(events.ExitPressed()).lock == "unlocked"
    way.do(5)
    assert way.show().lock == "unlocked"


def test_an_admission_or_time_clears_the_count_of_refusals(way):
    way.do(*[STRANGER] * 4, 120)
    way.do(*[STRANGER] * 4)
    way.show()
    assert way.do(*[STRANGER] * 4).pause_left_s is None


def test_a_fault_is_announced_once_and_shown_until_it_clears(way):
    assert way.do(*(events.FaultChanged("camera", cause) for cause in "aab")).signal == Signal.FAULT
    assert way.do(*[events.FaultChanged("camera", None)] * 2).signal == Signal.READY
    assert way.said == ["fault: camera: a", "fault cleared: camera"]


def test_a_long_press_alone_enrols_nobody(way):
    assert way.do(events.EnrolHeld(), STRANGER, 14).enrolment == "authorising"
    assert way.do(1).enrolment is None


def test_an_administrator_authorises_one_enrolment_without_unlocking(way):
    way.do(events.EnrolHeld())
    assert way.show(administrator=True).enrolment == "first hand"
    session = way.door.enrolling.session
    assert not session.administrator
    assert way.do(*[events.PalmEnrolled(session.number, "Bo")] * 2).enrolment is None
    assert way.do(events.EnrolHeld()).enrolment == "authorising"
    assert way.lock == ["held"]


def test_anyone_else_enters_as_usual_and_authorises_nothing(way):
    way.do(events.EnrolHeld())
    status = way.show()
    assert (status.lock, status.enrolment) == ("unlocked", None)


def test_the_window_lasts_ten_minutes(way):
    assert way.do(events.WindowAsked(), 599, events.EnrolHeld()).enrolment == "first hand"
    assert way.do(events.EnrolTapped(), 1, events.EnrolHeld()).enrolment == "authorising"


def test_the_window_admits_one_administrator(way):
    way.do(events.WindowAsked(), events.EnrolHeld(), events.PalmEnrolled(1, "Ada"), 10)
    assert way.said[-1] == "enrolment finished: Ada, one hand (the second: timed out)"
    assert way.do(events.EnrolHeld()).enrolment == "authorising"


def test_a_hand_has_fifteen_seconds_from_its_first_frame(way):
    way.do(events.EnrolmentAsked("Ada"), 20, events.FrameKept(1), 14, events.FrameKept(1), 1)
    assert way.said[-1] == "enrolment failed: Ada, timed out"


def test_news_of_an_earlier_enrolment_is_ignored(way):
    way.do(events.EnrolmentAsked("Ada"), events.CancelAsked(), events.EnrolmentAsked("Bo"))
    assert way.do(events.PalmEnrolled(1, "Ada")).enrolment == "first hand"
    with pytest.raises(PalmlatchError, match="already"):
        way.do(events.EnrolmentAsked("Cy"))


def test_the_button_enrols_nobody_while_the_housing_is_open(way):
    steps = events.WindowAsked(), events.HousingMoved(True), events.EnrolHeld()
    assert way.do(*steps).enrolment is None


def test_the_lights_follow_a_hand(way):
    steps = events.HandSeen("too far"), events.HandSeen(), STRANGER, 2
    assert [way.do(step).signal for step in steps] == [
        "adjust your hand",
        "reading",
        "refused",
        "ready",
    ]


def test_the_lights_alone_tell_every_signal_apart():
    def lights(signal):
        beats = (levels(signal, (beat + 0.5) * BEAT_S) for beat in range(60))
        return tuple((beat["green"], beat["red"]) for beat in beats)

    assert len(set(map(lights, Signal))) == len(Signal)
