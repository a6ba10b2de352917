import cmath

import cv2
import numpy as np
import pytest

from device.recognition.landmarks import Landmarks
from device.recognition.locator import locate_palm
from device.recognition.unusable import Unusable
from device.simulation.hands import Capture, Pose, render_empty, render_hand, true_valleys

FRAME = render_hand(1, 0, pose=Pose())


def located(frame):
    marks = locate_palm(frame)
    assert isinstance(marks, Landmarks), marks
    return marks


def square(marks):
    return complex(*marks.centre), cmath.rect(marks.size_px, marks.angle_rad)


def assert_same_square(marks, centre, side):
    """Within half of what the matcher can make up for."""
    found_centre, found_side = square(marks)
    assert abs(found_centre - centre) < 0.05 * abs(side)
    assert abs(found_side / side - 1) < 0.05


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    "pose",
    [
        *(Pose(angle_deg=angle) for angle in range(0, 360, 50)),
        Pose(scale=0.5),
        Pose(scale=1.5),
        Pose(scale=2.4, offset=(0, -0.1)),
        Pose(spread=0.05),
        Pose(spread=1),
        Pose(offset=(0.25, -0.3)),
        Pose(tilt_deg=(20, 0)),
        Pose(tilt_deg=(0, -20)),
    ],
    ids=repr,
)
def test_the_valleys_and_side_are_the_true_ones(pose, side):
    marks = located(render_hand(2, 0, side=side, pose=pose))
    errors = np.array(marks.valleys) @ (1, 1j) - true_valleys(2, side, pose)
    assert np.abs(errors).max() < 0.07 * marks.size_px
    assert marks.side == side


def test_ordinary_presentations_are_always_found():
    sides = ["left", "right"] * 15
    assert [located(render_hand(n, n, side=side)).side for n, side in enumerate(sides)] == sides


def test_spreading_the_fingers_leaves_the_roi_in_place():
    for spread in (0.1, 1.0):
        marks = located(render_hand(1, 0, pose=Pose(spread=spread)))
        assert_same_square(marks, *square(located(FRAME)))


@pytest.mark.parametrize("scale", [0.42, 1.7, 3.375, 6])
def test_any_camera_resolution_gives_the_same_square(scale):
    frame = cv2.resize(FRAME, None, fx=scale, fy=scale)
    centre, side = square(located(FRAME))
    assert_same_square(located(frame), centre * scale, side * scale)


ROWS, COLUMNS = np.indices(FRAME.shape)
LIGHTS = {
    "dim": FRAME * 0.25,
    "gamma encoded": 255 * (FRAME / 255) ** 0.45,
    "linear": 200 * (FRAME / 170) ** 2.2,
    "hazy": FRAME * 0.5 + 90,
    "banded": FRAME * (1 + 0.1 * np.sin(ROWS / 5)),
    "mesh shadow": FRAME * (1 - 0.2 * ((ROWS % 24 < 4) | (COLUMNS % 24 < 4))),
    "blurred": cv2.GaussianBlur(FRAME, (0, 0), 3),
    "sunlit wall behind": np.where(FRAME < 35, 250, FRAME),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_light_does_not_move_the_square(light):
    frame = LIGHTS[light].clip(0, 255).astype(np.uint8)
    assert_same_square(located(frame), *square(located(FRAME)))


def test_a_far_hand_is_found_before_a_lit_backdrop():
    frame = render_hand(1, 0, pose=Pose(scale=0.5))
    backdrop = np.zeros_like(frame)
    backdrop[60:520, 100:670] = 45
    lit = np.maximum(cv2.subtract(frame, 20), backdrop)
    assert_same_square(located(lit), *square(located(frame)))


def test_two_valleys_are_enough():
    marks = located(FRAME)
    x, _ = marks.valleys[0]
    centre, side = square(located(FRAME[:, int(x) + 8 :]))
    assert abs(centre + int(x) + 8 - complex(*marks.centre)) < 0.12 * marks.size_px
    assert abs(side / square(marks)[1] - 1) < 0.15


def fist():
    frame = FRAME.copy()
    frame[: int(min(y for _, y in located(FRAME).valleys)) - 4] = 12
    return cv2.GaussianBlur(frame, (0, 0), 2)


def card():
    return cv2.rectangle(render_empty(0), (200, 150), (560, 420), 150, cv2.FILLED)


@pytest.mark.parametrize(
    ("scene", "reason"),
    [
        (lambda: render_empty(1), Unusable.NO_HAND),
        (lambda: np.zeros_like(FRAME), Unusable.NO_HAND),
        (lambda: np.full_like(FRAME, 128), Unusable.NO_HAND),
        (lambda: np.full_like(FRAME, 255), Unusable.TOO_BRIGHT),
        (lambda: render_hand(1, 0, capture=Capture(brightness=200)) // 16, Unusable.TOO_DARK),
        (lambda: render_hand(1, 0, pose=Pose(scale=0.28)), Unusable.TOO_FAR),
        (lambda: render_hand(1, 0, pose=Pose(scale=4, offset=(0, -0.5))), Unusable.TOO_CLOSE),
        (lambda: render_hand(1, 0, pose=Pose(offset=(0.5, 0))), Unusable.OFF_CENTRE),
        (lambda: render_hand(1, 0, pose=Pose(offset=(0, 0.45))), Unusable.OFF_CENTRE),
        (fist, Unusable.NO_FINGERS),
        (card, Unusable.NO_FINGERS),
    ],
)
def test_a_frame_without_a_palm_gives_its_reason(scene, reason):
    assert locate_palm(scene()) is reason


@pytest.mark.parametrize("spread", [0.05, 0.6])
def test_fingers_alone_are_not_a_palm(spread):
    frame = render_hand(1, 0, pose=Pose(scale=2.5, offset=(0, 0.85), spread=spread))
    assert isinstance(locate_palm(frame), Unusable)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (48, 48), (49, 383), (700, 90), (1401, 177)])
def test_noise_of_any_shape_is_an_ordinary_result(shape):
    rng = np.random.default_rng(0)
    for cells in (2, 5, 40, 400):
        noise = cv2.resize(rng.integers(0, 256, (cells, cells), np.uint8), shape[::-1])
        assert isinstance(locate_palm(noise), Unusable)
