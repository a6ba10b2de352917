import json
import sys

import click

from device.commands.options import json_option, state_option
from device.commands.reader import open_store
from device.dates import short_date
from device.roster import event_record, find_events, write_events_csv
from device.storage.audit import MAX_EVENTS, Event, Kind
from device.text import table

SHOWN_BY_DEFAULT = 50


@click.command()
@click.option("--person", metavar="NAME", help="Only this person's events.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice([kind.value for kind in Kind]),
    help="Only this kind; may be repeated.",
)
@click.option("--since", metavar="DATE", help="From this day or moment, such as 2030-12-31.")
@click.option("--until", metavar="DATE", help="Up to and including this day, or this moment.")
@click.option(
    "--last",
    metavar="N",
    type=click.IntRange(1, MAX_EVENTS, clamp=True),
    help=f"Only the newest N. Default: {SHOWN_BY_DEFAULT}; all with a date, --json or --csv.",
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@state_option
def log(
    person: str | None,
    kinds: tuple[str, ...],
    since: str | None,
    until: str | None,
    last: int | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show decisions, alarms and changes, oldest first.

    \b
    Example:
      palmlatch log --kind refused --since 2030-12-01 --csv > refused.csv
    """
    if as_json and as_csv:
        raise click.UsageError("choose either --json or --csv")
    if not (last or as_json or as_csv or since or until):
        last = SHOWN_BY_DEFAULT
    events = find_events(open_store(), person, kinds, since, until, last)
    if as_csv:
        write_events_csv(events, sys.stdout)
    elif as_json:
        click.echo("[" + ",\n".join(json.dumps(event_record(event)) for event in events) + "]")
    elif rows := [_row(event) for event in events]:
        click.echo(table(("Time", "Event", "Person", "Score", "Detail"), rows))
    else:
        click.echo("No events.")


def _row(event: Event) -> tuple[str, ...]:
    score = "" if event.score is None else f"{event.score:.3f} of {event.threshold or 0:.3f}"
    return short_date(event.time, "seconds"), event.kind, event.person or "", score, event.detail
