"""What lies in and under one synthetic palm's skin: veins, creases and mottling."""

from dataclasses import dataclass

import cv2
import numpy as np

from device.recognition.arrays import Floats, Grey
from device.simulation.anatomy import Path, scatter, smooth

PX_PER_MM = 2.0
SKIN_PX = 256
_SUBPIXEL_BITS = 4

# Three main creases, then one at the root of each finger and two at the wrist.
_CREASES = (
    [-42 - 16j, -20 - 20j, 2 - 26j, 14 - 38j],
    [40 - 20j, 18 - 16j, -6 - 6j, -28 + 6j],
    [40 - 18j, 16 - 10j, 2 + 16j, 4 + 48j],
    [-40 - 33j, -32 - 37j, -24 - 41j],
    [-22 - 42j, -13 - 45j, -4 - 48j],
    [-2 - 48j, 8 - 48j, 18 - 48j],
    [20 - 48j, 29 - 46j, 38 - 43j],
    [-28 + 54j, 52j, 28 + 55j],
    [-28 + 60j, 60j, 28 + 61j],
)


@dataclass(frozen=True)
class Skin:
    """Square maps centred on the palm, PX_PER_MM pixels to the millimetre."""

    veins: Floats  # share of light that the veins absorb
    surface: Floats  # the same for creases and mottling
    vein_mask: Grey  # 255 on a vein


def smooth_noise(rng: np.random.Generator, cells: int, size: tuple[int, int]) -> Floats:
    """Noise of about unit spread with `cells` bumps a side, `size` being (width, height)."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def grow_skin(identity: int) -> Skin:
    rng = np.random.default_rng([identity, 1])
    size = (SKIN_PX, SKIN_PX)
    shallow, deep, creases, mask = np.zeros((4, *size), np.uint8)
    for path, width_mm in sorted(_vein_tree(rng), key=lambda vein: vein[1]):
        darkness = min(1.0, rng.uniform(0.3, 0.55) * width_mm**0.8)
        _draw(deep if rng.random() < 0.2 * width_mm else shallow, path, width_mm, darkness)
        _draw(mask, path, width_mm + 0.5, 1.0)
    veins = _blur(shallow, 0.6) + 1.2 * _blur(deep, 1.1)
    # A vein rises and sinks along its way.
    veins *= np.clip(1 + 0.3 * smooth_noise(rng, 12, size), 0.3, 2) * rng.uniform(0.07, 0.12)

    for crease in _CREASES:
        sigma_mm = 3.0 if len(crease) > 3 else 0.6
        _draw(creases, smooth(scatter(rng, crease, sigma_mm)), 0.8, rng.uniform(0.4, 1))
    for start in scatter(rng, [0j] * 24, 24):
        stride = rng.uniform(3, 10) * np.exp(1j * rng.uniform(0, np.pi))
        wrinkle = smooth(scatter(rng, start + stride * np.arange(3), 0.8), 1)
        _draw(creases, wrinkle, 0.5, rng.uniform(0.1, 0.5))
    surface = _blur(creases, 0.4) * rng.uniform(0.02, 0.06)
    for cells, strength in ((9, 0.025), (24, 0.008), (64, 0.004)):
        surface += strength * smooth_noise(rng, cells, size)
    return Skin(veins, surface, mask)


def _vein_tree(rng: np.random.Generator) -> list[tuple[Path, float]]:
    """Trunks fan out from the wrist; thinner branches leave them at any angle and cross."""
    veins = []
    trunks = rng.integers(4, 7)
    for across in (np.arange(trunks) + rng.uniform(0, 1, trunks)) / trunks * 2 - 1:
        heading = -np.pi / 2 + 0.25 * across + rng.normal(0, 0.15)
        path = _wander(rng, 30 * across + 62j, heading, rng.uniform(80, 125))
        veins.append((path, rng.uniform(1.4, 2.6)))
    for _ in range(rng.integers(26, 40)):
        parent, width_mm = veins[rng.integers(min(len(veins), 18))]
        at = rng.integers(len(parent) // 5, len(parent) - 1)
        heading = np.angle(parent[at + 1] - parent[at]) + rng.choice([-1, 1]) * rng.uniform(
            0.5, 1.5
        )
        path = _wander(rng, parent[at], heading, rng.uniform(14, 55))
        veins.append((path, max(0.8, width_mm * rng.uniform(0.55, 0.95))))
    return veins


def _wander(rng: np.random.Generator, start: complex, heading: float, length_mm: float) -> Path:
    stride_mm = 5
    steps = int(length_mm / stride_mm) + 1
    headings = heading + np.cumsum(rng.normal(0, 0.13, steps)) + rng.normal(0, 0.28, steps)
    return smooth(start + np.r_[0, np.cumsum(stride_mm * np.exp(1j * headings))], 1)


def draw_points(path: Path) -> tuple[list[Grey], int]:
    """A path in pixels as OpenCV's fixed-point polygon list, with its `shift`."""
    points = np.column_stack([path.real, path.imag]) * 2**_SUBPIXEL_BITS
    return [points.round().astype(np.int32)], _SUBPIXEL_BITS


def _draw(canvas: Grey, path: Path, width_mm: float, darkness: float) -> None:
    points, shift = draw_points(path * PX_PER_MM + SKIN_PX / 2 * (1 + 1j))
    thickness = max(1, round(width_mm * PX_PER_MM - 0.5))
    cv2.polylines(canvas, points, False, 255 * darkness, thickness, cv2.LINE_8, shift)


def _blur(canvas: Grey, sigma_mm: float) -> Floats:
    return cv2.GaussianBlur(canvas.astype(np.float32) / 255, (0, 0), sigma_mm * PX_PER_MM)
