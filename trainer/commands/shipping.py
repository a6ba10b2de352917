import time
from functools import partial
from pathlib import Path

import click

from device.commands.model import allow_older_option
from device.commands.reader import say
from device.errors import PalmlatchError
from device.files import replacing
from device.model_files import load_model
from device.shipping.bundle import MAGIC, MAX_VERSION, pack_bundle, read_signed
from device.shipping.keys import key_id
from device.text import counted
from trainer.pushing import push_bundle
from trainer.signing import create_key, load_key, public_path

_PATH = click.Path(readable=False, path_type=Path)


@click.command()
@click.argument("key", type=_PATH)
def keygen(key: Path) -> None:
    """Write a new signing key to KEY, and its public half to KEY.pub for readers to trust.

    \b
    Example:
      palmlatch-train keygen shipping
    """
    public_key = create_key(key).public_key().public_bytes_raw()
    say(f"Wrote key {key_id(public_key)} to {key}; keep it secret.")
    say(f"On each reader, run `palmlatch model trust` with a copy of {public_path(key)}.")


@click.command()
@click.argument("model", type=_PATH)
@click.option("--key", required=True, type=_PATH, help="The private key from `keygen`.")
@click.option("--out", required=True, type=_PATH, metavar="BUNDLE", help="The file to write.")
@click.option(
    "--version",
    type=click.IntRange(1, MAX_VERSION),
    metavar="N",
    help="Readers refuse a lower one than they have. Default: the Unix time in milliseconds.",
)
def pack(model: Path, key: Path, out: Path, version: int | None) -> None:
    """Sign MODEL, a .tflite with its .json card beside it, into one file for readers.

    \b
    Example:
      palmlatch-train pack veins.tflite --key shipping --out veins.bundle
    """
    if out.exists():
        with out.open("rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise PalmlatchError(f"{out} exists and is not a bundle; choose another name")
    loaded = load_model(model)
    signer = load_key(key, lambda: click.prompt("Passphrase", hide_input=True, err=True))
    version = version or time.time_ns() // 1_000_000
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out, 0o644) as bundle:
        bundle.write(pack_bundle(loaded, version, signer))
    say(f"Packed model {loaded.id}, version {version}, into {out}.")


@click.command()
@click.argument("bundle", type=_PATH)
@click.argument("hosts", metavar="HOST...", nargs=-1, required=True)
@allow_older_option
@click.option("-F", "config", metavar="FILE", help="ssh's configuration, if not ~/.ssh/config.")
@click.option("-i", "identity", metavar="FILE", help="An SSH private key, such as the deploy key.")
@click.option("-o", "options", metavar="OPTION", multiple=True, help="As ssh's own -o.")
def push(
    bundle: Path,
    hosts: tuple[str, ...],
    allow_older: bool,
    config: str | None,
    identity: str | None,
    options: tuple[str, ...],
) -> None:
    """Install BUNDLE on each reader in turn, through your own ssh.

    It carries on past a host that fails, and then ends with status 1.

    \b
    Example:
      palmlatch-train push veins.bundle door1 pi@door2
    """
    with bundle.open("rb") as file:
        try:
            read_signed(file)
        except PalmlatchError as error:
            raise PalmlatchError(f"{bundle}: {error}") from error
    given = [("-F", config), ("-i", identity), *(("-o", option) for option in options)]
    arguments = [word for flag, value in given if value for word in (flag, value)]
    failed = []
    for host in hosts:
        report = partial(_say_for, host)
        try:
            report(
                push_bundle(bundle, host, report, allow_older=allow_older, ssh_arguments=arguments)
            )
        except PalmlatchError as error:
            report(f"FAILED: {error}")
            failed.append(host)
    if failed:
        raise PalmlatchError(
            f"{len(failed)} of {counted(len(hosts), 'reader')} failed: {', '.join(failed)}"
        )


def _say_for(host: str, line: str) -> None:
    say(f"{host}: {line}")
