"""Greedy pre-training of a stack of restricted Boltzmann machines (equations 3 to 8).

Grey levels are not binary, so the first machine's visible units are Gaussian, of unit variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats
from trainer.qin.network import Layer, sigmoid

# The paper gives none of these. They are the customary values for such machines.
BATCH = 128
INITIAL_WEIGHT = 0.01
MOMENTUM = 0.9
GAUSSIAN_RATE = 0.002
BINARY_RATE = 0.02
WEIGHT_DECAY = 0.0002


@dataclass
class Machine:
    hidden: Layer
    visible_bias: Floats
    gaussian: bool

    def infer(self, visible: Floats) -> Floats:
        """Equation 6."""
        return sigmoid(self.hidden.excite(visible))

    def reconstruct(self, hidden: Floats) -> Floats:
        """Equation 7, or the mean of Gaussian units."""
        excitation = Layer(self.hidden.weights.T, self.visible_bias).excite(hidden)
        return excitation if self.gaussian else sigmoid(excitation)

    def contrastive_divergence(self, data: Floats, rng: np.random.Generator) -> list[Floats]:
        """Equation 8 after one Gibbs step, summed: for the weights, hidden and visible biases."""
        hidden = self.infer(data)
        firing = (rng.random(hidden.shape, np.float32) < hidden).astype(np.float32)
        echo = self.reconstruct(firing)
        echo_hidden = self.infer(echo)
        return [
            data.T @ hidden - echo.T @ echo_hidden - len(data) * WEIGHT_DECAY * self.hidden.weights,
            (hidden - echo_hidden).sum(axis=0),
            (data - echo).sum(axis=0),
        ]


def pretrain(
    patches: Floats, widths: Sequence[int], epochs: int, rng: np.random.Generator
) -> list[Machine]:
    """One machine per width, each trained on what those below it make of the patches."""
    stack: list[Machine] = []
    for visible, width in zip([patches.shape[1], *widths], widths, strict=False):
        weights = INITIAL_WEIGHT * rng.standard_normal((visible, width), np.float32)
        hidden = Layer(weights, np.zeros(width, np.float32))
        machine = Machine(hidden, np.zeros(visible, np.float32), gaussian=not stack)
        parameters = [*hidden, machine.visible_bias]
        velocities = [np.zeros_like(parameter) for parameter in parameters]
        rate = (GAUSSIAN_RATE if machine.gaussian else BINARY_RATE) * min(1, 100 / width) / BATCH
        for batch in batches(len(patches), BATCH, epochs, rng):
            data = patches[batch]
            for below in stack:
                data = below.infer(data)
            steps = machine.contrastive_divergence(data, rng)
            for parameter, velocity, step in zip(parameters, velocities, steps, strict=True):
                velocity *= MOMENTUM
                velocity += rate * step
                parameter += velocity
        stack.append(machine)
    return stack


def batches(
    count: int, size: int, epochs: int, rng: np.random.Generator
) -> list[NDArray[np.int64]]:
    """Indices of mini-batches that visit every example once an epoch."""
    cuts = range(size, count, size)
    return [batch for _ in range(epochs) for batch in np.split(rng.permutation(count), cuts)]
