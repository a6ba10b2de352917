"""A backup's passphrase: from a file, the environment or a prompt, never the command line."""

import os
import sys
from pathlib import Path

import click

from device.errors import PalmlatchError

_LONGEST = 1000

passphrase_option = click.option(
    "--passphrase-file",
    metavar="FILE",
    envvar="PALMLATCH_PASSPHRASE_FILE",
    type=click.Path(path_type=Path),
    help="Its first line is the passphrase. Default: $PALMLATCH_PASSPHRASE, else a prompt.",
)


def ask_passphrase(file: Path | None, *, new: bool = False) -> str:
    if file:
        try:
            with file.open(encoding="utf-8-sig") as lines:
                return lines.readline(_LONGEST).rstrip("\n")
        except UnicodeDecodeError:
            raise PalmlatchError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    if passphrase := os.environ.get("PALMLATCH_PASSPHRASE"):
        return passphrase
    if sys.stdin.isatty():
        return click.prompt("Passphrase", hide_input=True, confirmation_prompt=new, err=True)
    if passphrase := sys.stdin.readline(_LONGEST).rstrip("\r\n"):
        return passphrase
    raise PalmlatchError("no passphrase: give --passphrase-file, or set PALMLATCH_PASSPHRASE")
