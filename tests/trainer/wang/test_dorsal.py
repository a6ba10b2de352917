import numpy as np
import pytest

from device.recognition.unusable import Unusable
from tests.trainer.wang.fists import fist
from trainer.wang.dorsal import dorsal_roi


def likeness(first, second):
    middles = (dorsal_roi(frame)[20:80, 20:80].ravel() for frame in (first, second))
    return np.corrcoef(*middles)[0, 1]


@pytest.mark.parametrize("pose", [(20, 0, 1), (-10, 40, 0.8), (90, 0, 1), (180, -30, 1.1)])
def test_the_roi_follows_the_hand(pose):
    assert likeness(fist(0), fist(0, *pose)) > 0.9


def test_another_hand_gives_another_roi():
    assert likeness(fist(0), fist(1)) < 0.8


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (np.zeros((280, 360), np.uint8), Unusable.NO_HAND),
        (np.full((280, 360), 200, np.uint8), Unusable.NO_HAND),
        (np.random.default_rng(0).integers(0, 30, (280, 360), np.uint8), Unusable.NO_HAND),
        (np.zeros((2, 5000), np.uint8), Unusable.TOO_FAR),
        (fist(0, scale=0.1), Unusable.TOO_FAR),
    ],
)
def test_a_frame_without_a_hand_gets_a_reason(frame, reason):
    assert dorsal_roi(frame) is reason
