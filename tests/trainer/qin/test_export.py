import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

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
    assert np.abs(error).max() < 0.04
    assert np.abs(error).mean() < 0.005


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
