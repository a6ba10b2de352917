import cv2
import numpy as np
import pytest

from device.recognition.quality import flaw
from device.recognition.unusable import Unusable
from device.simulation.hands import synthetic_roi
from device.simulation.holding import develop

PALM = synthetic_roi(1, 0).astype(np.float32)
ACROSS = np.tile(np.arange(100), (100, 1))


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        (PALM, None),
        (PALM * (1 + 0.04 * np.sin(ACROSS.T / 1.5)), None),
        (PALM / 30, Unusable.TOO_DARK),
        (PALM * 2.5, Unusable.TOO_BRIGHT),
        (cv2.GaussianBlur(PALM, (0, 0), 3), Unusable.MOVING),
        (np.full((100, 100), 140), Unusable.NO_VEINS),
        (100 + ACROSS / 2, Unusable.NO_VEINS),
        (120 + 50 * np.sin(ACROSS / 4), Unusable.PATTERNED),
    ],
    ids=["palm", "flicker", "dark", "bright", "blurred", "card", "sloping light", "fingers"],
)
def test_a_hopeless_roi_gets_its_reason(scene, reason):
    assert flaw(develop(scene, np.random.default_rng(0))) == reason


def test_a_card_without_noise_has_no_veins():
    assert flaw(np.full((100, 100), 140, np.uint8)) == Unusable.NO_VEINS
