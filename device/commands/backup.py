from pathlib import Path

import click

from device.commands.options import state_dir, state_option
from device.commands.passphrase import ask_passphrase, passphrase_option
from device.commands.reader import (
    confirm,
    open_identifier,
    open_store,
    say,
    warn,
    with_progress,
    yes_option,
)
from device.errors import PalmlatchError
from device.settings_file import load_settings
from device.storage import backup as backups
from device.storage.audit import Event, Kind
from device.storage.folder import holds_data
from device.storage.store import Store
from device.text import counted


@click.command()
@click.argument("path", required=False, type=click.Path(readable=False, path_type=Path))
@passphrase_option
@state_option
def backup(path: Path | None, passphrase_file: Path | None) -> None:
    """Write all of the reader's data to one encrypted file, while it runs.

    PATH is a file, or a folder, which gets a dated file and keeps the last 14. The default is the
    folder named under [backup] in the settings.

    \b
    Example:
      palmlatch backup /mnt/usb/front-door.backup
    """
    store = open_store()
    if not path:
        if not (chosen := load_settings(store.state).backup.folder):
            raise click.UsageError("give a PATH, or set `folder` under [backup] in the settings")
        if not (path := Path(chosen)).is_dir():
            raise PalmlatchError(f"the backup folder {path} is missing; is its disk mounted?")
    file = backups.dated_path(path, store) if path.is_dir() else path
    for warning in backups.back_up(store, file, ask_passphrase(passphrase_file, new=True)):
        warn(warning)
    if file != path:
        backups.prune(file, store)
    say(f"Backed up {_head_count(store)} to {file}.")


@click.command()
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--people",
    "only_people",
    is_flag=True,
    help="Merge its people, their rules and their removals; keep everything else.",
)
@passphrase_option
@yes_option
@state_option
def restore(file: Path, only_people: bool, passphrase_file: Path | None, yes: bool) -> None:
    """Bring back people, rules, settings, log, models and trusted keys from a backup.

    \b
    Example:
      palmlatch restore /mnt/usb/front-door.backup
      palmlatch restore --people /mnt/usb/front-door.backup
    """
    state = state_dir()
    file.stat()  # before asking for the passphrase
    with backups.opened_backup(file, ask_passphrase(passphrase_file), state) as source:
        if only_people:
            _merge(source, file)
            return
        people = _head_count(source)
        if holds_data(state):
            confirm(
                f"This replaces all data in {state} with the backup's {people}, "
                "including any removed since (--people merges instead). Replace it?",
                yes,
            )
        backups.restore(source, file)
    say(f"Restored {people}. If the reader is running, restart it to apply the settings.")


def _merge(source: Store, file: Path) -> None:
    from device.merging import merge_people

    identifier = open_identifier(create=True)
    merged = merge_people(identifier, source, lambda people: with_progress(people, "Merging"))
    summary = (
        f"{counted(merged.added, 'person', 'people')} added, {merged.updated} updated "
        f"and {merged.removed} removed"
    )
    identifier.store.log.record_change([Event(Kind.RESTORE, f"{summary} from {file.absolute()}")])
    say(f"{summary}.")
    for name, reason in merged.left_out:
        warn(f"{name}: {reason}")
    if merged.left_out:
        raise PalmlatchError(
            f"{counted(len(merged.left_out), 'person', 'people')} not fully merged"
        )


def _head_count(store: Store) -> str:
    return counted(len(store.people.all()), "person", "people")
