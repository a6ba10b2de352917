"""Whether one model is better than another on the same palms, or the data too small to tell."""

from dataclasses import dataclass
from enum import StrEnum

from trainer.evaluation.measures import Measures
from trainer.evaluation.scoring import Scored
from trainer.metrics import (
    Bounds,
    Rate,
    Trials,
    admitted,
    eer_change_bounds,
    percent,
    rate_change_bounds,
    span,
)

# If five palms all favour one model, that still happens by chance one time in sixteen.
LEAST_PALMS = 6
HEADING = ("", "Old", "New", "99 % bounds on the change")


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "too small to tell"


@dataclass(frozen=True)
class Change:
    """In an error rate. `bounds` are on new minus old, with the same palms drawn for both."""

    old: float
    new: float
    bounds: Bounds


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    reason: str
    changes: dict[str, Change]
    other: Measures

    @property
    def summary(self) -> str:
        verdict = (
            f"the data is {self.verdict}" if self.verdict is Verdict.UNDECIDED else self.verdict
        )
        return f"Against {self.other.model}: {verdict}. {self.reason}"

    def rows(self) -> list[tuple[str, str, str, str]]:
        return [
            (name, percent(change.old), percent(change.new), span(change.bounds))
            for name, change in self.changes.items()
        ]


def compare(new: Scored, new_measures: Measures, old: Scored, old_measures: Measures) -> Comparison:
    changes = {
        "EER": _eer_change(new.by_palm, old.by_palm),
        "Single-frame EER": _eer_change(new.by_frame, old.by_frame),
        "Owners refused": _refusal_change(new, new_measures, old, old_measures),
    }
    verdict, reason = _judge(
        changes,
        len(set(new.by_palm.probe_palms) & set(new.by_palm.reference_palms)),
        new_measures.default_settings.strangers_accepted,
        old_measures.default_settings.strangers_accepted,
    )
    return Comparison(verdict, reason, changes, old_measures)


def _judge(
    changes: dict[str, Change], palms: int, strangers: Rate, strangers_before: Rate
) -> tuple[Verdict, str]:
    counts = f"{strangers.count}, against {strangers_before.count}"
    # Default settings promise about none, so this needs no statistics, and nothing outweighs it.
    if strangers.count > strangers_before.count:
        return Verdict.WORSE, f"It accepts more strangers at default settings: {counts}."
    if palms < LEAST_PALMS:
        return Verdict.UNDECIDED, f"A verdict needs at least {LEAST_PALMS} palms with two visits."
    if strangers.bounds[1] < strangers_before.bounds[0]:
        return Verdict.BETTER, f"It accepts fewer strangers at default settings: {counts}."
    if risen := [name for name, change in changes.items() if change.bounds[0] > 0]:
        return Verdict.WORSE, f"Higher by more than chance: {', '.join(risen)}."
    if fallen := [name for name, change in changes.items() if change.bounds[1] < 0]:
        return Verdict.BETTER, f"Lower by more than chance: {', '.join(fallen)}."
    return Verdict.UNDECIDED, f"On {palms} palms, no rate differs by more than chance."


def _eer_change(new: Trials, old: Trials) -> Change:
    return Change(old.curve.eer, new.curve.eer, eer_change_bounds(new, old))


def _refusal_change(
    new: Scored, new_measures: Measures, old: Scored, old_measures: Measures
) -> Change:
    owner = new.by_palm.same_palm.any(axis=1)
    now = ~admitted(new.by_palm, new_measures.threshold)[owner]
    before = ~admitted(old.by_palm, old_measures.threshold)[owner]
    bounds = rate_change_bounds(now, before, new.by_palm.probe_palms[owner])
    return Change(float(before.mean()), float(now.mean()), bounds)
