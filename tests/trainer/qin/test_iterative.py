from dataclasses import replace

import numpy as np
import pytest

from trainer.qin.iterative import best_of, train_iteratively
from trainer.qin.labellers import LABELLERS
from trainer.qin.settings import Settings

SMALL = Settings(patch_px=9, widths=(16, 8), patches_per_class=8000, iterations=5)
hessian = LABELLERS["hessian"]


@pytest.mark.parametrize(
    ("eers", "patience", "ran", "kept"),
    [([3, 2, 2, 1, 0], 1, 3, 2), ([3, 4, 2, 5, 5], 2, 5, 3), ([5, 4, 3, 2, 1, 0], 1, 5, 5)],
)
def test_training_stops_on_validation_and_keeps_the_best(rois, eers, patience, ran, kept):
    script = iter(eers)
    settings = replace(SMALL, patience=patience)
    history = train_iteratively(rois, hessian, lambda _: next(script), settings)
    assert [each.validation_eer for each in history] == eers[:ran]
    assert best_of(history).number == kept


def test_wrong_labels_are_corrected_and_never_consulted_again(rois, rng):
    asked = []

    def careless(roi):
        asked.append(roi)
        return np.where(rng.random(roi.shape) < 0.25, 1 - hessian(roi), hessian(roi))

    def wrong_share(segment):
        asked_by_iteration.append(len(asked))
        return np.mean((segment(rois[-1]) > 0.5) != (hessian(rois[-1]) > 0.5))

    asked_by_iteration = []
    history = train_iteratively(rois[:-1], careless, wrong_share, replace(SMALL, iterations=2))
    assert max(each.validation_eer for each in history) < 0.15
    assert asked_by_iteration[0] == asked_by_iteration[1]
