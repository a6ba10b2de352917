import numpy as np
import pytest

from device.diagnosis.optics import gauges
from device.recognition.pipeline import find_crop
from device.service.frames import Pair
from device.simulation.hands import Capture, Pose, render_hand
from device.simulation.interference import flicker


def amiss(lit, unlit=None):
    pair = Pair(lit, np.zeros_like(lit) if unlit is None else unlit, 4000)
    found = gauges(pair, find_crop(pair.own_light))
    return {gauge.name: gauge.advice for gauge in found if gauge.advice}


@pytest.mark.parametrize("angle_deg", [0, 40, 90, 200])
def test_a_good_picture_needs_no_advice(angle_deg):
    assert amiss(render_hand(1, 0, pose=Pose(angle_deg=angle_deg), capture=Capture())) == {}


@pytest.mark.parametrize(
    ("pose", "capture", "gauge", "advice"),
    [
        (Pose(scale=0.6), Capture(), "distance", "closer"),
        (Pose(scale=2.2), Capture(), "distance", "back"),
        (Pose(), Capture(blur_px=5), "focus", "focus_cm"),
        (Pose(), Capture(brightness=60), "exposure", "raise"),
        (Pose(), Capture(brightness=235), "exposure", "lower"),
    ],
)
def test_each_flaw_moves_its_own_gauge_alone(pose, capture, gauge, advice):
    found = amiss(render_hand(1, 0, pose=pose, capture=capture))
    assert list(found) == [gauge] and advice in found[gauge]


@pytest.mark.parametrize("rows", [10, 25, 45])
def test_flicker_is_seen(rows):
    frame = flicker(render_hand(1, 0, capture=Capture()), np.random.default_rng(0), 0.04, rows)
    assert list(amiss(frame)) == ["flicker"]


def test_other_light_is_blamed_when_it_outshines_the_array():
    frame = render_hand(1, 0, capture=Capture(brightness=200))
    assert "shade" in amiss(frame, (frame * 0.92).astype(np.uint8))["exposure"]
