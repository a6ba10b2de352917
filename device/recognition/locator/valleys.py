"""Picks the three finger valleys from among the tips, by how much like a hand they make.

Places on the hand are in spans, the distance between the outer valleys: x across, y toward the
wrist, and 0 midway between those valleys.
"""

import cmath
from typing import NamedTuple

import numpy as np

from device.recognition.arrays import Floats
from device.recognition.locator.blob import Blob
from device.recognition.locator.gaps import GapMap, Points, Tip

# The middle valley's mean place on CASIA and both scanners; it scatters by 0.04.
_MIDDLE = -0.125j
_MOST_CHECKED = 12
_UNSEEN_DOUBT = 1.25
_MOST_UNSEEN_COST = 9.2

_PALM_COLUMNS = 15
_PALM = np.add.outer(
    1j * np.linspace(0.2, 1.2, 6), np.linspace(-0.68, 0.68, _PALM_COLUMNS)
).reshape(-1, 1)
_ALONG_FINGERS = np.array([0.05, 0.15, 0.25, 0.35])[:, None, None]
_PAST_KNUCKLES = np.add.outer(0.55, 1j * np.array([-0.12, 0, 0.12]))[:, None, None]
_OUTER_FINGERS = np.array([[-0.24j], [0.24j]])


class Valleys(NamedTuple):
    tips: tuple[Tip, Tip, Tip]  # from left to right, with the fingers up
    cost: float  # about 4 for a usual hand, and more the less it looks like one

    @property
    def span(self) -> complex:
        return self.tips[2].at - self.tips[0].at


def best_valleys(gaps: GapMap, tips: list[Tip], blob: Blob) -> Valleys | None:
    """The weights in this module were set by looking at failures on real and altered frames."""
    shapes = sorted(_arrangements(tips, gaps.step), key=lambda shape: shape.cost)[:_MOST_CHECKED]
    if not shapes:
        return None
    at, headings, doubts = np.array([shape.tips for shape in shapes]).T  # valley × arrangement
    origin, span = (at[0] + at[2]) / 2, at[2] - at[0]
    palm = origin + span * _PALM
    palm_light = gaps.light(palm)
    costs = (
        np.array([shape.cost for shape in shapes])
        + _palm_cost(gaps.depth(palm), palm_light)
        + _finger_cost(gaps, at, headings * np.abs(span), palm_light[:_PALM_COLUMNS].mean(axis=0))
        + _skipping_cost(at, headings, tips)
        + 4 * np.log(np.abs(span) / blob.radius) ** 2
        + 0.7 * np.minimum(np.abs(origin + 0.8j * span - blob.centre) / blob.radius, 2.5) ** 2
    )
    # Two gaps turn up in any cluttered room, so all else about such a hand must be right.
    costs[(doubts.real.max(axis=0) == _UNSEEN_DOUBT) & (costs > _MOST_UNSEEN_COST)] = np.inf
    best = int(costs.argmin())
    return Valleys(shapes[best].tips, float(costs[best]))


def _palm_cost(depth: Floats, light: Floats) -> Floats:
    """A palm has no gaps, is about as bright as the blob, and does not reach into the dark."""
    in_the_dark = np.maximum(1 - 3 * light / (light.mean(axis=0) + 0.01), 0)
    faults = 30 * np.minimum(depth, 0.5) + 6 * np.maximum(0.75 - light, 0) + 20 * in_the_dark
    return faults.mean(axis=0)


def _finger_cost(gaps: GapMap, at: Points, reach: Points, root_light: Floats) -> Floats:
    """Lit fingers run beside the gaps. A fist's knuckles have nothing beyond them."""
    rays = at + reach * _ALONG_FINGERS
    outer = rays[:, ::2] + reach[::2] * _OUTER_FINGERS
    fingers = np.concatenate([(rays[:, 1:] + rays[:, :-1]) / 2, outer]).reshape(-1, at.shape[1])
    unlit = 1 - 2.5 * gaps.light(fingers) / (root_light + 0.01)
    rays = at + reach * _PAST_KNUCKLES
    beyond = gaps.light((rays[:, 1:] + rays[:, :-1]) / 2).max(axis=0).mean(axis=0)
    stumps = np.maximum(1 - 7 * beyond / (root_light + 0.01), 0)
    return 8 * np.maximum(gaps.depth(fingers), unlit).mean(axis=0) + 4 * stumps


def _skipping_cost(at: Points, headings: Points, tips: list[Tip]) -> Floats:
    """A gap in the middle of a finger means that it is two fingers."""
    other_at, other_headings, doubts = np.array(tips).T[:, :, None, None]
    between = np.abs(other_at - (at[1:] + at[:-1]) / 2) < 0.25 * np.abs(at[1:] - at[:-1])
    alongside = (other_headings / headings[1]).real > 0.7
    return 5 * ((0.7 - doubts.real) * (between & alongside)).max(axis=0).clip(0).sum(axis=0)


def _arrangements(tips: list[Tip], step: float) -> list[Valleys]:
    pairs = [
        (a, b)
        for a in tips
        for b in tips
        if 6 * step < abs(b.at - a.at) < 36 * step and _flank_a_finger(a, b)
    ]
    shapes = [_judge(a, b, c) for a, b in pairs for also_b, c in pairs if also_b is b]
    if all(shape.cost > 4 * _UNSEEN_DOUBT for shape in shapes):
        # An outer valley may be out of the frame, or lost against clutter.
        for a, b in pairs:
            finger, fan = b.at - a.at, cmath.rect(1, 0.2)
            right = Tip(a.at + finger / (0.5 + _MIDDLE), b.heading * fan, _UNSEEN_DOUBT)
            left = Tip(b.at - finger / (0.5 - _MIDDLE), a.heading / fan, _UNSEEN_DOUBT)
            shapes += [_judge(a, b, right), _judge(left, a, b)]
    return shapes


def _flank_a_finger(left: Tip, right: Tip) -> bool:
    up = -1j * (right.at - left.at) / abs(right.at - left.at)
    return (left.heading / up).real > 0.25 and (right.heading / up).real > 0.25


def _judge(a: Tip, b: Tip, c: Tip) -> Valleys:
    """Each misfit is divided by somewhat more than its scatter among real hands."""
    span = c.at - a.at
    off = (b.at - (a.at + c.at) / 2) / span - _MIDDLE
    left, middle, right = (cmath.phase(1j * tip.heading / span) for tip in (a, b, c))
    misfit = (
        (off.real / 0.06) ** 2
        + (off.imag / 0.065) ** 2
        + ((left + middle + right) / 3 / 0.3) ** 2
        + ((right - left - 0.3) / 0.55) ** 2
        + ((middle - (left + right) / 2) / 0.35) ** 2
    )
    return Valleys((a, b, c), misfit / 2 + 4 * (a.doubt + b.doubt + c.doubt))
