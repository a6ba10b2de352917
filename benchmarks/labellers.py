"""The four labellers against synthetic hands' true veins, and against bob.bio.vein's own.

python -m venv bob && bob/bin/pip install bob.bio.vein "scikit-learn<1.6"
python benchmarks/labellers.py --bob bob/bin/python
"""

import subprocess
import tempfile
import time
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from device.simulation.hands import synthetic_roi_with_veins
from device.text import table
from trainer.qin.labellers import LABELLERS
from trainer.qin.labellers.filters import CURVATURE_SIGMA_PX
from trainer.qin.labellers.tracking import PROFILE_HALF_WIDTH_PX, SMOOTHING_PX, WALKS
from trainer.qin.settings import LABELLER_NAMES

INSIDE = np.s_[:, 8:-8, 8:-8]  # bob's walks keep off the border
IN_BOB = f"""
import sys, time, numpy as np
from bob.bio.vein.extractor import PrincipalCurvature, RepeatedLineTracking
extract = {{
    "curvature": PrincipalCurvature({CURVATURE_SIGMA_PX}),
    "tracking": RepeatedLineTracking({WALKS}, 1, {2 * PROFILE_HALF_WIDTH_PX + 1}, rescale=False),
}}[sys.argv[1]]
rois = np.load(sys.argv[2])
start = time.process_time()
np.save(sys.argv[2], [extract((roi, np.ones(roi.shape, bool))) > 0 for roi in rois])
print(1000 * (time.process_time() - start) / len(rois))
"""


def in_bob(python: str, labeller: str, rois: np.ndarray) -> tuple[np.ndarray, float]:
    """Its vein maps, and its milliseconds for each."""
    images = rois.astype(float)
    if labeller == "tracking":  # ours smooths first
        images = np.array([cv2.GaussianBlur(image, (0, 0), SMOOTHING_PX) for image in images])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rois.npy"
        np.save(file, images)
        ms = float(subprocess.check_output([python, "-c", IN_BOB, labeller, file]))
        return np.load(file), ms


@click.command(help=__doc__)
@click.option("--bob", metavar="PYTHON", help="The Python of an environment with bob.bio.vein.")
@click.option("--rois", "count", default=20, show_default=True)
def main(bob: str | None, count: int) -> None:
    drawn = [synthetic_roi_with_veins(identity, 0) for identity in range(count)]
    rois, truth = map(np.array, zip(*drawn, strict=True))
    true = truth[INSIDE].ravel()
    rows = []
    for name, labeller in LABELLERS.items():
        start = time.process_time()
        ours = np.array([labeller(roi) for roi in rois])[INSIDE]
        ms = 1000 * (time.process_time() - start) / count
        f1, area = f1_score(true, ours.ravel() > 0.5), roc_auc_score(true, ours.ravel())
        row = [LABELLER_NAMES[name], f"{ms:.1f}", f"{area:.2f}", f"{f1:.2f}", "", "", ""]
        if bob and name in ("curvature", "tracking"):
            maps, bob_ms = in_bob(bob, name, rois)
            theirs = maps[INSIDE]
            # bob keeps a different share of pixels, so ours is cut to keep as many.
            cut = [
                mine > np.quantile(mine, 1 - its.mean())
                for mine, its in zip(ours, theirs, strict=True)
            ]
            same = np.mean(np.array(cut) == theirs)
            row[4:] = f"{bob_ms:.1f}", f"{f1_score(true, theirs.ravel()):.2f}", f"{same:.1%}"
        rows.append(row)
    click.echo(table(["Labeller", "ms", "AUC", "F1", "bob ms", "bob F1", "Same pixels"], rows))


if __name__ == "__main__":
    main()
