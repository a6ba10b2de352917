"""Names for the arrays that pass between stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]  # rows × columns, 0 to 255
Floats = NDArray[np.float32]
Levels = NDArray[np.int8]
Indices = NDArray[np.intp]
Spectrum = NDArray[np.complex64]  # centred: the mean is in the middle
Records = NDArray[Any]  # templates, as `template.RECORD`

ROI_PX = 100
