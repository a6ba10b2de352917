"""Synthetic near-infrared frames of whole hands.

An identity fixes the hand's shape, veins and creases; a frame seed fixes everything else. The two
hands of one identity have unrelated veins. They exercise the software and train the network, and
prove nothing about accuracy.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import ROI_PX, Floats, Grey
from device.recognition.landmarks import Side
from device.recognition.locator import ROI_DEPTH_SPANS, ROI_SPANS
from device.simulation.anatomy import Anatomy, Path, grow_anatomy
from device.simulation.skin import PX_PER_MM, SKIN_PX, Skin, draw_points, grow_skin, smooth_noise

FRAME_SIZE = (768, 576)
Mask = NDArray[np.bool_]

_FRAME_PX_PER_MM = 2.6
_ROI_MM = 70
_CAMERA_MM = 220  # from the lens to a hand of scale 1


@dataclass(frozen=True)
class Pose:
    """How the hand is held. The default is upright, with the whole hand in view."""

    offset: tuple[float, float] = (0.0, 0.0)  # of the hand, in frame widths and heights
    angle_deg: float = 0.0  # clockwise
    scale: float = 1.0  # 2 is twice as near
    spread: float = 0.6  # 0 holds the fingers together, 1 far apart
    tilt_deg: tuple[float, float] = (0.0, 0.0)  # about the hand's long axis, and across it

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Pose":
        """An ordinary, careful presentation."""
        return cls(
            offset=(rng.uniform(-0.08, 0.08), rng.uniform(-0.04, 0.04)),
            angle_deg=rng.uniform(-25, 25),
            scale=rng.uniform(0.88, 1.12),
            spread=rng.uniform(0.35, 0.9),
            tilt_deg=(rng.uniform(-6, 6), rng.uniform(-6, 6)),
        )


@dataclass(frozen=True)
class Capture:
    """Light and optics."""

    brightness: float = 140.0  # grey level of the palm; past 255 it saturates
    blur_px: float = 0.8
    noise: float = 1.5  # in grey levels
    vein_contrast: float = 1.0  # a cold hand has less

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Capture":
        return cls(
            brightness=rng.uniform(110, 170),
            blur_px=rng.uniform(0.6, 1.3),
            noise=rng.uniform(0.8, 2.0),
            vein_contrast=rng.uniform(0.8, 1.2),
        )


def render_hand(
    identity: int,
    frame_seed: int,
    *,
    side: Side = "right",
    pose: Pose | None = None,
    capture: Capture | None = None,
) -> Grey:
    """A 576×768 frame. The seed draws the pose and the capture unless they are given."""
    return render_hand_with_veins(identity, frame_seed, side=side, pose=pose, capture=capture)[0]


def render_hand_with_veins(
    identity: int,
    frame_seed: int,
    *,
    side: Side = "right",
    pose: Pose | None = None,
    capture: Capture | None = None,
) -> tuple[Grey, Mask]:
    """The frame of `render_hand`, and where its veins truly are."""
    rng = np.random.default_rng([identity, frame_seed, 2])
    drawn_pose, drawn_capture = Pose.random(rng), Capture.random(rng)
    pose, capture = pose or drawn_pose, capture or drawn_capture
    anatomy, skin = grow_anatomy(identity), _skin(identity, side)
    to_frame = _hand_to_frame(pose, anatomy.size, side)

    cover = _silhouette(anatomy, pose.spread, to_frame)
    px_per_mm = _FRAME_PX_PER_MM * pose.scale
    light = _shading(cover, to_frame, px_per_mm, rng) * capture.brightness
    skin_to_frame = to_frame @ _skin_to_hand()
    absorbed = cv2.warpPerspective(
        _absorbed(skin, capture), skin_to_frame, FRAME_SIZE, borderMode=cv2.BORDER_REFLECT
    )
    background = _background(rng)
    scene = background + (light * (1 - absorbed) - background) * (cover * np.float32(1 / 255))
    veins = cv2.warpPerspective(
        skin.vein_mask, skin_to_frame, FRAME_SIZE, borderMode=cv2.BORDER_REFLECT
    )
    return _photograph(scene, capture, rng), (veins > 127) & (cover > 127)


def true_valleys(identity: int, side: Side, pose: Pose) -> Path:
    """The finger valleys as x + iy in frame pixels, from left to right with the fingers up."""
    anatomy = grow_anatomy(identity)
    valleys = _project(anatomy.valleys, _hand_to_frame(pose, anatomy.size, side))
    return valleys if side == "right" else valleys[::-1]


def render_empty(frame_seed: int) -> Grey:
    """The scene with no hand in it."""
    rng = np.random.default_rng([frame_seed, 3])
    return _photograph(_background(rng), Capture.random(rng), rng)


def synthetic_roi(identity: int, frame_seed: int, *, side: Side = "right") -> Grey:
    """A 100×100 ROI of this hand, made without a frame. The locator's is about 7 % wider."""
    return synthetic_roi_with_veins(identity, frame_seed, side=side)[0]


