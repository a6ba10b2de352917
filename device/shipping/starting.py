"""Starting the active model, and going back to the one before it if it will not start.

A model may fail with an error, or by crashing or hanging its process. So each attempt holds a lock
on an empty file, which it deletes afterwards: a file that nobody holds is an attempt that died.
"""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import numpy as np

from device.errors import PalmlatchError
from device.model_files import load_model
from device.recognition.arrays import ROI_PX
from device.recognition.crop import crop_from_roi
from device.recognition.model import Model
from device.recognition.pipeline import Recogniser
from device.shipping.locks import holding
from device.storage.database import StorageError
from device.storage.models import Installed
from device.storage.store import Store

MOST_DEATHS = 2  # in a row; one may be a power cut


def start_active_model(store: Store) -> tuple[Model, Recogniser]:
    """Call it outside any reading transaction, since going back is a write."""
    for installed in store.models.installed():
        try:
            return start_installed(installed, store.state)
        except PalmlatchError as error:
            cause = f"it failed to start: {error}"
            logging.getLogger(__name__).warning("Model version %s: %s", installed.version, cause)
            with suppress(StorageError):  # on a full card, the earlier model still serves
                store.models.withdraw(installed, cause)
                _forget(store.state, installed)
    model = load_model()
    return model, Recogniser.for_model(model)


def start_installed(installed: Installed, state: Path) -> tuple[Model, Recogniser]:
    if len(_dead_attempts(state, installed)) >= MOST_DEATHS:
        raise PalmlatchError(f"it crashed or hung {MOST_DEATHS} times in a row")
    model = installed.model()
    with _attempt(state, installed):
        recogniser = Recogniser.for_model(model)
        noise = np.random.default_rng(0).integers(0, 256, (ROI_PX, ROI_PX), np.uint8)
        try:
            recogniser.reread(crop_from_roi(noise))
        except RuntimeError as error:
            raise PalmlatchError(f"the model does not run: {error}") from error
    _forget(state, installed)
    return model, recogniser


@contextmanager
def _attempt(state: Path, installed: Installed) -> Iterator[None]:
    mark = state / f"{_prefix(installed)}{uuid4().hex}"
    with ExitStack() as stack:
        with suppress(OSError):  # a full card must not keep the model from starting
            stack.enter_context(holding(mark))
            stack.callback(mark.unlink, missing_ok=True)
        yield


def _dead_attempts(state: Path, installed: Installed) -> list[Path]:
    dead = []
    for mark in state.glob(f"{_prefix(installed)}*"):
        with suppress(OSError), mark.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            dead.append(mark)
    return [mark for mark in dead if mark.exists()]  # not one that ended well a moment ago


def _forget(state: Path, installed: Installed) -> None:
    for mark in _dead_attempts(state, installed):
        with suppress(OSError):
            mark.unlink()


def _prefix(installed: Installed) -> str:
    return f".starting-{installed.serial}-"
