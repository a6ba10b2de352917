"""Where the papers' sets lie under DATA, and synthetic stand-ins for when there is none."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from device.errors import PalmlatchError
from device.simulation.hands import Pose, render_hand, synthetic_roi
from trainer.datasets import Dataset, load_dataset
from trainer.progress import progress
from trainer.qin.locator import locate_as_printed
from trainer.qin.protocol import RoiSet

# Training, validation and test.
FOLDERS = {
    "A": ("casia850-crops-train", "casia850-crops-val", "casia850-hands"),
    "B": ("polyu-crops-train", "polyu-crops-val", "polyu-crops-test"),
}
DORSAL_FOLDER = "dorsal-hands"
STAND_IN_PALMS = 20


@dataclass(frozen=True)
class Database:
    training: RoiSet
    validation: RoiSet
    test: RoiSet
    test_frames: Dataset


def load_databases(data: Path) -> dict[str, Database]:
    """Those that are there. One that is only partly there is a mistake."""
    databases = {}
    for letter, names in FOLDERS.items():
        missing = [name for name in names if not (data / name).is_dir()]
        if len(missing) == len(names):
            continue
        if missing:
            raise PalmlatchError(f"{data}: database {letter} lacks {' and '.join(missing)}")
        training, validation, test = (load_dataset(data / name) for name in names)
        for held_out in (validation, test):
            if len({f.palm for f in held_out.enrolment} & {f.palm for f in held_out.probes}) < 2:
                raise PalmlatchError(f"{data / held_out.name}: it needs two palms with two visits")
        whole = names[-1].endswith("-hands")
        databases[letter] = Database(
            RoiSet.read(training),
            RoiSet.read(validation),
            RoiSet.read(test, locate_as_printed if whole else None),
            test,
        )
    return databases


def write_stand_ins(data: Path, palms: int = STAND_IN_PALMS) -> None:
    """Synthetic hands, laid out as database A."""
    for identity in progress(range(3 * palms), "Drawing hands"):
        name = FOLDERS["A"][identity // palms]
        for shot in range(6):
            if name.endswith("-hands"):
                pose = Pose.random(np.random.default_rng([identity, shot]))
                to_the_left = replace(pose, angle_deg=pose.angle_deg / 2 - 90)
                picture = render_hand(identity, shot, pose=to_the_left)
            else:
                picture = synthetic_roi(identity, shot)
            visit = data / name / str(identity) / str(1 + shot // 3)
            visit.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(visit / f"{shot}.png"), picture)
