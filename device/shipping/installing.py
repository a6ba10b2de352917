"""Changing the active model: verify, try, switch, prune.

The switch is one transaction. Before it only cached templates are written, and after it they are
only deleted, so stopping at any moment leaves the old model or the new one, whole.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from device.errors import PalmlatchError
from device.model_files import load_model
from device.shipping.bundle import Bundle, read_bundle, require_trust
from device.shipping.keys import key_id
from device.shipping.locks import holding
from device.shipping.trial_process import run_trial
from device.storage.audit import Kind
from device.storage.database import StorageError
from device.storage.models import KEPT_MODELS
from device.storage.store import Store

Report = Callable[[str], object]


def install_bundle(
    store: Store, file: IO[bytes], report: Report, *, allow_older: bool = False
) -> Bundle:
    """Returns once the bundle is active. If `report` raises before the switch, there is none."""
    try:
        # Read before taking the lock, so that a stalled sender holds up nobody.
        bundle = read_bundle(file, store.models.trusted_keys())
        with _changing_models(store):
            if any(each.bundle_sha256 == bundle.sha256 for each in store.models.installed()[:1]):
                report("This bundle is installed already")
            else:
                _install(store, bundle, report, allow_older)
    except PalmlatchError as error:
        with suppress(StorageError, OSError):
            store.log.record(Kind.MODEL, f"not installed: {error}")
        raise
    return bundle


def roll_back(store: Store, report: Report) -> None:
    """Withdraw the active model, once the templates of the one before it are ready."""
    from device.identification import Identifier
    from device.shipping.starting import start_installed

    with _changing_models(store):
        if not (installed := store.models.installed()):
            raise PalmlatchError("the built-in model is active, and there is none before it")
        active, *earlier = installed
        report("Preparing the earlier model's templates")
        # If it no longer loads, the reader goes further back by itself.
        with suppress(PalmlatchError):
            model = start_installed(earlier[0], store.state)[0] if earlier else load_model()
            Identifier(store, model=model)
        store.models.withdraw(active, "on request")


def _install(store: Store, bundle: Bundle, report: Report, allow_older: bool) -> None:
    _require_acceptable(store, bundle, allow_older)
    name = f"model {bundle.model.id}"
    report(f"Trying {name}, version {bundle.version}, signed by key {key_id(bundle.signer)}")
    try:
        calibration = run_trial(store.state, bundle.model, report)
    except StorageError:
        raise
    except PalmlatchError as error:
        raise PalmlatchError(f"{name} is refused: {error}") from error
    report("Switching")
    with store.vault.writing():
        _require_acceptable(store, bundle, allow_older)  # after a restore, or an untrust
        store.models.activate(bundle, calibration)


def _require_acceptable(store: Store, bundle: Bundle, allow_older: bool) -> None:
    require_trust(bundle.signer, store.models.trusted_keys())
    for active in store.models.installed()[:1]:
        if bundle.version < active.version and not allow_older:
            raise PalmlatchError(
                f"the bundle's version {bundle.version} is older than the active "
                f"{active.version}; give --allow-older to install it anyway"
            )


@contextmanager
def _changing_models(store: Store) -> Iterator[None]:
    """One change at a time, and whatever comes of it, no unused templates are left."""
    with ExitStack() as stack:
        try:
            stack.enter_context(holding(store.state / "models.lock"))
        except BlockingIOError:
            raise PalmlatchError(
                "another push or rollback is under way; try again when it has ended"
            ) from None
        stack.callback(_prune, store)
        yield


def _prune(store: Store) -> None:
    from device.recognition.pipeline import recogniser_id

    try:
        ids = [*(each.id for each in store.models.installed()), load_model().id]
        store.palms.prune_templates([recogniser_id(each) for each in ids[:KEPT_MODELS]])
    except StorageError as error:
        logging.getLogger(__name__).warning("Unused templates are kept for now: %s", error)
