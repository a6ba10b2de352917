import numpy as np
import pytest

from device.model_files import load_model
from device.recognition.gallery import Gallery
from device.recognition.locator import locate_palm
from device.recognition.pipeline import Recogniser, Sample
from device.simulation.hands import render_hand
from device.simulation.holding import CASES

HANDS = {11: "left", 12: "right"}


@pytest.fixture(scope="module")
def opened_by():
    model = load_model()
    recogniser, gallery = Recogniser.for_model(model), Gallery()
    for identity, side in HANDS.items():
        frames = (render_hand(identity, seed, side=side) for seed in range(3))
        gallery.add(str(identity), [recogniser.read(frame).template for frame in frames])
    threshold = model.calibration.default_threshold(len(gallery))

    def opened_by(frame):
        sample = recogniser.read(frame)
        assert isinstance(sample, Sample), sample
        return [int(m.palm_id) for m in gallery.search(sample.template) if m.score >= threshold]

    return opened_by


@pytest.mark.parametrize("case", CASES)
def test_a_badly_held_hand_opens_for_its_owner_alone(case, opened_by):
    for identity, side in HANDS.items():
        frame = render_hand(identity, 9, side=side)
        held = CASES[case](frame, locate_palm(frame), np.random.default_rng(identity))
        assert not np.array_equal(held, frame)
        assert opened_by(held) == [identity]
