"""The facts that the door reacts to. Times are on the door's monotonic clock."""

from dataclasses import dataclass

from device.door.notices import Finding


@dataclass(frozen=True)
class Event:
    pass


# From the switches


@dataclass(frozen=True)
class ExitPressed(Event):
    pass


@dataclass(frozen=True)
class EnrolHeld(Event):
    pass


@dataclass(frozen=True)
class EnrolTapped(Event):
    pass


@dataclass(frozen=True)
class DoorMoved(Event):
    is_open: bool


@dataclass(frozen=True)
class HousingMoved(Event):
    is_open: bool


# From the vision process


@dataclass(frozen=True)
class CameraStarted(Event):
    pass


@dataclass(frozen=True)
class HandSeen(Event):
    advice: str | None = None  # None when the palm can be read


@dataclass(frozen=True)
class HandUnreadable(Event):
    reason: str


@dataclass(frozen=True)
class HandAnswered(Event):
    """It needs no more guiding, though it has had no decision."""


@dataclass(frozen=True)
class HandGone(Event):
    pass


@dataclass(frozen=True)
class PalmMatched(Event, Finding):
    """An enrolled palm whose owner may enter now."""

    seen_at: float
    administrator: bool = False


@dataclass(frozen=True)
class PalmRefused(Event, Finding):
    """A stranger's palm, or that of someone who may not enter now."""

    reason: str


@dataclass(frozen=True)
class FrameKept(Event):
    enrolment: int


@dataclass(frozen=True)
class PalmEnrolled(Event):
    enrolment: int
    person: str


@dataclass(frozen=True)
class EnrolmentFailed(Event):
    enrolment: int
    reason: str


@dataclass(frozen=True)
class AdministratorFound(Event):
    """The window for a first administrator has lost its purpose."""


@dataclass(frozen=True)
class FaultChanged(Event):
    part: str
    cause: str | None  # None when it has cleared


# From commands


@dataclass(frozen=True)
class Command(Event):
    """The door may turn one down, with a `PalmlatchError`."""


@dataclass(frozen=True)
class UnlockAsked(Command):
    source: str
    hold_s: float | None = None  # None for the usual timed unlock


@dataclass(frozen=True)
class RelockAsked(Command):
    source: str


@dataclass(frozen=True)
class EnrolmentAsked(Command):
    name: str
    administrator: bool = False


@dataclass(frozen=True)
class CancelAsked(Command):
    pass


@dataclass(frozen=True)
class WindowAsked(Command):
    pass
