"""Names for the kinds of NumPy array that the code passes around, and two aids for working on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# A decorator. An empty denominator is an ordinary case here: it gives NaN or infinity, and a cause says why.
quietly = np.errstate(all="ignore")


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The different values, in order. Asked for nothing else, `np.unique` hashes them, up to 100 times as slowly."""
    return np.unique(values, return_counts=True)[0]
