"""Scoring palms against each other under one model, a cohort at a time.

Each palm's newest frame is the probe. Comparing it only within its cohort keeps the time in
proportion to the number of palms, and the memory flat.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from device.enrolment import spread
from device.identification import Identifier, with_templates
from device.recognition.crop import crop_from_roi
from device.recognition.gallery import Gallery
from device.recognition.model import Model
from device.recognition.pipeline import Recogniser
from device.recognition.template import Template
from device.shipping.network_checks import FIRST_IDENTITY
from device.simulation.hands import synthetic_roi
from device.storage.audit import Kind
from device.storage.palms import DamagedPalmError, Frame, Palm
from device.storage.store import Store

COHORT_PALMS = 40
# Cohorts shrink on a large reader, which has scores enough for a tail without them.
_SMALLEST_COHORT, _ENOUGH_STRANGERS = 12, 12_000
_MOST_SEARCHES = 200
_MOST_THREADS = 4
_SYNTHETIC_FRAMES = 3

Templates = dict[Palm, list[Template]]


class Strangers(NamedTuple):
    score: float
    probe: Palm
    enrolled: Palm  # of another person


@dataclass
class Scores:
    owners: dict[Palm, float] = field(default_factory=dict)  # of palms with two frames or more
    strangers: list[Strangers] = field(default_factory=list)


class BuiltInPalms:
    """Synthetic palms, the same on every reader."""

    name = "the built-in palms"
    lost_share = 0.1  # a model fitted to a real camera need not be at its best on these

    def __init__(self) -> None:
        identities = map(str, range(FIRST_IDENTITY, FIRST_IDENTITY + COHORT_PALMS))
        self.palms = [Palm(identity, identity, None) for identity in identities]

    def derive(self, palms: Sequence[Palm], recogniser: Recogniser) -> Templates:
        return {palm: self.templates(palm, recogniser) for palm in palms}

    def templates(self, palm: Palm, recogniser: Recogniser) -> list[Template]:
        rois = (synthetic_roi(int(palm.id), seed) for seed in range(_SYNTHETIC_FRAMES))
        return [recogniser.reread(crop_from_roi(roi)) for roi in rois]

    def note_lost(self, palm: Palm) -> None:
        """It is nobody's."""


class EnrolledPalms:
    """The reader's own. One that is removed meanwhile, or does not decrypt, has no templates."""

    name = "the enrolled palms"
    lost_share = 0.01  # so none, on a reader with under a hundred

    def __init__(self, store: Store) -> None:
        self._store = store
        self.palms = store.palms.all()

    def derive(self, palms: Sequence[Palm], recogniser: Recogniser) -> Templates:
        """Also stores the templates, so that the door finds them ready at the switch."""
        frames = {palm: self._frames(palm, recogniser) for palm in palms}
        with self._store.vault.writing():
            for palm, derived in frames.items():
                self._store.palms.cache_templates(palm, derived)
        return {palm: _templates(derived, recogniser) for palm, derived in frames.items()}

    def templates(self, palm: Palm, recogniser: Recogniser) -> list[Template]:
        return _templates(self._frames(palm, recogniser), recogniser)

    def note_lost(self, palm: Palm) -> None:
        """In the log, which a deploy key cannot read."""
        if person := self._store.people.get(palm.person_id):
            detail = f"{palm.hand} fails under the model on trial; enrol fresh frames"
            self._store.log.record_change([person.event(Kind.MODEL, detail)])

    def _frames(self, palm: Palm, recogniser: Recogniser) -> list[Frame]:
        try:
            return with_templates(self._store.palms.frames(palm), recogniser)
        except DamagedPalmError:
            return []


Population = BuiltInPalms | EnrolledPalms


def score_population(
    population: Population, model: Model, progress: Callable[[int, int], object]
) -> Scores:
    """On every core: the network, OpenCV and numpy all work outside Python's lock."""
    palms = population.palms
    size = min(COHORT_PALMS, max(_SMALLEST_COHORT, _ENOUGH_STRANGERS // max(len(palms), 1)))
    count = -(-len(palms) // size)
    cohorts = [palms[i * len(palms) // count : (i + 1) * len(palms) // count] for i in range(count)]

    def score(cohort: Sequence[Palm]) -> Scores:
        return _score_cohort(population.derive(cohort, Recogniser.for_model(model)))

    total, done = Scores(), 0
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for cohort, scores in zip(cohorts, pool.map(score, cohorts), strict=True):
            total.owners |= scores.owners
            total.strangers += scores.strangers
            progress(done := done + len(cohort), len(palms))
    finally:
        pool.shutdown(cancel_futures=True)
    return total


def closest_strangers(identifier: Identifier) -> Iterator[Strangers]:
    """What the door's own search finds among all palms, for a spread of them as probes."""
    palms = {
        palm.id: palm for palm in identifier.store.palms.all() if palm.id in identifier.gallery
    }
    for palm in spread(list(palms.values()), _MOST_SEARCHES):
        for probe in identifier.templates(palm)[-1:]:
            for match in identifier.gallery.search(probe):
                if (other := palms.get(match.palm_id)) and other.person_id != palm.person_id:
                    yield Strangers(match.score, palm, other)


def best_score(probe: Template, enrolled: Sequence[Template]) -> float:
    gallery = Gallery()
    gallery.add("", enrolled)
    return gallery.scores(probe)[""]


def _score_cohort(templates: Templates) -> Scores:
    palms = {palm.id: palm for palm in templates if templates[palm]}
    gallery, scores = Gallery(), Scores()
    for palm in palms.values():
        gallery.add(palm.id, templates[palm])
    for palm in palms.values():
        for other_id, by_frame in gallery.frame_scores(templates[palm][-1]).items():
            if palms[other_id].person_id != palm.person_id:
                scores.strangers.append(Strangers(float(by_frame.max()), palm, palms[other_id]))
            elif other_id == palm.id and len(by_frame) > 1:
                scores.owners[palm] = float(by_frame[:-1].max())
    return scores


def _templates(frames: Sequence[Frame], recogniser: Recogniser) -> list[Template]:
    return [Template.from_bytes(frame.templates[recogniser.id]) for frame in frames]
