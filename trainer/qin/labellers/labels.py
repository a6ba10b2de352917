"""From a labeller's strength, in whatever unit, to graded labels."""

import numpy as np

from device.recognition.arrays import Floats
from trainer.qin.network import sigmoid

STEEPNESS = 1.5  # per standard deviation of strength: few labels saturate


def graded(strength: Floats, vein_share: float) -> Floats:
    """Above 0.5 for the strongest `vein_share` of the pixels, and for none in a flat image."""
    lead = strength - np.quantile(strength, 1 - vein_share)
    return sigmoid((STEEPNESS * lead / (strength.std() + 1e-4)).astype(np.float32))
