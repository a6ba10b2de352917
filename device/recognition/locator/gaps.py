"""Finds every place where a dark gap ends in skin. Three of them are the finger valleys.

A gap is judged against the skin on either side of it, never against a fixed grey level, so fading
light does not matter, and the line between two touching fingers counts as well as an open wedge.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats, Grey
from device.recognition.locator.blob import Blob
from device.recognition.locator.pyramid import Pyramid

Points = NDArray[np.complex128]

_RADIUS_PX = 30  # of the palm, in the map
_REACH_RADII = 3.2  # the map's extent from the blob's centre
_BRIDGE = np.ones((13, 13), np.uint8)  # wider than a gap near its end
_DIMMEST_SKIN = 16  # of 255
_ARM_PX = 6
_MOST_OUTLINES = 16
_MOST_TIPS = 26
_MOST_DOUBT = 0.8

# Places about a tip, in map pixels, with its gap along +x.
_TURNS = np.exp(1j * np.linspace(-1, 1, 11))
_FAN = np.multiply.outer([4, 7, 10, 13], _TURNS)[..., None]
_ACROSS = np.add.outer(1j * np.array([-9, -6, -3, -1.2, 0, 1.2, 3, 6, 9]), [2, 4, 7, 10])[..., None]
_BEHIND = np.add.outer(1j * np.array([-1.2, 0, 1.2]), [-3, -5, -7, -10])[..., None]


class Tip(NamedTuple):
    """The closed end of a gap."""

    at: complex
    heading: complex  # unit length, along the gap and away from the palm
    doubt: float  # near 0 for a deep gap that ends in clean skin, 1 for a line that runs on


class GapMap:
    """The surroundings of a blob, scaled so that a palm of `radius` has a standard size.

    Depth is how much darker than the skin nearby a place is, and light how bright it is against
    the blob. Both run from 0 to 1.
    """

    def __init__(self, pyramid: Pyramid, blob: Blob, radius: float) -> None:
        self.step = radius / _RADIUS_PX
        # Running past the frame's edge lengthens the gaps that it cuts short.
        reach, past = _REACH_RADII * max(radius, blob.radius), _ARM_PX * self.step
        left, top = (max(at - reach, -past) for at in (blob.centre.real, blob.centre.imag))
        right = min(blob.centre.real + reach, pyramid.width + past)
        bottom = min(blob.centre.imag + reach, pyramid.height + past)
        self._origin = complex(left, top)
        size = (int((right - left) / self.step), int((bottom - top) / self.step))
        view = pyramid.view(self._origin, self.step, *size)
        contrast = max(1, blob.bright - blob.black)
        self._light = cv2.convertScaleAbs(cv2.subtract(view, blob.black), alpha=255 / contrast)
        nearby = cv2.dilate(self._light, _BRIDGE)
        skin = cv2.max(cv2.erode(nearby, _BRIDGE), cv2.convertScaleAbs(nearby, alpha=0.5))
        self._depth = ~cv2.divide(self._light, cv2.max(skin, _DIMMEST_SKIN), scale=255)

    def depth(self, points: Points) -> Floats:
        return _sample(self._depth, (points - self._origin) / self.step)

    def light(self, points: Points) -> Floats:
        return _sample(self._light, (points - self._origin) / self.step)

    def tips(self, depths: tuple[float, ...]) -> list[Tip]:
        """The least doubtful tips of the gaps that reach any of `depths`, in frame pixels."""
        at, heading = self._sharp_turns(depths)
        if not len(at):
            return []
        # Creases and clutter bend an outline, so aim along the darkest rays instead.
        rays = _sample(self._depth, at + heading * _FAN).sum(axis=0)
        aim = _TURNS @ (np.square(rays * rays) + 1e-9)
        heading *= aim / np.abs(aim)
        # A gap has skin on both sides; a notch in the hand's outline has not.
        across = _sample(self._light, at + heading * _ACROSS)
        flanks = np.minimum(across[:3].max(axis=0), across[6:].max(axis=0))
        ahead = (np.maximum(flanks - across[3:6].min(axis=0), 0) / (flanks + 0.05)).sum(axis=0)
        behind = _sample(self._depth, at + heading * _BEHIND).max(axis=0).sum(axis=0)
        # The constant makes a shallow gap doubtful, unless shallow ones are being sought.
        doubts = (0.6 * behind + min(0.4, 3 * min(depths))) / (ahead + 0.01)

        points = self._origin + at * self.step
        found = map(Tip, points.tolist(), heading.tolist(), doubts.tolist())
        tips: list[Tip] = []
        for tip in sorted(found, key=lambda tip: tip.doubt):
            if tip.doubt > _MOST_DOUBT or len(tips) == _MOST_TIPS:
                break
            if all(abs(tip.at - kept.at) > 4 * self.step for kept in tips):
                tips.append(tip)
        return tips

    def _sharp_turns(self, depths: tuple[float, ...]) -> tuple[Points, Points]:
        """Where the outline of a dark region doubles back, and which way its two arms run."""
        rings = []
        for depth in depths:
            _, dark = cv2.threshold(self._depth, 255 * depth, 1, cv2.THRESH_BINARY)
            outlines, _ = cv2.findContours(dark, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
            for outline in sorted(outlines, key=len)[-_MOST_OUTLINES:]:
                if len(outline) > 1.5 * _ARM_PX:
                    rings += [outline[-_ARM_PX:], outline, outline[:_ARM_PX]]
        if not rings:
            return np.empty(0, complex), np.empty(0, complex)
        path = np.concatenate(rings).astype(np.float64).view(np.complex128).ravel()
        own = np.repeat(np.arange(len(rings)) % 3 == 1, [len(ring) for ring in rings])
        at = path[_ARM_PX:-_ARM_PX]
        arms = path[: -2 * _ARM_PX] + path[2 * _ARM_PX :] - 2 * at
        sharpness = np.abs(arms).astype(np.float32) * own[_ARM_PX:-_ARM_PX]
        peaks = cv2.dilate(sharpness[None], np.ones((1, _ARM_PX + 1), np.uint8))[0]
        turns = np.flatnonzero((sharpness == peaks) & (sharpness > 0.95 * _ARM_PX))
        at, heading = at[turns], arms[turns] / sharpness[turns]
        # A fingertip turns as sharply, but with the dark behind it.
        behind = at - 3 * heading
        flat = behind.imag.round() * self._depth.shape[1] + behind.real.round()
        closed = self._depth.take(flat.astype(int), mode="clip") < 160
        return at[closed], heading[closed]


def _sample(image: Grey, points: Points) -> Floats:
    grid = points.astype(np.complex64, order="C").view(np.float32).reshape(len(points), -1, 2)
    values = cv2.remap(image, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return values.reshape(points.shape).astype(np.float32) / 255
