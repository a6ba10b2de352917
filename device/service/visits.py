"""Whole frames for the trainer, taken by a command through the live view, never by the service."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from PIL import Image

from device.door.enrolling import FIRST_HAND_S, SPACING_S
from device.errors import PalmlatchError
from device.files import replacing, sync_folder
from device.recognition.arrays import Grey
from device.recognition.locator import locate_palm
from device.recognition.unusable import Unusable
from device.service.client import Reader

OTHER_HAND = "that is the other hand, which needs a name of its own"


def good_frames(reader: Reader, count: int, say: Callable[[str], None]) -> Iterator[Grey]:
    """Frames of one hand, with ambient light removed as it is for matching."""
    side = advice = None
    for number in range(1, count + 1):
        deadline = time.monotonic() + FIRST_HAND_S
        while True:
            pair = reader.view()
            palm = locate_palm(pair.own_light)
            if isinstance(palm, Unusable):
                reason: str = palm
            elif pair.swamped(palm):
                reason = Unusable.TOO_BRIGHT
            elif side and palm.side and side != palm.side:
                reason = OTHER_HAND
            else:
                break
            if time.monotonic() > deadline:
                raise PalmlatchError(f"nothing is saved: no palm in {FIRST_HAND_S} s ({reason})")
            if reason != advice:
                say(f"  {(advice := reason)}")
        side = side or palm.side
        say(f"  frame {number} of {count}")
        yield pair.own_light
        if number < count:
            time.sleep(SPACING_S)


def save_visit(palm_folder: Path, frames: Iterable[Grey]) -> Path:
    """A visit appears whole or not at all, numbered after the last."""
    with tempfile.TemporaryDirectory(prefix=".visit-", dir=palm_folder.parent) as draft:
        for number, frame in enumerate(frames, 1):
            with replacing(Path(draft, f"{number:02}.png")) as file:
                Image.fromarray(frame).save(file, "PNG")
        palm_folder.mkdir(mode=0o700, exist_ok=True)
        earlier = [int(it.name) for it in palm_folder.iterdir() if it.name.isdecimal()]
        visit = Path(draft).rename(palm_folder / str(max(earlier, default=0) + 1))
    sync_folder(palm_folder)
    return visit
