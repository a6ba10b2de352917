import numpy as np
import pytest

from device.recognition.calibration import Calibration
from device.recognition.model import Model
from trainer.evaluation.comparison import Verdict, compare
from trainer.evaluation.measures import measure
from trainer.evaluation.scoring import Reading, Scored
from trainer.metrics import Trials


def outcome(palms, separation, threshold=5.0, seed=0):
    """Strangers score about 0 ± 1, and owners that much higher."""
    names = np.arange(palms).astype(str)
    probes = np.repeat(names, 3)
    scores = np.random.default_rng(seed).normal(size=(len(probes), palms))
    trials = Trials(scores + separation * (probes[:, None] == names), probes, names)
    enrolled, tried = ([Reading(palm, "", "template") for palm in each] for each in (names, probes))
    scored = Scored(enrolled, tried, trials, trials)
    return scored, measure(scored, Model(b"", Calibration(threshold, 0), {}))


@pytest.mark.parametrize(
    ("new", "old", "verdict", "reason"),
    [
        ((30, 4), (30, 2), Verdict.BETTER, "EER"),
        ((30, 2), (30, 4), Verdict.WORSE, "EER"),
        ((30, 3), (30, 3), Verdict.UNDECIDED, "chance"),
        ((30, 3.1, 5, 1), (30, 3), Verdict.UNDECIDED, "chance"),
        ((5, 20), (5, 0), Verdict.UNDECIDED, "at least 6 palms"),
        ((30, 20, 21), (30, 20), Verdict.WORSE, "Owners refused"),
        ((30, 20, 2), (30, 1), Verdict.WORSE, "more strangers"),
        ((30, 20), (30, 20, 1), Verdict.BETTER, "fewer strangers"),
    ],
)
def test_verdicts(new, old, verdict, reason):
    compared = compare(*outcome(*new), *outcome(*old))
    assert compared.verdict is verdict
    assert reason in compared.reason
