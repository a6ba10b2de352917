"""Time the commands on stored people, through the command line, at several sizes of store.

    python benchmarks/store.py --palms 100 --palms 10000

The store is filled with copies of a few synthetic hands' crops and templates, which cost as much
to decrypt, load and search as distinct ones. 10,000 palms need about 6 GB of free disk.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from PIL import Image

from device.identification import Identifier
from device.recognition.pipeline import Sample
from device.simulation.hands import render_hand
from device.storage.audit import MAX_EVENTS, Event, Kind
from device.storage.palms import Frame
from device.storage.store import Store

FRAMES = 3
FILLERS = range(1000, 1010)


def fill(state: Path, palms: int) -> None:
    with Store(state, create=True) as store:
        identifier = Identifier(store)
        samples = [identifier.read(render_hand(identity, 0)) for identity in FILLERS]
        parts = [
            (sample.crop.to_bytes(), {identifier.recogniser.id: sample.template.to_bytes()})
            for sample in samples
            if isinstance(sample, Sample)
        ]
        with store.vault.writing():
            for number in range(palms):
                frames = [Frame(*parts[(number + at) % len(parts)]) for at in range(FRAMES)]
                store.palms.add(store.people.add(f"Filler {number}"), "right", frames)
        events = min(MAX_EVENTS, 10 * palms)
        store.log.append([Event(Kind.ADMITTED, "", "Filler 1", None, 0.4, 0.1)] * events)


def draw_people(folder: Path, people: int) -> None:
    for identity in range(people):
        (person := folder / f"Person {identity}").mkdir(parents=True)
        for frame in range(FRAMES):
            Image.fromarray(render_hand(identity, frame)).save(person / f"{frame}.jpg", quality=95)


def measure(label: str, state: Path, *arguments: object) -> None:
    # GNU time, because a child forked from here would report this process's peak memory.
    timed = ["/usr/bin/time", "--format=%e %U %S %M", sys.executable, "-m", "device"]
    report = subprocess.run(
        [*timed, "--state", state, *map(str, arguments)],
        env=os.environ | {"PALMLATCH_PASSPHRASE": "a benchmark"},
        capture_output=True,
        check=True,
    )
    wall_s, user_s, system_s, peak_kb = map(float, report.stderr.split()[-4:])
    print(f"  {label:30} {wall_s:6.2f} s {user_s + system_s:6.2f} s CPU {peak_kb / 1024:4.0f} MB")


@click.command()
@click.option("--palms", "sizes", multiple=True, default=[100, 10_000])
@click.option("--people", default=20, help="How many to import into each store.")
def main(sizes: list[int], people: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        draw_people(images := Path(scratch, "images"), people)
        for palms in sizes:
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                state, backup, card = (Path(folder, name) for name in ("state", "backup", "card"))
                fill(state, palms)
                print(f"{palms} palms, {(state / 'people.db').stat().st_size / 1e6:.0f} MB")
                measure(f"people import, {people} people", state, "people", "import", images)
                measure("the same again", state, "people", "import", images)
                measure("identify, one image", state, "identify", images / "Person 0/0.jpg")
                measure("people list", state, "people", "list")
                measure("people remove", state, "people", "remove", "Person 0", "--yes")
                measure("log", state, "log")
                measure("log --csv", state, "log", "--csv")
                measure("backup", state, "backup", backup)
                measure("restore --people, nothing new", state, "restore", "--people", backup)
                measure("restore", card, "restore", backup)


if __name__ == "__main__":
    main()
