"""A patch network as a fully int8 convolutional .tflite, which does a whole ROI in one call.

The first layer is a convolution as wide as the patch and the others are 1×1. Two things are
written in an equal form that XNNPACK runs faster:

- It pads input channels to eight, which makes a one-channel p×p kernel eight times too slow. So a
  1×p kernel first copies each pixel's neighbours into p channels, and the layer itself is p×1.
- It has no int8 softmax. Over two classes that is the sigmoid of each one's lead over the other.

Runtimes round a sum's ties differently. Even weights and odd biases leave no ties, so for one bit
of the weights every runtime gives the same bytes. Operator versions are those that tflite-runtime
2.14 knows.
"""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike, NDArray

from device.recognition.arrays import ROI_PX, Floats
from device.recognition.veins import INPUT_LIMIT
from trainer.qin.network import Layer, Network

OPERATOR_VERSIONS = {schema.BuiltinOperator.CONV_2D: 3, schema.BuiltinOperator.LOGISTIC: 2}
INPUT_SCALE = INPUT_LIMIT / 127
SATURATION = 6.0  # beyond this the int8 sigmoid no longer changes, so clipping costs nothing
EXCITATION_SCALE = SATURATION / 127
LARGEST_WEIGHT = 124  # leaves room for a carried rounding error
MOST_DIVISOR = 3000  # beyond this, float32 scales blur the distance to a tie
SIGMOID_SCALE, SIGMOID_ZERO = 1 / 256, -128  # fixed by the format


def to_tflite(network: Network) -> bytes:
    """Input [1, 100 + p - 1, 100 + p - 1, 1]; output [1, 100, 100, 2], background then vein."""
    graph = _Graph()
    side = ROI_PX + network.patch_px - 1
    first = graph.tensor("roi", [1, side, side, 1], INPUT_SCALE)
    copies = np.eye(network.patch_px, dtype=np.float32)
    flowing = graph.convolution(first, copies[:, None, :, None], 0 * copies[0], INPUT_SCALE)
    *hidden, (weights, bias) = network.layers
    # Half a step more for vein, or every small lead would round to a draw and count as background.
    nudge = np.array([-0.5, 0.5], np.float32) * EXCITATION_SCALE
    leads = Layer(weights - weights[:, ::-1], bias - bias[::-1] + nudge)
    for index, layer in enumerate([*hidden, leads]):
        rows = 1 if index else network.patch_px
        kernels = layer.weights.T.reshape(len(layer.bias), rows, 1, -1)
        flowing = graph.sigmoid(graph.convolution(flowing, kernels, layer.bias, EXCITATION_SCALE))
    return graph.serialise(first, flowing)


class _Graph:
    """Tensors are known by their index."""

    def __init__(self) -> None:
        self.tensors: list[schema.TensorT] = []
        self.operators: list[schema.OperatorT] = []
        self.buffers = [schema.BufferT()]  # the format reserves the first for "no data"

    def tensor(self, name: str, shape: Sequence[int], scales: ArrayLike, zero: int = 0) -> int:
        per_channel = np.atleast_1d(scales).astype(np.float32)
        quantisation = schema.QuantizationParametersT(
            scale=per_channel, zeroPoint=np.full(len(per_channel), zero, np.int64)
        )
        self.tensors.append(
            schema.TensorT(
                name=f"{name}_{len(self.tensors)}",
                shape=list(shape),
                type=schema.TensorType.INT8,
                quantization=quantisation,
            )
        )
        return len(self.tensors) - 1

    def constant(self, name: str, values: NDArray[np.integer[Any]], scales: ArrayLike) -> int:
        index = self.tensor(name, values.shape, scales)
        self.tensors[index].type = getattr(schema.TensorType, values.dtype.name.upper())
        self.tensors[index].buffer = len(self.buffers)
        self.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def convolution(self, source: int, kernels: Floats, bias: Floats, scale: float) -> int:
        """`kernels` is outputs × rows × columns × inputs; each gets a scale of its own."""
        channels, rows, columns, _ = kernels.shape
        _, height, width, _ = self.tensors[source].shape
        source_scale = float(self.tensors[source].quantization.scale[0])
        largest = np.abs(kernels).max(axis=(1, 2, 3)) * source_scale / scale
        sum_steps = scale / _divisors(LARGEST_WEIGHT / np.maximum(largest, 1e-9))
        steps = sum_steps / source_scale
        levels = 2 * _round_keeping_sums(kernels.reshape(channels, -1) / (2 * steps[:, None]))
        odd_bias = 2 * np.floor(bias / (2 * sum_steps)) + 1
        inputs = [
            source,
            self.constant("kernels", levels.reshape(kernels.shape).astype(np.int8), steps),
            self.constant("bias", odd_bias.astype("<i4"), sum_steps),
        ]
        shape = [1, height - rows + 1, width - columns + 1, channels]
        output = self.tensor("excitation", shape, scale)
        operator = self._operator(schema.BuiltinOperator.CONV_2D, inputs, output)
        operator.builtinOptionsType = schema.BuiltinOptions.Conv2DOptions
        operator.builtinOptions = schema.Conv2DOptionsT(schema.Padding.VALID, strideW=1, strideH=1)
        return output

    def sigmoid(self, source: int) -> int:
        output = self.tensor("activation", self.tensors[source].shape, SIGMOID_SCALE, SIGMOID_ZERO)
        self._operator(schema.BuiltinOperator.LOGISTIC, [source], output)
        return output

    def _operator(self, code: int, inputs: list[int], output: int) -> schema.OperatorT:
        self.operators.append(
            schema.OperatorT(list(OPERATOR_VERSIONS).index(code), inputs=inputs, outputs=[output])
        )
        return self.operators[-1]

    def serialise(self, first: int, last: int) -> bytes:
        codes = [
            schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code, version=version)
            for code, version in OPERATOR_VERSIONS.items()
        ]
        graph = schema.SubGraphT(self.tensors, [first], [last], self.operators, name="veins")
        model = schema.ModelT(3, codes, [graph], "palmlatch vein network", self.buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def _divisors(most: Floats) -> NDArray[np.float64]:
    """What each channel's sum is divided by: a multiple of 4, so that no odd sum lies on a tie, and
    no power of 2, where kernels that round twice would still find one."""
    return 8 * np.floor((np.clip(most, 12, MOST_DIVISOR).astype(np.float64) - 4) / 8) + 4


def _round_keeping_sums(rows: Floats) -> Floats:
    """Carry each rounding error on to the next weight, since inputs share a large common level."""
    rounded = np.diff(np.rint(np.cumsum(rows, axis=1, dtype=np.float64)), axis=1, prepend=0)
    return np.clip(rounded, -63, 63).astype(np.float32)
