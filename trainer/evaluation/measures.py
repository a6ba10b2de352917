"""One model's error rates on one data set."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from device.recognition.model import Model
from trainer import metrics
from trainer.evaluation.scoring import Scored
from trainer.metrics import NO_SCORE, Bounds, Rate, Trials, percent

FIXED_RATES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)
HEADING = ("", "Rate", "Count", "95 % bounds")

Row = tuple[str, str, str, str]


@dataclass(frozen=True)
class Verification:
    """One-to-one errors."""

    eer: float
    eer_bounds: Bounds
    genuine: int
    impostor: int
    misses_at_eer: int
    false_matches_at_eer: int
    fnmr_at_fmr: dict[float, Rate]

    @classmethod
    def of(cls, trials: Trials) -> "Verification":
        curve = trials.curve
        return cls(
            curve.eer,
            metrics.eer_bounds(trials),
            len(trials.genuine),
            len(trials.impostor),
            int(np.count_nonzero(trials.genuine < curve.eer_threshold)),
            int(np.count_nonzero(trials.impostor >= curve.eer_threshold)),
            {fmr: trials.misses(curve.threshold_at(fmr)) for fmr in _shown(len(trials.impostor))},
        )

    def rows(self) -> list[Row]:
        counts = (
            f"{self.misses_at_eer} of {self.genuine} missed, "
            f"{self.false_matches_at_eer} of {self.impostor} falsely matched"
        )
        return [
            ("EER", percent(self.eer), counts, metrics.span(self.eer_bounds)),
            *((f"FNMR at FMR {percent(fmr)}", *r.cells) for fmr, r in self.fnmr_at_fmr.items()),
        ]


@dataclass(frozen=True)
class Measures:
    model: str
    enrolled_palms: int
    threshold: float  # a reader's, at default settings, with that many palms
    default_settings: metrics.Identification
    verification: Verification
    single_frame: Verification
    rank_one_misses: Rate
    fnir_at_fpir: dict[float, Rate]
    failure_to_acquire: Rate
    failure_to_enrol: Rate
    unusable: dict[str, int]  # frames, by reason

    def sections(self) -> dict[str, list[Row]]:
        door = self.default_settings
        return {
            f"At default settings ({self.enrolled_palms} palms, threshold {self.threshold:.3f})": [
                ("Owners refused", *door.owners_refused.cells),
                ("Taken for another", *door.taken_for_another.cells),
                ("Strangers accepted", *door.strangers_accepted.cells),
            ],
            "Verification, best enrolled frame": self.verification.rows(),
            "Verification, single frames": self.single_frame.rows(),
            "Open-set identification": [
                ("Own palm not ranked first", *self.rank_one_misses.cells),
                *((f"FNIR at FPIR {percent(f)}", *r.cells) for f, r in self.fnir_at_fpir.items()),
            ],
            "Acquisition": [
                ("Failure to acquire", *self.failure_to_acquire.cells),
                *((f"  {reason}", "", str(count), "") for reason, count in self.unusable.items()),
                ("Failure to enrol", *self.failure_to_enrol.cells),
            ],
        }


def measure(scored: Scored, model: Model) -> Measures:
    trials = scored.by_palm
    frames = [*scored.enrolment, *scored.probes]
    enrolled = {frame.palm for frame in scored.enrolment if frame.template is not None}
    threshold = model.calibration.default_threshold(len(enrolled))
    door = metrics.identification(trials, threshold)

    def refused(at: float) -> Rate:
        return metrics.identification(trials, at).owners_refused

    palms = trials.reference_palms
    return Measures(
        model.id,
        len(enrolled),
        threshold,
        door,
        Verification.of(trials),
        Verification.of(scored.by_frame),
        refused(NO_SCORE),
        {
            fpir: refused(metrics.identification_threshold(trials, fpir))
            for fpir in _shown(door.strangers_accepted.total)
        },
        metrics.rate_by_palm([f.template is None for f in frames], [f.palm for f in frames]),
        metrics.rate_by_palm([palm not in enrolled for palm in palms], palms),
        dict(Counter(str(frame.unusable) for frame in scored.unusable).most_common()),
    )


def _shown(strangers: int) -> list[float]:
    """The fixed rates that so many trials can resolve, and that of no stranger at all."""
    return [rate for rate in FIXED_RATES if rate * strangers >= 1] + [0.0]
