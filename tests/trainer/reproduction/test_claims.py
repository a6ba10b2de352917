import numpy as np

from trainer.metrics import Trials
from trainer.reproduction.claims import all_lower


def trials(owners_lead, seed):
    palms = np.arange(60).astype(str)
    scores = np.random.default_rng(seed).normal(size=(60, 60)) + owners_lead * np.eye(60)
    return Trials(scores, palms, palms)


def test_a_claim_holds_or_fails_only_beyond_chance():
    good, twin, poor = trials(3, 0), trials(3, 1), trials(0.5, 2)
    assert all_lower([(good, poor), (twin, poor)]) is True
    assert all_lower([(good, poor), (good, twin)]) is None
    assert all_lower([(good, twin), (poor, good)]) is False
