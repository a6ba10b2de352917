"""The float network: sigmoid layers and a softmax, from a square patch to its centre's class."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from device.recognition.arrays import Floats, Grey
from device.recognition.veins import normalise_contrast

BACKGROUND, VEIN = 0, 1
ROWS_AT_ONCE = 10  # of a ROI: keeps the activations in the processor's cache


class Layer(NamedTuple):
    weights: Floats  # inputs × outputs
    bias: Floats

    def excite(self, inputs: Floats) -> Floats:
        excitation = inputs @ self.weights
        excitation += self.bias
        return excitation


def sigmoid(values: Floats) -> Floats:
    """1 / (1 + exp(-x)), in place."""
    with np.errstate(over="ignore"):
        np.exp(np.negative(values, out=values), out=values)
    values += 1
    return np.reciprocal(values, out=values)


def patches_of(roi: Grey, patch_px: int) -> Floats:
    """A view, rows × columns × patch × patch, of the network's input around every pixel."""
    mirrored = np.pad(normalise_contrast(roi), patch_px // 2, mode="reflect")
    return sliding_window_view(mirrored, (patch_px, patch_px))


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    @property
    def patch_px(self) -> int:
        return math.isqrt(len(self.layers[0].weights))

    @property
    def shape(self) -> str:
        """As the paper writes it: 121-100-100-2."""
        return "-".join(map(str, [self.patch_px**2, *(len(bias) for _, bias in self.layers)]))

    def activations(self, patches: Floats) -> list[Floats]:
        """What enters each layer, for patches × pixels; the patches come first."""
        entering = [patches]
        for layer in self.layers[:-1]:
            entering.append(sigmoid(layer.excite(entering[-1])))
        return entering

    def softmax(self, last_hidden: Floats) -> Floats:
        """The vein class's share. Over two classes, that is the sigmoid of their difference."""
        scores = self.layers[-1].excite(last_hidden)
        return sigmoid(scores[:, VEIN] - scores[:, BACKGROUND])

    def predict(self, patches: Floats) -> Floats:
        """The probability that each patch's centre is vein, flat."""
        return self.softmax(self.activations(patches.reshape(-1, self.patch_px**2))[-1])

    def segment(self, roi: Grey) -> Floats:
        """The probability that each pixel is vein."""
        patches = patches_of(roi, self.patch_px)
        strips = np.split(patches, range(ROWS_AT_ONCE, len(patches), ROWS_AT_ONCE))
        return np.concatenate([self.predict(strip) for strip in strips]).reshape(roi.shape)
