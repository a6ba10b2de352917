from itertools import pairwise

import numpy as np
import pytest

from device.simulation.hands import synthetic_roi
from trainer.qin.network import Layer, Network


@pytest.fixture(scope="session")
def rois():
    return [synthetic_roi(hand, 0) for hand in range(8)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def random_network(rng):
    def build(*sizes, dtype=np.float32):
        layers = (
            Layer(
                rng.normal(0, 2 / a**0.5, (a, b)).astype(dtype), rng.normal(0, 0.2, b).astype(dtype)
            )
            for a, b in pairwise(sizes)
        )
        return Network(tuple(layers))

    return build
