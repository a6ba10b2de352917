import numpy as np

from device.recognition.stripes import without_stripes
from device.simulation.hands import synthetic_roi
from device.simulation.interference import flicker


def test_a_clean_palm_is_left_alone():
    roi = synthetic_roi(1, 0)
    assert without_stripes(roi) is roi


def test_strong_bands_are_mostly_removed():
    roi = synthetic_roi(1, 0)
    banded = flicker(roi, np.random.default_rng(0), depth=0.2, rows=7.3)
    before, after = ((each - roi.astype(float)).std() for each in (banded, without_stripes(banded)))
    assert after < before / 4
