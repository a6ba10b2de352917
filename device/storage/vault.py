"""The database of people: its key, and the logging of every change that commits."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from device.files import replacing
from device.storage import folder
from device.storage.audit import AuditLog, Event
from device.storage.cipher import KEY_BYTES, Cipher
from device.storage.database import Database, StorageError, create_database

_KEY_CHECK = "key check"


def create_vault(state: Path) -> None:
    """Does nothing if the folder holds a database or a key, even a damaged or lone one."""
    if folder.holds_data(state):
        return
    with folder.staging(state) as scratch:
        key = os.urandom(KEY_BYTES)
        with replacing(scratch / folder.KEY) as file:
            file.write(key)
        check = Cipher(key).seal(b"", _KEY_CHECK).hex()
        create_database(scratch / folder.PEOPLE, f"INSERT INTO key_check VALUES (x'{check}')")
        folder.install(scratch, replace=False)


def later_than(earlier: float | None) -> float:
    """Now, unless the clock has gone back: merging needs changes to stay in order."""
    return max(time.time(), (earlier or 0) + 0.001)


def _key_check(sql: sqlite3.Connection) -> bytes:
    return sql.execute("SELECT max(sealed) FROM key_check").fetchone()[0]


class Vault(Database):
    cipher: Cipher  # valid inside a transaction

    def __init__(self, state: Path, log: AuditLog) -> None:
        super().__init__(state / folder.PEOPLE)
        self._log = log
        self._unlogged: list[Event] | None = None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._turn:
            outermost = self._unlogged is None
            if outermost:
                self._unlogged = []
            events = self._unlogged
            try:
                with super().writing() as sql:
                    yield sql
            finally:
                if outermost:
                    self._unlogged = None
        if outermost and events:
            self._log.record_change(events)

    def note(self, event: Event) -> None:
        """Log `event` if the open `writing` block commits."""
        assert self._unlogged is not None
        self._unlogged.append(event)

    def fingerprint(self) -> str:
        """Tells one reader's data from another's, and gives nothing of the key away."""
        with self.reading() as sql:
            return hashlib.sha256(_key_check(sql)).hexdigest()[:6]

    def _opened(self, sql: sqlite3.Connection) -> None:
        path = self.path.with_name(folder.KEY)
        remedy = f"no palm can be read without it; put it back, or {self.remedy}"
        if not path.exists():
            raise StorageError(f"the key {path} is missing, and {remedy}")
        key = path.read_bytes()
        if len(key) != KEY_BYTES or Cipher(key).open(_key_check(sql), _KEY_CHECK) is None:
            raise StorageError(f"{path} is not this database's key, and {remedy}")
        self.cipher = Cipher(key)
