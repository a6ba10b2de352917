import json
import shutil
import signal

import pytest
from click.testing import CliRunner
from PIL import Image

from device.model_files import load_model
from device.recognition.calibration import REFERENCE
from device.recognition.veins import VeinNetwork
from device.simulation.hands import synthetic_roi
from trainer.commands import main
from trainer.qin import iterative, recipe
from trainer.reproduction.databases import write_stand_ins

QUICK = ["--patches", "4000", "--widths", "12,8", "--patch", "7", "--iterations", "2"]


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    write_stand_ins(folder, palms=6)
    return folder


@pytest.fixture
def crops(sets):
    return sets / "casia850-crops-train"


def dbn(*arguments):
    return CliRunner().invoke(main, ["dbn", *QUICK, *map(str, arguments)], catch_exceptions=False)


def test_without_data_it_trains_a_working_model_that_its_seed_reproduces(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "SYNTHETIC_PALMS", 8)
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert dbn("--out", tmp_path / "new" / f"{name}.tflite", "--seed", seed).exit_code == 0
    a, b, c = (load_model(tmp_path / "new" / f"{name}.tflite") for name in "abc")
    assert a == b
    assert a.weights != c.weights
    assert a.card["network"] == "49-12-8-2"
    assert a.calibration.stricter(REFERENCE) == a.calibration
    veins = VeinNetwork(a.weights)(synthetic_roi(0, 0))
    assert veins.min() < 0.4 < 0.6 < veins.max()


def test_the_card_counts_what_was_left_out_and_records_settings_and_rates(crops, tmp_path):
    data = shutil.copytree(crops, tmp_path / "palms")
    (data / "0/1/torn.png").write_bytes(b"\x89PNG")
    shutil.copy(data / "1/1/0.png", data / "2/2/copy.png")
    out = tmp_path / "m.tflite"
    result = dbn(data, "--cropped", "--paper", "--labeller", "gabor", "--out", out)
    assert result.exit_code == 0, result.output
    assert "torn.png" in result.stderr
    assert "copy.png" in result.stderr
    card = json.loads(out.with_suffix(".json").read_text())
    assert (card["data"]["unreadable"], card["data"]["identical"]) == (1, 1)
    assert [card["data"][part]["palms"] for part in ("training", "validation", "test")] == [2, 2, 2]
    assert {"recipe": "paper", "labeller": "gabor", "soft_targets": False}.items() <= card[
        "settings"
    ].items()
    assert len(card["validation_eer_by_iteration"]) == 2
    assert card["test"]["genuine_scores"] == 6


@pytest.mark.parametrize("locator", ["device", "paper"])
def test_whole_hands_are_located_and_frames_without_one_are_listed(sets, tmp_path, locator):
    data = shutil.copytree(sets / "casia850-hands", tmp_path / "palms")
    Image.new("L", (64, 64)).save(data / "12/2/dark.png")
    result = dbn(data, "--locator", locator, "--out", tmp_path / "m.tflite")
    assert "12/2/dark.png: " in result.stderr
    assert load_model(tmp_path / "m.tflite").card["data"]["locator"] == locator


def test_rois_taken_for_whole_hands_get_the_remedy(crops, tmp_path):
    result = dbn(crops, "--out", tmp_path / "m.tflite")
    assert result.exit_code == 1
    assert "add --cropped" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "wrong",
    [
        "--patch=8",
        "--widths=10,x",
        "--widths=",
        "--widths=0",
        "--widths=1,1,1,1,1,1",
        "--seed=-1",
        "--patches=99999999",
    ],
)
def test_impossible_settings_are_usage_errors(tmp_path, wrong):
    assert dbn("--out", tmp_path / "m.tflite", wrong).exit_code == 2


def test_ctrl_c_leaves_the_earlier_model_and_nothing_else(crops, tmp_path, monkeypatch):
    assert dbn(crops, "--cropped", "--out", tmp_path / "m.tflite").exit_code == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    interrupt = signal.default_int_handler
    monkeypatch.setattr(iterative, "best_of", lambda _: interrupt(signal.SIGINT, None))
    result = dbn(crops, "--cropped", "--out", tmp_path / "m.tflite", "--seed", 5)
    assert (result.exit_code, result.stderr.strip()) == (1, "Aborted!")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
