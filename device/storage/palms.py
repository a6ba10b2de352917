"""Palms: the encrypted crops of enrolled frames, and the templates cached from them.

Both are opaque bytes here, sealed to their person, palm and frame.
"""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

from device.errors import PalmlatchError
from device.storage.audit import Kind
from device.storage.database import StorageError
from device.storage.people import People, Person
from device.storage.vault import Vault, later_than
from device.text import counted

MAX_FRAMES = 6  # a palm's oldest give way to fresh ones; each frame is a stranger's further chance
_PRUNED_AT_ONCE = 200  # the door cannot read while a transaction commits


class DamagedPalmError(StorageError):
    """One palm does not decrypt. The others are unharmed."""


class Palm(NamedTuple):
    id: str
    person_id: str
    side: str | None

    @property
    def hand(self) -> str:
        return f"{self.side} palm" if self.side else "palm"


@dataclass(frozen=True)
class Frame:
    crop: bytes
    templates: Mapping[str, bytes] = field(default_factory=dict)  # by recogniser's id
    id: str = field(default_factory=lambda: str(uuid4()))
    added_at: float | None = None  # None until stored


class Palms:
    def __init__(self, vault: Vault, people: People) -> None:
        self._vault = vault
        self._people = people

    def all(self) -> list[Palm]:
        return self._select("")

    def of(self, person: Person) -> list[Palm]:
        return self._select("WHERE person_id = ?", person.id)

    def get(self, palm_id: str) -> Palm | None:
        return next(iter(self._select("WHERE id = ?", palm_id)), None)

    def removable(self, person: Person, side: str) -> Palm:
        """The palm of that hand, unless it is their only one."""
        palms = self.of(person)
        if not (palm := next((palm for palm in palms if palm.side == side), None)):
            raise PalmlatchError(f"{person.name} has no {side} palm")
        if len(palms) == 1:
            raise PalmlatchError(f"that is {person.name}'s only palm; remove the person instead")
        return palm

    def frame_counts(self) -> dict[str, int]:
        with self._vault.reading() as sql:
            return dict(sql.execute("SELECT palm_id, count(*) FROM frames GROUP BY palm_id"))

    def frame_ids(self, palm: Palm) -> set[str]:
        with self._vault.reading() as sql:
            rows = sql.execute("SELECT id FROM frames WHERE palm_id = ?", [palm.id])
            return {frame_id for (frame_id,) in rows}

    def changes(self, after: int | None) -> tuple[int, list[str]]:
        """A bookmark, and the ids of palms changed or removed `after` an earlier one, or of all."""
        with self._vault.reading() as sql:
            (bookmark,) = sql.execute("SELECT ifnull(max(serial), 0) FROM palm_changes").fetchone()
            if after is None:
                rows = sql.execute("SELECT id FROM palms ORDER BY rowid")
            else:
                query = "SELECT DISTINCT palm_id FROM palm_changes WHERE serial > ?"
                rows = sql.execute(query, [after])
            return bookmark, [palm_id for (palm_id,) in rows]

    def add(
        self, person: Person, side: str | None, frames: Sequence[Frame], palm_id: str | None = None
    ) -> Palm:
        palm = Palm(palm_id or str(uuid4()), person.id, side)
        with self._vault.writing() as sql:
            sql.execute("INSERT INTO palms VALUES (?, ?, ?)", palm)
            self._insert(palm, frames)
            detail = f"{palm.hand}, {counted(len(frames), 'frame')}"
            self._vault.note(person.event(Kind.ENROLLED, detail))
        return palm

    def add_frames(self, person: Person, palm: Palm, frames: Sequence[Frame]) -> None:
        with self._vault.writing() as sql:
            sql.execute("UPDATE palms SET side = ? WHERE id = ?", [palm.side, palm.id])
            self._insert(palm, frames)
            detail = f"{palm.hand}, {counted(len(frames), 'fresh frame')}"
            self._vault.note(person.event(Kind.ENROLLED, detail))

    def remove(self, person: Person, palm: Palm) -> None:
        with self._vault.writing() as sql:
            sql.execute("DELETE FROM palms WHERE id = ?", [palm.id])
            self._people.bury({palm.id: time.time()})
            self._vault.note(person.event(Kind.CHANGED, f"{palm.hand} removed"))

    def frames(self, palm: Palm) -> list[Frame]:
        """Oldest first, without templates. Empty if the palm has been removed."""
        frames = []
        with self._vault.reading() as sql:
            for frame_id, added_at, sealed in sql.execute(
                "SELECT id, added_at, crop FROM frames WHERE palm_id = ? ORDER BY added_at, id",
                [palm.id],
            ).fetchall():
                crop = self._vault.cipher.open(sealed, _place(palm, frame_id, "crop"))
                if crop is None:
                    person = self._people.get(palm.person_id)
                    raise DamagedPalmError(
                        f"a {palm.hand} filed under {person.name if person else 'nobody'} does not"
                        " decrypt and opens nothing; remove them and enrol them again, or restore"
                        " a backup"
                    )
                frames.append(Frame(crop, id=frame_id, added_at=added_at))
        return frames

    def templates(self, palm: Palm, recogniser_id: str) -> list[bytes] | None:
        """In the order of `frames`; None unless the cache has every one, intact."""
        with self._vault.reading() as sql:
            rows = sql.execute(
                "SELECT id, template FROM frames"
                " LEFT JOIN templates ON frame_id = id AND recogniser_id = ?"
                " WHERE palm_id = ? ORDER BY added_at, id",
                [recogniser_id, palm.id],
            ).fetchall()
            opened = [
                template
                for frame_id, sealed in rows
                if (
                    template := self._vault.cipher.open(
                        sealed, _place(palm, frame_id, recogniser_id)
                    )
                )
            ]
        return opened if len(opened) == len(rows) else None

    def cache_templates(self, palm: Palm, frames: Sequence[Frame]) -> None:
        """Those of frames that have been removed meanwhile are dropped."""
        with self._vault.writing() as sql:
            for frame in frames:
                for recogniser_id, template in frame.templates.items():
                    sealed = self._vault.cipher.seal(
                        template, _place(palm, frame.id, recogniser_id)
                    )
                    sql.execute(
                        "INSERT OR REPLACE INTO templates SELECT id, ?, ? FROM frames WHERE id = ?",
                        [recogniser_id, sealed, frame.id],
                    )

    def prune_templates(self, keep: Collection[str]) -> None:
        """Drop the templates of every recogniser whose id is not in `keep`."""
        marks = ", ".join("?" * len(keep))
        with self._vault.reading() as sql:
            unused = sql.execute(
                "SELECT frame_id, recogniser_id FROM templates"
                f" WHERE recogniser_id NOT IN ({marks})",
                list(keep),
            ).fetchall()
        for start in range(0, len(unused), _PRUNED_AT_ONCE):
            with self._vault.writing() as sql:
                sql.executemany(
                    "DELETE FROM templates WHERE frame_id = ? AND recogniser_id = ?",
                    unused[start : start + _PRUNED_AT_ONCE],
                )

    def _insert(self, palm: Palm, frames: Sequence[Frame]) -> None:
        with self._vault.writing() as sql:
            query = "SELECT max(added_at) FROM frames WHERE palm_id = ?"
            (newest,) = sql.execute(query, [palm.id]).fetchone()
            for frame in frames:
                newest = later_than(newest)
                sealed = self._vault.cipher.seal(frame.crop, _place(palm, frame.id, "crop"))
                sql.execute(
                    "INSERT INTO frames VALUES (?, ?, ?, ?)",
                    [frame.id, palm.id, frame.added_at or newest, sealed],
                )
            self.cache_templates(palm, frames)
            sql.execute(
                "DELETE FROM frames WHERE id IN (SELECT id FROM frames WHERE palm_id = ?"
                " ORDER BY added_at DESC, id DESC LIMIT -1 OFFSET ?)",
                [palm.id, MAX_FRAMES],
            )

    def _select(self, condition: str, *values: str) -> list[Palm]:
        with self._vault.reading() as sql:
            query = f"SELECT id, person_id, side FROM palms {condition} ORDER BY rowid"
            return [Palm(*row) for row in sql.execute(query, values)]


def _place(palm: Palm, frame_id: str, content: str) -> str:
    return f"{palm.person_id}/{palm.id}/{frame_id}/{content}"
