"""Frames that seem filed under the wrong palm, according to Wang's classifier.

It shares nothing with the door's network and matcher but the ROI. First visits name the later
frames and the other way about, so a whole visit in the wrong folder cannot vouch for itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats
from trainer.evaluation.scoring import Reading
from trainer.wang.features import learn_dictionary
from trainer.wang.settings import Settings
from trainer.wang.svm import fit_svm

QUICK = Settings(features=400, patches=30_000, image_px=48)  # a quarter of the defaults' time
# By which another palm's SVM must beat the filed one's. On real sets, rightly filed frames seldom
# passed 0.15, and nine in ten wrongly filed ones passed 0.2.
LEAST_LEAD = 0.2

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Doubt:
    frame: Reading
    resembles: str


def second_opinion(enrolment: Sequence[Reading], probes: Sequence[Reading]) -> list[Doubt]:
    """The surest first."""
    usable = [
        (frame, frame.roi, is_first)
        for frames, is_first in ((enrolment, True), (probes, False))
        for frame in frames
        if frame.roi is not None
    ]
    if not usable:
        return []
    frames, rois, is_first = zip(*usable, strict=True)
    first, palms = np.array(is_first), np.array([frame.palm for frame in frames])
    features = learn_dictionary(rois, QUICK).describe_all(rois)
    leads, named = np.zeros(len(frames)), palms.copy()
    for judged in (first, ~first):
        leads[judged], named[judged] = _judge(features, palms, judged, ~judged)

    # A misfiled frame teaches its folder's SVM to accuse the innocent, so ask again without it.
    doubted = leads >= LEAST_LEAD
    for side in (first, ~first):
        vouched_for = np.isin(palms, palms[~side & ~doubted])
        judged, dropped = side & doubted, ~side & doubted & vouched_for
        if judged.any() and dropped.any():
            leads[judged], named[judged] = _judge(features, palms, judged, ~side & ~dropped)
    return [Doubt(frames[i], str(named[i])) for i in np.argsort(-leads) if leads[i] >= LEAST_LEAD]


def _judge(
    features: Floats, palms: NDArray[np.str_], judged: Mask, known: Mask
) -> tuple[Floats, NDArray[np.str_]]:
    """Each judged frame's likeliest palm and its lead; 0 if the filed palm is not among `known`."""
    if len(set(palms[known])) < 2:
        return np.zeros(judged.sum(), np.float32), palms[judged]
    svm = fit_svm(features[known], palms[known])
    margins, filed = svm.margins(features[judged]), palms[judged, None] == svm.palms
    leads = margins.max(axis=1) - margins.min(axis=1, where=filed, initial=np.inf)
    return leads.clip(min=0), svm.palms[margins.argmax(axis=1)]
