"""What is particular to the door's model, as against the paper's."""

import cv2
import numpy as np

from device.recognition.arrays import Grey
from device.recognition.calibration import REFERENCE, Calibration, fit_calibration
from device.recognition.crop import crop_from_roi
from device.recognition.pipeline import Recogniser
from device.simulation.hands import synthetic_roi
from trainer.datasets import Dataset, Frame
from trainer.evaluation.scoring import score_dataset
from trainer.metrics import Trials
from trainer.progress import progress
from trainer.qin.labellers import LABELLERS, Segment
from trainer.qin.settings import Settings

# Hard labels saturate the output, and the door's matcher then does worse than on the labels.
SETTINGS = Settings(soft_targets=True, iterations=3, patience=1)

SYNTHETIC_PALMS = 200
SYNTHETIC_VISITS = (1, 1, 2, 2)
FIRST_IDENTITY = 1_000_000  # clear of the hands that the demo and the tests use
LEAST_STRANGERS = 300  # fewer scores than this show no tail to fit


def synthetic_dataset(seed: int) -> Dataset:
    first = FIRST_IDENTITY + seed * SYNTHETIC_PALMS
    frames = (
        Frame(
            f"{palm}/{shot}", str(palm), visit, crop_from_roi(synthetic_roi(palm, shot)).to_bytes()
        )
        for palm in progress(range(first, first + SYNTHETIC_PALMS), "Drawing hands")
        for shot, visit in enumerate(SYNTHETIC_VISITS)
    )
    return Dataset("synthetic hands", tuple(frames))


def labeller(settings: Settings) -> Segment:
    """Gives the first iteration's targets, from the clean ROI."""
    return LABELLERS[settings.labeller]


def degrade(roi: Grey, rng: np.random.Generator) -> Grey:
    """What the network is shown in place of the clean ROI."""
    blurred = cv2.GaussianBlur(roi.astype(np.float32), (0, 0), rng.uniform(0.1, 1.0))
    noisy = blurred + rng.normal(0, rng.uniform(0, 1.0), roi.shape)
    return np.clip(np.rint(noisy), 0, 255).astype(np.uint8)


def door_trials(segment: Segment, crops: Dataset) -> Trials:
    """Later visits against the first, through the reader's own matcher."""
    return score_dataset(crops, Recogniser(segment, "training"), cropped=True).by_palm


def calibrate(validation: Trials) -> Calibration:
    """Never laxer than the reference, since a few palms cannot show how rare strangers score."""
    if len(validation.impostor) < LEAST_STRANGERS:
        return REFERENCE
    return REFERENCE.stricter(fit_calibration(validation.impostor))
