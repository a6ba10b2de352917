import cv2
import numpy as np
import pytest

from device.recognition.gallery import Gallery
from device.recognition.pipeline import Sample
from device.simulation.hands import synthetic_roi
from device.simulation.interference import MILD, SEVERE
from tests.device.recognition.samples import RECOGNISER, THRESHOLD, frame, score, template

PEOPLE = range(4)


def admitted_pairs(case, picture, cropped=False):
    """(probe, enrolled) identities that match when `case` alters every frame."""
    rng = np.random.default_rng(0)
    gallery, probes = Gallery(), {}
    for identity in PEOPLE:
        *enrolled, probes[identity] = (
            RECOGNISER.read(case(picture(identity, shot), rng), cropped) for shot in range(3)
        )
        if usable := [sample.template for sample in enrolled if isinstance(sample, Sample)]:
            gallery.add(str(identity), usable)
    return [
        (identity, int(palm))
        for identity, probe in probes.items()
        if isinstance(probe, Sample)
        for palm, closeness in gallery.scores(probe.template).items()
        if closeness >= THRESHOLD
    ]


@pytest.mark.parametrize("case", MILD.values(), ids=MILD)
def test_mild_interference_admits_owners_and_nobody_else(case):
    pairs = admitted_pairs(case, frame)
    assert all(probe == enrolled for probe, enrolled in pairs)
    assert len(pairs) >= len(PEOPLE) - 1


@pytest.mark.parametrize("cropped", [False, True], ids=["hands", "crops"])
@pytest.mark.parametrize("case", SEVERE.values(), ids=SEVERE)
def test_nothing_shared_besides_the_palm_admits_a_stranger(case, cropped):
    pairs = admitted_pairs(case, synthetic_roi if cropped else frame, cropped)
    assert [(probe, enrolled) for probe, enrolled in pairs if probe != enrolled] == []


@pytest.mark.parametrize(
    "copy",
    [
        lambda pixels: pixels,
        lambda pixels: cv2.imdecode(cv2.imencode(".jpg", pixels)[1], cv2.IMREAD_GRAYSCALE),
        lambda pixels: np.uint8(255 * (pixels / 255) ** 0.7),
    ],
    ids=["same", "jpeg", "gamma"],
)
def test_a_hand_that_has_not_moved_still_matches(copy):
    enrolled, probe = (RECOGNISER.read(each) for each in (frame(1, 0), copy(frame(1, 0))))
    assert score(enrolled.template, probe.template) > 2 * THRESHOLD


def test_the_alignment_is_the_one_applied():
    moved = cv2.getRotationMatrix2D((49.5, 49.5), 8, 1.06) + np.array([[0, 0, 6], [0, 0, -5]])
    roi = cv2.warpAffine(synthetic_roi(1, 0), moved, (100, 100), borderMode=cv2.BORDER_REFLECT)
    gallery = Gallery()
    gallery.add("palm", [template(1, 0)])
    (match,) = gallery.search(RECOGNISER.read(roi, cropped=True).template)
    corners = np.array([[20, 20, 1], [80, 20, 1], [20, 80, 1], [80, 80, 1]]).T
    assert match.score > THRESHOLD
    assert match.alignment @ corners == pytest.approx(moved @ corners, abs=1)


@pytest.mark.parametrize("shift_px", range(7))
def test_no_small_shift_is_a_blind_spot(shift_px):
    probe = RECOGNISER.read(np.roll(synthetic_roi(2, 0), shift_px, axis=1), cropped=True)
    assert score(template(2, 0), probe.template) > 2 * THRESHOLD
