"""The audit log: decisions, alarms and changes, bounded in size. It holds no biometric data."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from device.files import sync_folder
from device.storage import folder
from device.storage.database import Database, StorageError, create_database
from device.storage.names import name_key
from device.text import printable

MAX_EVENTS = 100_000  # about 12 MB; years at a home, months at an office
MAX_DETAIL_CHARACTERS = 300
_PAGE = 2000

# Guesses, for want of months of real entries.
_SETTLING_ENTRIES = 10  # whose mean is the usual margin
_RECENT_WEIGHT = 0.2
_FALLEN_SHARE = 0.5


class Kind(StrEnum):
    ADMITTED = "admitted"
    REFUSED = "refused"
    DOOR = "door"  # the exit button, unlocking by command, relocking
    ALARM = "alarm"
    FAULT = "fault"
    SERVICE = "service"
    ENROLLED = "enrolled"
    CHANGED = "changed"
    REMOVED = "removed"
    MODEL = "model"
    BACKUP = "backup"
    RESTORE = "restore"


@dataclass(frozen=True)
class Event:
    kind: Kind
    detail: str = ""
    person: str | None = None  # the name at the time
    person_id: str | None = None
    score: float | None = None
    threshold: float | None = None
    time: float = field(default_factory=lambda: time.time())


class Entries(NamedTuple):
    """How one person's entries have gone."""

    last_at: float
    falling: bool  # their scores have lost half their lead over the threshold


class AuditLog(Database):
    """Created on first use. Methods raise `StorageError` or `OSError` when the card fails."""

    patience_s = 3.0
    remedy = "move it away, and a new log is begun"

    def __init__(self, state: Path) -> None:
        super().__init__(state / folder.LOG)

    def record(self, kind: Kind, detail: str = "") -> None:
        self.append([Event(kind, detail)])

    def append(self, events: Sequence[Event]) -> None:
        rows = (
            vars(event) | {"detail": printable(event.detail)[:MAX_DETAIL_CHARACTERS]}
            for event in events
        )
        with self.writing() as sql:
            sql.executemany(
                "INSERT INTO events VALUES"
                " (NULL, :time, :kind, :detail, :person, :person_id, :score, :threshold)",
                rows,
            )
            sql.execute(
                "DELETE FROM events WHERE serial <= (SELECT max(serial) FROM events) - ?",
                [MAX_EVENTS],
            )
            sql.executemany(
                "DELETE FROM entries WHERE person_id = ?",
                ([event.person_id] for event in events if event.kind is Kind.REMOVED),
            )

    def record_change(self, events: Sequence[Event]) -> None:
        """Only warns if it fails: the change has been made, and a removal must always work."""
        try:
            self.append(events)
        except (StorageError, OSError) as error:
            logging.getLogger(__name__).warning("Done, but not logged: %s", error)

    def events(
        self,
        *,
        kinds: Iterable[Kind] = (),
        person: str | None = None,
        person_id: str | None = None,
        since: float | None = None,
        until: float | None = None,
        last: int | None = None,
    ) -> Iterator[Event]:
        """Oldest first. With `person_id`, a person's events under earlier names are found too."""
        wanted = ", ".join(f"'{Kind(kind)}'" for kind in kinds)
        matching = f"""FROM events WHERE {f"kind IN ({wanted})" if wanted else "1"}
            AND (:since IS NULL OR time >= :since) AND (:until IS NULL OR time < :until)
            AND (:key IS NULL OR person_id = :id OR name_key(coalesce(person, '')) = :key)"""
        key = None if person is None else name_key(person)
        values = {"since": since, "until": until, "key": key, "id": person_id, "last": last}
        after = 0
        if last is not None:
            with self.reading() as sql:
                query = f"SELECT serial {matching} ORDER BY serial DESC LIMIT 1 OFFSET :last"
                (after,) = sql.execute(query, values).fetchone() or (0,)
        while True:  # in pages, so that a slow consumer never keeps the service from logging
            with self.reading() as sql:
                rows = sql.execute(
                    "SELECT serial, kind, detail, person, person_id, score, threshold, time"
                    f" {matching} AND serial > {after} ORDER BY serial LIMIT {_PAGE}",
                    values,
                ).fetchall()
            with self.decoding():
                page = [Event(Kind(row[1]), *row[2:]) for row in rows]
            yield from page
            if len(rows) < _PAGE:
                return
            after = rows[-1][0]

    def entries(self) -> dict[str, Entries]:
        """By person's id."""
        with self.reading() as sql:
            rows = sql.execute(
                "SELECT person_id, last_at, recent_margin < ? * usual_margin FROM entries",
                [_FALLEN_SHARE],
            )
            return {person: Entries(last_at, bool(falling)) for person, last_at, falling in rows}

    def record_admission(self, event: Event, recogniser_id: str) -> None:
        """Append it, and count it towards the person's `entries`."""
        assert event.score is not None and event.threshold is not None
        margin = event.score - event.threshold
        with self.writing() as sql:
            self.append([event])
            # Another model's scores have another scale, so its margins are forgotten.
            count, usual, recent = sql.execute(
                "SELECT count, usual_margin, recent_margin FROM entries"
                " WHERE person_id = ? AND recogniser_id = ?",
                [event.person_id, recogniser_id],
            ).fetchone() or (0, 0.0, 0.0)
            count += 1
            if count <= _SETTLING_ENTRIES:
                usual = recent = usual + (margin - usual) / count
            else:
                recent += _RECENT_WEIGHT * (margin - recent)
            sql.execute(
                "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?)",
                [event.person_id, event.time, recogniser_id, count, usual, recent],
            )

    def _missing(self) -> None:
        state = self.path.parent
        state.stat()  # the service never creates its folder
        with folder.staging(state) as scratch:
            create_database(scratch / folder.LOG)
            (state / f"{folder.LOG}-journal").unlink(missing_ok=True)
            with suppress(FileExistsError):  # another process was quicker
                self.path.hardlink_to(scratch / folder.LOG)
            sync_folder(state)

    def _opened(self, sql: sqlite3.Connection) -> None:
        sql.create_function("name_key", 1, name_key, deterministic=True)
