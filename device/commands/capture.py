from pathlib import Path

import click

from device.commands.options import state_dir, state_option
from device.commands.reader import confirm, say, yes_option
from device.errors import PalmlatchError
from device.service.client import Reader
from device.storage.names import clean_name
from device.text import counted


@click.command()
@click.argument("data", type=click.Path(file_okay=False, path_type=Path))
@click.argument("palm")
@click.option("--frames", type=click.IntRange(1, 50), default=6, show_default=True)
@yes_option
@state_option
def capture(data: Path, palm: str, frames: int, yes: bool) -> None:
    """Record one visit of one hand for the trainer, as DATA/PALM/VISIT/FRAME.png.

    Each run is a new visit. The pictures are not encrypted, so ask the person first. The service
    must be running, and goes on deciding about the hands it sees.

    \b
    Example:
      palmlatch capture /tmp/visits ada-left
    """
    from device.images import is_visible
    from device.service.visits import good_frames, save_visit

    palm = clean_name(palm)
    if "/" in palm or not is_visible(palm):
        raise PalmlatchError(f"{palm} cannot name a folder; use no slash and no leading dot")
    with Reader(state_dir()) as reader:
        confirm(f"Has {palm}'s owner agreed to pictures of their hand being kept?", yes)
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        say("Hold the open palm over the reader, and shift it a little after each frame.")
        visit = save_visit(data / palm, good_frames(reader, frames, say))
    say(f"Saved {counted(frames, 'frame')} in {visit}.")
