"""The door's whole behaviour, as a function of events and monotonic time.

Only three things release the lock: a fresh `PalmMatched` outside a pause, `ExitPressed` and
`UnlockAsked`. No fault, alarm or enrolment stands in the way of the last two, or of relocking.
"""

import math
from collections.abc import Iterator

from device.door import events
from device.door.enrolling import Enrolling, Stage
from device.door.latch import HOLDING, OPEN, RELEASING, Alarm, Latch, Trigger
from device.door.notices import Kind, Notice, Status
from device.door.signals import CUE_S, Signal, levels
from device.errors import PalmlatchError
from device.settings import Settings

REFUSALS_BEFORE_PAUSE = 5
PAUSE_S = 30
# Older refusals are forgotten, so that stray ones never add up. Spacing tries that widely is
# slower than sitting out the pauses.
REFUSAL_MEMORY_S = 120
MATCH_LIFE_S = 3  # from the frame; thrice the estimate for 10,000 palms on a Zero 2 W
CUES: dict[str, Signal] = {
    Kind.ADMITTED: Signal.ADMITTED,
    Kind.UNLOCKED: Signal.ADMITTED,
    Kind.REFUSED: Signal.REFUSED,
    Kind.ENROLMENT_STARTED: Signal.FRAME_KEPT,
    Kind.ENROLMENT_AUTHORISED: Signal.FRAME_KEPT,
    Kind.FRAME_KEPT: Signal.FRAME_KEPT,
    Kind.PALM_ENROLLED: Signal.ENROLLED,
    Kind.ENROLMENT_FAILED: Signal.REFUSED,
}
STAGE_SIGNALS = {
    Stage.AUTHORISING: Signal.AUTHORISE,
    Stage.FIRST_HAND: Signal.ENROLLING,
    Stage.SECOND_HAND: Signal.SECOND_HAND,
}


