"""Steps 2 and 6 of Algorithm 2: as many vein patches as background ones, evenly from the ROIs."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from device.errors import PalmlatchError
from device.recognition.arrays import Floats, Grey
from trainer.qin.labellers import Segment
from trainer.qin.network import Network, patches_of
from trainer.qin.settings import Settings

Degrade = Callable[[Grey, np.random.Generator], Grey]  # must leave every vein where it is

SURE_VEIN, SURE_BACKGROUND = 0.6, 0.4
# Relabelling a random sample of pixels draws the same patches as relabelling them all.
CANDIDATES_PER_PATCH = 8
MOST_ROIS = 2500  # in one iteration, drawn afresh each time; the paper's larger set has 2400


def draw_training_set(
    rois: Sequence[Grey],
    teacher: Segment | Network,
    settings: Settings,
    rng: np.random.Generator,
    degrade: Degrade | None = None,
) -> tuple[Floats, Floats]:
    """Patches × pixels, and each one's target: background first, then vein.

    The teacher is a labeller or an earlier network. It always sees the ROI itself, while the
    patches are cut from what `degrade` makes of it.
    """
    wanted = settings.patches_per_class
    patches = np.empty((2, wanted, settings.patch_px, settings.patch_px), np.float32)
    targets = np.empty((2, wanted), np.float32)
    filled = np.zeros(2, int)
    quota = math.ceil(wanted / min(len(rois), MOST_ROIS))
    while filled.min() < wanted:
        before = filled.copy()
        for index in rng.permutation(len(rois)):
            roi = rois[index]
            count = min(roi.size, CANDIDATES_PER_PATCH * quota)
            rows, columns = np.unravel_index(rng.choice(roi.size, count, replace=False), roi.shape)
            if isinstance(teacher, Network):
                labels = teacher.predict(patches_of(roi, teacher.patch_px)[rows, columns])
                classes = labels < SURE_BACKGROUND, labels > SURE_VEIN
            else:
                labels = teacher(roi)[rows, columns]
                classes = labels <= 0.5, labels > 0.5
            seen = patches_of(degrade(roi, rng) if degrade else roi, settings.patch_px)
            for kind, members in enumerate(classes):
                chosen = np.flatnonzero(members)[: min(quota, wanted - filled[kind])]
                place = slice(filled[kind], filled[kind] + len(chosen))
                patches[kind, place] = seen[rows[chosen], columns[chosen]]
                targets[kind, place] = labels[chosen] if settings.soft_targets else kind
                filled[kind] = place.stop
            if filled.min() == wanted:
                break
        if np.any((filled < wanted) & (filled - before < wanted / 1000)):
            raise PalmlatchError(_too_few(teacher))
    return patches.reshape(2 * wanted, -1), targets.ravel()


def _too_few(teacher: Segment | Network) -> str:
    if isinstance(teacher, Network):
        return "the network cannot tell veins from background; give it more patches or epochs"
    return "the labeller finds almost no veins in the training images"
