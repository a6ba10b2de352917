"""The back of a hand, lit against a dark background, to a square ROI. The paper gives no method."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import Floats, Grey
from device.recognition.crop import cut_crop
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable

WORKING_PX = 140  # the frame's shorter side, while the hand is found
LEAST_FRAME_PX = 64
LEAST_CONTRAST = 10  # grey levels between hand and background
LEAST_RADIUS_PX = 7
# The deepest point alone slides along the wrist; the centre of all this deep stays put.
CORE_DEPTH = 0.6
EXACT = cv2.DIST_MASK_PRECISE


def dorsal_roi(frame: Grey) -> Grey | Unusable:
    """The square about the largest circle in the hand, turned so that the arm leaves below."""
    if min(frame.shape) < LEAST_FRAME_PX:
        return Unusable.TOO_FAR
    scale = WORKING_PX / min(frame.shape)
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 1.5)
    hand = small > cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)[0]
    if hand.all() or not hand.any() or small[hand].mean() - small[~hand].mean() < LEAST_CONTRAST:
        return Unusable.NO_HAND
    depth = cv2.distanceTransform(np.pad(hand, 1).view(np.uint8), cv2.DIST_L2, EXACT)[1:-1, 1:-1]
    radius = float(depth.max())
    if radius < LEAST_RADIUS_PX:
        return Unusable.TOO_FAR
    centre = _centroid(np.maximum(depth - CORE_DEPTH * radius, 0))

    # The arm is the widest thing that crosses the frame's edge.
    crossing = cv2.distanceTransform(hand.view(np.uint8), cv2.DIST_L2, EXACT)
    crossing[1:-1, 1:-1] = 0
    angle_rad = 0.0
    if crossing.any():
        across, down = _centroid(np.maximum(crossing - CORE_DEPTH * crossing.max(), 0)) - centre
        angle_rad = math.atan2(-across, down)
    x, y = (centre + 0.5) / scale - 0.5
    return cut_crop(frame, Landmarks((x, y), angle_rad, 2 * radius / scale)).roi()


def _centroid(weights: Floats) -> NDArray[np.float64]:
    moments = cv2.moments(weights)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]
