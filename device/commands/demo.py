import tempfile
from pathlib import Path

import click

from device.commands.console import port_option
from device.commands.options import state_option
from device.commands.reader import say

DOOR_CONTACT = "[pins]\ndoor_contact = 25\n"  # so that the console has alarms to show


@click.command()
@click.option("--console", is_flag=True, help="Then serve the web console, to present hands from.")
@port_option
@state_option
def demo(console: bool, port: int) -> None:
    """Show the real service on a simulated rig, with synthetic hands.

    It needs no hardware, and works in a temporary folder whatever --state says.

    \b
    Example:
      palmlatch demo
      palmlatch demo --console
    """
    from device.settings_file import SETTINGS_FILE
    from device.simulation.demo import demonstrate
    from device.simulation.reader import SimulatedReader
    from device.storage.store import Store

    say("The real service, on a simulated camera, pins and clock.")
    with tempfile.TemporaryDirectory(prefix="palmlatch-demo-") as folder:
        state = Path(folder)
        Store(state, create=True).close()
        (state / SETTINGS_FILE).write_text(DOOR_CONTACT if console else "")
        with SimulatedReader(state) as reader:
            demonstrate(reader, say)
            if console:
                from device.console.server import serve
                from device.console.simulation_api import simulation_api

                reader.rig.wires.real_time = True
                serve(state, port, say, [simulation_api(reader)])
    say("Done. Synthetic hands show that the parts work together, not how accurate they are.")
