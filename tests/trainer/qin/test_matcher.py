from itertools import product

import numpy as np
import pytest

from trainer.qin.matcher import AS_PRINTED, Matcher


def equation_10(expanded, probe, shift):
    rows, columns = probe.shape
    found = []
    for m, n in product(range(2 * shift + 1), repeat=2):
        window = expanded[m : m + rows, n : n + columns]
        inside = window != -1
        if inside.any():
            found.append(int((window != probe)[inside].sum()) / int(inside.sum()))
    return min(found)


def equation_12(enrolled, probe, matcher):
    block, shift = matcher.block_px, matcher.shift_px
    whole = np.pad(enrolled.astype(int), shift, constant_values=-1)
    starts = [range(n % block // 2, n - block + 1, block) for n in probe.shape]
    total = 0
    for top, left in product(*starts):
        place = np.s_[top : top + block, left : left + block]
        if matcher.over_neighbours:
            expanded = whole[top : top + block + 2 * shift, left : left + block + 2 * shift]
        else:
            expanded = np.pad(enrolled[place].astype(int), shift, constant_values=-1)
        total += equation_10(expanded, probe[place], shift)
    return total / (len(starts[0]) * len(starts[1]))


@pytest.mark.parametrize(
    "matcher",
    [
        AS_PRINTED,
        Matcher(100, 9),
        Matcher(33, 4),
        Matcher(70, 0),
        Matcher(24, 24),
        Matcher(50, 11, over_neighbours=True),
        Matcher(30, 5, over_neighbours=True),
    ],
    ids=str,
)
def test_distances_equal_the_equations_exactly(matcher):
    maps = np.random.default_rng(0).random((4, 100, 100)) < 0.35
    maps[2] = np.roll(maps[0], (3, -7), (0, 1)) ^ (maps[1] & maps[3])
    maps[3] = False
    pairs = [(0, 1), (2, 0), (1, 1), (3, 0)]
    expected = [equation_12(maps[e], maps[f], matcher) for e, f in pairs]
    assert matcher.distances(maps, pairs).tolist() == expected


def test_a_shift_within_reach_costs_nothing_and_one_beyond_it_is_a_stranger():
    pattern = np.random.default_rng(1).random((100, 100)) < 0.5
    maps = np.array([np.roll(pattern, shift, axis=1) for shift in (0, 30, 31)])
    within, beyond = AS_PRINTED.distances(maps, [(0, 1), (0, 2)])
    assert within == 0
    assert beyond > 0.35


def test_no_pairs_give_no_distances():
    assert AS_PRINTED.distances(np.zeros((1, 100, 100), bool), []).shape == (0,)
