"""Who may enter when."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from device.door.schedules import Schedule


class Refusal(StrEnum):
    UNKNOWN_PALM = "not an enrolled palm"
    DISABLED = "disabled"
    CLOCK_UNKNOWN = "time-limited, and the reader does not know the time"
    NOT_YET_VALID = "not yet valid"
    EXPIRED = "no longer valid"
    OUTSIDE_SCHEDULE = "outside their schedule"


@dataclass(frozen=True)
class Rules:
    enabled: bool = True
    valid_from: float | None = None  # Unix time of the first moment allowed
    valid_until: float | None = None  # and of the first moment refused
    schedule: Schedule | None = None

    def refusal(self, now: datetime | None) -> Refusal | None:
        """`now` is in the door's time zone, or None while the clock cannot be trusted."""
        if not self.enabled:
            return Refusal.DISABLED
        if now is None:
            return None if self == Rules() else Refusal.CLOCK_UNKNOWN
        if self.valid_from is not None and now.timestamp() < self.valid_from:
            return Refusal.NOT_YET_VALID
        if self.valid_until is not None and now.timestamp() >= self.valid_until:
            return Refusal.EXPIRED
        if self.schedule and not self.schedule.covers(now):
            return Refusal.OUTSIDE_SCHEDULE
        return None
