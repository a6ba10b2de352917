"""Dates as people type and read them: ISO 8601, in the reader's time zone."""

import re
from datetime import datetime, timedelta

from device.errors import PalmlatchError

_DATE = re.compile(r"(19[7-9]\d|2\d{3})-\d\d-\d\d(?P<time>[ T].+)?")


def parse_date(text: str, *, end: bool = False) -> float:
    """Unix time. A day with no time of day means its start, or with `end` its end."""
    try:
        if not (date := _DATE.fullmatch(text.strip())):
            raise ValueError
        whole_day = timedelta(days=1 if end and not date["time"] else 0)
        return (datetime.fromisoformat(date[0]) + whole_day).timestamp()
    except ValueError:
        raise PalmlatchError(
            f"{text[:40]!r} is not a date; write 2030-12-31, or '2030-12-31 17:30'"
        ) from None


def iso_date(unix_time: float | None) -> str | None:
    """With the offset from UTC, for programs."""
    if unix_time is None:
        return None
    return datetime.fromtimestamp(unix_time).astimezone().isoformat(timespec="seconds")


def short_date(unix_time: float, timespec: str = "minutes") -> str:
    return datetime.fromtimestamp(unix_time).isoformat(" ", timespec)
