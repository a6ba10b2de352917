"""Names for the arrays that pass between stages."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]  # rows × columns, 0 to 255
Floats = NDArray[np.float32]

ROI_PX = 100
