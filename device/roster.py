"""People and events as the commands and the console show and take them."""

import csv
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any

from device.dates import iso_date, parse_date
from device.errors import PalmlatchError
from device.storage.audit import Event, Kind
from device.storage.schedules import NONE
from device.storage.store import Store
from device.text import spreadsheet_text

EVENT_COLUMNS = ("time", "kind", "person", "detail", "score", "threshold")


def roster(store: Store) -> list[dict[str, Any]]:
    try:
        entries = store.log.entries()
    except (PalmlatchError, OSError) as error:
        entries = {}
        logging.getLogger(__name__).warning("Last entries are unknown: %s", error)
    with store.vault.reading():
        people, all_palms = store.people.all(), store.palms.all()
        frame_counts = store.palms.frame_counts()
    palms = defaultdict(list)
    for palm in all_palms:
        palms[palm.person_id].append({"side": palm.side, "frames": frame_counts.get(palm.id, 0)})
    return [
        {
            "name": person.name,
            "id": person.id,
            "admin": person.admin,
            "enabled": person.rules.enabled,
            "valid_from": iso_date(person.rules.valid_from),
            "valid_until": iso_date(person.rules.valid_until),
            "schedule": person.rules.schedule and person.rules.schedule.name,
            "terms": person.terms,
            "palms": palms[person.id],
            "enrolled": iso_date(person.enrolled_at),
            "last_entry": iso_date(entries[person.id].last_at) if person.id in entries else None,
            "scores_falling": person.id in entries and entries[person.id].falling,
        }
        for person in people
    ]


def rule_changes(
    store: Store, start: str | None, end: str | None, schedule: str | None
) -> dict[str, Any]:
    """Typed limits as arguments for `People.change`. None keeps a limit, and "none" lifts it."""
    changes: dict[str, Any] = {}
    if start is not None:
        changes["valid_from"] = None if start == NONE else parse_date(start)
    if end is not None:
        changes["valid_until"] = None if end == NONE else parse_date(end, end=True)
    if schedule is not None:
        changes["schedule"] = None if schedule == NONE else store.schedules.named(schedule)
    return changes


def find_events(
    store: Store,
    person: str | None = None,
    kinds: Iterable[str] = (),
    since: str | None = None,
    until: str | None = None,
    last: int | None = None,
) -> Iterator[Event]:
    """The log, oldest first, through typed filters."""
    known = store.people.find(person) if person else None
    return store.log.events(
        kinds=map(Kind, kinds),
        person=person or None,
        person_id=known.id if known else None,
        since=parse_date(since) if since else None,
        until=parse_date(until, end=True) if until else None,
        last=last,
    )


def event_record(event: Event) -> dict[str, Any]:
    return {column: getattr(event, column) for column in EVENT_COLUMNS} | {
        "time": iso_date(event.time)
    }


def write_events_csv(events: Iterable[Event], file: IO[str]) -> None:
    file.write("\ufeff")  # without it, Excel garbles names in other scripts
    writer = csv.DictWriter(file, EVENT_COLUMNS)
    writer.writeheader()
    for event in events:
        texts = {"person": event.person or "", "detail": event.detail}
        writer.writerow(event_record(event) | {key: spreadsheet_text(texts[key]) for key in texts})
