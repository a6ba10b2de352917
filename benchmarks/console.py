"""Time the doctor, `identify --explain` and the console, and see whether viewers slow the door.

    python benchmarks/console.py --palms 100 --palms 10000

The reader is simulated, with frames that take as long as a camera's.
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path

import click
from PIL import Image
from store import FILLERS, fill, measure

from device.simulation.hands import render_hand
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene

REQUESTS = ("status", "view", "people", "log?last=100", "log?last=100&person=nobody", "log.csv")
REPEATS = 5
VIEWERS = 6


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def time_to_unlock_s(reader: SimulatedReader, presentations: int) -> float:
    """The median, from a hand's arrival to the relay."""
    times = []
    for seed in range(presentations):
        reader.withdraw()
        reader.skip(reader.settings.lock.unlock_s)
        time.sleep(random.uniform(0.5, 1))
        started = time.monotonic()
        reader.rig.scene = Scene(FILLERS[0], seed=seed)
        reader.wait_until(lambda: reader.is_on("lock"))
        times.append(time.monotonic() - started)
    return statistics.median(times)


def compare_door(reader: SimulatedReader, get: Callable[[str], None], presentations: int) -> None:
    alone_s = time_to_unlock_s(reader, presentations)
    done = threading.Event()

    def view() -> None:
        while not done.is_set():
            get("view")

    viewers = [threading.Thread(target=view) for _ in range(VIEWERS)]
    for viewer in viewers:
        viewer.start()
    viewed_s = time_to_unlock_s(reader, presentations)
    done.set()
    for viewer in viewers:
        viewer.join()
    print(f"  hand to relay: {alone_s:.2f} s alone, {viewed_s:.2f} s with {VIEWERS} live views")


def measure_console(state: Path, reader: SimulatedReader, presentations: int) -> None:
    command = [sys.executable, "-m", "device", "--state", str(state), "console", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as console:
        try:
            host, token = re.findall(r"http://(.+)/\?token=(.+)", console.stdout.readline())[0]

            def get(path: str) -> None:
                link = HTTPConnection(host)
                link.request("GET", f"/api/{path}", headers={"Authorization": f"Bearer {token}"})
                link.getresponse().read()

            for path in REQUESTS:
                before_s = cpu_s(console.pid)
                for _ in range(REPEATS):
                    get(path)
                each_ms = 1000 * (cpu_s(console.pid) - before_s) / REPEATS
                print(f"  console: {path:30} {each_ms:6.0f} ms CPU")
            peak_kb = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{console.pid}/status").read_text())
            print(f"  console: peak memory {int(peak_kb[0]) / 1024:.0f} MB")
            if presentations:
                compare_door(reader, get, presentations)
        finally:
            console.terminate()


@click.command()
@click.option("--palms", "sizes", multiple=True, default=[100, 10_000])
@click.option("--presentations", default=20, help="With live views, and as many without.")
def main(sizes: list[int], presentations: int) -> None:
    for palms in sizes:
        with tempfile.TemporaryDirectory() as folder:
            state, hand, sheet = (Path(folder, name) for name in ("state", "hand.png", "why.png"))
            fill(state, palms)
            Image.fromarray(render_hand(FILLERS[0], 1)).save(hand)
            print(f"{palms} palms")
            measure("identify", state, "identify", hand)
            measure("identify --explain", state, "identify", "--explain", sheet, hand)
            with SimulatedReader(state, real_time=True) as reader:
                reader.show(Scene(FILLERS[0]))
                measure("doctor", state, "doctor")
                measure_console(state, reader, presentations)


if __name__ == "__main__":
    main()
