import cv2
import numpy as np
import pytest

from device.recognition.crop import cut_crop
from device.recognition.locator import locate_palm
from device.simulation.hands import (
    Capture,
    Pose,
    render_hand,
    render_hand_with_veins,
    synthetic_roi,
    synthetic_roi_with_veins,
)


def detail(image):
    grey = image.astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 1.2) - cv2.GaussianBlur(grey, (0, 0), 4)


def likeness(first, second):
    return cv2.matchTemplate(
        detail(first), detail(second)[15:-15, 15:-15], cv2.TM_CCOEFF_NORMED
    ).max()


def located_roi(identity, frame_seed, **options):
    frame = render_hand(identity, frame_seed, **options)
    return cut_crop(frame, locate_palm(frame)).roi()


def test_seeds_fix_the_frame():
    frame = render_hand(5, 1)
    assert (frame.shape, frame.dtype) == ((576, 768), np.uint8)
    assert np.array_equal(frame, render_hand(5, 1))
    assert not np.array_equal(frame, render_hand(5, 2))


@pytest.mark.parametrize("side", ["left", "right"])
def test_veins_belong_to_one_hand_of_one_identity(side):
    roi = located_roi(5, 1, side=side)
    other_hand = located_roi(5, 1, side="left" if side == "right" else "right")
    assert likeness(roi, located_roi(5, 2, side=side)) > 0.6
    assert likeness(roi, cv2.resize(synthetic_roi(5, 3, side=side), (94, 94))) > 0.5
    for unrelated in located_roi(6, 1, side=side), other_hand, other_hand[:, ::-1]:
        assert likeness(roi, unrelated) < 0.4


def test_the_mask_marks_what_vein_contrast_darkens():
    for draw in render_hand_with_veins, synthetic_roi_with_veins:
        veined, mask = draw(7, 0, capture=Capture(noise=0))
        plain, _ = draw(7, 0, capture=Capture(noise=0, vein_contrast=0))
        darkening = 1 - veined / plain
        assert 0.02 < darkening[mask].mean() < 0.08
        assert darkening[~mask].mean() < darkening[mask].mean() / 3


def test_the_pose_and_capture_are_obeyed():
    pose = Pose(offset=(0.1, 0), angle_deg=30, scale=1.2)
    upright = locate_palm(render_hand(5, 1, pose=Pose()))
    frame = render_hand(5, 1, pose=pose, capture=Capture(brightness=70))
    turned = locate_palm(frame)
    assert np.degrees(turned.angle_rad - upright.angle_rad) == pytest.approx(30, abs=2)
    assert turned.size_px / upright.size_px == pytest.approx(1.2, abs=0.03)
    assert cut_crop(frame, turned).roi().mean() == pytest.approx(70, abs=10)
