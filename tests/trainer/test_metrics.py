import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import det_curve, roc_curve, top_k_accuracy_score

from trainer import metrics
from trainer.metrics import NO_SCORE, Trials


def random_trials(seed, palms=30, probes_each=4, separation=2.5, decimals=6):
    names = np.array([f"p{i:02d}" for i in range(palms)])
    probes = np.repeat(names, probes_each)
    scores = np.random.default_rng(seed).normal(size=(len(probes), palms))
    return Trials((scores + separation * (probes[:, None] == names)).round(decimals), probes, names)


def sklearn_rates(trials, weights=None):
    fmr, accepted, _ = roc_curve(
        trials.same_palm.ravel(),
        trials.scores.ravel(),
        sample_weight=weights,
        drop_intermediate=False,
    )
    return fmr, 1 - accepted


@pytest.mark.parametrize("decimals", [6, 1, 0])  # the last two are full of ties
@pytest.mark.parametrize("separation", [0, 2.5, 20])
def test_eer_and_fnmr_equal_scikit_learns(decimals, separation):
    trials = random_trials(1, separation=separation, decimals=decimals)
    fmr, fnmr = sklearn_rates(trials)
    assert trials.curve.eer == pytest.approx(np.maximum(fmr, fnmr).min())
    for limit in (0.1, 0.01, 0.001, 0):
        misses = trials.misses(trials.curve.threshold_at(limit))
        assert misses.value == pytest.approx(fnmr[fmr <= limit].min())


def test_curve_points_lie_on_scikit_learns_det_curve():
    trials = random_trials(2)
    fmr, fnmr, thresholds = det_curve(trials.same_palm.ravel(), trials.scores.ravel())
    _, ours, theirs = np.intersect1d(trials.curve.thresholds, thresholds, return_indices=True)
    assert len(ours) > 50
    assert trials.curve.fmr[ours] == pytest.approx(fmr[theirs])
    assert trials.curve.fnmr[ours] == pytest.approx(fnmr[theirs])


def test_an_unusable_probe_is_a_miss_and_no_impostor():
    genuine, impostor = [0.9, 0.8, 0.7, NO_SCORE], [0.1, 0.75, NO_SCORE, NO_SCORE]
    curve = metrics.error_curve(genuine, impostor)
    assert curve.fnmr.tolist() == [0.25, 0.5, 0.75, 1]
    assert curve.fmr.tolist() == [0.5, 0, 0, 0]
    assert metrics.error_curve([NO_SCORE], [NO_SCORE]).eer == 1


@pytest.mark.parametrize("count", [0, 1, 17, 150])
def test_binomial_bounds_equal_scipys(count):
    expected = binomtest(count, 150).proportion_ci(method="exact")
    assert metrics.binomial_bounds(count, 150) == pytest.approx(tuple(expected))


def test_errors_gathered_on_one_palm_widen_the_bounds():
    palms = np.repeat(np.arange(20), 10)
    gathered = metrics.rate_by_palm(palms == 0, palms)
    spread = metrics.rate_by_palm(np.arange(200) % 20 == 0, palms)
    assert gathered.count == spread.count == 10
    assert gathered.bounds[0] == 0 < spread.bounds[0]
    assert gathered.bounds[1] > spread.bounds[1]


def test_no_errors_seen_is_not_a_certainty():
    low, high = metrics.eer_bounds(random_trials(3, separation=20))
    assert (low, high) == (0, pytest.approx(1 - 0.025 ** (1 / 120)))


@pytest.mark.parametrize("separation", [0, 2.5])
def test_each_resampled_eer_equals_scikit_learns_with_palms_as_weights(separation):
    trials = random_trials(4, separation=separation, decimals=2)
    probes, references = trials.palm_numbers
    for eer, drawn in zip(
        metrics.resampled_eers(trials)[:10], metrics._draw_palms(30), strict=False
    ):
        weights = drawn[probes, None] * np.where(trials.same_palm, 1, drawn[references])
        assert eer == pytest.approx(np.maximum(*sklearn_rates(trials, weights.ravel())).min())


def test_rank_one_equals_scikit_learns():
    trials = random_trials(5)
    refused = metrics.identification(trials, NO_SCORE).owners_refused
    top = top_k_accuracy_score(trials.probe_palms, trials.scores, k=1)
    assert 1 - refused.value == pytest.approx(top)


def test_open_set_identification_counts_each_outcome():
    scores = [
        [0.9, 0.1],  # admitted
        [0.4, 0.1],  # refused
        [0.6, 0.8],  # taken for b
        [NO_SCORE, NO_SCORE],  # unusable
        [0.7, 0.2],  # never enrolled, and accepted
    ]
    trials = Trials(np.array(scores), np.array(list("aaaac")), np.array(list("ab")))
    found = metrics.identification(trials, 0.5)
    rates = found.owners_refused, found.taken_for_another, found.strangers_accepted
    assert [(rate.count, rate.total) for rate in rates] == [(3, 4), (1, 4), (2, 4)]
    assert metrics.identification_threshold(trials, 0) == 0.9
