from pathlib import Path

import click

from device.commands.options import state_dir, state_option
from device.commands.reader import open_store, say
from device.errors import PalmlatchError
from device.text import counted


@click.command()
@click.option(
    "--replay",
    "folder",
    metavar="DIR",
    type=click.Path(readable=False, path_type=Path),
    help="Present each image under DIR in turn, with simulated pins, and then exit.",
)
@state_option
def run(folder: Path | None) -> None:
    """Run the reader. On an installed one, systemd does this.

    \b
    Example:
      palmlatch run --replay frames/
    """
    if folder is None:
        from device.hardware.board import RaspberryPi
        from device.service.loop import serve

        serve(state_dir(), RaspberryPi())
        return

    from device.images import find_images
    from device.simulation.replay import replay

    images = find_images(folder)
    if not images:
        raise PalmlatchError(f"{folder}: it holds no PNG, JPEG, BMP or TIFF images")
    open_store().close()  # says what is wrong with the data, before the log is touched
    if unreadable := replay(state_dir(), images, say):
        raise PalmlatchError(f"{counted(len(unreadable), 'file')} could not be read")
