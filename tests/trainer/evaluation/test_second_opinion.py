from tests.device.storage.readers import roi
from trainer.evaluation.scoring import Reading
from trainer.evaluation.second_opinion import second_opinion


def doubts(filed_under):
    """`filed_under` moves frames, given as (palm, seed), to another palm's folder."""
    visits = (
        [
            Reading(str(filed_under.get((palm, seed), palm)), f"{palm}-{seed}", roi=roi(palm, seed))
            for palm in range(8)
            for seed in seeds
        ]
        for seeds in ((10, 11, 12), (20, 21, 22))
    )
    return {doubt.frame.name: doubt.resembles for doubt in second_opinion(*visits)}


def test_rightly_filed_frames_raise_no_doubt():
    assert doubts({}) == {}


def test_misfiled_frames_of_either_visit_are_traced_to_their_palm():
    assert doubts({(1, 10): 2, (5, 21): 6}) == {"1-10": "1", "5-21": "5"}


def test_swapped_visits_cannot_vouch_for_themselves():
    swapped = {(palm, seed): 7 - palm for palm in (3, 4) for seed in (20, 21, 22)}
    found = doubts(swapped)
    assert all(found[f"{palm}-{seed}"] == str(palm) for palm, seed in swapped)
    assert {name[0] for name in found} == {"3", "4"}
