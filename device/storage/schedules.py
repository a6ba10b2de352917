"""Named weekly schedules."""

from functools import lru_cache
from uuid import uuid4

from device.door.schedules import Schedule, parse_hours
from device.errors import PalmlatchError
from device.storage.audit import Event, Kind
from device.storage.names import clean_name, name_key
from device.storage.vault import Vault, later_than
from device.text import counted

NONE = "none"  # what is typed to lift a limit


@lru_cache(256)  # many people share a few schedules
def stored_schedule(schedule_id: str, name: str, hours: str) -> Schedule:
    return Schedule(schedule_id, name, parse_hours(hours))


class Schedules:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def all(self) -> list[Schedule]:
        with self._vault.reading() as sql:
            rows = sql.execute("SELECT id, name, hours FROM schedules ORDER BY name_key")
            return [stored_schedule(*row) for row in rows]

    def find(self, name: str) -> Schedule | None:
        return next((each for each in self.all() if name_key(each.name) == name_key(name)), None)

    def named(self, name: str) -> Schedule:
        if schedule := self.find(name):
            return schedule
        raise PalmlatchError(f"no schedule is named {name!r}; see `palmlatch schedule list`")

    def set(self, name: str, hours: str) -> Schedule:
        """Create it, or change the hours of everyone who has it."""
        name, windows = clean_name(name), parse_hours(hours)
        if name_key(name) == NONE:
            raise PalmlatchError(f"{name!r} stands for no schedule; choose another name")
        with self._vault.writing():
            old = self.find(name)
            schedule = Schedule(old.id if old else str(uuid4()), name, windows)
            self.save(schedule, later_than(self.changed_at(schedule)))
        return schedule

    def changed_at(self, schedule: Schedule) -> float | None:
        with self._vault.reading() as sql:
            query = "SELECT max(changed_at) FROM schedules WHERE id = ?"
            return sql.execute(query, [schedule.id]).fetchone()[0]

    def save(self, schedule: Schedule, changed_at: float) -> None:
        with self._vault.writing() as sql:
            sql.execute(
                "INSERT INTO schedules VALUES (?, ?, ?, ?, ?) ON CONFLICT (id)"
                " DO UPDATE SET hours = excluded.hours, changed_at = excluded.changed_at",
                [schedule.id, schedule.name, name_key(schedule.name), schedule.hours, changed_at],
            )
            self._vault.note(Event(Kind.CHANGED, f"schedule {schedule.name}: {schedule.hours}"))

    def remove(self, name: str) -> None:
        with self._vault.writing() as sql:
            schedule = self.named(name)
            query = "SELECT count(*), min(name) FROM people WHERE schedule_id = ?"
            count, someone = sql.execute(query, [schedule.id]).fetchone()
            if count:  # without it they could enter at any hour
                raise PalmlatchError(
                    f"{schedule.name} still limits {counted(count, 'person', 'people')}, "
                    f"such as {someone}; change that first with `palmlatch people set`"
                )
            sql.execute("DELETE FROM schedules WHERE id = ?", [schedule.id])
            self._vault.note(Event(Kind.CHANGED, f"schedule {schedule.name} removed"))
