"""The paper's four handcrafted segmenters, whose output is the network's first labels.

Each maps a ROI to numbers from 0 to 1, where more than 0.5 means vein. The paper gives none of
their parameters; ours suit veins 3 to 8 pixels wide.
"""

from collections.abc import Callable

from device.recognition.arrays import Floats, Grey
from trainer.qin.labellers.filters import gabor_filters, hessian_phase, principal_curvature
from trainer.qin.labellers.tracking import repeated_line_tracking

Segment = Callable[[Grey], Floats]

LABELLERS: dict[str, Segment] = {
    "tracking": repeated_line_tracking,
    "curvature": principal_curvature,
    "gabor": gabor_filters,
    "hessian": hessian_phase,
}
