"""Weekly hours on the local wall clock, so 08:00 stays 08:00 when daylight saving begins."""

import re
from dataclasses import dataclass
from datetime import datetime

from device.errors import PalmlatchError

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_SETS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
DAY_MINUTES = 24 * 60
WEEK_MINUTES = 7 * DAY_MINUTES
MAX_CHARACTERS = 1000

_HOURS = re.compile(r"(\d\d?):(\d\d) ?- ?(\d\d?):(\d\d)", re.ASCII)
_EXAMPLE = 'write days, then 24-hour times, as in "mon-fri 08:00-18:00; sat,sun 22:00-06:00"'


@dataclass(frozen=True)
class Window:
    """Opens on each of `days` (0 is Monday); an end before the start is on the next day."""

    days: frozenset[int]
    start_minute: int
    end_minute: int

    def covers(self, moment: datetime) -> bool:
        minute = moment.weekday() * DAY_MINUTES + moment.hour * 60 + moment.minute
        length = (self.end_minute - self.start_minute) % DAY_MINUTES or DAY_MINUTES
        opens = (day * DAY_MINUTES + self.start_minute for day in self.days)
        return any((minute - opening) % WEEK_MINUTES < length for opening in opens)

    def __str__(self) -> str:
        initials = "".join("x" if day in self.days else " " for day in range(7))
        runs = [sorted({run.start(), run.end() - 1}) for run in re.finditer("x+", initials)]
        days = ",".join("-".join(DAYS[day][:3] for day in run) for run in runs)
        start, end = (f"{at // 60:02}:{at % 60:02}" for at in (self.start_minute, self.end_minute))
        return f"{days} {start}-{end}"


@dataclass(frozen=True)
class Schedule:
    id: str
    name: str
    windows: tuple[Window, ...]

    def covers(self, moment: datetime) -> bool:
        return any(window.covers(moment) for window in self.windows)

    @property
    def hours(self) -> str:
        """What `parse_hours` reads."""
        return "; ".join(map(str, self.windows))


def parse_hours(text: str) -> tuple[Window, ...]:
    """Read "mon-fri 08:00-12:00 13:00-18:00; sat 22:00-06:00". Times follow their days."""
    if len(text) > MAX_CHARACTERS:
        raise PalmlatchError(f"a schedule has at most {MAX_CHARACTERS} characters")
    text = " ".join(re.sub("[–—]", "-", text).lower().split())
    windows: list[Window] = []
    read_to = 0
    for hours in _HOURS.finditer(text):
        days = text[read_to : hours.start()].strip(" ,;:")
        if not days and not windows:
            raise PalmlatchError(f"no days before {hours[0]}; {_EXAMPLE}")
        start, end = _minute(hours[1], hours[2]), _minute(hours[3], hours[4])
        if start in (end, DAY_MINUTES):
            raise PalmlatchError(f"{hours[0]} is no span of time; a whole day is 00:00-24:00")
        windows.append(Window(_days(days) if days else windows[-1].days, start, end))
        read_to = hours.end()
    if (rest := text[read_to:].strip(" ,;")) or not windows:
        raise PalmlatchError(f"cannot read {rest!r} as hours; {_EXAMPLE}")
    return tuple(windows)


def _minute(hour: str, minute: str) -> int:
    total = int(hour) * 60 + int(minute)
    if int(minute) > 59 or total > DAY_MINUTES:
        raise PalmlatchError(f"{hour}:{minute} is not a time of day")
    return total


def _days(text: str) -> frozenset[int]:
    days: set[int] = set()
    for span in re.split("[, ]+", re.sub(" ?- ?", "-", text)):
        first_name, dash, last_name = DAY_SETS.get(span, span).partition("-")
        first, last = _day(first_name), _day(last_name if dash else first_name)
        days.update((first + ahead) % 7 for ahead in range((last - first) % 7 + 1))
    return frozenset(days)


def _day(name: str) -> int:
    for number, day in enumerate(DAYS):
        if len(name) >= 2 and day.startswith(name):
            return number
    raise PalmlatchError(f"{name!r} is not a day of the week; {_EXAMPLE}")
