import numpy as np
import pytest
from scipy.special import expit

from trainer.qin.finetuning import fine_tune, gradient


def test_gradients_match_finite_differences(random_network, rng):
    network = random_network(9, 4, 3, 2, dtype=float)
    patches, targets = rng.normal(size=(20, 9)), rng.random(20)

    def cross_entropy():
        vein = network.predict(patches)
        return -np.mean(targets * np.log(vein) + (1 - targets) * np.log(1 - vein))

    before = cross_entropy()
    for layer, slopes in zip(network.layers, gradient(network, patches, targets), strict=True):
        for parameter, slope in zip(layer, slopes, strict=True):
            for at in np.ndindex(parameter.shape):
                parameter[at] += 1e-7
                assert (cross_entropy() - before) / 1e-7 == pytest.approx(slope[at], abs=1e-5)
                parameter[at] -= 1e-7


def test_soft_targets_are_learned_as_probabilities_and_the_start_is_untouched(random_network, rng):
    start = random_network(9, 16, 2)
    patches = rng.standard_normal((20_000, 9), np.float32)
    targets, untrained = expit(patches[:, 4] - patches[:, 0]), start.predict(patches)
    trained = fine_tune(start, patches, targets, 8, rng)
    assert np.abs(trained.predict(patches) - targets).mean() < 0.02
    assert np.array_equal(start.predict(patches), untrained)
