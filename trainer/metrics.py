"""Biometric error rates, with their counts and 95 % confidence bounds.

Higher scores are closer, and a score at or above the threshold is accepted. A comparison that
could not be made is NO_SCORE. For the probe's own palm that is a miss at every threshold; against
other palms it is not counted, so that refusing frames never improves the false match rate.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

Scores = NDArray[np.floating[Any]]
Bounds = tuple[float, float]

NO_SCORE = -np.inf
TAILS = (0.025, 0.975)
# Models are compared on three rates. At 95 % each, one equal pair in ten seemed to differ.
CHANGE_TAILS = (0.005, 0.995)
RESAMPLES = 1000


@dataclass(frozen=True)
class Trials:
    """Every probe scored against every reference: a palm, or one enrolled frame."""

    scores: Scores  # probes × references
    probe_palms: NDArray[np.str_]
    reference_palms: NDArray[np.str_]

    @cached_property
    def palm_numbers(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The probes' and the references' palms, numbered from 0 in the order of their names."""
        names = np.concatenate([self.probe_palms, self.reference_palms])
        numbers = np.unique(names, return_inverse=True)[1]
        return numbers[: len(self.probe_palms)], numbers[len(self.probe_palms) :]

    @cached_property
    def same_palm(self) -> NDArray[np.bool_]:
        probes, references = self.palm_numbers
        return probes[:, None] == references

    @cached_property
    def genuine(self) -> Scores:
        return self.scores[self.same_palm]

    @cached_property
    def impostor(self) -> Scores:
        return self.scores[~self.same_palm & (self.scores > NO_SCORE)]

    @cached_property
    def curve(self) -> "ErrorCurve":
        return error_curve(self.genuine, self.impostor)

    def misses(self, threshold: float) -> "Rate":
        palms = self.probe_palms[np.nonzero(self.same_palm)[0]]
        return rate_by_palm(self.genuine < threshold, palms)


@dataclass(frozen=True)
class ErrorCurve:
    """The corners of the DET curve, by rising threshold. ROC is `1 - fnmr` against `fmr`."""

    thresholds: Scores
    fmr: Scores
    fnmr: Scores

    @property
    def eer(self) -> float:
        """The least, over thresholds, of the larger of FMR and FNMR."""
        return float(np.maximum(self.fmr, self.fnmr).min())

    @property
    def eer_threshold(self) -> float:
        return float(self.thresholds[np.maximum(self.fmr, self.fnmr).argmin()])

    def threshold_at(self, fmr: float) -> float:
        """The threshold with the fewest misses among those whose FMR is at most `fmr`."""
        return float(self.thresholds[np.argmax(self.fmr <= fmr)])


def error_curve(genuine: ArrayLike, impostor: ArrayLike) -> ErrorCurve:
    owners, strangers = np.sort(genuine, axis=None), np.sort(impostor, axis=None)
    strangers = strangers[np.count_nonzero(strangers == NO_SCORE) :]
    thresholds = _thresholds(owners)
    false_matches = len(strangers) - np.searchsorted(strangers, thresholds)
    misses = np.searchsorted(owners, thresholds)
    return ErrorCurve(thresholds, false_matches / max(len(strangers), 1), misses / len(owners))


def _thresholds(genuine: Scores) -> Scores:
    # Any other threshold can rise to the next genuine score without one more miss.
    return np.append(np.unique(genuine[genuine > NO_SCORE]), genuine.dtype.type(np.inf))


@dataclass(frozen=True)
class Rate:
    value: float
    count: int
    total: int
    bounds: Bounds

    @property
    def cells(self) -> tuple[str, str, str]:
        """Rate, count and bounds, for a table."""
        return percent(self.value), f"{self.count} of {self.total}", span(self.bounds)

    def __str__(self) -> str:
        return "{}, {} (95 % bounds {})".format(*self.cells)


def span(bounds: Bounds) -> str:
    return " to ".join(map(percent, bounds))


def percent(share: float) -> str:
    """Three significant figures, so that a rare error never shows as 0."""
    return np.format_float_positional(100 * share, 3, fractional=False, trim="-") + " %"


def binomial_bounds(count: float, total: int) -> Bounds:
    """Clopper and Pearson's exact interval, which takes the trials to be independent."""
    low = betaincinv(count, total - count + 1, TAILS[0]) if count > 0 else 0.0
    high = betaincinv(count + 1, total - count, TAILS[1]) if count < total else 1.0
    return float(low), float(high)


def rate_by_palm(happened: ArrayLike, palms: ArrayLike) -> Rate:
    """How often something happened, given whether it did in each trial and that trial's palm."""
    events = np.asarray(happened, bool)
    if not events.size:
        return Rate(0.0, 0, 0, (0.0, 1.0))
    count = int(events.sum())
    bounds = _wider(_resampled_means(events, palms), binomial_bounds(count, events.size))
    return Rate(count / events.size, count, events.size, bounds)


def rate_change_bounds(now: ArrayLike, before: ArrayLike, palms: ArrayLike) -> Bounds:
    """99 % bounds on the change in how often something happened, over the same trials."""
    return _middle(_resampled_means(np.subtract(now, before, dtype=float), palms), CHANGE_TAILS)


