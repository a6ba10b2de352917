"""Backing up a reader while it runs, and restoring one."""

import re
import socket
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import IO

from device.errors import PalmlatchError
from device.files import replacing
from device.settings_file import SETTINGS_FILE
from device.storage import folder
from device.storage.archive import MAGIC, PIECE_BYTES, Piece, read_archive, write_archive
from device.storage.audit import Event, Kind
from device.storage.database import StorageError
from device.storage.store import Store
from device.text import counted

KEPT_BACKUPS = 14
SHORTEST_PASSPHRASE = 8

_MEMBERS = (folder.KEY, folder.PEOPLE, folder.LOG, SETTINGS_FILE)


def back_up(store: Store, path: Path, passphrase: str) -> list[str]:
    """Returns warnings. A damaged database is refused, so it never displaces a good backup."""
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise PalmlatchError(f"choose a passphrase of at least {SHORTEST_PASSPHRASE} characters")
    if path.exists() and not _is_backup(path):
        raise PalmlatchError(f"{path} exists and is not a backup; choose another name")
    store.vault.check()
    warnings = store.damaged_palms()
    with _naming(path), replacing(path) as file, closing(_pieces(store, warnings)) as pieces:
        write_archive(file, passphrase, pieces)
    store.log.record_change([Event(Kind.BACKUP, str(path.absolute()))])
    return warnings


def dated_path(backups: Path, store: Store) -> Path:
    return backups / f"{_series(store)}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.backup"


def prune(newest: Path, store: Store) -> None:
    """Delete this reader's dated backups beyond the last few, and drafts that a kill left."""
    dated = re.compile(rf"\.?{re.escape(_series(store))}-\d{{8}}T\d{{6}}Z\.backup(\.\w+)?")
    ours = sorted(path for path in newest.parent.iterdir() if dated.fullmatch(path.name))
    whole = [path for path in ours if path.suffix == ".backup" and path != newest]
    drafts = [path for path in ours if path.name.startswith(".")]
    for path in drafts + whole[: 1 - KEPT_BACKUPS]:
        path.unlink(missing_ok=True)


@contextmanager
def opened_backup(path: Path, passphrase: str, state: Path | None = None) -> Iterator[Store]:
    """The backup as a store, checked whole and unpacked under `state` or a temporary folder."""
    with ExitStack() as stack:
        pieces = read_archive(stack.enter_context(path.open("rb")), passphrase)
        workplace = state or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch = stack.enter_context(folder.staging(workplace))
        for name, run in groupby(pieces, key=lambda piece: piece[0]):
            if name not in _MEMBERS:
                raise PalmlatchError(f"{path}: holds the unknown file {name!r}; upgrade palmlatch")
            with _naming(workplace), replacing(scratch / name) as file:
                file.writelines(data for _, data in run)
        yield stack.enter_context(Store(scratch))


def restore(backup: Store, source: Path) -> None:
    """Put a backup that was opened under a state folder in the place of that folder's data."""
    detail = f"{counted(len(backup.people.all()), 'person', 'people')} from {source.absolute()}"
    backup.log.record(Kind.RESTORE, detail)
    backup.close()
    folder.install(backup.state, replace=True)


@contextmanager
def _naming(destination: Path) -> Iterator[None]:
    """The error of a write to a full disk does not say which disk."""
    try:
        yield
    except OSError as error:
        raise PalmlatchError(f"{error.filename or destination}: {error.strerror}") from error


def _series(store: Store) -> str:
    """Readers may share a folder and even a host name, and must not prune each other's files."""
    return f"{socket.gethostname()}-{store.vault.fingerprint()}"


def _is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) in (MAGIC, b"")


def _pieces(store: Store, warnings: list[str]) -> Generator[Piece, None, None]:
    # A write lock keeps a file still and, unlike a read lock with a writer waiting behind it,
    # never shuts out the door's reads. Closing any handle drops the lock, hence the stack.
    with ExitStack() as handles, store.vault.writing():
        for name in (folder.KEY, folder.PEOPLE):
            yield from _file_pieces(name, handles.enter_context((store.state / name).open("rb")))
    with suppress(FileNotFoundError):
        yield SETTINGS_FILE, (store.state / SETTINGS_FILE).read_bytes()[:PIECE_BYTES]
    try:
        store.log.check()
        with ExitStack() as handles, store.log.writing():
            # Read whole, since the service waits to log and the destination may be slow.
            log = list(_file_pieces(folder.LOG, handles.enter_context(store.log.path.open("rb"))))
    except StorageError as error:
        warnings.append(f"the log is left out: {error}")
    else:
        yield from log


def _file_pieces(name: str, file: IO[bytes]) -> Iterator[Piece]:
    while data := file.read(PIECE_BYTES):
        yield name, data
