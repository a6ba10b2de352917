"""A whole evaluation: what is measured, and how it reads as text and as JSON."""

from dataclasses import asdict, dataclass
from typing import Any

from device.commands.reader import warn
from device.errors import PalmlatchError
from device.recognition.model import Model
from device.recognition.pipeline import Recogniser
from device.storage.palms import MAX_FRAMES
from device.text import counted, printable, table
from trainer.datasets import LAYOUT_HELP, Dataset
from trainer.evaluation import comparison, measures
from trainer.evaluation.comparison import Comparison
from trainer.evaluation.measures import Measures
from trainer.evaluation.scoring import Scored, read_frames, score, score_dataset
from trainer.evaluation.second_opinion import Doubt, second_opinion


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    scored: Scored
    copies: list[Scored]  # of identical probes: in no rate, but the scores file omits no probe
    measures: Measures
    doubts: list[Doubt]
    other_scored: Scored | None = None
    comparison: Comparison | None = None

    @property
    def title(self) -> str:
        return f"Model {self.measures.model} on {self.dataset.name}"

    @property
    def extent(self) -> str:
        data = self.dataset.summary()
        surplus = len(self.dataset.enrolment) - len(self.scored.enrolment)
        return (
            f"{data['palms']} palms, {len(self.scored.enrolment)} frames to enrol, "
            f"{counted(len(self.scored.probes), 'probe')}. Left out: {data['unreadable']} "
            f"unreadable, {data['identical']} identical, {data['unplaced']} of no palm"
            + (f", {surplus} beyond the {MAX_FRAMES} that a reader enrols." if surplus else ".")
        )

    def text(self) -> str:
        rows = []
        for heading, section in self.measures.sections().items():
            rows += [(heading, "", "", ""), *((f"  {name}", *rest) for name, *rest in section)]
        parts = [f"{printable(self.title)}\n{self.extent}", table(measures.HEADING, rows)]
        if self.doubts:
            columns = "Seems filed under the wrong palm", "Resembles"
            parts.append(table(columns, ((d.frame.name, d.resembles) for d in self.doubts)))
        if self.comparison:
            parts += [table(comparison.HEADING, self.comparison.rows()), self.comparison.summary]
        return "\n\n".join(parts)

    def record(self) -> dict[str, Any]:
        return {
            "eer": self.measures.verification.eer,
            **asdict(self.measures),
            "data": self.dataset.summary() | {"remarks": self.dataset.remarks()},
            "unusable_frames": {frame.name: frame.unusable for frame in self.scored.unusable},
            "misfiled": {doubt.frame.name: doubt.resembles for doubt in self.doubts},
            "against": self.comparison and asdict(self.comparison),
        }


def evaluate_model(
    dataset: Dataset, cropped: bool, model: Model, against: Model | None = None
) -> Evaluation:
    enrolled = {frame.palm for frame in dataset.enrolment}
    if len(enrolled) < 2 or not any(frame.palm in enrolled for frame in dataset.probes):
        raise PalmlatchError(
            f"{dataset.name}: evaluation needs two palms, one of them with a further frame to try, "
            f"and there are {counted(len(dataset.frames), 'frame')} of "
            f"{counted(len(dataset.palms), 'palm')}; {LAYOUT_HELP}"
        )
    for each in filter(None, (model, against)):
        _warn_if_trained_on(dataset, each)
    recogniser = Recogniser.for_model(model)
    scored = score_dataset(dataset, recogniser, cropped)
    other = score_dataset(dataset, Recogniser.for_model(against), cropped) if against else None
    measured = measures.measure(scored, model)
    if measured.failure_to_acquire.value > 0.5 and not cropped:
        warn("most frames show no usable hand; if they are ROIs already, give --cropped")
    if not any(part and part.by_palm.impostor.size for part in (scored, other)):
        reason = next(iter(measured.unusable))
        raise PalmlatchError(f"{dataset.name}: too few frames are usable; most often: {reason}")

    copied = read_frames([c for c, _ in dataset.identical if c.visit > 1], recogniser, cropped)
    copies = [score(scored.enrolment, copied)] if copied else []
    doubts = second_opinion(scored.enrolment, scored.probes)
    compared = None
    if against and other:
        compared = comparison.compare(scored, measured, other, measures.measure(other, against))
    return Evaluation(dataset, scored, copies, measured, doubts, other, compared)


def _warn_if_trained_on(dataset: Dataset, model: Model) -> None:
    """As far as its card tells, which names the data but no palm."""
    data = model.card.get("data")
    if isinstance(data, dict) and data.get("name") == dataset.name:
        warn(f"model {model.id} was trained on {dataset.name}; other palms are a fairer test")
