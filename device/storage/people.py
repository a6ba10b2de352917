"""People and their rules."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any
from uuid import uuid4

from device.dates import short_date
from device.door.access import Rules
from device.errors import PalmlatchError
from device.storage.audit import Event, Kind
from device.storage.names import clean_name, name_key
from device.storage.schedules import stored_schedule
from device.storage.vault import Vault, later_than


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    admin: bool  # their palm authorises an enrolment at the reader
    rules: Rules
    enrolled_at: float
    changed_at: Mapping[str, float] = field(default_factory=dict, hash=False)  # by detail

    @property
    def details(self) -> dict[str, Any]:
        """All that can be changed."""
        return {"name": self.name, "admin": self.admin, **vars(self.rules)}

    def changed(self, details: Mapping[str, Any], at: Mapping[str, float]) -> "Person":
        rules = self.details | dict(details)
        name, admin = rules.pop("name"), rules.pop("admin")
        changed_at = {**self.changed_at, **at}
        return replace(self, name=name, admin=admin, rules=Rules(**rules), changed_at=changed_at)

    @property
    def terms(self) -> str:
        """What sets them apart from someone who may simply enter; empty if nothing does."""
        rules = self.rules
        terms = [
            self.admin and "administrator",
            not rules.enabled and "disabled",
            rules.valid_from is not None and f"from {short_date(rules.valid_from)}",
            rules.valid_until is not None and f"until {short_date(rules.valid_until)}",
            rules.schedule is not None and f"schedule {rules.schedule.name}",
        ]
        return ", ".join(term for term in terms if term)

    def event(self, kind: Kind, detail: str = "") -> Event:
        return Event(kind, detail, self.name, self.id)


class People:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def all(self) -> list[Person]:
        return self._select("ORDER BY people.name_key")

    def administrators(self) -> list[Person]:
        return self._select("WHERE admin ORDER BY people.name_key")

    def get(self, person_id: str) -> Person | None:
        return next(iter(self._select("WHERE people.id = ?", person_id)), None)

    def find(self, name: str) -> Person | None:
        return next(iter(self._select("WHERE people.name_key = ?", name_key(name))), None)

    def named(self, name: str) -> Person:
        if person := self.find(name):
            return person
        raise PalmlatchError(f"nobody is named {name!r}; see `palmlatch people list`")

    def unused_name(self) -> str:
        """For someone who enrols by button; the number is never that of someone removed."""
        with self._vault.reading() as sql:
            query = "SELECT (SELECT count(*) FROM people) + (SELECT count(*) FROM tombstones)"
            names = (f"Person {number + 1}" for number in count(sql.execute(query).fetchone()[0]))
            return next(name for name in names if not self.find(name))

    def add(self, name: str, *, admin: bool = False) -> Person:
        """Call it in the `writing` block that adds their first palm."""
        person = Person(str(uuid4()), clean_name(name), admin, Rules(), time.time())
        self.save(person)
        return person

    def change(
        self, name: str, *, new_name: str | None = None, admin: bool | None = None, **rules: Any
    ) -> Person:
        """`rules` are fields of `Rules`; those left out stay as they are."""
        details = dict(rules)
        if new_name is not None:
            details["name"] = clean_name(new_name)
        if admin is not None:
            details["admin"] = admin
        with self._vault.writing():
            old = self.named(name)
            # Dated even if it is no different: at a merge, the latest word on a detail counts.
            at = {detail: later_than(old.changed_at.get(detail)) for detail in details}
            new = old.changed(details, at)
            start, end = new.rules.valid_from, new.rules.valid_until
            dated = details.keys() & {"valid_from", "valid_until"}
            if dated and start is not None and end is not None and start >= end:
                span = f"from {short_date(start)} until {short_date(end)}"
                raise PalmlatchError(f"{new.name} could never enter {span}")
            self.save(new)
        return new

    def save(self, person: Person) -> None:
        rules = person.rules
        row = {
            "id": person.id,
            "name": person.name,
            "name_key": name_key(person.name),
            "admin": person.admin,
            "enabled": rules.enabled,
            "valid_from": rules.valid_from,
            "valid_until": rules.valid_until,
            "schedule_id": rules.schedule.id if rules.schedule else None,
            "enrolled_at": person.enrolled_at,
            "changed_at": json.dumps(person.changed_at),
        }
        with self._vault.writing() as sql:
            if (namesake := self.find(person.name)) and namesake.id != person.id:
                raise PalmlatchError(f"someone else is already named {namesake.name}")
            old = self.get(person.id)
            values = ", ".join(f":{column}" for column in row)
            sql.execute(
                f"UPDATE people SET ({', '.join(row)}) = ({values}) WHERE id = :id"
                if old
                else f"INSERT INTO people ({', '.join(row)}) VALUES ({values})",
                row,
            )
            if old and old.name != person.name:
                self._vault.note(person.event(Kind.CHANGED, f"renamed from {old.name}"))
            if (old.terms if old else "") != person.terms:
                self._vault.note(person.event(Kind.CHANGED, person.terms or "no limits"))

    def remove(self, person: Person) -> None:
        """Erases their palms, and leaves a tombstone that holds neither name nor palm."""
        with self._vault.writing() as sql:
            sql.execute("DELETE FROM people WHERE id = ?", [person.id])
            self.bury({person.id: time.time()})
            self._vault.note(person.event(Kind.REMOVED))

    def bury(self, tombstones: dict[str, float]) -> None:
        with self._vault.writing() as sql:
            sql.executemany("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", tombstones.items())

    def is_buried(self, person_or_palm_id: str) -> bool:
        with self._vault.reading() as sql:
            query = "SELECT 1 FROM tombstones WHERE id = ?"
            return bool(sql.execute(query, [person_or_palm_id]).fetchone())

    def tombstones(self) -> dict[str, float]:
        """When each removed person or palm was removed, by id."""
        with self._vault.reading() as sql:
            return dict(sql.execute("SELECT id, removed_at FROM tombstones"))

    def _select(self, condition: str, *values: str) -> list[Person]:
        with self._vault.reading() as sql:
            rows = sql.execute(
                "SELECT people.id, people.name, admin, enrolled_at, people.changed_at,"
                " enabled, valid_from, valid_until, schedule_id, schedules.name, hours"
                f" FROM people LEFT JOIN schedules ON schedules.id = schedule_id {condition}",
                values,
            ).fetchall()
        with self._vault.decoding():
            return [self._person(*row) for row in rows]

    def _person(self, *row: Any) -> Person:
        person_id, name, admin, enrolled_at, changed_at, enabled, start, end, *schedule = row
        if schedule[0] and not schedule[2]:
            raise self._vault.damaged(f"the schedule of {name} is lost")
        rules = Rules(
            bool(enabled), start, end, stored_schedule(*schedule) if schedule[0] else None
        )
        return Person(person_id, name, bool(admin), rules, enrolled_at, json.loads(changed_at))
