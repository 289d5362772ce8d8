"""Names for the arrays that pass between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Labels = NDArray[np.int32]
Flags = NDArray[np.bool_]
Array = NDArray[Any]
