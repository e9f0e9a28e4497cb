"""Names for the kinds of NumPy array that the code passes around, and a few aids for working on them."""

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


def numbered(values: NDArray[Any]) -> tuple[Ints, Ints]:
    """Numbers the different values in order. It gives each entry's number, and for each number an entry that has it."""
    different, numbers = np.unique(values, return_inverse=True)
    # Asking `np.unique` for these would make it sort several times as slowly.
    examples = np.empty(len(different), np.intp)
    examples[numbers] = np.arange(len(values))
    return numbers, examples
