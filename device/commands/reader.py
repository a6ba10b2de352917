"""What the commands on a reader's data share."""

import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

from device.commands.options import state_dir
from device.errors import PalmlatchError
from device.settings_file import load_settings
from device.storage.store import Store
from device.text import printable

if TYPE_CHECKING:
    from device.identification import Identifier, Progress

_T = TypeVar("_T")

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def open_store(*, create: bool = False) -> Store:
    """The chosen reader's store, until the command ends."""
    return click.get_current_context().with_resource(Store(state_dir(), create=create))


def open_identifier(*, create: bool = False) -> "Identifier":
    """With the door's own settings, so that it decides as the door would."""
    from device.identification import Identifier

    false_accept_rate = load_settings(state_dir()).recognition.false_accept_rate
    identifier = Identifier(open_store(create=create), false_accept_rate, progress=_loading())
    for fault in identifier.damaged.values():
        warn(fault)
    return identifier


def _loading() -> "Progress":
    """After an upgrade every template is derived anew, which at a large door takes minutes."""
    started = time.monotonic()

    def show(loaded: int, total: int) -> None:
        if sys.stderr.isatty() and loaded < total and time.monotonic() - started > 3:
            click.echo(f"Preparing palms: {loaded} of {total}\r", err=True, nl=False)

    return show


def say(line: str) -> None:
    click.echo(printable(line))


def warn(line: str) -> None:
    click.echo(f"Warning: {printable(line)}", err=True)


def confirm(question: str, yes: bool) -> None:
    try:
        agreed = yes or click.confirm(printable(question), err=True)
    except click.Abort:
        click.echo(err=True)
        agreed = False
    if not agreed:
        raise PalmlatchError("nothing was changed; answer y, or give --yes")


def with_progress(items: Sequence[_T], doing: str) -> Iterable[_T]:
    from tqdm import tqdm

    return tqdm(items, doing, unit=" people", leave=False, delay=1, disable=not sys.stderr.isatty())
