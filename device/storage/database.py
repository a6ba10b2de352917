"""One SQLite file: transactions, its format version, and its faults in plain words.

It uses a rollback journal, not a write-ahead log. So reading writes nothing and works on a full
card, and when a deletion commits no copy of the row is left in any file.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from device.errors import PalmlatchError
from device.files import replacing
from device.storage import folder

FORMAT = 1


class StorageError(PalmlatchError):
    """The reader's data cannot be read or written."""


def create_database(path: Path, script: str = "") -> None:
    """Write a new file whole, from the schema that bears its name, and `script`."""
    schema = Path(__file__).with_name(f"{path.stem}.sql").read_text()
    with closing(sqlite3.connect(":memory:")) as blank, replacing(path) as file:
        blank.executescript(f"{schema}; {script}; PRAGMA user_version = {FORMAT}")
        file.write(blank.serialize())
    folder.give_to_owner(path)


class Database:
    """Connects on first use, and again whenever a restore has replaced the file. Thread-safe."""

    patience_s = 15.0  # for another process's transaction
    remedy = "restore a backup with `palmlatch restore`"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.generation = 0  # how many files it has opened
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._turn = threading.RLock()

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """One consistent view. Keep it short: a writer that waits for it holds up the door."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and on the card when the block ends. Inner blocks join the outer one."""
        return self._transaction("BEGIN IMMEDIATE")

    def check(self) -> None:
        """Read the whole file's structure; an ordinary query notices only damage in its way."""
        with self.writing() as sql:  # so that no waiting writer shuts out the door's reads
            if (found := sql.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise self.damaged(found.splitlines()[-1])

    def damaged(self, cause: str) -> StorageError:
        return StorageError(f"{self.path} is damaged ({cause}); {self.remedy}")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """For turning rows into objects: SQLite does not notice damage within a value."""
        try:
            yield
        except (ValueError, TypeError) as error:
            raise self.damaged("a row is garbled") from error

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _missing(self) -> None:
        raise StorageError(f"{self.path} is missing; {self.remedy}")

    def _opened(self, sql: sqlite3.Connection) -> None:
        """For subclasses: check a file before its first use."""

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._turn:
            if self._connection and self._connection.in_transaction:
                with self._explained():
                    yield self._connection
                return
            folder.settle(self.path.parent)
            if not self.path.exists():
                self.close()
                self._missing()
            with self._explained(), folder.steady(self.path.parent), self._connected() as sql:
                sql.execute(begin)
                yield sql

    def _connected(self) -> sqlite3.Connection:
        inode = self.path.stat().st_ino
        if self._connection and inode == self._inode:
            return self._connection
        self.close()
        sql = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=self.patience_s,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            sql.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                "PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY"
            )
            (version,) = sql.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise StorageError(f"{self.path} has format {version}; upgrade palmlatch")
            if version != FORMAT:
                raise self.damaged("it is empty or not palmlatch's")
            self._opened(sql)
        except BaseException:
            sql.close()
            raise
        self._connection, self._inode = sql, inode
        self.generation += 1
        return sql

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except UnicodeDecodeError as error:  # SQLite's message quoted the damage
            raise self.damaged("its schema is garbled") from error
        except sqlite3.DatabaseError as error:
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_BUSY:
                    cause = "busy with another command or a backup; try again"
                case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                    cause = f"{error}; check the card and its free space"
                case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                    cause = f"{error}; check its owner, and that the card is writable"
                case _:
                    raise self.damaged(str(error)) from error
            raise StorageError(f"{self.path}: {cause}") from error
