"""Time a push through a real sshd to a running simulated reader, while palms are presented.

    python -m benchmarks.push --palms 1000 [--model MODEL]

The default model to push is the built-in network under another id, so every template is derived.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from device.identification import Identifier
from device.model_files import load_model
from device.recognition.crop import cut_crop
from device.recognition.locator import locate_palm
from device.recognition.unusable import Unusable
from device.simulation.hands import render_hand
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene
from device.storage.palms import Frame
from device.storage.store import Store
from tests.device.shipping.shipments import PUBLIC, packed
from tests.device.shipping.sshd import serving
from trainer.parallel import on_all_cores

FRAMES = 3
PRESENTED_EVERY_S = 1.0


def frames_of(identity: int) -> list[Frame]:
    images = (render_hand(identity, seed) for seed in range(FRAMES))
    located = ((image, locate_palm(image)) for image in images)
    return [
        Frame(cut_crop(image, palm).to_bytes())
        for image, palm in located
        if not isinstance(palm, Unusable)
    ]


def prepare(state: Path, palms: int) -> None:
    """A state that is kept from an earlier run is only topped up."""
    with Store(state, create=True) as store:
        missing = range(len(store.people.all()), palms)
        with store.vault.writing():
            store.models.trust(PUBLIC, "benchmark")
            for installed in store.models.installed():
                store.models.withdraw(installed, "benchmark")
            for identity, frames in zip(
                missing, on_all_cores(frames_of, missing, "Drawing hands"), strict=True
            ):
                store.palms.add(store.people.add(f"Person {identity}"), "right", frames)
        store.palms.prune_templates([Identifier(store).recogniser.id])


def push(config: Path, bundle: Path) -> float:
    start = time.monotonic()
    command = [sys.executable, "-m", "trainer", "push", "-F", config, bundle, "deploy"]
    subprocess.run(command, check=True)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--palms", type=int, default=1000)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the palms between runs")
    options = parser.parse_args()
    built_in = load_model()
    copy = replace(built_in, weights=built_in.weights + bytes(4))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        state = (options.keep or folder).absolute() / f"push-{options.palms}"
        prepare(state, options.palms)
        bundle = folder / "model.bundle"
        bundle.write_bytes(packed(load_model(options.model) if options.model else copy))
        with serving(folder, state) as config, SimulatedReader(state) as reader:
            missed, waits_s = 0, []
            with ThreadPoolExecutor() as pool:
                pushing, last = pool.submit(push, config, bundle), False
                while not last:
                    last = bool(wait([pushing], PRESENTED_EVERY_S).done)
                    identity = len(waits_s) % options.palms
                    reader.skip(10)  # the door relocks
                    start = time.monotonic()
                    answer = reader.show(Scene(identity, seed=FRAMES))
                    waits_s.append(time.monotonic() - start)
                    missed += not answer or answer.person != f"Person {identity}"
                    reader.withdraw()
    print(f"Push to {options.palms} palms: {pushing.result():.1f} s")
    print(f"Owners missed: {missed} of {len(waits_s)}; longest wait {max(waits_s):.2f} s")


if __name__ == "__main__":
    main()
