import json
import os
import sys
from pathlib import Path
from typing import IO

import click

from device.commands.options import json_option, state_dir, state_option
from device.commands.reader import open_store, say, warn
from device.dates import iso_date, parse_date, short_date
from device.errors import PalmlatchError
from device.shipping.keys import key_id, read_public_key
from device.shipping.listing import model_records
from device.shipping.protocol import ACTIVE, RECEIVE, RECEIVE_OLDER
from device.storage.folder import holds_data
from device.text import table

allow_older_option = click.option(
    "--allow-older", is_flag=True, help="Install it even if the active version is newer."
)


@click.group()
@state_option
def model() -> None:
    """Install signed models, and go back to earlier ones.

    \b
    Example:
      palmlatch model trust shipping.pub
      palmlatch model install veins.bundle
    """


@model.command()
@click.argument("public_key", type=click.Path(readable=False, allow_dash=True, path_type=Path))
@state_option
def trust(public_key: Path) -> None:
    """Accept bundles signed with this key. PUBLIC_KEY is its .pub file, or - for standard input.

    \b
    Example:
      palmlatch model trust shipping.pub
    """
    key = _public_key(public_key)
    name = "unnamed" if public_key.name == "-" else public_key.name.removesuffix(".pub")
    open_store(create=True).models.trust(key, name)
    say(f"Trusting key {key_id(key)}.")


@model.command()
@click.argument("key")
@state_option
def untrust(key: str) -> None:
    """Accept no more bundles signed with KEY: its id, its name or its .pub file.

    \b
    Example:
      palmlatch model untrust shipping
    """
    models = open_store().models
    trusted = models.trusted_keys()
    found = [each for each in trusted if key in (key_id(each), trusted[each].name)]
    if not found and Path(key).is_file():
        found = list(trusted.keys() & {_public_key(Path(key))})
    if len(found) != 1:
        cause = "several keys have this name" if found else "no such key is trusted"
        raise PalmlatchError(f"{key}: {cause}; give an id from `palmlatch model keys`")
    models.untrust(found[0])
    say(f"No longer trusting key {key_id(found[0])}.")
    if any(each.signer == found[0] for each in models.installed()):
        warn("models that it signed stay installed; see `palmlatch model list` and `rollback`")


@model.command()
@json_option
@state_option
def keys(as_json: bool) -> None:
    """Show the trusted keys.

    \b
    Example:
      palmlatch model keys
    """
    trusted = [(key_id(key), *rest) for key, rest in open_store().models.trusted_keys().items()]
    if as_json:
        records = [{"id": id, "name": name, "trusted_at": iso_date(at)} for id, name, at in trusted]
        click.echo(json.dumps(records))
    else:
        rows = [(id, name, short_date(at)) for id, name, at in trusted]
        click.echo(table(("Key", "Name", "Trusted"), rows) if rows else "No key is trusted.")


@model.command()
@click.argument("bundle", type=click.Path(readable=False, allow_dash=True, path_type=Path))
@allow_older_option
@state_option
def install(bundle: Path, allow_older: bool) -> None:
    """Verify a bundle, try its model on this reader's people, and switch to it.

    The door works throughout, and nobody enrols again.

    \b
    Example:
      palmlatch model install veins.bundle
    """
    with click.open_file(bundle, "rb") as file:
        _install(file, allow_older)


@model.command()
@allow_older_option
@state_option
def receive(allow_older: bool) -> None:
    """Install the bundle on standard input: the reader's end of `palmlatch-train push`.

    As the forced command of an SSH key, it refuses every other request.

    \b
    Example:
      ssh door1 palmlatch model receive < veins.bundle
    """
    # The client chooses this text. It is only ever compared, never parsed or run.
    requested = os.environ.get("SSH_ORIGINAL_COMMAND", RECEIVE)
    if requested not in (RECEIVE, RECEIVE_OLDER) or sys.stdin.isatty():
        raise PalmlatchError("only a model can be sent this way; use `palmlatch-train push`")
    _install(sys.stdin.buffer, allow_older or requested == RECEIVE_OLDER)


@model.command("list")
@json_option
@state_option
def list_models(as_json: bool) -> None:
    """Show the active model, then those that `rollback` goes back to, in order.

    \b
    Example:
      palmlatch model list
    """
    records = model_records(open_store())
    if as_json:
        click.echo(json.dumps(records))
        return
    rows = (
        (
            "active" if each["active"] else "",
            each["id"],
            str(each["version"] or "built-in"),
            each["signer"] or "",
            short_date(parse_date(each["installed_at"])) if each["installed_at"] else "",
        )
        for each in records
    )
    click.echo(table(("", "Model", "Version", "Signed by", "Installed"), rows))


@model.command()
@state_option
def rollback() -> None:
    """Withdraw the active model and go back to the one before. People stay as they are now.

    \b
    Example:
      palmlatch model rollback
    """
    from device.shipping.installing import roll_back
    from device.shipping.starting import start_active_model

    store = open_store()
    roll_back(store, say)
    active, _ = start_active_model(store)
    versions = [f"version {each.version}" for each in store.models.installed()]
    say(f"{ACTIVE}model {active.id}, {[*versions, 'built-in'][0]}")


def _public_key(path: Path) -> bytes:
    with click.open_file(path, "rb") as file:
        try:
            return read_public_key(file)
        except PalmlatchError as error:
            raise PalmlatchError(f"{path}: {error}") from error


def _install(file: IO[bytes], allow_older: bool) -> None:
    from device.shipping.installing import install_bundle

    if not holds_data(state_dir()):
        raise PalmlatchError(
            f"{state_dir()} holds no reader's data, and so no trusted key; "
            "run `palmlatch model trust KEY.pub`, or set PALMLATCH_STATE"
        )
    bundle = install_bundle(open_store(), file, say, allow_older=allow_older)
    say(f"{ACTIVE}model {bundle.model.id}, version {bundle.version}")
