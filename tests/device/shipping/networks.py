"""Small networks built by hand, so that no test has to train one."""

from functools import cache

import numpy as np

from device.recognition.calibration import REFERENCE
from device.recognition.model import Model
from trainer.qin.export import to_tflite
from trainer.qin.network import Layer, Network

PATCH_PX = 11


def model_of(*layers):
    network = Network(tuple(Layer(*(np.float32(each) for each in layer)) for layer in layers))
    return Model(to_tflite(network), REFERENCE, {"network": network.shape})


@cache
def good(variant=0, gain=1.0, padding=()):
    """Calls dark lines veins. Hidden layers of the widths in `padding` add only work."""
    squares = np.add.outer(*[(np.arange(PATCH_PX) - PATCH_PX // 2) ** 2] * 2).ravel()
    blur = np.exp(-squares / (2 * (1.0 + 0.1 * variant) ** 2))
    widths = [8, *padding]
    layers = [(np.outer(-blur / blur.sum(), np.ones(8)), np.zeros(8))]
    for before, after in zip(widths, padding, strict=False):
        layers.append((np.full((before, after), 4 / before), np.full(after, -2)))
    last = np.outer(np.full(widths[-1], 6 * gain / widths[-1]), [0, 1])
    return model_of(*layers, (last, [0, -3.5 * gain]))


def blank():
    return good(gain=0.0)


def far_slower(width):
    return good(padding=(width, width))


def random(seed):
    rng = np.random.default_rng(seed)
    return model_of(
        (rng.normal(0, 1 / PATCH_PX, (PATCH_PX**2, 16)), np.zeros(16)),
        (rng.normal(0, 1, (16, 2)), np.zeros(2)),
    )
