from dataclasses import replace

import numpy as np
import pytest

from device.errors import PalmlatchError
from device.recognition.veins import normalise_contrast
from trainer.qin.network import Layer, Network, sigmoid
from trainer.qin.settings import Settings
from trainer.qin.training_set import draw_training_set

SMALL = Settings(patch_px=3, patches_per_class=1001)
CENTRE = 4


def darkness(roi):
    return sigmoid(-normalise_contrast(roi))


@pytest.mark.parametrize("wanted", [5, 1001, 60_000])
def test_each_class_gets_exactly_its_patches_however_few_the_rois(rois, rng, wanted):
    settings = replace(SMALL, patches_per_class=wanted)
    patches, targets = draw_training_set(rois, darkness, settings, rng)
    assert patches.shape == (2 * wanted, 9)
    assert targets.tolist() == [0] * wanted + [1] * wanted
    assert np.array_equal(patches[:, CENTRE] < 0, targets == 1)


def test_relabelling_leaves_out_what_lies_between_04_and_06(rois, rng):
    weights = np.zeros((9, 2), np.float32)
    weights[CENTRE, 0] = 1
    teacher = Network((Layer(weights, np.zeros(2, np.float32)),))
    patches, targets = draw_training_set(rois, teacher, replace(SMALL, soft_targets=True), rng)
    np.testing.assert_allclose(targets, teacher.predict(patches), atol=1e-6)
    assert 0.39 < targets[:1001].max() < 0.4
    assert 0.6 < targets[1001:].min() < 0.61


def test_labels_come_from_the_clean_roi_and_patches_from_the_degraded_one(rois, rng):
    patches, targets = draw_training_set(rois, darkness, SMALL, rng, lambda roi, _: 255 - roi)
    assert np.mean((patches[:, CENTRE] > 0) == (targets == 1)) > 0.99


def test_images_without_veins_are_refused(rng):
    with pytest.raises(PalmlatchError, match="almost no veins"):
        draw_training_set([np.zeros((100, 100), np.uint8)], darkness, SMALL, rng)
