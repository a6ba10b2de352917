"""Presents palms to the real service on the simulated rig, and watches its memory and file handles.

    python benchmarks/soak.py --presentations 100000

Between the owners come strangers, unreadable hands, the exit button, clients, a live view, and a
person who is enrolled and removed over and over. It fails if anything grows or any answer is wrong.
"""

import tempfile
import time
from collections import Counter
from pathlib import Path

import click
import cv2
from threadpoolctl import threadpool_limits

from device.door.notices import Kind
from device.enrolment import Enrolment
from device.identification import Identifier
from device.recognition.pipeline import Sample
from device.service.client import Reader
from device.simulation.hands import Pose, render_hand
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene
from device.storage.store import Store

OWNERS = range(10)
STRANGERS = range(100, 105)
VISITOR = 200
READINGS = 10
# From the first reading to the last. The log's page cache fills 2 MB as the log grows.
MOST_GROWTH_MB = 5


def enrol(identifier: Identifier, identity: int) -> None:
    enrolment = Enrolment(identifier)
    for seed in range(3):
        if isinstance(sample := identifier.read(render_hand(identity, seed)), Sample):
            enrolment.add(sample)
    enrolment.save(str(identity))


def recorded(folder: Path, identity: int, pose: Pose | None = None) -> Scene:
    """Drawing a hand takes longer than recognising it, so each is drawn once, at half size."""
    path = str(folder / f"{identity}-{pose is None}.png")
    cv2.imwrite(path, cv2.pyrDown(render_hand(identity, 9, pose=pose)))
    return Scene(image=path)


def usage(pid: int | None) -> tuple[float, int]:
    """Resident megabytes, and open files."""
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) / 1024, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def resting_usage(pid: int | None) -> tuple[float, int]:
    """Files that a transaction holds for a moment do not count."""
    return min((time.sleep(0.1) or usage(pid) for _ in range(10)), key=lambda it: it[1])


def interrupt(reader: SimulatedReader, identifier: Identifier) -> None:
    with Reader(reader.state) as client:
        client.view()
    reader.press("exit_button")
    reader.skip(reader.settings.lock.unlock_s)
    if visitor := identifier.store.people.find(str(VISITOR)):
        identifier.store.people.remove(visitor)
    else:
        enrol(identifier, VISITOR)


@click.command()
@click.option("--presentations", type=click.IntRange(1000), default=100_000)
def soak(presentations: int) -> None:
    with tempfile.TemporaryDirectory() as name, Store(Path(name, "state"), create=True) as store:
        identifier = Identifier(store)
        for identity in OWNERS:
            enrol(identifier, identity)
        scenes = {identity: recorded(Path(name), identity) for identity in [*OWNERS, *STRANGERS]}
        too_far = recorded(Path(name), STRANGERS[0], Pose(scale=0.3))
        answers: Counter[str] = Counter()
        readings = []
        exits = 0
        started = time.monotonic()
        with SimulatedReader(store.state) as reader:
            pids = reader.health().pid, reader.health().vision_pid
            print("presentations  door MB  files  vision MB  files  minutes", flush=True)
            for count in range(1, presentations + 1):
                people = STRANGERS if count % 10 == 0 else OWNERS
                identity = people[count // 10 % len(people)]
                answer = reader.present(too_far if count % 500 == 1 else scenes[identity])
                assert answer, f"no answer to presentation {count}"
                assert answer.kind != Kind.ADMITTED or answer.person == str(identity), answer
                answers[answer.kind] += 1
                reader.skip(reader.status().pause_left_s or reader.settings.lock.unlock_s)
                if count % 250 == 0:
                    interrupt(reader, identifier)
                    exits += 1
                if count % (presentations // READINGS) == 0:
                    readings.append(now := (*resting_usage(pids[0]), *resting_usage(pids[1])))
                    minutes = (time.monotonic() - started) / 60
                    line = "{:13}  {:7.1f}  {:5}  {:9.1f}  {:5}  {:7.1f}"
                    print(line.format(count, *now, minutes), flush=True)
            print(dict(answers), f"and {exits} exits; {reader.relay_changes} relay changes")
            assert reader.relay_changes == 2 * (answers[Kind.ADMITTED] + exits)
            assert reader.health().vision_pid == pids[1], "the vision process was restarted"
        limits = (MOST_GROWTH_MB, 0) * 2
        for first, last, limit in zip(readings[0], readings[-1], limits, strict=True):
            assert last - first <= limit, f"grew from {first} to {last}"


if __name__ == "__main__":
    with threadpool_limits(1):
        soak()
