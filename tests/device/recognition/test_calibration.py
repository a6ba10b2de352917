import numpy as np
import pytest

from device.recognition.calibration import REFERENCE, Calibration, fit_calibration
from tests.device.recognition.samples import MODEL


def test_the_fitted_threshold_admits_strangers_at_the_rate_asked_for():
    scores = 0.02 + np.random.default_rng(0).exponential(0.01, (20_000, 30))
    threshold = fit_calibration(scores[:1000].ravel()).threshold(0.01, palms=10, frames_tried=3)
    assert np.mean(scores.max(axis=1) >= threshold) == pytest.approx(0.01, rel=0.3)


@pytest.mark.parametrize("palms", [1, 100, 100_000])
def test_the_stricter_of_two_is_nowhere_lower(palms):
    one, other = Calibration(0.1, 0.001), Calibration(0.02, 0.01)
    thresholds = [each.threshold(1e-5, palms, 3) for each in (one, other, one.stricter(other))]
    assert thresholds[2] == max(thresholds)


def test_the_default_model_is_no_laxer_than_the_reference():
    assert MODEL.calibration.stricter(REFERENCE) == MODEL.calibration
