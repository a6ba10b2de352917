import math

import cv2
import numpy as np
import pytest

from device.recognition.unusable import Unusable
from device.simulation.hands import Pose, render_hand
from trainer.qin.locator import hand_mask, key_points, locate_as_printed


def block_hand():
    """A palm from y = 150 to 409, with four fingers pointing left and a thumb below them."""
    mask = np.zeros((576, 768), np.uint8)
    mask[150:410, 300:650] = 1
    for top in (150, 220, 290, 360):
        mask[top : top + 50, 100:300] = 1
    mask[450:500, 330:520] = mask[410:450, 450:520] = 1
    return mask


def test_key_points_are_the_middles_of_the_gaps_where_regions_join():
    assert key_points(block_hand()) == [300 + 209.5j, 300 + 279.5j, 300 + 349.5j, 450 + 429.5j]


def test_key_points_lie_where_labelling_the_whole_image_loses_a_region():
    mask = hand_mask(render_hand(1, 0, pose=Pose(angle_deg=-90)))
    points = key_points(mask)
    assert len(points) == 4
    for point in points:
        x, y = int(point.real), int(point.imag)
        above, below = (rows[mask[rows, x - 1].argmax()] for rows in (np.r_[y:0:-1], np.r_[y:576]))
        for width, joined in ((x, False), (x + 1, True)):
            regions = cv2.connectedComponents(mask[:, :width], connectivity=4)[1]
            assert (regions[above, x - 1] == regions[below, x - 1]) == joined


def test_the_roi_reaches_halfway_from_the_key_points_to_the_palms_edges():
    found = locate_as_printed(block_hand() * 200)
    side = (349.5 + 409) / 2 - (209.5 + 150) / 2
    assert found.size_px == pytest.approx(side, abs=2)
    assert found.centre == pytest.approx((300 + side / 2, 279.5), abs=2)
    assert found.angle_rad == pytest.approx(-math.pi / 2, abs=0.01)


def test_the_mask_fills_holes_and_drops_stray_blobs():
    frame = block_hand() * 200
    frame[250:280, 400:430], frame[20:60, 20:60] = 0, 200
    mask = hand_mask(frame)
    assert mask[250:280, 400:430].all()
    assert not mask[:100].any()


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_roi_turns_and_grows_with_the_hand(side):
    first, second = (
        locate_as_printed(render_hand(1, 0, side=side, pose=Pose(angle_deg=angle, scale=scale)))
        for angle, scale in ((-97, 0.9), (-83, 1.08))
    )
    assert math.degrees(second.angle_rad - first.angle_rad) == pytest.approx(14, abs=4)
    assert second.size_px / first.size_px == pytest.approx(1.2, abs=0.06)


def test_frames_without_an_open_hand_give_a_reason():
    disc = cv2.circle(np.zeros((576, 768), np.uint8), (380, 280), 150, 200, -1)
    assert locate_as_printed(disc) == Unusable.NO_FINGERS
    assert locate_as_printed(np.zeros((1, 1), np.uint8)) == Unusable.NO_HAND
