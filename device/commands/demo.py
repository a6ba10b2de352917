import tempfile
from pathlib import Path

import click

from device.commands.options import state_option
from device.commands.reader import say


@click.command()
@state_option
def demo() -> None:
    """Show the real service on a simulated rig, with synthetic hands.

    It needs no hardware, and works in a temporary folder whatever --state says.

    \b
    Example:
      palmlatch demo
    """
    from device.simulation.demo import demonstrate
    from device.simulation.reader import SimulatedReader
    from device.storage.store import Store

    say("The real service, on a simulated camera, pins and clock.")
    with tempfile.TemporaryDirectory(prefix="palmlatch-demo-") as folder:
        state = Path(folder)
        Store(state, create=True).close()
        with SimulatedReader(state) as reader:
            demonstrate(reader, say)
    say("Done. Synthetic hands show that the parts work together, not how accurate they are.")
