"""The mathematics in NumPy. It is written apart from the formulas, so that each checks the other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
