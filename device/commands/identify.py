import json
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from device.commands.options import cropped_option, json_option, state_option
from device.commands.reader import open_identifier, say
from device.errors import PalmlatchError
from device.text import printable

if TYPE_CHECKING:
    from device.identification import Decision


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--explain",
    metavar="OUT.png",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw each stage, from the frame to the score.",
)
@json_option
@cropped_option
@state_option
def identify(images: tuple[str, ...], explain: Path | None, as_json: bool, cropped: bool) -> None:
    """Say whose palm each image shows. Never moves the lock.

    Prints one line an image, in order. The status is 1 if a file cannot be read.

    \b
    Example:
      palmlatch identify --json hand-1.png hand-2.png
      palmlatch identify --explain why.png hand-1.png
    """
    from device.diagnosis.explanation import Sheet
    from device.images import read_frame

    sheet = Sheet(explain, len(images)) if explain else None
    identifier = open_identifier()
    status = 0
    for image in images:
        started = time.perf_counter()
        try:
            frame = read_frame(image)
        except PalmlatchError as error:
            status = 1
            record = _record(image, None, started) | {"reason": str(error)}
            click.echo(json.dumps(record) if as_json else printable(str(error)))
            continue
        started = time.perf_counter()
        decision = identifier.identify(frame, datetime.now(), cropped=cropped)
        if as_json:
            click.echo(json.dumps(_record(image, decision, started)))
        else:
            say(f"{image}: {decision.summary}")
        if sheet:
            sheet.add(image, frame, cropped, decision, identifier)
    if sheet:
        sheet.save()
    click.get_current_context().exit(status)


def _record(image: str, decision: "Decision | None", started: float) -> dict[str, Any]:
    return {
        "image": image,
        "decision": decision.outcome if decision else "unusable",
        "person": decision and decision.person and decision.person.name,
        "admitted": bool(decision and decision.admitted),
        "score": decision and decision.score,
        "threshold": decision and decision.threshold,
        "reason": decision and decision.reason,
        "elapsed_ms": round(1000 * (time.perf_counter() - started), 2),
    }
