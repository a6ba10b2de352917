import re
import time
from datetime import date, timedelta

import click

from device.commands.options import state_dir, state_option
from device.commands.reader import say
from device.dates import parse_date, short_date
from device.errors import PalmlatchError
from device.hardware.clock import time_is_known
from device.service.client import Reader

SOURCE = "by command"


@click.command()
@click.option(
    "--until",
    metavar="TIME",
    help="Hold it unlocked, without alarms, until the next 17:30, or until '2030-12-31 17:30'.",
)
@click.option("--cancel", is_flag=True, help="Lock it now, ending a hold.")
@state_option
def unlock(until: str | None, cancel: bool) -> None:
    """Unlock the door for a few seconds, or hold it unlocked. Both are logged.

    A hold lasts at most [lock] longest_hold_h, and ends if the service restarts.

    \b
    Example:
      palmlatch unlock --until 17:30
    """
    if cancel and until is not None:
        raise click.UsageError("give --until or --cancel, not both")
    end = None if until is None else _moment(until)
    with Reader(state_dir()) as reader:
        if cancel:
            reader.relock(SOURCE)
            say("Locked.")
        elif end is None:
            reader.unlock(SOURCE)
            door, _ = reader.status()
            say(f"Unlocked for {door.relock_in_s or 0:.0f} s.")
        elif reader.status()[1].simulated or time_is_known():
            reader.unlock(SOURCE, end - time.time())
            say(f"Unlocked until {short_date(end)}.")
        else:
            raise PalmlatchError("the reader does not know the time; connect it to a network")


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
