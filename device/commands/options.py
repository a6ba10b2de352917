"""Options that several commands share."""

from pathlib import Path

import click

DEFAULT_STATE = Path("~/.local/share/palmlatch")


def _remember_state(ctx: click.Context, _: click.Parameter, state: Path | None) -> None:
    # The variable must not override a --state given further left.
    typed = ctx.get_parameter_source("state") is click.core.ParameterSource.COMMANDLINE
    if state is not None and (typed or "state" not in ctx.meta):
        ctx.meta["state"] = state


state_option = click.option(
    "--state",
    metavar="DIR",
    envvar="PALMLATCH_STATE",
    type=click.Path(file_okay=False, path_type=Path),
    expose_value=False,
    callback=_remember_state,
    help=f"The reader's data. Default: $PALMLATCH_STATE, else {DEFAULT_STATE}.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
cropped_option = click.option(
    "--cropped", is_flag=True, help="The images are palm ROIs already, not whole hands."
)


def state_dir() -> Path:
    """The folder that `state_option` chose, whether given before or after the command's name."""
    return click.get_current_context().meta.get("state", DEFAULT_STATE).expanduser().absolute()
