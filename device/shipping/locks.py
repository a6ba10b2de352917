"""Locks that end with their process, however it ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from device.storage.folder import give_to_owner


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Creates the file, empty. Raises `BlockingIOError` at once if another holds it."""
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        give_to_owner(path)
        yield
    finally:
        os.close(descriptor)
