"""Labelled palm images. A data set holds where its frames are, and reads each when asked."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from device.commands.passphrase import ask_passphrase
from device.errors import PalmlatchError
from device.images import find_images, read_frame
from device.recognition.arrays import Grey
from device.recognition.crop import Crop
from device.storage.archive import MAGIC
from device.storage.backup import opened_backup
from device.storage.palms import DamagedPalmError
from device.text import printable
from trainer.layouts import lay_out, natural_order
from trainer.progress import progress

LAYOUT_HELP = "give each palm a folder, or use CASIA's or PolyU's file names"
VISIT_GAP_S = 600  # frames that a reader stored further apart than this come from separate visits


@dataclass(frozen=True)
class Frame:
    name: str  # its path under the data folder
    palm: str
    visit: int  # from 1
    source: Path | bytes  # an image file, or a crop from a reader's backup

    def read(self) -> Grey | Crop:
        if isinstance(self.source, Path):
            return read_frame(self.source)
        return Crop.from_bytes(self.source)


@dataclass(frozen=True)
class Dataset:
    name: str
    frames: tuple[Frame, ...]  # in order of palm, visit and name
    unreadable: tuple[str, ...] = ()  # each names a file and the cause
    identical: tuple[tuple[Frame, Frame], ...] = ()  # a copy that was left out, and the one kept
    unplaced: tuple[str, ...] = ()  # images that belong to no palm
    notes: tuple[str, ...] = ()

    @property
    def palms(self) -> list[str]:
        return list(dict.fromkeys(frame.palm for frame in self.frames))

    @property
    def enrolment(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.visit == 1]

    @property
    def probes(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.visit > 1]

    def only(self, palms: Iterable[str]) -> "Dataset":
        wanted = set(palms)
        return replace(self, frames=tuple(f for f in self.frames if f.palm in wanted))

    def split(self, shares: Sequence[float], seed: int) -> list["Dataset"]:
        """Deal whole palms into parts of about these relative sizes, at least two to each."""
        palms = self.palms
        spare = len(palms) - 2 * len(shares)
        if spare < 0:
            raise PalmlatchError(
                f"{self.name} has {len(palms)} palms; splitting it {len(shares)} ways needs "
                f"{2 * len(shares)}"
            )
        exact = len(palms) * np.divide(shares, sum(shares))
        sizes = np.full(len(shares), 2)
        for _ in range(spare):
            sizes[np.argmax(exact - sizes)] += 1
        dealt = [palms[i] for i in np.random.default_rng(seed).permutation(len(palms))]
        return [self.only(dealt[start:end]) for start, end in pairwise([0, *np.cumsum(sizes)])]

    def summary(self) -> dict[str, str | int]:
        """Counts for a model's card or a report. It names nobody."""
        return {
            "name": self.name,
            "palms": len(self.palms),
            "frames": len(self.frames),
            "unreadable": len(self.unreadable),
            "identical": len(self.identical),
            "unplaced": len(self.unplaced),
        }

    def remarks(self) -> list[str]:
        """Everything that was left out or assumed, as lines for the person training."""
        lines = list(self.notes)
        copies = [f"{copy.name} is the same as {kept.name}" for copy, kept in self.identical]
        for heading, items in (
            ("Unreadable images", self.unreadable),
            ("Identical images", copies),
            (f"Images of no palm ({LAYOUT_HELP})", self.unplaced),
        ):
            if items:
                lines += [f"{heading}, left out: {len(items)}", *(f"  {item}" for item in items)]
        return lines


def load_dataset(path: Path) -> Dataset:
    """Open a data folder or a reader's backup, and say on standard error what was left out."""
    dataset = _checked(_from_backup(path) if path.is_file() else _from_folder(path))
    for line in dataset.remarks():
        click.echo(printable(line), err=True)
    if not dataset.frames:
        raise PalmlatchError(f"{path}: no readable images of palms; {LAYOUT_HELP}")
    return dataset


def _from_folder(folder: Path) -> Dataset:
    layout = lay_out(image.relative_to(folder).as_posix() for image in find_images(folder))
    frames = tuple(Frame(name, *place, folder / name) for name, place in layout.places.items())
    name = folder.resolve().name
    return Dataset(name, frames, unplaced=tuple(layout.unplaced), notes=tuple(layout.notes))


def _from_backup(path: Path) -> Dataset:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise PalmlatchError(f"{path}: neither a folder nor a reader's backup")
    passphrase_file = os.environ.get("PALMLATCH_PASSPHRASE_FILE")
    passphrase = ask_passphrase(Path(passphrase_file) if passphrase_file else None)
    crops: dict[str, bytes] = {}  # by the path that each would have in a data folder
    damaged = []
    with opened_backup(path, passphrase) as store:
        for person in store.people.all():
            for number, palm in enumerate(store.palms.of(person), start=1):
                try:
                    stored = store.palms.frames(palm)
                except DamagedPalmError as error:
                    damaged.append(str(error))
                    continue
                times = np.array([frame.added_at for frame in stored], float)
                visits = 1 + np.cumsum(np.diff(times, prepend=times[:1]) > VISIT_GAP_S)
                folder = f"{person.name.replace('/', '∕')} ({palm.side or 'palm'} {number})"
                for index, (frame, visit) in enumerate(zip(stored, visits, strict=True), start=1):
                    place = f"{visit}/{index}" if visits[-1] > 1 else index
                    crops[f"{folder}/{place}"] = frame.crop
    layout = lay_out(crops)
    frames = tuple(Frame(name, *place, crops[name]) for name, place in layout.places.items())
    return Dataset(path.name, frames, unreadable=tuple(damaged), notes=tuple(layout.notes))


def _checked(dataset: Dataset) -> Dataset:
    """Leave out what cannot be read, and copies, which would pass for perfect matches."""
    kept: dict[tuple[tuple[int, ...], bytes], Frame] = {}
    unreadable, identical = list(dataset.unreadable), []
    # Visit by visit, so that of two copies the enrolled one stays.
    for frame in progress(sorted(dataset.frames, key=lambda f: f.visit), "Checking images"):
        try:
            picture = frame.read()
        except PalmlatchError as error:
            unreadable.append(str(error))
            continue
        pixels = picture.pixels if isinstance(picture, Crop) else picture
        first = kept.setdefault((pixels.shape, hashlib.sha256(pixels.data).digest()), frame)
        if first is not frame:
            identical.append((frame, first))
    frames = sorted(kept.values(), key=lambda f: (natural_order(f.palm), f.palm))
    return replace(
        dataset, frames=tuple(frames), unreadable=tuple(unreadable), identical=tuple(identical)
    )
