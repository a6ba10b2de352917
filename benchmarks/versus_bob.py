"""Time bob.bio.vein's fastest extractor and matcher, and `palmlatch bench`, in one run.

bob.bio.vein has no palm locator, so its time starts from the ROI and ours from the whole frame.

    python -m venv bob && bob/bin/pip install bob.bio.vein "scikit-learn<1.6"
    python -m benchmarks.versus_bob bob/bin/python
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from device.simulation.crowd import FRAMES_PER_PALM
from device.simulation.hands import synthetic_roi

IN_BOB = """
import sys, time, numpy as np
from bob.bio.vein.algorithm import MiuraMatch
from bob.bio.vein.extractor import PrincipalCurvature
rois, count = np.load(sys.argv[1]).astype(float), int(sys.argv[2])
extractor, matcher = PrincipalCurvature(), MiuraMatch(15, 15)
extract = lambda roi: extractor((roi, np.ones(roi.shape, bool)))
maps = [extract(roi) for roi in rois]
laps = []
for roi in rois[: 3 if count > 1000 else 21]:
    start = time.perf_counter()
    probe = extract(roi)
    max(matcher.score(maps[index % len(maps)], probe) for index in range(count))
    laps.append(time.perf_counter() - start)
print(1000 * np.median(laps))
"""


@click.command(help=__doc__)
@click.argument("bob_python")
def main(bob_python: str) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        rois = Path(folder, "rois.npy")
        np.save(rois, [synthetic_roi(identity, 0) for identity in range(100)])
        for palms in (100, 10_000):
            bench = [sys.executable, "-m", "device", "bench", "--json", "--palms", str(palms)]
            ours = json.loads(subprocess.check_output(bench))
            templates = str(palms * FRAMES_PER_PALM)
            bob_ms = float(subprocess.check_output([bob_python, "-c", IN_BOB, rois, templates]))
            click.echo(
                f"{ours}\nbob.bio.vein: {bob_ms:.0f} ms, {bob_ms / ours['decision_ms']:.0f}×"
            )


if __name__ == "__main__":
    main()
