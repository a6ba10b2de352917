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
        darkness = min(1.0, rng.uniform(0.45, 0.8) * width_mm**0.3)
        _draw(deep if rng.random() < 0.5 else shallow, path, width_mm, darkness)
        _draw(mask, path, width_mm + 0.5, 1.0)
    veins = _blur(shallow, 0.75) + 1.4 * _blur(deep, 1.25)
    # A vein rises and sinks along its way.
    veins *= np.clip(1 + 0.3 * smooth_noise(rng, 16, size), 0.4, 2) * rng.uniform(0.065, 0.1)

    for crease in _CREASES:
        sigma_mm = 3.0 if len(crease) > 3 else 0.6
        _draw(creases, smooth(scatter(rng, crease, sigma_mm)), 0.8, rng.uniform(0.4, 1))
    for start in scatter(rng, [0j] * 24, 24):
        stride = rng.uniform(3, 10) * np.exp(1j * rng.uniform(0, np.pi))
        wrinkle = smooth(scatter(rng, start + stride * np.arange(3), 0.8), 1)
        _draw(creases, wrinkle, 0.5, rng.uniform(0.1, 0.5))
    surface = _blur(creases, 0.4) * rng.uniform(0.02, 0.06)
    surface += _blur(creases, 1.5) * rng.uniform(0.03, 0.15)  # the fold that a crease lies in
    for cells, strength in ((9, 0.022), (21, 0.012), (47, 0.007), (110, 0.003)):
        surface += strength * smooth_noise(rng, cells, size)
    return Skin(veins, surface, mask)


def _vein_tree(rng: np.random.Generator) -> list[tuple[Path, float]]:
    """Trunks rise from the wrist, and every patch of the palm drains into a vein near it."""
    veins = []
    trunks = rng.integers(2, 5)
    for across in (np.arange(trunks) + rng.uniform(0, 1, trunks)) / trunks * 2 - 1:
        end = complex(35 * across + rng.normal(0, 16), rng.uniform(-55, 0))
        veins.append((_wander(rng, 25 * across + 62j, end), rng.uniform(1.7, 2.7)))
    points = np.concatenate([path for path, _ in veins])
    widths = np.concatenate([np.full(len(path), width_mm) for path, width_mm in veins])
    patches = np.add.outer(np.linspace(-42, 42, 7), 1j * np.linspace(-56, 42, 8)).ravel()
    for patch in scatter(rng, rng.permutation(patches), 4):
        # Joining a little way off makes slanting forks and some loops.
        outlet = patch + complex(rng.normal(0, 9), rng.normal(4, 9))
        at = np.abs(points - outlet).argmin()
        if abs(points[at] - patch) >= 7:
            path = _wander(rng, points[at], patch + (patch - points[at]) * rng.uniform(0.2, 1))
            width_mm = max(0.9, widths[at] * rng.uniform(0.65, 1.0))
            veins.append((path, width_mm))
            points = np.concatenate([points, path])
            widths = np.concatenate([widths, np.full(len(path), width_mm)])
    return veins


def _wander(rng: np.random.Generator, start: complex, end: complex) -> Path:
    steps = int(abs(end - start) / 5) + 2
    headings = np.cumsum(rng.normal(0, 0.25, steps)) + rng.normal(0, 0.25, steps)
    walk = np.concatenate([[0], np.cumsum(np.exp(1j * headings))])
    return smooth(start + walk * (end - start) / walk[-1], 1)


def draw_points(path: Path) -> tuple[list[Grey], int]:
    """A path in pixels as OpenCV's fixed-point polygon list, with its `shift`."""
    points = (path * 2**_SUBPIXEL_BITS).view(np.float64).reshape(-1, 2)
    return [points.round().astype(np.int32)], _SUBPIXEL_BITS


def _draw(canvas: Grey, path: Path, width_mm: float, darkness: float) -> None:
    points, shift = draw_points(path * PX_PER_MM + SKIN_PX / 2 * (1 + 1j))
    thickness = max(1, round(width_mm * PX_PER_MM - 0.5))
    cv2.polylines(canvas, points, False, 255 * darkness, thickness, cv2.LINE_8, shift)


def _blur(canvas: Grey, sigma_mm: float) -> Floats:
    sigma = sigma_mm * PX_PER_MM
    kernel = cv2.getGaussianKernel(2 * round(2.5 * sigma) + 1, sigma, cv2.CV_32F)
    return cv2.sepFilter2D(canvas, cv2.CV_32F, kernel, kernel / 255)
