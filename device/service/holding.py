"""Holding the door unlocked until a time of day. The door itself knows only durations."""

import re
import time
from datetime import date, timedelta

from device.dates import parse_date, short_date
from device.errors import PalmlatchError
from device.hardware.clock import time_is_known
from device.service.client import Reader


def hold_until(reader: Reader, source: str, text: str) -> float:
    """`text` is the next 17:30, or '2030-12-31 17:30'. Returns it as Unix time."""
    end = _moment(text)
    _, health = reader.status()
    if not (health.simulated or time_is_known()):
        raise PalmlatchError("the reader does not know the time; connect it to a network")
    reader.unlock(source, end - time.time())
    return end


def _moment(text: str) -> float:
    if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip()):
        days = (date.today() + timedelta(days=ahead) for ahead in (0, 1))
        moments = (parse_date(f"{day} {clock[1]:0>2}:{clock[2]}") for day in days)
        return next(moment for moment in moments if moment > time.time())
    try:
        moment = parse_date(text, end=True)
    except PalmlatchError:
        raise PalmlatchError(
            f"{text[:40]!r} is not a time; write 17:30, or '2030-12-31 17:30'"
        ) from None
    if moment <= time.time():
        raise PalmlatchError(f"{short_date(moment)} has passed")
    return moment
