"""What is particular to the door's model, as against the paper's."""

import cv2
import numpy as np

from device.recognition.arrays import ROI_PX, Floats, Grey
from device.recognition.calibration import LEAST_STRANGERS, REFERENCE, Calibration, fit_calibration
from device.recognition.crop import crop_from_roi
from device.recognition.pipeline import Recogniser
from device.recognition.veins import normalise_contrast
from device.simulation.hands import synthetic_roi
from trainer.datasets import Dataset, Frame
from trainer.evaluation.scoring import score_dataset
from trainer.metrics import Trials
from trainer.progress import progress
from trainer.qin.labellers import LABELLERS, Segment
from trainer.qin.network import sigmoid
from trainer.qin.settings import Settings

# Hard labels saturate the output, and the door's matcher then does worse than on the labels.
# The paper's wider layers take several times as long.
SETTINGS = Settings(
    patch_px=7,
    widths=(32, 16),
    soft_targets=True,
    iterations=3,
    patience=1,
    epochs=12,
)

SYNTHETIC_PALMS = 200
SYNTHETIC_VISITS = (1, 1, 2, 2)
FIRST_IDENTITY = 1_000_000  # clear of the hands that the demo and the tests use
TRACE_SIGMAS_PX = (0.8, 1.6, 3.2)
TRACE_STEEPNESS, VEIN_FROM = 1.1, 0.7  # per, and in, standard deviations
SOILED_SHARE = 0.25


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
    return hessian_trace if settings.labeller == "hessian" else LABELLERS[settings.labeller]


def hessian_trace(roi: Grey) -> Floats:
    """The Hessian's trace over three scales, gently graded.

    The paper's Hessian phase keeps only broad troughs, and the matcher tells palms apart by finer
    relief than that.
    """
    image = normalise_contrast(roi)
    scales = [sigma**2 * cv2.GaussianBlur(image, (0, 0), sigma) for sigma in TRACE_SIGMAS_PX]
    trace = cv2.Laplacian(np.sum(scales, axis=0), cv2.CV_32F)
    return sigmoid(TRACE_STEEPNESS * (trace / np.float32(trace.std() + 1e-6) - VEIN_FROM))


def degrade(roi: Grey, rng: np.random.Generator) -> Grey:
    """What the network is shown in place of the clean ROI, so that it learns to see through it."""
    seen = cv2.GaussianBlur(roi.astype(np.float32), (0, 0), rng.uniform(0.1, 0.3))
    if rng.random() < SOILED_SHARE:
        seen *= 1 + _dust_and_scratches(rng)
    noisy = seen + rng.normal(0, rng.uniform(0, 0.7), roi.shape)
    return np.clip(np.rint(noisy), 0, 255).astype(np.uint8)


def _dust_and_scratches(rng: np.random.Generator) -> Floats:
    """Dark or glinting, and sharper than any vein, which the skin blurs."""
    side = 4 * ROI_PX
    marks = np.zeros((side, side), np.float32)
    for centre in rng.integers(0, side, (rng.integers(60), 2)):
        cv2.circle(marks, centre, int(rng.integers(1, 6)), rng.uniform(-0.25, 0.25), cv2.FILLED)
    for start, end in rng.integers(0, side, (rng.integers(4), 2, 2)):
        cv2.line(marks, start, end, rng.uniform(-0.2, 0.1), int(rng.integers(2, 6)))
    small = cv2.resize(marks, (ROI_PX, ROI_PX), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.5)


def door_trials(segment: Segment, crops: Dataset) -> Trials:
    """Later visits against the first, through the reader's own matcher."""
    return score_dataset(crops, Recogniser(segment, "training"), cropped=True).by_palm


def calibrate(validation: Trials) -> Calibration:
    """Never laxer than the reference, since a few palms cannot show how rare strangers score."""
    if len(validation.impostor) < LEAST_STRANGERS:
        return REFERENCE
    return REFERENCE.stricter(fit_calibration(validation.impostor))
