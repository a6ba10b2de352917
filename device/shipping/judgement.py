"""Whether a model may serve this door, and with what calibration.

A fault that the current model shares, such as an owner whose stored frames never agreed, is not
held against the new one: it would block every update. No message names a person, since the holder
of a deploy key reads them.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from device.errors import PalmlatchError
from device.recognition.calibration import (
    DEFAULT_FALSE_ACCEPT_RATE,
    FRAMES_PER_PRESENTATION,
    LEAST_STRANGERS,
    REFERENCE,
    TAIL_SHARE,
    Calibration,
    fit_calibration,
)
from device.recognition.model import Model
from device.recognition.pipeline import Recogniser
from device.shipping.cohorts import Population, Scores, Strangers, best_score
from device.storage.palms import Palm


def measured_calibration(stranger_scores: Sequence[float]) -> Calibration:
    """The fit, less one standard error of its scale.

    A threshold lies a dozen scales beyond the data, so the luck of a few scores would refuse
    owners. The allowance vanishes as scores grow in number.
    """
    fit = fit_calibration(stranger_scores)
    error = 1 / math.sqrt(len(stranger_scores) * TAIL_SHARE)
    return Calibration(fit.tail_start, fit.tail_scale / (1 + error))


class Judge:
    """`calibration` starts as the stricter of the bundle's and the reference, and only tightens."""

    def __init__(
        self, candidate: Model, current: Model, false_accept_rate: float, palms: int
    ) -> None:
        self.calibration = REFERENCE.stricter(candidate.calibration)
        self._candidate = Recogniser.for_model(candidate)
        self._current = Recogniser.for_model(current)
        self._current_calibration = current.calibration
        self._false_accept_rate = false_accept_rate
        self._palms = palms

    def calibrate(self, population: Population, scores: Scores) -> None:
        strangers = self._told_apart_now(population, scores.strangers)
        if len(strangers) >= LEAST_STRANGERS:
            self.calibration = self.calibration.stricter(measured_calibration(strangers))

    def weigh_strangers(self, population: Population, pairs: Iterable[Strangers]) -> None:
        limit = self._beyond_chance(population, self.calibration)
        if confused := self._told_apart_now(population, (p for p in pairs if p.score >= limit)):
            raise PalmlatchError(
                f"it takes one person for another among {population.name} "
                f"(score {confused[0]:.3f}, threshold {limit:.3f})"
            )

    def weigh_owners(self, population: Population, scores: Scores) -> int:
        """How many palms it loses, if they are few enough."""
        threshold = self.threshold(self.calibration)
        allowed = int(population.lost_share * len(scores.owners))
        lost = 0
        for palm, score in scores.owners.items():
            if not score >= threshold and self._lost(population, palm):
                population.note_lost(palm)
                lost += 1
            if lost > allowed:
                raise PalmlatchError(
                    f"it would lock out owners: at the threshold it needs ({threshold:.3f}), it "
                    f"loses at least {lost} of {population.name} ({len(scores.owners)} tried)"
                )
        return lost

    def threshold(self, calibration: Calibration) -> float:
        return calibration.threshold(self._false_accept_rate, self._palms, FRAMES_PER_PRESENTATION)

    def _beyond_chance(self, population: Population, calibration: Calibration) -> float:
        """The door's threshold, unless its setting is so lax that some pair would pass by luck."""
        rate = min(self._false_accept_rate, DEFAULT_FALSE_ACCEPT_RATE)
        return calibration.threshold(rate, len(population.palms), FRAMES_PER_PRESENTATION)

    def _told_apart_now(self, population: Population, pairs: Iterable[Strangers]) -> list[float]:
        """Their scores, highest first, without leading pairs that the current model confuses."""
        ranked = sorted(pairs, key=lambda pair: -pair.score)
        kept = dropwhile(lambda pair: self._confused_now(population, pair), ranked)
        return [pair.score for pair in kept]

    def _confused_now(self, population: Population, pair: Strangers) -> bool:
        probes = population.templates(pair.probe, self._current)
        enrolled = population.templates(pair.enrolled, self._current)
        if not probes or not enrolled:
            return True  # removed meanwhile
        limit = self._beyond_chance(population, self._current_calibration)
        return best_score(probes[-1], enrolled) >= limit

    def _lost(self, population: Population, palm: Palm) -> bool:
        """One marginal frame loses nobody, so every frame is tried against the palm's others."""

        def matching_frames(recogniser: Recogniser, calibration: Calibration) -> int:
            frames = population.templates(palm, recogniser)
            return sum(
                best_score(probe, frames[:index] + frames[index + 1 :])
                >= self.threshold(calibration)
                for index, probe in enumerate(frames)
                if len(frames) > 1
            )

        before = matching_frames(self._current, self._current_calibration)
        return 2 * matching_frames(self._candidate, self.calibration) < before
