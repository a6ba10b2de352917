from dataclasses import replace

import numpy as np
import pytest

from device.enrolment import Enrolment, EnrolmentRefusedError
from device.storage.palms import MAX_FRAMES
from tests.device.storage.readers import admitted, enrol, names, offer, roi


def test_a_stray_frame_gains_no_rights(identifier):
    enrolled = offer(identifier, (2, [0], "right"), (1, [0, 1], "left")).save("Ada")
    assert [label for label, _ in enrolled.left_out] == ["2/0"]
    assert (admitted(identifier, 1), admitted(identifier, 2)) == ("Ada", None)


def test_copies_of_a_stray_frame_do_not_vouch_for_each_other(identifier):
    offer(identifier, (2, [0, 0, 0], "right"), (1, [0, 1], "left")).save("Ada")
    assert (admitted(identifier, 1), admitted(identifier, 2)) == ("Ada", None)


def test_a_stray_frame_saved_again_is_no_second_witness(identifier):
    enrolment = offer(identifier, (1, [0, 1, 2], "left"))
    for pixels in (roi(2, 0), roi(2, 0) + 1):
        sample = identifier.read(pixels, cropped=True)
        crop = replace(sample.crop, landmarks=replace(sample.crop.landmarks, side="right"))
        enrolment.add(replace(sample, crop=crop))
    assert enrolment.save("Ada").palms_added == 1


def test_a_still_hand_under_changing_light_is_enrolled(identifier):
    enrolment = Enrolment(identifier)
    for light in (1, np.linspace(0.7, 1.1, 100)):
        enrolment.add(identifier.read(np.uint8(roi(1, 0) * light), cropped=True))
    enrolment.save("Ada")
    assert admitted(identifier, 1) == "Ada"


def test_one_frame_is_enough_but_two_that_disagree_are_not(identifier):
    with pytest.raises(EnrolmentRefusedError, match="2 different palms"):
        offer(identifier, (1, [0], "left"), (2, [0], "left")).save("Ada")
    assert enrol(identifier, "Ada", 1, [0]).frames_added == 1


@pytest.mark.parametrize(
    ("side", "at_reader", "palms"),
    [("right", False, 2), ("left", False, 1), (None, False, 1), (None, True, 2), ("left", True, 1)],
)
def test_a_second_palm_must_be_the_other_hand(identifier, side, at_reader, palms):
    hands = (1, [0, 1, 2], "left"), (2, [0, 1], side)
    assert offer(identifier, *hands, at_reader=at_reader).save("Ada").palms_added == palms
    assert (admitted(identifier, 2) == "Ada") == (palms == 2)


def test_the_other_hand_can_come_later_but_no_third(identifier):
    enrol(identifier, "Ada", 1, side="left")
    with pytest.raises(EnrolmentRefusedError, match="two agreeing frames"):
        enrol(identifier, "Ada", 2, [0], "right")
    assert enrol(identifier, "Ada", 2, side="right").palms_added == 1
    with pytest.raises(EnrolmentRefusedError, match="neither"):
        enrol(identifier, "Ada", 3, side="right")


def test_an_enrolled_palm_is_refused_under_another_name_even_if_disabled(identifier, store):
    enrol(identifier, "Ada", 1, side="left")
    store.people.change("Ada", enabled=False)
    with pytest.raises(EnrolmentRefusedError, match="already enrolled as Ada"):
        offer(identifier, (1, [2, 3, 4], "left"), (2, [0, 1], "right")).save("Bob")
    assert names(store) == ["Ada"]
    bob = offer(identifier, (2, [0, 1, 2], "right"), (1, [2, 3], "left")).save("Bob")
    assert (bob.palms_added, len(bob.left_out)) == (1, 2)


def test_fresh_frames_replace_old_ones_only_when_asked(identifier, store):
    assert enrol(identifier, "Ada", 1, range(MAX_FRAMES + 2)).frames_added == MAX_FRAMES
    fresh = offer(identifier, (1, [20, 21]))
    assert fresh.save("Ada", replace_old=False).frames_added == 0
    assert [fresh.save("ada").frames_added for _ in range(2)] == [2, 0]
    assert list(store.palms.frame_counts().values()) == [MAX_FRAMES]


def test_an_administrator_is_appointed_only_when_asked(identifier):
    saves = [offer(identifier, (1, [0])).save("Ada", admin=admin) for admin in (False, True, False)]
    assert [each.person.admin for each in saves] == [False, True, True]


def test_frames_offered_before_a_switch_of_model_are_read_again(identifier, store):
    enrolment = offer(identifier, (1, [0, 1]))
    identifier.recogniser.id = "switched"
    (palm,) = store.palms.of(enrolment.save("Ada").person)
    assert len(store.palms.templates(palm, "switched")) == 2
