from pathlib import Path

import click

from device.commands.options import cropped_option, state_dir, state_option
from device.commands.reader import open_identifier, say, warn
from device.errors import PalmlatchError
from device.storage.names import clean_name


@click.command()
@click.argument("name")
@click.argument("images", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option("--admin", is_flag=True, help="Their palm will authorise enrolments by button.")
@cropped_option
@state_option
def enrol(name: str, images: tuple[Path, ...], admin: bool, cropped: bool) -> None:
    """Enrol a person from IMAGES, or at the reader if none is given.

    For someone already enrolled, it adds fresh frames of their palm, or their other hand.

    \b
    Example:
      palmlatch enrol "Ada Lovelace" left-1.png left-2.png left-3.png
    """
    name = clean_name(name)
    if not images:
        from device.commands.at_reader import enrol_at_reader

        enrol_at_reader(state_dir(), name, admin)
        return

    from device.enrolment import EnrolmentRefusedError
    from device.images import find_images, read_frame
    from device.importing import Imported, offer_files

    paths = [each for path in images for each in (path.is_dir() and find_images(path)) or [path]]
    for path in paths:
        read_frame(path)  # a mistyped file stops everything, before anything is stored
    imported = Imported(name)
    enrolment = offer_files(open_identifier(create=True), paths, imported.left_out, cropped=cropped)
    try:
        imported.saved(enrolled := enrolment.save(name, admin=admin))
    except EnrolmentRefusedError as error:
        causes = "; ".join([str(error), *imported.left_out])
        raise PalmlatchError(f"nothing is stored for {name}: {causes}") from error
    for line in imported.left_out:
        warn(f"left out {line}")
    say(enrolled.summary)
