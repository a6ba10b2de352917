import json

import cv2
import numpy as np
import pytest

from device.diagnosis.drawing import AMBER, TEAL
from device.simulation.hands import render_empty, render_hand, synthetic_roi
from tests.device.service.people import ADA
from tests.device.storage.readers import palmlatch


@pytest.fixture
def save(tmp_path):
    def save(name, frame):
        cv2.imwrite(str(path := tmp_path / f"{name}.png"), frame)
        return path

    return save


def test_each_image_gets_a_strip_and_the_owners_veins_line_up(state, save, tmp_path):
    frames = render_hand(ADA.identity, 9), render_hand(40, 0), render_empty(0)
    images = [save(f"händ-{index}", frame) for index, frame in enumerate(frames)]
    out = tmp_path / "why.png"
    lines = palmlatch(state, "identify", "--json", "--explain", out, *images).stdout.splitlines()
    assert [json.loads(line)["decision"] for line in lines] == ["match", "no_match", "unusable"]
    assert out.stat().st_mode & 0o777 == 0o600

    owner, stranger, empty = np.split(cv2.imread(str(out)).astype(int), 3)

    def agreement(strip):
        """The last tile's blue is mostly the probe's veins, and its red the enrolled ones."""
        tile = strip[90:270, -210:-40]
        return np.corrcoef(tile[..., 0].ravel(), tile[..., 2].ravel())[0, 1]

    assert agreement(owner) > 0.8 and agreement(owner) > agreement(stranger) + 0.2
    for colour in (TEAL, AMBER):  # the ROI and the key points
        marked = [(it[80:280, 250:460] == colour).all(axis=2).any() for it in (owner, empty)]
        assert marked == [True, False]


def test_it_replaces_an_earlier_explanation_but_never_a_hand(state, save, tmp_path):
    first, second = (save(seed, synthetic_roi(1, seed)) for seed in (0, 1))
    for _ in range(2):
        palmlatch(state, "identify", "--cropped", "--explain", tmp_path / "why.png", first)
    before = first.read_bytes()
    refused = palmlatch(state, "identify", "--explain", first, second, status=1)
    assert "not an earlier explanation" in refused.output and first.read_bytes() == before


def test_an_unreadable_image_draws_nothing(state, tmp_path):
    out = tmp_path / "why.png"
    result = palmlatch(state, "identify", "--explain", out, tmp_path / "absent.png", status=1)
    assert "absent.png" in result.output and not out.exists()
