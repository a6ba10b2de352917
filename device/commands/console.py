import click

from device.commands.options import state_dir, state_option
from device.errors import PalmlatchError

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8750,
    show_default=True,
    help="The console's port on 127.0.0.1; 0 takes any that is free.",
)


@click.command()
@port_option
@state_option
def console(port: int) -> None:
    """Serve the web console: live view, enrolment, people, log, unlock and health.

    It listens on loopback only, and prints an address with a new token. From another machine,
    reach it through an SSH tunnel.

    \b
    Example:
      ssh -t -L 8750:127.0.0.1:8750 pi@door palmlatch console
    """
    from device.console.server import serve

    if not (state := state_dir()).is_dir():
        raise PalmlatchError(f"{state} does not exist; choose the reader's folder with --state")
    serve(state, port, click.echo)
