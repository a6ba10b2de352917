import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from device.errors import PalmlatchError
from device.recognition.crop import Crop, crop_from_roi, cut_crop
from device.recognition.landmarks import Landmarks
from device.recognition.locator import LOCATOR_VERSION, locate_palm
from device.simulation.hands import render_hand

# Written by the first release. It must open for ever, so never replace it.
FORMAT_1 = bytes.fromhex(
    "01030000030000400200000a000000140000000200b0040000000000000000000000002940000000000080354000"
    "0000000000d03f00000000000010400102000000000000f03f000000000000004000000000000008400000000000"
    "00124089504e470d0a1a0a0000000d4948445200000003000000020800000000b81f39c60000001049444154081d"
    "6364606464fccbc8080003190104b47095cb0000000049454e44ae426082"
)


def hand_crop(scale=1):
    frame = cv2.resize(render_hand(3, 1), None, fx=scale, fy=scale)
    return frame, cut_crop(frame, locate_palm(frame), exposure_us=1200)


def fields(crop):
    return {**vars(crop), "pixels": crop.pixels.tolist()}


def test_format_1_still_opens():
    assert fields(Crop.from_bytes(FORMAT_1)) == {
        "pixels": [[0, 1, 2], [253, 254, 255]],
        "origin": (10, 20),
        "binning": 2,
        "frame_size": (768, 576),
        "landmarks": Landmarks((12.5, 21.5), 0.25, 4.0, ((1.0, 2.0), (3.0, 4.5)), "left"),
        "locator_version": 3,
        "exposure_us": 1200,
    }


def test_bytes_lose_nothing():
    for crop in hand_crop()[1], crop_from_roi(render_hand(3, 1)[200:328, 300:428]):
        assert fields(Crop.from_bytes(crop.to_bytes())) == fields(crop)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "cut short"), (b"\x07" + FORMAT_1[1:], "format 7"), (FORMAT_1[:80], "damaged")],
)
def test_bad_bytes_name_the_cause(data, cause):
    with pytest.raises(PalmlatchError, match=cause):
        Crop.from_bytes(data)


def test_the_crop_is_a_copy_of_the_frames_own_pixels_around_the_valleys():
    frame, crop = hand_crop()
    (left, top), (rows, columns) = crop.origin, crop.pixels.shape
    assert np.array_equal(crop.pixels, frame[top : top + rows, left : left + columns])
    assert not np.shares_memory(crop.pixels, frame)
    assert all(0 < x - left < columns and 0 < y - top < rows for x, y in crop.landmarks.valleys)


def test_a_large_camera_does_not_make_large_crops():
    assert max(hand_crop(scale=5)[1].pixels.shape) < 400


@pytest.mark.parametrize("size_px", [80, 170, 460])
@pytest.mark.parametrize("margin", [0, 8])
def test_roi_pixels_come_from_where_the_affine_says(size_px, margin):
    crop_marks = Landmarks((400.0, 380.0), 2.0, size_px)
    x, y = crop_marks.roi_to_frame(margin) @ (30 + margin, 70 + margin, 1)
    rows, columns = np.indices((800, 800))
    spot = 250 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (size_px / 25) ** 2)
    roi = cut_crop(spot.astype(np.uint8), crop_marks).roi(margin)
    moments = cv2.moments(roi)
    assert roi.shape == (100 + 2 * margin,) * 2
    assert moments["m10"] / moments["m00"] == pytest.approx(30 + margin, abs=0.1)
    assert moments["m01"] / moments["m00"] == pytest.approx(70 + margin, abs=0.1)


def test_a_turned_hand_comes_out_upright_and_unmirrored():
    image = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)
    clockwise = np.rot90(image, -1).copy()
    assert np.array_equal(
        cut_crop(clockwise, Landmarks((49.5, 49.5), math.pi / 2, 100)).roi(), image
    )


def test_noise_is_averaged_and_not_aliased():
    noise = np.random.default_rng(0).integers(0, 256, (600, 600), np.uint8)
    assert cut_crop(noise, Landmarks((300, 300), 0.3, 290)).roi().std() < noise.std() / 2.9


def test_a_cropped_image_is_taken_whole():
    image = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)
    assert np.array_equal(crop_from_roi(image).relocated().roi(), image)
    assert np.array_equal(crop_from_roi(image.repeat(2, axis=0)).roi(), image)
    assert crop_from_roi(image[:1, :1]).roi().shape == (100, 100)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_newer_locator_finds_the_palm_again_in_the_crop(scale):
    frame, crop = hand_crop(scale)
    marks = crop.landmarks
    older = replace(marks, centre=(marks.centre[0] + 9 * scale, marks.centre[1]), angle_rad=0.7)
    again = replace(cut_crop(frame, older), locator_version=1).relocated()
    assert again.locator_version == LOCATOR_VERSION
    assert math.dist(again.landmarks.centre, marks.centre) < 0.02 * marks.size_px
    assert again.landmarks.angle_rad == pytest.approx(marks.angle_rad, abs=0.03)
    assert again.landmarks.size_px == pytest.approx(marks.size_px, rel=0.02)


def test_a_crop_that_the_newer_locator_cannot_read_keeps_its_landmarks():
    crop = replace(hand_crop()[1], locator_version=1, pixels=np.full((300, 300), 99, np.uint8))
    assert crop.relocated() is crop
