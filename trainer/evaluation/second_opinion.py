"""Frames that seem filed under the wrong palm, according to Wang's classifier.

It shares nothing with the door's network and matcher but the ROI. First visits name the later
frames and the other way about, so a whole visit in the wrong folder cannot vouch for itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from device.recognition.arrays import Floats
from trainer.evaluation.scoring import Reading, Scored
from trainer.wang.features import Dictionary, learn_dictionary
from trainer.wang.settings import Settings
from trainer.wang.svm import fit_svm

QUICK = Settings(features=400, patches=30_000, image_px=48)  # a quarter of the defaults' time
LEAST_LEAD = 0.15


@dataclass(frozen=True)
class Doubt:
    frame: Reading
    resembles: str
    lead: float  # of that palm's SVM over the filed palm's


def second_opinion(scored: Scored) -> list[Doubt]:
    """The surest first."""
    first, later = (
        [r for r in rs if r.roi is not None] for rs in (scored.enrolment, scored.probes)
    )
    if not first or not later:
        return []
    dictionary = learn_dictionary([r.roi for r in first + later if r.roi is not None], QUICK)
    of_first, of_later = _describe(first, dictionary), _describe(later, dictionary)
    doubts = _doubts(later, of_later, first, of_first) + _doubts(first, of_first, later, of_later)
    return sorted(doubts, key=lambda doubt: -doubt.lead)


def _describe(readings: Sequence[Reading], dictionary: Dictionary) -> Floats:
    return dictionary.describe_all([each.roi for each in readings if each.roi is not None])


def _doubts(
    judged: Sequence[Reading], features: Floats, known: Sequence[Reading], known_features: Floats
) -> list[Doubt]:
    palms = [reading.palm for reading in known]
    if len(set(palms)) < 2:
        return []
    svm = fit_svm(known_features, palms)
    columns = {str(palm): column for column, palm in enumerate(svm.palms)}
    doubts = []
    for reading, margins in zip(judged, svm.margins(features), strict=True):
        if reading.palm in columns:
            lead = float(margins.max() - margins[columns[reading.palm]])
            if lead >= LEAST_LEAD:
                doubts.append(Doubt(reading, str(svm.palms[np.argmax(margins)]), lead))
    return doubts
