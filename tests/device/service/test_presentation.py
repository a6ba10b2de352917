import pytest

from device.door import events
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable
from device.service.presentation import Presentation

MIDDLE, CORNER = Landmarks((380, 290), 0, 160), Landmarks((60, 40), 0, 60)
UNUSABLE = {"_": Unusable.NO_HAND, "f": Unusable.TOO_FAR, "w": Unusable.NO_FINGERS}
WORDS = {
    events.PalmMatched: "admitted",
    events.PalmRefused: "refused",
    events.HandUnreadable: "unusable",
}


def play(looks):
    """A character a look: nothing (.), an owner (O), a stranger (S), clutter like a palm (C)."""
    told = []
    presentation = Presentation(told.append)
    for look in "." + looks:
        if look == ".":
            sight = presentation.saw_nothing()
        elif look in UNUSABLE:
            sight = presentation.saw_unusable(UNUSABLE[look])
        else:
            if not presentation.saw_palm(CORNER if look == "C" else MIDDLE):
                continue
            if look == "O":
                sight = presentation.answer(events.PalmMatched(0))
            else:
                sight = presentation.unmatched(events.PalmRefused("unknown"))
    return " ".join(WORDS[type(event)] for event in told if type(event) in WORDS), sight


@pytest.mark.parametrize(
    ("looks", "answers"),
    [
        ("O", "admitted"),
        ("ffSSO", "admitted"),
        ("SSSO", "refused"),  # three frames at most
        ("S.S.", "refused refused"),  # withdrawing early does not escape the count
        ("OOOfffO_OCOOO", "admitted"),  # nor does wavering unlock again
        ("O.O", "admitted admitted"),
        ("O__O", "admitted admitted"),
        ("ff.", ""),
        ("fff.", "unusable"),
        ("f" * 500 + "O", "unusable admitted"),
        ("w" * 24 + "f" + "w" * 500, "unusable unusable"),  # advice ends, though clutter stays
        ("O" + "w" * 8 + "O", "admitted admitted"),  # a cobweb is not the hand staying
        ("CCCCCCOO", "refused admitted"),
        ("w" * 24 + "Cwwwwww" * 20 + "O", "unusable admitted"),  # and it starts no pause
        ("w" * 24 + "SSS", "unusable refused"),
        ("w" * 24 + "SSw" + "O" * 8, "unusable"),  # tries that go uncounted cost time
    ],
)
def test_each_presentation_has_one_answer(looks, answers):
    assert play(looks)[0] == answers


def test_something_that_never_becomes_a_palm_is_only_watched():
    assert play("w" * 5)[1].pressing
    assert not play("w" * 30)[1].pressing
    assert play("w" * 30 + "f")[1].pressing
