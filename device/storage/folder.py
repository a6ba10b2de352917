"""The state folder's files, and replacing several of them as one step.

New files are written in a staging folder. Renaming that to `incoming` commits them, and whoever
next opens the state finishes the move, so a kill leaves the old files or the new, never a mixture.
Every transaction holds a shared lock, and the move an exclusive one.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from device.files import sync_folder

PEOPLE = "people.db"
LOG = "log.db"
KEY = "key"

_LOCK = "lock"
_INCOMING = "incoming"
_STAGING = ".staging-"


@contextmanager
def locked(state: Path, operation: int = fcntl.LOCK_EX) -> Iterator[None]:
    new = not (state / _LOCK).exists()
    descriptor = os.open(state / _LOCK, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        if new:
            give_to_owner(state / _LOCK)
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


def settle(state: Path) -> None:
    """Finish a move that a kill interrupted."""
    if (state / _INCOMING).exists():
        with locked(state):
            _move_in(state)


def steady(state: Path) -> AbstractContextManager[None]:
    """The folder's files stay in place until the block ends."""
    return locked(state, fcntl.LOCK_SH)


def holds_data(state: Path) -> bool:
    return any((state / name).exists() for name in (PEOPLE, KEY, _INCOMING))


@contextmanager
def staging(state: Path) -> Iterator[Path]:
    """A private scratch folder. If a kill leaves it behind, `sweep` removes it."""
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        with steady(state):
            scratch = Path(tempfile.mkdtemp(prefix=_STAGING, dir=state))
            give_to_owner(scratch)
            stack.enter_context(steady(scratch))  # marks it as in use
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield scratch


def sweep(state: Path) -> None:
    """Abandoned staging folders may hold the palms of people removed since."""
    for scratch in state.glob(f"{_STAGING}*"):
        with (
            suppress(BlockingIOError, FileNotFoundError),
            locked(state, fcntl.LOCK_EX | fcntl.LOCK_NB),
            locked(scratch, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            shutil.rmtree(scratch)


def install(scratch: Path, *, replace: bool) -> None:
    """Move a staging folder's files into the state; without `replace`, only into an empty one."""
    state = scratch.parent
    for file in scratch.iterdir():
        give_to_owner(file)
    sync_folder(scratch)
    with locked(state):
        _move_in(state)
        if replace or not holds_data(state):
            scratch.rename(state / _INCOMING)
            sync_folder(state)
            _move_in(state)


def give_to_owner(path: Path) -> None:
    """What root makes in the service's folder must stay readable by the service."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _move_in(state: Path) -> None:
    incoming = state / _INCOMING
    if not incoming.exists():
        return
    (incoming / _LOCK).unlink(missing_ok=True)
    for file in incoming.iterdir():
        # SQLite would roll the old database's journal back into the new one.
        (state / f"{file.name}-journal").unlink(missing_ok=True)
        file.replace(state / file.name)
    sync_folder(state)
    incoming.rmdir()
