import click

from device.commands.options import state_dir, state_option
from device.commands.reader import open_store, say
from device.door.enrolling import WINDOW_S
from device.service.client import Reader


@click.command()
@state_option
def commission() -> None:
    """Let the first administrator enrol by button, within ten minutes.

    It makes the reader's database if there is none. The service must be running.

    \b
    Example:
      palmlatch commission
    """
    with Reader(state_dir()) as reader, open_store(create=True) as store:
        if administrators := store.people.administrators():
            say(f"The window stays shut: {administrators[0].name} is an administrator already.")
            return
        reader.open_window()
    say(f"Within {WINDOW_S // 60} minutes, hold the enrol button until it beeps, then show a palm.")
