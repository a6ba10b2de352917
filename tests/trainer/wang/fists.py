"""Drawn backs of fists: a bright shape on black, the arm leaving by the top edge."""

import cv2
import numpy as np

from tests.device.storage.readers import roi


def fist(identity, turn_deg=0.0, shift_px=0.0, scale=1.0):
    shape = np.zeros((600, 600), np.uint8)
    cv2.circle(shape, (300, 300), 90, 1, -1)
    cv2.rectangle(shape, (255, 0), (345, 300), 1, -1)
    veins = cv2.normalize(
        cv2.resize(roi(identity, 10), (200, 200)), None, 130, 220, cv2.NORM_MINMAX
    )
    placing = cv2.getRotationMatrix2D((300, 300), turn_deg, scale)
    placing[:, 2] += -120 + shift_px, -160
    return cv2.warpAffine(shape * np.pad(veins, 200, mode="edge"), placing, (360, 280))
