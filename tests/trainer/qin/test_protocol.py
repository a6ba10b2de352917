from itertools import combinations

import numpy as np

from trainer.metrics import NO_SCORE
from trainer.qin.matcher import Matcher
from trainer.qin.protocol import RoiSet

MATCHER = Matcher(10, 2)


def four_frames_each(palms, rng):
    maps = rng.random((4 * palms, 10, 10)) < 0.5
    names = np.repeat([f"palm {n}" for n in range(palms)], 4)
    return RoiSet(list(maps), names, np.tile([True, True, False, False], palms)), maps


def test_a_later_frame_scores_its_best_against_each_palms_first_visit(rng):
    rois, maps = four_frames_each(3, rng)
    result = rois.verify(maps, MATCHER)
    expected = [
        [
            -MATCHER.distances(maps, [(first, probe), (first + 1, probe)]).min()
            for first in (0, 4, 8)
        ]
        for probe in (2, 3, 6, 7, 10, 11)
    ]
    assert result.across_visits.scores.tolist() == expected
    own = [pair for first in (0, 4, 8) for pair in combinations(range(first, first + 4), 2)]
    assert result.own_pairs.tolist() == (-MATCHER.distances(maps, own)).tolist()
    assert len(result.strangers_pairs) == 6 * 4


def test_a_frame_without_a_palm_is_a_miss_and_never_an_impostor(rng):
    rois, maps = four_frames_each(3, rng)
    rois.rois[2] = None
    result = rois.verify(maps, MATCHER)
    assert (result.across_visits.genuine == NO_SCORE).tolist() == [True] + [False] * 5
    assert len(result.across_visits.impostor) == 5 * 2
    assert np.sum(result.own_pairs == NO_SCORE) == 3


def test_strangers_meet_only_within_groups(rng):
    rois, maps = four_frames_each(30, rng)
    trials = rois.verify(maps, MATCHER).across_visits
    assert (trials.genuine > NO_SCORE).sum() == 60
    assert len(trials.impostor) == 60 * 14