class Door:
    def __init__(self, settings: Settings, now: float) -> None:
        self._settings = settings
        self._now = now
        self._latch = Latch(settings, now)
        self.enrolling = Enrolling()
        self._faults: dict[str, str] = {}
        self._tampered = False
        self._alarms: set[Alarm] = set()
        self._alarm_at = now
        self._refused_at: list[float] = []
        self._pause_ends = math.inf
        self._started = False
        self._hand = False
        self._hand_signal: Signal | None = None
        self._advice: str | None = None
        self._cue, self._cue_at = Signal.READY, -math.inf

    @property
    def released(self) -> bool:
        return self._latch.state in RELEASING

    @property
    def paused(self) -> bool:
        return self._pause_ends < math.inf

    def advance(self, now: float) -> list[Notice]:
        """Let time pass. Call it before each `handle`, and often."""
        self._now = now
        notices = list(self.enrolling.advance(now))
        if now >= self._latch.deadline:
            if self._latch.state in HOLDING:
                notices.append(Notice(Kind.LOCKED, "the hold has ended"))
            self._latch.fire(Trigger.TIMEOUT, now)
        if now >= self._pause_ends:
            self._pause_ends = math.inf
        return self._announce(notices)

    def handle(self, event: events.Event) -> list[Notice]:
        self._follow_hand(event)
        return self._announce([*self._guard(event), *self._enrol(event)])

    def _guard(self, event: events.Event) -> Iterator[Notice]:
        match event:
            case events.PalmMatched():
                yield from self._matched(event)
            case events.PalmRefused():
                yield from self._refused(event)
            case events.HandUnreadable(reason):
                yield Notice(Kind.UNUSABLE, reason)
            case events.ExitPressed():
                self._latch.fire(Trigger.GRANT, self._now)
                yield Notice(Kind.UNLOCKED, "exit button")
            case events.UnlockAsked(source, None):
                self._latch.fire(Trigger.GRANT, self._now)
                yield Notice(Kind.UNLOCKED, source)
            case events.UnlockAsked(source, hold_s) if hold_s is not None:
                yield self._hold(source, hold_s)
            case events.RelockAsked(source) if self.released:
                self._latch.fire(Trigger.RELOCK, self._now)
                yield Notice(Kind.LOCKED, source)
            case events.DoorMoved(is_open):
                self._latch.fire(Trigger.OPENED if is_open else Trigger.CLOSED, self._now)
            case events.HousingMoved(is_open):
                self._tampered = is_open
            case events.FaultChanged(part, None) if self._faults.pop(part, None):
                yield Notice(Kind.FAULT_CLEARED, part)
            case events.FaultChanged(part, str(cause)):
                # One line a failure, however many retries it takes and however they fail.
                if part not in self._faults:
                    yield Notice(Kind.FAULT, f"{part}: {cause}")
                self._faults[part] = cause

    def _matched(self, palm: events.PalmMatched) -> Iterator[Notice]:
        kind, reason = Kind.ADMITTED, ""
        if not 0 <= self._now - palm.seen_at <= MATCH_LIFE_S:
            kind, reason = Kind.REFUSED, "the match came too late"
        elif self.paused:
            kind, reason = Kind.REFUSED, "the reader is paused"
        elif self.enrolling.stage is Stage.AUTHORISING and palm.administrator:
            kind = Kind.ENROLMENT_AUTHORISED
            self.enrolling.authorise(self._now)
        else:
            if self.enrolling.stage is Stage.AUTHORISING:
                yield from self.enrolling.end("that palm is not an administrator's")
            self._refused_at.clear()
            self._latch.fire(Trigger.GRANT, self._now)
        yield palm.notice(kind, reason)

    def _refused(self, palm: events.PalmRefused) -> Iterator[Notice]:
        yield palm.notice(Kind.REFUSED, palm.reason)
        recent = (at for at in self._refused_at if self._now - at < REFUSAL_MEMORY_S)
        self._refused_at = [*recent, self._now]
        if len(self._refused_at) >= REFUSALS_BEFORE_PAUSE:
            self._refused_at, self._pause_ends = [], self._now + PAUSE_S
            yield Notice(Kind.PAUSED, f"{PAUSE_S} s, after {REFUSALS_BEFORE_PAUSE} refusals")

    def _hold(self, source: str, hold_s: float) -> Notice:
        longest_h = self._settings.lock.longest_hold_h
        if not 0 < hold_s <= longest_h * 3600:
            raise PalmlatchError(
                f"a hold of {hold_s / 3600:.1f} h is outside the limit of {longest_h:g} h; "
                "choose an earlier time, or raise [lock] longest_hold_h"
            )
        self._latch.fire(Trigger.HOLD, self._now, hold_s)
        return Notice(Kind.UNLOCKED, f"{source}, held for {math.ceil(hold_s / 60)} min")

    def _enrol(self, event: events.Event) -> Iterator[Notice]:
        enrolling, session, now = self.enrolling, self.enrolling.session, self._now
        match event:
            case events.WindowAsked():
                yield from enrolling.open_window(now)
            case events.AdministratorFound():
                yield from enrolling.administrator_found(now)
            case events.EnrolHeld() if not session and self._tampered:
                yield Notice(Kind.ENROLMENT_FAILED, "the housing is open")
            case events.EnrolHeld() if not session:
                yield from enrolling.start_by_button(now)
            case events.EnrolmentAsked() if session:
                raise PalmlatchError("the reader is enrolling someone already")
            case events.EnrolmentAsked(name, administrator):
                yield from enrolling.start_by_command(name, administrator, now)
            case events.EnrolHeld() | events.EnrolTapped() | events.CancelAsked():
                yield from enrolling.end("cancelled")
            case events.FrameKept(number) if session and session.number == number:
                yield from enrolling.frame_kept(session, now)
            case events.PalmEnrolled(number, person) if session and session.number == number:
                yield from enrolling.palm_enrolled(session, person, now)
            case events.EnrolmentFailed(number, reason) if session and session.number == number:
                yield from enrolling.end(reason)

    def _follow_hand(self, event: events.Event) -> None:
        match event:
            case events.HandSeen(advice):
                self._hand, self._advice = True, advice
                self._hand_signal = Signal.ADJUST if advice else Signal.READING
            case (
                events.PalmMatched()
                | events.PalmRefused()
                | events.PalmEnrolled()
                | events.EnrolmentFailed()
                | events.HandUnreadable()
                | events.HandAnswered()
            ):
                self._hand_signal = self._advice = None
            case events.CameraStarted():
                self._started = True
            case events.HandGone():
                self._hand = False
                self._hand_signal = self._advice = None

    def _announce(self, notices: list[Notice]) -> list[Notice]:
        """Add the alarms that changed, and cue the lights."""
        alarms = self._latch.alarms | ({Alarm.TAMPER} if self._tampered else set())
        for alarm in sorted(alarms ^ self._alarms):
            notices.append(Notice(Kind.ALARM if alarm in alarms else Kind.ALARM_CLEARED, alarm))
        self._alarms = alarms
        for notice in notices:
            if notice.kind in CUES:
                self._cue, self._cue_at = CUES[notice.kind], self._now
            elif notice.kind == Kind.ALARM:
                self._alarm_at = self._now
        return notices

    def signal(self) -> tuple[Signal, float]:
        """What to show, and since when."""
        stage = self.enrolling.stage
        if self._now - self._cue_at < CUE_S:
            return self._cue, self._cue_at
        if self._hand_signal is Signal.ADJUST or (self._hand_signal and not stage):
            return self._hand_signal, 0
        if stage:
            return STAGE_SIGNALS[stage], 0
        if self._alarms:
            return Signal.ALARM, self._alarm_at
        if self._faults:
            return Signal.FAULT, 0
        if self.released:
            return Signal.ADMITTED, self._now - CUE_S  # its beep is over
        if self.paused:
            return Signal.PAUSED, 0
        return Signal.READY if self._started else Signal.STARTING, 0

    def outputs(self) -> dict[str, bool]:
        signal, since = self.signal()
        return {"lock": self.released, **levels(signal, self._now - since)}

    def status(self) -> Status:
        state, session = self._latch.state, self.enrolling.session
        return Status(
            lock="held" if state in HOLDING else "unlocked" if self.released else "locked",
            door_open=None if self._settings.pins.door_contact is None else state in OPEN,
            signal=self.signal()[0],
            hand=self._hand,
            advice=self._advice,
            alarms=sorted(self._alarms),
            faults=dict(self._faults),
            enrolment=self.enrolling.stage,
            frames_kept=session.frames if session else 0,
            relock_in_s=self._left(self._latch.deadline) if self.released else None,
            pause_left_s=self._left(self._pause_ends),
            window_left_s=self._left(self.enrolling.window_ends),
        )

    def _left(self, deadline: float) -> float | None:
        return deadline - self._now if deadline < math.inf else None
