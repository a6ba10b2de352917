"""Frame to landmarks, by the silhouette's finger valleys."""

import itertools
import math

import cv2
import numpy as np

from device.recognition.arrays import Grey
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable

LOCATOR_VERSION = 1


def locate_palm(frame: Grey) -> Landmarks | Unusable:
    step = max(1, round(max(frame.shape) / 256))
    if min(frame.shape) < 16 * step:
        return Unusable.NO_HAND
    small = cv2.blur(frame, (step, step))[::step, ::step]
    level, _ = cv2.threshold(np.minimum(small, 130), 0, 1, cv2.THRESH_OTSU)
    mask = np.pad(small > level, 1).astype(np.uint8)
    if not 0.02 < mask.mean() < 0.9:
        return Unusable.NO_HAND
    _, radius, _, centre = cv2.minMaxLoc(cv2.distanceTransform(mask, cv2.DIST_L2, 5))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(contours, key=len)[:, 0].astype(float)
    reach = max(2, int(radius * 0.3))
    ahead, behind = np.roll(outline, -reach, 0) - outline, np.roll(outline, reach, 0) - outline
    away = outline - centre
    distance = np.hypot(*away.T)
    depth = ((ahead + behind) * away).sum(1) / distance / reach * (distance < 1.9 * radius)
    tips = []
    while depth.max() > 0.9 and len(tips) < 8:
        at = int(depth.argmax())
        tips.append(complex(*outline[at]))
        depth[np.arange(at - 2 * reach, at + 2 * reach) % len(depth)] = 0
    best, best_cost = None, 1.0
    for a, b, c in itertools.permutations(tips, 3):
        if c != a and ((complex(*centre) - a) / (c - a)).imag > 0:
            cost = abs((b - a) / (c - a) - (0.5 - 0.1j)) * 2 + abs(abs(c - a) / radius - 1)
            if cost < best_cost:
                best, best_cost = (a, b, c), cost
    if best is None:
        return Unusable.NO_FINGERS
    a, b, c = ((point - (1 + 1j)) * step for point in best)
    middle = (a + c) / 2 + 0.9j * (c - a)
    return Landmarks(
        (middle.real, middle.imag),
        math.atan2((c - a).imag, (c - a).real),
        1.4 * abs(c - a),
        tuple((point.real, point.imag) for point in (a, b, c)),
    )
