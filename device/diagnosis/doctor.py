"""Every check in turn. One that fails never stops the others, but skips those that need it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from device.diagnosis import data_checks as data
from device.diagnosis import hardware_checks as hardware
from device.diagnosis.findings import Finding, Result, attempt, failure
from device.errors import PalmlatchError
from device.service.client import Reader
from device.settings import Settings
from device.settings_file import load_settings
from device.storage.store import Store

Findings = Iterator[tuple[str, Finding]]


def examine(
    state: Path,
    *,
    thorough: bool = False,
    move_lock: bool = False,
    ask_for_palm: Callable[[], float] = lambda: 0,
) -> Findings:
    """`ask_for_palm` is called when one would help, and says how many seconds to wait for it.

    Only if `thorough` does it hold anything that the service may want: the database, while it
    reads all of it, and the pins and camera of a reader that is stopped.
    """
    settings = None
    with suppress(PalmlatchError, OSError):
        settings = load_settings(state)
    yield "settings", attempt(lambda: data.check_settings(state))
    yield "permissions", attempt(lambda: data.check_permissions(state))
    yield "disk", attempt(lambda: data.check_disk(state))
    yield from _examine_data(state, settings or Settings(), thorough)
    yield "strict_gpiod", attempt(hardware.check_strict_gpiod)
    with ExitStack() as stack:
        try:
            reader = stack.enter_context(Reader(state))
            status, health = reader.status()
        except PalmlatchError as error:
            yield from _examine_stopped(settings, str(error), thorough, move_lock)
            return
        yield "clock", hardware.check_clock(health.simulated)
        yield "service", hardware.check_service(status, health)
        yield "pins", Finding(Result.OK, "held by the service")
        yield "camera", (camera := attempt(lambda: hardware.check_running_camera(reader, status)))
        optics = dict.fromkeys(hardware.OPTICS, _needs("the camera"))
        if camera.result is Result.OK:
            try:
                optics = hardware.check_optics(reader, ask_for_palm())
            except PalmlatchError as error:
                optics["infrared"] = failure(str(error))
        yield from optics.items()
        if move_lock:
            yield "lock", attempt(lambda: hardware.check_lock(reader, settings or Settings()))


def records(findings: Findings) -> list[dict[str, Any]]:
    return [{"check": name} | vars(finding) for name, finding in findings]


def _examine_data(state: Path, settings: Settings, thorough: bool) -> Findings:
    try:
        store = Store(state)
    except (PalmlatchError, OSError) as error:
        yield "database", failure(str(error), "run the doctor as the folder's owner")
        yield "model", attempt(lambda: data.check_model(None, settings))
        yield "backup", _needs("the database")
        return
    with store:
        yield "database", attempt(lambda: data.check_database(store, thorough))
        yield "model", attempt(lambda: data.check_model(store, settings))
        yield "backup", attempt(lambda: data.check_backup(store, settings))


def _examine_stopped(
    settings: Settings | None, cause: str, thorough: bool, move_lock: bool
) -> Findings:
    yield "clock", hardware.check_clock(simulated=False)
    yield "service", failure(cause, "run `systemctl restart palmlatch`")
    if settings and thorough:
        yield "pins", attempt(lambda: hardware.check_pins(settings))
        yield "camera", attempt(lambda: hardware.check_camera(settings))
    else:  # the default pins are no stand-in: they may be wired to anything
        skipped = _needs(
            "`palmlatch doctor`, or the running service" if settings else "valid settings"
        )
        yield from dict.fromkeys(("pins", "camera"), skipped).items()
    for name in (*hardware.OPTICS, *["lock"] * move_lock):
        yield name, _needs("the running service")


def _needs(what: str) -> Finding:
    return Finding(Result.SKIPPED, f"needs {what}")
