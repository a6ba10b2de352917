"""Frame to decision: the one path that the service, `identify` and `bench` all take."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from device.door.access import Refusal
from device.recognition.arrays import Grey
from device.recognition.calibration import DEFAULT_FALSE_ACCEPT_RATE, FRAMES_PER_PRESENTATION
from device.recognition.crop import Crop
from device.recognition.gallery import Gallery, Match
from device.recognition.model import Model
from device.recognition.pipeline import Recogniser, Sample
from device.recognition.template import Template
from device.recognition.unusable import Unusable
from device.shipping.starting import start_active_model
from device.storage.database import StorageError
from device.storage.palms import DamagedPalmError, Frame, Palm
from device.storage.people import Person
from device.storage.store import Store

Progress = Callable[[int, int], object]  # palms loaded, of how many

_BATCH = 50  # palms read in one transaction


class Outcome(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    UNUSABLE = "unusable"


@dataclass(frozen=True)
class Decision:
    """Only `admitted` opens a door: someone who matches may still be refused by their rules."""

    reason: Unusable | Refusal | None
    recogniser_id: str
    threshold: float | None = None
    sample: Sample | None = None
    match: Match | None = None  # the closest palm, even if under the threshold
    person: Person | None = None

    @property
    def admitted(self) -> bool:
        return self.person is not None and self.reason is None

    @property
    def outcome(self) -> Outcome:
        if self.person:
            return Outcome.MATCH
        return Outcome.UNUSABLE if isinstance(self.reason, Unusable) else Outcome.NO_MATCH

    @property
    def score(self) -> float | None:
        return self.match.score if self.match else None

    @property
    def summary(self) -> str:
        verdict = self.outcome.replace("_", " ")
        if self.person:
            verdict = self.person.name + (f", but refused: {self.reason}" if self.reason else "")
        if self.score is None:
            return f"{verdict}: {self.reason}"
        return f"{verdict} (score {self.score:.3f}, threshold {self.threshold:.3f})"


def with_templates(frames: Sequence[Frame], recogniser: Recogniser) -> list[Frame]:
    """The frames, with templates derived anew from their crops."""
    templates = (recogniser.reread(Crop.from_bytes(frame.crop)) for frame in frames)
    return [
        replace(frame, templates={recogniser.id: template.to_bytes()})
        for frame, template in zip(frames, templates, strict=True)
    ]


class Identifier:
    """Keeps a gallery in step with the store and its active model. Not thread-safe.

    Faults of the store or the model raise `PalmlatchError`, and the next call tries again.
    """

    model: Model
    recogniser: Recogniser
    gallery: Gallery

    def __init__(
        self,
        store: Store,
        false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE,
        *,
        model: Model | None = None,
        progress: Progress = lambda loaded, total: None,
    ) -> None:
        """Given a `model`, it keeps to that one, and caches its templates beside the others."""
        self.store = store
        self.false_accept_rate = false_accept_rate
        self.damaged: dict[str, str] = {}  # why each palm that does not decrypt is left out
        self._fixed_model = model
        self._progress = progress
        self._source: object = None
        self._bookmark: int | None = None
        self._owners: dict[str, str] = {}
        self.refresh()

    @property
    def threshold(self) -> float:
        return self.threshold_among(len(self.gallery))

    def threshold_among(self, palms: int, frames_tried: int = FRAMES_PER_PRESENTATION) -> float:
        return self.model.calibration.threshold(self.false_accept_rate, palms, frames_tried)

    def identify(
        self,
        frame: Grey,
        now: datetime | None,
        *,
        cropped: bool = False,
        exposure_us: int | None = None,
    ) -> Decision:
        """`now` is the local time, or None while the clock cannot be trusted."""
        sample = self.read(frame, cropped=cropped, exposure_us=exposure_us)
        if isinstance(sample, Unusable):
            return Decision(sample, self.recogniser.id)
        return self.decide(sample, now)

    def read(
        self, frame: Grey, *, cropped: bool = False, exposure_us: int | None = None
    ) -> Sample | Unusable:
        """The first half of `identify`. It catches up with the store first."""
        self.refresh()
        return self.recogniser.read(frame, cropped, exposure_us)

    def decide(self, sample: Sample, now: datetime | None) -> Decision:
        """The second half, for the sample that `read` has just given."""
        match = next(iter(self.gallery.search(sample.template)), None)
        threshold = self.threshold
        # The person is read afresh, so a rule changed a moment ago already holds.
        person = self._owner(match.palm_id) if match and match.score >= threshold else None
        reason = person.rules.refusal(now) if person else Refusal.UNKNOWN_PALM
        return Decision(reason, self.recogniser.id, threshold, sample, match, person)

    def taken(self, templates: Sequence[Template], person: Person | None) -> str | None:
        """Why these frames cannot be `person`'s, if the door would take one for someone else."""
        threshold = self.threshold
        for template in templates:
            for match in self.gallery.search(template):
                owner = self._owner(match.palm_id) if match.score >= threshold else None
                if owner and not (person and owner.id == person.id):
                    return f"this palm is already enrolled as {owner.name}"
        return None

    def refresh(self) -> None:
        """Load only what changed. When nothing did, it takes microseconds and writes nothing."""
        while True:
            with self.store.vault.reading():
                stamp = None if self._fixed_model else self.store.models.active_stamp()
                if (source := (self.store.vault.generation, stamp)) == self._source:
                    bookmark, changed = self.store.palms.changes(self._bookmark)
                    break
            self._start_afresh()  # may write, to withdraw a model that fails
            self._source = source
        for start in range(0, len(changed), _BATCH):
            self._load(changed[start : start + _BATCH])
            self._progress(min(start + _BATCH, len(changed)), len(changed))
        self._bookmark = bookmark

    def templates(self, palm: Palm) -> list[Template]:
        """Of a stored palm, in the order of its frames."""
        cached = self.store.palms.templates(palm, self.recogniser.id)
        if cached is None:
            frames = with_templates(self.store.palms.frames(palm), self.recogniser)
            cached = [frame.templates[self.recogniser.id] for frame in frames]
        return [Template.from_bytes(template) for template in cached]

    def _owner(self, palm_id: str) -> Person | None:
        """The person whose record the palm decrypted under."""
        return self.store.people.get(self._owners[palm_id])

    def _start_afresh(self) -> None:
        if model := self._fixed_model:
            self.model, self.recogniser = model, Recogniser.for_model(model)
        else:
            self.model, self.recogniser = start_active_model(self.store)
        self.gallery, self._bookmark = Gallery(), None
        self._owners.clear()
        self.damaged.clear()

    def _load(self, palm_ids: Sequence[str]) -> None:
        palms = self.store.palms
        uncached = []
        with self.store.vault.reading():
            for palm_id in palm_ids:
                self.damaged.pop(palm_id, None)
                if self._owners.pop(palm_id, None):
                    self.gallery.remove(palm_id)
                if palm := palms.get(palm_id):
                    if cached := palms.templates(palm, self.recogniser.id):
                        self._add(palm, cached)
                    else:
                        uncached.append(palm)
        derived = {}
        for palm in uncached:  # slow, so outside any transaction
            try:
                frames = derived[palm] = with_templates(palms.frames(palm), self.recogniser)
            except DamagedPalmError as error:
                self.damaged[palm.id] = str(error)
                continue
            if frames:
                self._add(palm, [frame.templates[self.recogniser.id] for frame in frames])
        if derived:
            with suppress(StorageError), self.store.vault.writing():  # a full card needs no cache
                for palm, frames in derived.items():
                    palms.cache_templates(palm, frames)

    def _add(self, palm: Palm, templates: Sequence[bytes]) -> None:
        self.gallery.add(palm.id, [Template.from_bytes(template) for template in templates])
        self._owners[palm.id] = palm.person_id
