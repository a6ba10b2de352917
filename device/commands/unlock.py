import click

from device.commands.options import state_dir, state_option
from device.commands.reader import say
from device.dates import short_date
from device.service.client import Reader
from device.service.holding import hold_until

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
    with Reader(state_dir()) as reader:
        if cancel:
            reader.relock(SOURCE)
            say("Locked.")
        elif until is None:
            reader.unlock(SOURCE)
            door, _ = reader.status()
            say(f"Unlocked for {door.relock_in_s or 0:.0f} s.")
        else:
            say(f"Unlocked until {short_date(hold_until(reader, SOURCE, until))}.")