def _resampled_means(values: ArrayLike, palms: ArrayLike) -> list[float]:
    numbers = np.unique(np.asarray(palms), return_inverse=True)[1]
    sums, totals = np.bincount(numbers, np.asarray(values)), np.bincount(numbers)
    return [float(drawn @ sums / (drawn @ totals)) for drawn in _draw_palms(len(totals))]


def eer_bounds(trials: Trials) -> Bounds:
    owners = len(trials.genuine)
    return _wider(resampled_eers(trials), binomial_bounds(trials.curve.eer * owners, owners))


def eer_change_bounds(new: Trials, old: Trials) -> Bounds:
    """99 % bounds on new EER minus old. Both cover the same palms, which are drawn in pairs."""
    return _middle(resampled_eers(new) - resampled_eers(old), CHANGE_TAILS)


def resampled_eers(trials: Trials) -> Scores:
    """The EER of each bootstrap draw of whole palms; the draws depend only on their number."""
    probes, references = trials.palm_numbers
    palms = max(probes.max(), references.max()) + 1
    compared = ~trials.same_palm & (trials.scores > NO_SCORE)
    pair_counts = np.zeros((palms, palms), np.float32)
    for palm, row in zip(probes, compared, strict=True):
        pair_counts[palm] += np.bincount(references[row], minlength=palms)
    order = np.argsort(trials.genuine)
    owner_palms = probes[np.nonzero(trials.same_palm)[0]][order]
    curve = trials.curve

    # Summing every stranger for every draw would take hours on a large set. Only the closest
    # matter: those above the thresholds at which the two error rates cross.
    fmr_limit = 2 * curve.eer + 1e-3
    while True:
        thresholds = curve.thresholds[curve.fmr <= fmr_limit]
        rows, columns = np.nonzero(compared & (trials.scores >= thresholds[0]))
        passed = np.searchsorted(thresholds, trials.scores[rows, columns], side="right") - 1
        first, second = probes[rows], references[columns]
        missed = np.searchsorted(trials.genuine[order], thresholds)
        eers = []
        for drawn in _draw_palms(palms):
            misses = np.append(0, np.cumsum(drawn[owner_palms], dtype=float))
            fnmr = misses[missed] / max(misses[-1], 1)
            matches = np.bincount(passed, drawn[first] * drawn[second], len(thresholds))
            fmr = np.cumsum(matches[::-1])[::-1] / max(float(drawn @ pair_counts @ drawn), 1)
            if fmr[0] < fnmr[0] and len(thresholds) < len(curve.thresholds):
                break
            eers.append(np.maximum(fmr, fnmr).min())
        else:
            return np.array(eers)
        fmr_limit *= 2


def _draw_palms(palms: int) -> Iterator[NDArray[np.float32]]:
    """How many times each palm is drawn. A palm's frames fail together, so they go together."""
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES):
        yield np.bincount(random.integers(palms, size=palms), minlength=palms).astype(np.float32)


def _middle(resampled: ArrayLike, tails: Bounds) -> Bounds:
    low, high = np.quantile(np.asarray(resampled), tails)
    return float(low), float(high)


def _wider(resampled: ArrayLike, exact: Bounds) -> Bounds:
    # A bootstrap alone would call "no errors seen" a certainty.
    low, high = _middle(resampled, TAILS)
    return min(low, exact[0]), max(high, exact[1])


@dataclass(frozen=True)
class Identification:
    """One-to-many decisions at a threshold, as the door takes them."""

    owners_refused: Rate  # not admitted as themselves, for whatever reason
    taken_for_another: Rate
    strangers_accepted: Rate  # each usable probe again, with its own palm out of the gallery


def best_scores(trials: Trials) -> tuple[Scores, Scores]:
    """Each probe's best score against its own palm, and against any other."""
    own = trials.scores.max(axis=1, where=trials.same_palm, initial=NO_SCORE)
    other = trials.scores.max(axis=1, where=~trials.same_palm, initial=NO_SCORE)
    return own, other


def admitted(trials: Trials, threshold: float) -> NDArray[np.bool_]:
    """Whether each probe is let in as its own palm."""
    own, other = best_scores(trials)
    return (own >= threshold) & (own > other)


def identification(trials: Trials, threshold: float) -> Identification:
    own, other = best_scores(trials)
    owner, stranger = trials.same_palm.any(axis=1), other > NO_SCORE
    mistaken = (other >= threshold) & (other >= own) & stranger
    return Identification(
        rate_by_palm(~admitted(trials, threshold)[owner], trials.probe_palms[owner]),
        rate_by_palm(mistaken[owner], trials.probe_palms[owner]),
        rate_by_palm(other[stranger] >= threshold, trials.probe_palms[stranger]),
    )


def identification_threshold(trials: Trials, stranger_rate: float) -> float:
    """The threshold that refuses fewest owners while accepting at most this share of strangers."""
    own, other = best_scores(trials)
    return error_curve(own, other).threshold_at(stranger_rate)
