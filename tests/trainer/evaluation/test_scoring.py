import numpy as np
import pytest

from device.model_files import load_model
from device.recognition.gallery import Gallery
from device.recognition.pipeline import Recogniser
from device.recognition.unusable import Unusable
from device.storage.palms import MAX_FRAMES
from tests.device.storage.readers import roi
from trainer.evaluation.scoring import Reading, score
from trainer.metrics import NO_SCORE


@pytest.fixture(scope="module")
def reading():
    recogniser = Recogniser.for_model(load_model())
    return lambda palm, seed: Reading.of(str(palm), "", recogniser.read(roi(palm, seed), True))


def unusable(palm):
    return Reading.of(str(palm), "", Unusable.NO_HAND)


def test_scores_are_the_gallerys_own(reading):
    enrolment = [reading(palm, seed) for seed in (10, 11) for palm in (0, 1, 2)]
    probes = [reading(palm, 20) for palm in (2, 0, 3)]
    gallery = Gallery()
    for palm in "012":
        gallery.add(palm, [each.template for each in enrolment if each.palm == palm])
    scored = score(enrolment, probes)
    expected = [[gallery.scores(probe.template)[palm] for palm in "012"] for probe in probes]
    assert scored.by_palm.scores == pytest.approx(np.array(expected))
    assert scored.by_frame.reference_palms.tolist() == list("012012")
    assert scored.by_frame.scores.reshape(3, 2, 3).max(axis=1) == pytest.approx(np.array(expected))
    assert (len(scored.by_palm.genuine), len(scored.by_palm.impostor)) == (2, 7)


def test_unusable_frames_on_either_side_are_misses(reading):
    scored = score(
        [unusable(0), reading(0, 10), unusable(1)], [reading(0, 20), unusable(0), reading(1, 20)]
    )
    assert (scored.by_palm.genuine == NO_SCORE).tolist() == [False, True, True]
    assert (scored.by_frame.genuine == NO_SCORE).tolist() == [True, False, True, True, True]
    assert len(scored.by_palm.impostor) == 1


def test_a_palm_enrols_no_more_frames_than_a_reader_keeps(reading):
    scored = score([unusable(0), *[reading(0, 10)] * (MAX_FRAMES + 2)], [reading(0, 20)])
    assert np.count_nonzero(scored.by_frame.scores > NO_SCORE) == MAX_FRAMES