def synthetic_roi_with_veins(
    identity: int, frame_seed: int, *, side: Side = "right", capture: Capture | None = None
) -> tuple[Grey, Mask]:
    rng = np.random.default_rng([identity, frame_seed, 4])
    drawn_capture = Capture.random(rng)
    capture = capture or drawn_capture
    skin, size = _skin(identity, side), (ROI_PX, ROI_PX)
    little, _, index = grow_anatomy(identity).valleys
    span = (index - little) * (1 + complex(*rng.normal(0, 0.015, 2)))
    centre = (index + little) / 2 + ROI_DEPTH_SPANS * 1j * span + complex(*rng.normal(0, 0.8, 2))
    down = ROI_SPANS * 1j * span / ROI_PX
    across = down * (-1j if side == "right" else 1j)
    corner = centre - (across + down) * (ROI_PX - 1) / 2
    to_hand = np.array([across, down, corner])
    to_roi = np.linalg.inv(np.array([to_hand.real, to_hand.imag, [0, 0, 1]])) @ _skin_to_hand()
    absorbed = cv2.warpAffine(_absorbed(skin, capture), to_roi[:2], size)
    scene = capture.brightness * (1 + 0.05 * smooth_noise(rng, 3, size)) * (1 - absorbed)
    veins = cv2.warpAffine(skin.vein_mask, to_roi[:2], size) > 127
    return _photograph(scene, capture, rng, _ROI_MM * _FRAME_PX_PER_MM / ROI_PX), veins


@lru_cache(maxsize=8)
def _skin(identity: int, side: Side) -> Skin:
    return grow_skin(2 * identity + (side == "left"))


def _absorbed(skin: Skin, capture: Capture) -> Floats:
    return skin.surface + skin.veins * np.float32(capture.vein_contrast)


def _skin_to_hand() -> NDArray[np.float64]:
    middle = SKIN_PX / 2
    return np.array([[1, 0, -middle], [0, 1, -middle], [0, 0, PX_PER_MM]]) / PX_PER_MM


def _hand_to_frame(pose: Pose, size: float, side: Side) -> NDArray[np.float64]:
    """The homography from the hand's millimetres to frame pixels."""
    roll, pitch = np.radians(pose.tilt_deg)
    tilted = np.eye(3)
    tilted[:, :2] = cv2.Rodrigues(np.array([pitch, roll, 0.0]))[0][:, :2]
    tilted[2, :2] *= pose.scale / _CAMERA_MM
    tilted[1] += 22 * tilted[2]  # the hand's middle lies this many mm above the palm's
    placed = np.eye(3)
    placed[:2] = cv2.getRotationMatrix2D(
        (0, 0), -pose.angle_deg, _FRAME_PX_PER_MM * pose.scale * size
    )
    placed[:2, 2] = np.add(pose.offset, 0.5) * FRAME_SIZE
    return placed @ tilted @ np.diag([1 if side == "right" else -1, 1, 1])


def _project(path: Path, to_frame: NDArray[np.float64]) -> Path:
    x, y, depth = to_frame @ np.array([path.real, path.imag, np.ones(len(path))])
    return (x + 1j * y) / np.maximum(depth, 0.05)


def _silhouette(anatomy: Anatomy, spread: float, to_frame: NDArray[np.float64]) -> Grey:
    cover = np.zeros(FRAME_SIZE[::-1], np.uint8)
    for outline in (anatomy.palm, *(digit.outline(spread) for digit in anatomy.digits)):
        points, shift = draw_points(_project(outline, to_frame))
        cv2.fillPoly(cover, points, 255, cv2.LINE_AA, shift)
    return cover


def _shading(
    cover: Grey, to_frame: NDArray[np.float64], px_per_mm: float, rng: np.random.Generator
) -> Floats:
    """Flesh darkens where it curves away, and the lamp's light fades from the palm outwards."""
    step = 4
    small = cv2.resize(cover, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    inside = small.astype(np.float32) / 255
    mm = px_per_mm / step
    rounded = 0.7 * cv2.GaussianBlur(inside, (0, 0), 2 * mm)
    rounded += 0.3 * cv2.GaussianBlur(inside, (0, 0), 6 * mm)
    lamp = _project(np.array([complex(*rng.normal(0, 12, 2)) - 10j]), to_frame)[0] / step
    rows, columns = np.indices(small.shape, np.float32)
    away = np.hypot(columns - float(lamp.real), rows - float(lamp.imag)) / mm
    light = rounded / (1 + (away / rng.uniform(130, 220)) ** 2)
    light *= 1 + 0.03 * smooth_noise(rng, 6, (small.shape[1], small.shape[0]))
    return cv2.resize(light, FRAME_SIZE)


def _background(rng: np.random.Generator) -> Floats:
    return cv2.resize(rng.uniform(8, 18) + 2 * smooth_noise(rng, 5, (48, 36)), FRAME_SIZE)


def _photograph(
    scene: Floats, capture: Capture, rng: np.random.Generator, binning: float = 1.0
) -> Grey:
    blurred = cv2.GaussianBlur(scene, (0, 0), max(capture.blur_px / binning, 0.1))
    blurred += rng.standard_normal(scene.shape, np.float32) * np.float32(capture.noise / binning)
    return np.clip(blurred + 0.5, 0, 255).astype(np.uint8)
