"""What the door tells the log, the journal and its clients."""

from dataclasses import dataclass, field, fields
from enum import StrEnum

from device.text import printable


class Kind(StrEnum):
    STARTED = "started"
    STOPPED = "stopped"
    ADMITTED = "admitted"
    REFUSED = "refused"
    UNUSABLE = "unusable"
    PAUSED = "paused"
    UNLOCKED = "unlocked"  # by the exit button or a command
    LOCKED = "locked"  # by a command, or at the end of a hold
    ALARM = "alarm"
    ALARM_CLEARED = "alarm cleared"
    FAULT = "fault"
    FAULT_CLEARED = "fault cleared"
    WINDOW_OPENED = "window opened"
    WINDOW_CLOSED = "window closed"
    ENROLMENT_STARTED = "enrolment started"
    ENROLMENT_AUTHORISED = "enrolment authorised"
    FRAME_KEPT = "frame kept"
    PALM_ENROLLED = "palm enrolled"
    ENROLMENT_FINISHED = "enrolment finished"  # with at least one palm
    ENROLMENT_FAILED = "enrolment failed"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Whose palm it is, if anyone's, and how close it came."""

    person: str | None = None
    person_id: str | None = None
    score: float | None = None
    threshold: float | None = None
    recogniser_id: str = ""

    def notice(self, kind: Kind, reason: str) -> "Notice":
        return Notice(kind, reason, **{key.name: vars(self)[key.name] for key in fields(Finding)})


@dataclass(frozen=True)
class Notice(Finding):
    kind: str
    reason: str = ""

    def __str__(self) -> str:
        score = "" if self.score is None else f" (score {self.score:.3f})"
        detail = ", ".join(filter(None, (self.person, self.reason)))
        return printable(f"{self.kind}{': ' if detail else ''}{detail}{score}")


@dataclass(frozen=True)
class Status:
    """The reader at a glance. Two are equal if they differ only in their countdowns."""

    lock: str  # locked, unlocked or held
    door_open: bool | None  # None without a door contact
    signal: str
    hand: bool  # one is in view, whether or not it has had its answer
    advice: str | None
    alarms: list[str]
    faults: dict[str, str]
    enrolment: str | None  # its stage
    frames_kept: int
    relock_in_s: float | None = field(compare=False)
    pause_left_s: float | None = field(compare=False)
    window_left_s: float | None = field(compare=False)
