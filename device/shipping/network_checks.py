"""Whether a network is worth trying on people: quick enough, and a finder of veins.

Matching alone cannot tell: any filter, even a random one, leaves enough of a palm to match it.
"""

import signal
import time
from collections.abc import Sequence

import cv2
import numpy as np

from device.errors import PalmlatchError
from device.recognition.arrays import Floats, Grey
from device.recognition.model import Model
from device.recognition.veins import VeinNetwork
from device.simulation.hands import Mask, synthetic_roi_with_veins

FIRST_IDENTITY = 900_000  # clear of the hands that are trained on or enrolled in the demo

MOST_SLOWDOWN = 8.0  # lets in the paper's 121-100-100-2, which takes 6.4 times the built-in model
# Past this many times the other's whole run, a network is not waited for. Loading it counts too.
_GIVE_UP_SLOWDOWN = 50
_PALMS = 8
_BLANK_SPREAD = 0.01  # of probabilities: under three steps of the int8 output
# Of detail, which parts the two best: trained networks measure 0.56 to 0.64, and 150 random ones at
# most 0.36.
LEAST_CORRELATION = 0.44
_DETAIL_SIGMA_PX, _EDGE_SIGMA_PX = 2.0, 0.8


def check_network(candidate: Model, rivals: Sequence[Model]) -> None:
    """Speed is CPU time against the slowest of `rivals`, so the machine and its load cancel out.

    A network that takes too long to wait for ends this process with SIGPROF.
    """
    drawn = [synthetic_roi_with_veins(FIRST_IDENTITY + palm, 0) for palm in range(_PALMS)]
    rois, truths = zip(*drawn, strict=True)
    start = time.process_time()
    usual_s = max(_seconds_per_roi(VeinNetwork(rival.weights), rois) for rival in rivals)
    signal.setitimer(signal.ITIMER_PROF, _GIVE_UP_SLOWDOWN * (time.process_time() - start))
    try:
        network = VeinNetwork(candidate.weights)
        slowdown = _seconds_per_roi(network, rois) / usual_s
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if slowdown > MOST_SLOWDOWN:
        raise PalmlatchError(
            f"it is far slower: it takes at least {slowdown:.0f} times the current model's "
            f"processor time, and the limit is {MOST_SLOWDOWN:.0f}"
        )
    maps = np.array([network(roi) for roi in rois])
    if not maps.std(axis=(1, 2)).min() > _BLANK_SPREAD:
        raise PalmlatchError("it is blank: its vein maps show nothing")
    found = [veins - _blurred(veins, _DETAIL_SIGMA_PX) for veins in maps]
    true = [_blurred(mask, _EDGE_SIGMA_PX) - _blurred(mask, _DETAIL_SIGMA_PX) for mask in truths]
    correlation = np.corrcoef(np.ravel(found), np.ravel(true))[0, 1]
    if not correlation >= LEAST_CORRELATION:
        raise PalmlatchError(
            f"it is random or untrained: its maps correlate {correlation:.2f} with the true veins "
            f"of the built-in palms, and need {LEAST_CORRELATION}"
        )


def _seconds_per_roi(network: VeinNetwork, rois: Sequence[Grey]) -> float:
    times = []
    for roi in rois:
        start = time.process_time()
        network(roi)
        times.append(time.process_time() - start)
    return min(times)  # other work on the machine only ever adds to it


def _blurred(image: Floats | Mask, sigma_px: float) -> Floats:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma_px)
