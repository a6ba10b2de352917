"""The shape of one synthetic hand.

Points are complex numbers in millimetres: a right palm facing the viewer, its centre at 0, the
thumb toward +x and the fingers toward -y. Proportions are guesses, compared by eye with real hands.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Path = NDArray[np.complex128]


@dataclass(frozen=True)
class Digit:
    root: complex
    width_mm: float
    length_mm: float
    closed_rad: float  # from straight up, toward the thumb
    spread_rad: float  # added at full spread

    def heading(self, spread: float) -> complex:
        return complex(-1j * np.exp(1j * (self.closed_rad + spread * self.spread_rad)))

    def outline(self, spread: float) -> Path:
        """A tapering stick with a round tip, which starts inside the palm."""
        half, tip = self.width_mm / 2, self.width_mm * 0.39
        along = np.array([-10, 0, 0.12 * self.length_mm, 0.36 * self.length_mm])
        edge = along + 1j * half * np.array([0.95, 1, 0.96, 0.98])
        cap = self.length_mm - tip + tip * np.exp(1j * np.linspace(np.pi / 2, -np.pi / 2, 9))
        return self.root + self.heading(spread) * np.concatenate([edge, cap, edge[::-1].conj()])


@dataclass(frozen=True)
class Anatomy:
    palm: Path  # outline, with the forearm
    digits: tuple[Digit, ...]  # little finger to thumb
    valleys: Path  # the three between the fingers, from the little finger's side
    size: float  # of this hand against the average


def smooth(points: Path, rounds: int = 3) -> Path:
    """Rounds a polyline's corners by cutting them (Chaikin), keeping its ends."""
    for _ in range(rounds):
        cuts = points[:-1, None] + (points[1:] - points[:-1])[:, None] * (0.25, 0.75)
        points = np.concatenate([points[:1], cuts.ravel(), points[-1:]])
    return points


def scatter(rng: np.random.Generator, points: list[complex] | Path, sigma_mm: float) -> Path:
    return np.asarray(points) + rng.normal(0, sigma_mm, (len(points), 2)) @ np.array([1, 1j])


def grow_anatomy(identity: int) -> Anatomy:
    rng = np.random.default_rng([identity, 0])
    # The outer edge of the little finger's root, the three valleys, the index finger's outer edge.
    webs = scatter(rng, [-41 - 31j, -23 - 40j, -3 - 47j, 19 - 47j, 39 - 41j], 0.7)
    lengths = np.array([58, 73, 79, 71]) * rng.normal(1, 0.04) + rng.normal(0, 1.5, 4)
    fingers = [
        Digit(complex(left + right) / 2, float((right - left).real) - 1.6, length, closed, spread)
        for left, right, length, closed, spread in zip(
            webs[:-1],
            webs[1:],
            lengths,
            (0.07, 0.02, -0.02, -0.07),
            np.array([-0.55, -0.2, 0.03, 0.3]) + rng.normal(0, 0.02, 4),
            strict=True,
        )
    ]
    thumb = Digit(complex(scatter(rng, [33 + 20j], 1.5)[0]), 25, rng.normal(68, 3), 0.55, 0.6)
    ulnar = scatter(rng, [-33 + 260j, -28 + 80j, -28 + 58j, -41 + 40j, -44 + 0j], 1.0)
    radial = scatter(
        rng, [41 - 20j, 39 - 6j, 52 + 8j, 46 + 36j, 28 + 58j, 28 + 80j, 35 + 260j], 1.0
    )
    palm = np.concatenate([smooth(np.r_[ulnar, webs[0]]), webs, smooth(np.r_[webs[-1], radial])])
    return Anatomy(palm, (*fingers, thumb), webs[1:4], rng.uniform(0.92, 1.08))
