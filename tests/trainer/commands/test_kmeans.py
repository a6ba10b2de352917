import json
import pickle

import numpy as np
import pytest
from PIL import Image

from tests.trainer.palms import palmlatch_train, save_palms
from tests.trainer.wang.fists import fist

SMALL = ("--features", 100, "--patches", 5000)
POSES = {"1/a": (0, 0), "1/b": (8, 20), "1/c": (-8, -10), "2/d": (15, 30)}


@pytest.fixture(scope="module")
def backs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backs")
    for identity in range(5):
        for name, pose in POSES.items():
            path = folder / f"hand{identity}/{name}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(fist(identity, *pose)).save(path)
    Image.new("L", (360, 280)).save(folder / "hand0/2/dark.png")
    return folder


@pytest.fixture(scope="module")
def trained(backs, tmp_path_factory):
    saved = tmp_path_factory.mktemp("saved") / "new folder/backs.npz"
    result = palmlatch_train("kmeans", backs, "--dorsal", "--json", "--out", saved, *SMALL)
    return saved, json.loads(result.stdout)


def test_later_visits_are_named_and_a_frame_without_a_hand_is_a_miss(trained):
    _, card = trained
    assert (card["recognition_rate"], card["training_frames"]) == (5 / 6, 15)
    assert (card["misnamed"], card["unusable"]) == ({}, {"hand0/2/dark.png": "no hand in view"})


def test_the_saved_classifier_names_new_images(trained, backs, tmp_path):
    saved, _ = trained
    assert saved.stat().st_mode & 0o077 == 0
    Image.fromarray(fist(3, -15, 5, 0.9)).save(tmp_path / "new.jpg")
    images = tmp_path / "missing.png", backs / "hand0/2/dark.png", tmp_path / "new.jpg"
    result = palmlatch_train("kmeans", "--load", saved, "--json", *images, status=1)
    assert [(r["palm"], r["reason"]) for r in map(json.loads, result.stdout.splitlines())] == [
        (None, "No such file or directory"),
        (None, "no hand in view"),
        ("hand3", None),
    ]
    assert "new.jpg: hand3" in palmlatch_train("kmeans", "--load", saved, tmp_path).stdout


@pytest.mark.parametrize(("seed", "same"), [(0, True), (1, False)])
def test_the_seed_decides_the_classifier(trained, backs, tmp_path, seed, same):
    palmlatch_train("kmeans", backs, "--dorsal", "--seed", seed, "--out", tmp_path / "c", *SMALL)
    assert ((tmp_path / "c").read_bytes() == trained[0].read_bytes()) is same


def test_cropped_palms(tmp_path):
    result = palmlatch_train("kmeans", save_palms(tmp_path, "abc"), "--cropped", *SMALL)
    assert "100 %, 9 of 9" in result.stdout


def test_backs_taken_for_palms_point_to_the_option(backs):
    assert "--dorsal" in palmlatch_train("kmeans", backs, *SMALL, status=1).stderr


@pytest.mark.parametrize("fault", ["empty", "cut short", "pickle", "mismatched", "compressed"])
def test_a_damaged_classifier_is_refused(trained, backs, tmp_path, fault):
    whole, damaged = trained[0].read_bytes(), tmp_path / "damaged.npz"
    arrays = dict(np.load(trained[0]))
    if fault == "mismatched":
        np.savez(damaged, **arrays | {"palms": arrays["palms"][:2]})
    elif fault == "compressed":
        np.savez_compressed(damaged, **arrays)
    else:
        contents = {"empty": b"", "cut short": whole[:5000], "pickle": pickle.dumps(arrays)}
        damaged.write_bytes(contents[fault])
    result = palmlatch_train("kmeans", "--load", damaged, backs, status=1)
    assert result.stderr.startswith(f"Error: {damaged}: damaged")


def test_ctrl_c_while_saving_keeps_the_old_classifier(backs, tmp_path, monkeypatch):
    def interrupted(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", interrupted)
    (tmp_path / "c").write_bytes(b"old")
    palmlatch_train("kmeans", backs, "--dorsal", "--out", tmp_path / "c", *SMALL, status=1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
