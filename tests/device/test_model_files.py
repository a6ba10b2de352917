import json

import pytest

from device.errors import PalmlatchError
from device.model_files import card_path, load_model, save_model
from device.recognition.veins import VeinNetwork


@pytest.fixture
def saved(tmp_path):
    save_model(load_model(), tmp_path / "veins.tflite")
    return tmp_path / "veins.tflite"


def test_a_saved_model_loads_whole(saved):
    assert load_model(saved) == load_model()


def test_truncated_weights_are_named(saved):
    saved.write_bytes(saved.read_bytes()[:-1])
    with pytest.raises(PalmlatchError, match=r"veins\.tflite: .*damaged"):
        load_model(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"input_version": 99}, "incompatible"),
        ({"calibration": None}, "damaged"),
        ({"calibration": {"tail_start": float("nan"), "tail_scale": 1}}, "impossible"),
    ],
)
def test_a_bad_card_is_refused(saved, change, cause):
    card = card_path(saved)
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(PalmlatchError, match=cause):
        load_model(saved)


def test_weights_that_are_no_network_are_refused():
    with pytest.raises(PalmlatchError, match="does not load"):
        VeinNetwork(b"not a network")
