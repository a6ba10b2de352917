import json
from pathlib import Path
from typing import Any

import click

from device.commands.options import cropped_option, json_option, state_option
from device.commands.reader import (
    confirm,
    open_identifier,
    open_store,
    say,
    warn,
    with_progress,
    yes_option,
)
from device.errors import PalmlatchError
from device.roster import roster, rule_changes
from device.text import counted, table


@click.group()
@state_option
def people() -> None:
    """List, import, change and remove people.

    A change holds at the running reader from the next presentation.

    \b
    Example:
      palmlatch people list
    """


@people.command("list")
@json_option
@state_option
def list_people(as_json: bool) -> None:
    """Show everyone, with their last entry and whether their scores are falling.

    \b
    Example:
      palmlatch people list --json
    """
    everyone = roster(open_store())
    if as_json:
        click.echo(json.dumps(everyone))
    elif everyone:
        click.echo(table(("Name", "Palms (frames)", "Last entry", "Notes"), map(_row, everyone)))
    else:
        say("Nobody is enrolled.")


def _row(person: dict[str, Any]) -> tuple[str, ...]:
    palms = (f"{palm['side'] or 'palm'} ({palm['frames']})" for palm in person["palms"])
    last_entry = (person["last_entry"] or "never")[:16].replace("T", " ")
    notes = [person["terms"], person["scores_falling"] and "scores falling: enrol fresh frames"]
    return person["name"], ", ".join(palms), last_entry, "; ".join(filter(None, notes))


@people.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(readable=False, path_type=Path))
@cropped_option
@state_option
def import_people(folder: Path, cropped: bool) -> None:
    """Enrol a person from each folder in DIR, under the folder's name.

    Enrols all it can and lists the rest; the status is 1 only if it can enrol nobody. Importing
    the same again changes nothing.

    \b
    Example:
      palmlatch people import ~/palms
    """
    from device.importing import import_folders, person_folders

    folders = with_progress(person_folders(folder), "Importing")
    results = list(import_folders(open_identifier(create=True), folders, cropped=cropped))
    for result in results:
        if result.refusal:
            say(f"{result.name}: not enrolled: {result.refusal}")
        for line in result.left_out:
            say(f"{result.name}: left out {line}")
    enrolled = [result.enrolled for result in results if result.enrolled]
    if not enrolled:
        raise PalmlatchError(f"nobody in {folder} could be enrolled")
    new = sum(each.new_person for each in enrolled)
    frames = counted(sum(each.frames_added for each in enrolled), "frame")
    say(
        f"{counted(new, 'person', 'people')} enrolled, {len(enrolled) - new} known already, "
        f"{len(results) - len(enrolled)} refused; {frames} stored."
    )


@people.command()
@click.argument("name")
@click.argument("new_name")
@state_option
def rename(name: str, new_name: str) -> None:
    """Give someone another name.

    \b
    Example:
      palmlatch people rename "Person 2" "Ada Lovelace"
    """
    say(f"{name} is now {open_store().people.change(name, new_name=new_name).name}.")


@people.command()
@click.argument("name")
@state_option
def disable(name: str) -> None:
    """Refuse someone, but keep their palms.

    \b
    Example:
      palmlatch people disable Ada
    """
    _change(name, enabled=False)


@people.command()
@click.argument("name")
@state_option
def enable(name: str) -> None:
    """Admit a disabled person again.

    \b
    Example:
      palmlatch people enable Ada
    """
    _change(name, enabled=True)


@people.command("set")
@click.argument("name")
@click.option("--admin/--no-admin", default=None, help="Whether their palm authorises enrolments.")
@click.option("--from", "start", metavar="DATE", help="The first day or moment, or 'none'.")
@click.option("--until", "end", metavar="DATE", help="The last day or moment, or 'none'.")
@click.option("--schedule", metavar="NAME", help="Their weekly hours, or 'none'.")
@state_option
def set_rules(
    name: str, admin: bool | None, start: str | None, end: str | None, schedule: str | None
) -> None:
    """Limit when someone may enter, or make them an administrator.

    A DATE is 2030-12-31 or '2030-12-31 17:30', in local time.

    \b
    Example:
      palmlatch people set Ada --until 2030-12-31 --schedule office
    """
    changes = rule_changes(open_store(), start, end, schedule)
    if admin is not None:
        changes["admin"] = admin
    if not changes:
        raise click.UsageError("give at least one of --admin, --from, --until and --schedule")
    _change(name, **changes)


def _change(name: str, **changes: Any) -> None:
    person = open_store().people.change(name, **changes)
    say(f"{person.name}: {person.terms or 'no limits'}.")


@people.command()
@click.argument("name")
@click.option("--hand", type=click.Choice(["left", "right"]), help="Remove only this palm.")
@yes_option
@state_option
def remove(name: str, hand: str | None, yes: bool) -> None:
    """Remove someone and erase their palms.

    \b
    Example:
      palmlatch people remove Ada --yes
    """
    store = open_store()
    person = store.people.named(name)
    if hand:
        palm = store.palms.removable(person, hand)
        confirm(f"Erase the {hand} palm of {person.name}?", yes)
        store.palms.remove(person, palm)
        say(f"Erased the {hand} palm of {person.name}.")
        return
    confirm(f"Remove {person.name} and erase their palms?", yes)
    store.people.remove(person)
    say(f"Removed {person.name}.")
    if person.admin and not store.people.administrators():
        warn("no administrator is left; appoint one with `palmlatch people set NAME --admin`")
