import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from device.simulation.hands import synthetic_roi_with_veins
from trainer.qin.labellers import LABELLERS

each_labeller = pytest.mark.parametrize("labeller", LABELLERS.values(), ids=LABELLERS)


@each_labeller
def test_labels_follow_the_true_veins(labeller):
    rois, truth = zip(*(synthetic_roi_with_veins(hand, 0) for hand in range(4)), strict=True)
    labels = np.array([labeller(roi) for roi in rois])
    assert labels.dtype == np.float32
    assert 0 <= labels.min() < labels.max() <= 1
    assert roc_auc_score(np.ravel(truth), labels.ravel()) > 0.78
    assert np.mean((labels > 0.5) == truth) > 0.74


@each_labeller
@pytest.mark.parametrize("degrees", [0, 30, 45, 90, 135])
def test_a_dark_line_is_a_vein_at_any_angle_and_a_bright_one_is_not(labeller, degrees):
    y, x = np.mgrid[-50:50, -50:50]
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))
    line = 30 * np.exp(-(across**2) / 8)
    middle = (np.abs(across) < 0.6) & (np.hypot(x, y) < 35)
    dark, bright = (labeller((128 + sign * line).astype(np.uint8))[middle] for sign in (-1, 1))
    assert (dark > 0.5).all()
    assert dark.mean() > bright.mean() + 0.3


@each_labeller
def test_a_rois_labels_never_change(labeller):
    roi, _ = synthetic_roi_with_veins(0, 0)
    assert np.array_equal(labeller(roi), labeller(roi))


@each_labeller
def test_a_black_image_has_no_veins(labeller):
    assert (labeller(np.zeros((100, 100), np.uint8)) <= 0.5).all()
