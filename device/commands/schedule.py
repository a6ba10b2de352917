import json

import click

from device.commands.options import json_option, state_option
from device.commands.reader import open_store, say
from device.text import table


@click.group()
@state_option
def schedule() -> None:
    """Named weekly hours. Give one to a person with `people set --schedule`.

    \b
    Example:
      palmlatch schedule set office mon-fri 08:00-18:00
    """


@schedule.command("set")
@click.argument("name")
@click.argument("hours", nargs=-1, required=True)
@state_option
def set_hours(name: str, hours: tuple[str, ...]) -> None:
    """Create a schedule, or change its hours.

    HOURS are days followed by local times. Hours that pass midnight belong to the day they begin.

    \b
    Example:
      palmlatch schedule set nights "mon-thu 22:00-06:00; sat,sun 00:00-24:00"
    """
    saved = open_store(create=True).schedules.set(name, " ".join(hours))
    say(f"{saved.name}: {saved.hours}")


@schedule.command("list")
@json_option
@state_option
def list_schedules(as_json: bool) -> None:
    """Show every schedule.

    \b
    Example:
      palmlatch schedule list
    """
    rows = [(each.name, each.hours) for each in open_store().schedules.all()]
    if as_json:
        click.echo(json.dumps([{"name": name, "hours": hours} for name, hours in rows]))
    else:
        click.echo(table(("Name", "Hours"), rows) if rows else "There are no schedules.")


@schedule.command()
@click.argument("name")
@state_option
def remove(name: str) -> None:
    """Remove a schedule that nobody has.

    \b
    Example:
      palmlatch schedule remove office
    """
    open_store().schedules.remove(name)
    say(f"Removed the schedule {name}.")
