"""Back-propagation of the softmax's cross-entropy, by stochastic gradient descent (Adam)."""

import numpy as np

from device.recognition.arrays import Floats
from trainer.qin.network import Layer, Network
from trainer.qin.rbm import batches

BATCH = 256
LEAST_STEPS = 300  # with few patches, the epochs alone would teach nothing
FIRST_RATE = 0.01  # falls in a straight line to zero
GRADIENT_MEMORY, SIZE_MEMORY = 0.9, 0.99


def with_softmax(hidden: list[Layer]) -> Network:
    """The feed-forward network that a pre-trained stack initialises."""
    width = len(hidden[-1].bias)
    return Network((*hidden, Layer(np.zeros((width, 2), np.float32), np.zeros(2, np.float32))))


def gradient(network: Network, patches: Floats, targets: Floats) -> list[Layer]:
    """Of the mean cross-entropy. Targets are probabilities of vein, hard or soft."""
    entering = network.activations(patches)
    miss = (network.softmax(entering[-1]) - targets) / len(targets)
    error = np.stack([-miss, miss], axis=1)
    slopes = []
    for layer, inputs in zip(network.layers[::-1], entering[::-1], strict=True):
        slopes.append(Layer(inputs.T @ error, error.sum(axis=0)))
        if inputs is not patches:
            error = error @ layer.weights.T
            error *= inputs
            error *= 1 - inputs
    return slopes[::-1]


def fine_tune(
    start: Network, patches: Floats, targets: Floats, epochs: int, rng: np.random.Generator
) -> Network:
    """A trained copy of `start`."""
    network = Network(tuple(Layer(weights.copy(), bias.copy()) for weights, bias in start.layers))
    parameters = [array for layer in network.layers for array in layer]
    means = [np.zeros_like(parameter) for parameter in parameters]
    squares = [np.zeros_like(parameter) for parameter in parameters]
    epochs = max(epochs, LEAST_STEPS * BATCH // len(patches))
    schedule = batches(len(patches), BATCH, epochs, rng)
    for done, batch in enumerate(schedule):
        rate = FIRST_RATE * (1 - done / len(schedule))
        rate *= (1 - SIZE_MEMORY ** (done + 1)) ** 0.5 / (1 - GRADIENT_MEMORY ** (done + 1))
        layers = gradient(network, patches[batch], targets[batch])
        slopes = [array for layer in layers for array in layer]
        for parameter, slope, mean, square in zip(parameters, slopes, means, squares, strict=True):
            mean += (1 - GRADIENT_MEMORY) * (slope - mean)
            square += (1 - SIZE_MEMORY) * (slope * slope - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)
    return network
