import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from device.model_files import load_model
from device.recognition.veins import VeinNetwork
from trainer.qin.export import to_tflite
from trainer.qin.fitting import int8_agreement
from trainer.qin.iterative import train_iteratively
from trainer.qin.labellers import LABELLERS
from trainer.qin.settings import Settings


@pytest.mark.parametrize("sizes", [(121, 100, 100, 2), (9, 5, 2), (361, 8, 9, 10, 2)])
def test_one_int8_call_gives_every_pixels_probability(random_network, rois, sizes):
    network = random_network(*sizes)
    error = VeinNetwork(to_tflite(network))(rois[0]) - network.segment(rois[0])
    assert np.abs(error).max() < 0.05
    assert np.abs(error).mean() < 0.01


def test_kernels_that_round_differently_give_the_same_bytes(random_network, rng):
    weights = to_tflite(random_network(49, 24, 16, 2))
    levels = rng.integers(-127, 128, (1, 106, 106, 1), np.int8)
    outputs = set()
    for kernels in OpResolverType:
        run = Interpreter(model_content=weights, experimental_op_resolver_type=kernels)
        run.allocate_tensors()
        run.set_tensor(run.get_input_details()[0]["index"], levels)
        run.invoke()
        outputs.add(run.get_tensor(run.get_output_details()[0]["index"]).tobytes())
    assert len(outputs) == 1


@pytest.mark.parametrize("soft_targets", [False, True])
def test_a_trained_network_keeps_99_per_cent_of_its_classes(rois, soft_targets):
    settings = Settings(patches_per_class=10_000, soft_targets=soft_targets, iterations=1)
    (first,) = train_iteratively(rois[:5], LABELLERS["hessian"], lambda _: 0, settings)
    assert int8_agreement(first.network, to_tflite(first.network), rois[5:]) >= 0.99


def test_the_default_model_is_all_integers_in_operators_that_tflite_runtime_2_14_knows():
    shipped = load_model()
    model = schema.ModelT.InitFromPackedBuf(shipped.weights)
    kinds = {tensor.type for tensor in model.subgraphs[0].tensors}
    assert kinds == {schema.TensorType.INT8, schema.TensorType.INT32}
    assert [(code.builtinCode, code.version) for code in model.operatorCodes] == [
        (schema.BuiltinOperator.CONV_2D, 3),
        (schema.BuiltinOperator.LOGISTIC, 2),
    ]
    assert shipped.card["int8_agreement"] >= 0.99
    assert shipped.card["data"]["name"] == "synthetic hands"
