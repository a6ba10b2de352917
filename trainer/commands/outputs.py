"""What the commands that train or measure share."""

import os
from pathlib import Path

import click

from device.errors import PalmlatchError

FILE = click.Path(dir_okay=False, path_type=Path)

seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32),
    default=0,
    show_default=True,
    help="The same seed and data give the same model.",
)


def check_writable(out: Path) -> None:
    """Before minutes of work, not after. Folders that are missing will be made."""
    if out.exists() and not out.is_file():
        raise PalmlatchError(f"cannot write {out}: it is not an ordinary file")
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PalmlatchError(f"cannot write {out}: {folder} is not a writable folder")
