import numpy as np

from tests.device.recognition.samples import RECOGNISER, THRESHOLD, frame, score


def test_what_lies_beyond_the_frame_shows_no_veins_and_the_rest_still_matches():
    marks = RECOGNISER.read(frame(1, 0)).crop.landmarks
    sample = RECOGNISER.read(frame(1, 0)[: int(marks.centre[1] + 0.4 * marks.size_px)])
    unseen = sample.crop.unseen()
    assert 0.05 < unseen.mean() < 0.25
    assert np.ptp(sample.veins[unseen]) == 0
    assert score(RECOGNISER.read(frame(1, 1)).template, sample.template) > THRESHOLD


def test_a_stored_crop_gives_the_same_template_again():
    sample = RECOGNISER.read(frame(1, 0))
    assert RECOGNISER.reread(sample.crop).to_bytes() == sample.template.to_bytes()
