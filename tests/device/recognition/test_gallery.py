import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from device.recognition import gallery as gallery_module
from device.recognition.agreement import agreeing
from device.recognition.gallery import Gallery
from device.recognition.template import Template
from device.simulation.interference import SEVERE
from tests.device.recognition.samples import MODEL, RECOGNISER, THRESHOLD, frame, template


def gallery_of(identities):
    gallery = Gallery()
    for identity in identities:
        gallery.add(str(identity), [template(identity, shot) for shot in range(2)])
    return gallery


def test_an_empty_gallery_finds_nobody():
    assert Gallery().search(template(0, 0)) == []
    assert Gallery().scores(template(0, 0)) == {}


def test_the_shortlist_finds_the_owner_with_the_exhaustive_score(monkeypatch):
    monkeypatch.setattr(gallery_module, "PAGE", 7)
    gallery = gallery_of(range(40))
    for identity in range(0, 40, 5):
        best, *others = gallery.search(template(identity, 2))
        exhaustive = gallery.frame_scores(template(identity, 2))[str(identity)]
        assert (best.palm_id, best.frame) == (str(identity), exhaustive.argmax())
        assert best.score == pytest.approx(exhaustive.max(), abs=1e-3)
        assert best.score > THRESHOLD > max(other.score for other in others)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), max_size=12))
def test_any_changes_leave_what_a_fresh_gallery_would_hold(changes):
    gallery, expected = Gallery(), {}
    for identity, frames in changes:
        if frames:
            expected[str(identity)] = [template(identity, shot) for shot in range(frames)]
            gallery.add(str(identity), expected[str(identity)])
        elif expected.pop(str(identity), None):
            gallery.remove(str(identity))
    fresh = Gallery()
    for palm_id, templates in expected.items():
        fresh.add(palm_id, templates)
    found, wanted = (each.frame_scores(template(2, 3)) for each in (gallery, fresh))
    assert found.keys() == wanted.keys()
    for palm_id in wanted:
        assert found[palm_id] == pytest.approx(wanted[palm_id], abs=1e-3)


def test_a_removed_palm_leaves_no_bytes_behind():
    gallery = gallery_of(range(3))
    gallery.remove("2")
    gallery.remove("0")
    memory = b"".join(page.tobytes() for page in gallery._pages + gallery._keys)
    assert [template(identity, 1).to_bytes() in memory for identity in range(3)] == [0, 1, 0]
    assert template(0, 1).record["key"].tobytes() not in memory


def test_a_template_survives_its_bytes():
    stored = Template.from_bytes(template(0, 0).to_bytes())
    assert stored.record == template(0, 0).record


def test_the_largest_group_of_one_palm_agrees():
    offered = [template(1, 0), template(2, 0), template(3, 0), template(2, 1), template(2, 2)]
    assert agreeing(offered, MODEL.calibration) == [1, 3, 4]
    assert agreeing(offered[:3], MODEL.calibration) == [0]


def test_frames_behind_heavy_grime_do_not_agree():
    rng = np.random.default_rng(0)
    dirty = (SEVERE["fine grime 15 %"](frame(1, shot), rng) for shot in range(3))
    assert agreeing([RECOGNISER.read(each).template for each in dirty], MODEL.calibration) == [0]
