"""Names for the parts of a group's confusion matrix.

The matrix has nine cells: each label (negative, positive, unknown) with each prediction (the same three).
A region is some of those cells, and regions add up with +.
"""

import numpy as np

from biascheck.arrays import Ints, Mask

Region = tuple[int, ...]
OUTCOME_CODES = 3
CELLS = OUTCOME_CODES**2

TN, FP, FN, TP = (0,), (1,), (3,), (4,)
NEGATIVE_LABELS, POSITIVE_LABELS = (0, 1, 2), (3, 4, 5)
NEGATIVE_PREDICTIONS, POSITIVE_PREDICTIONS = (0, 3, 6), (1, 4, 7)
ROWS_WITH_BOTH = TN + FP + FN + TP
ROWS_WITH_ONE_OUTCOME = (2, 5, 6, 7)
ALL_ROWS = tuple(range(CELLS))


def cell_of(label: Ints, prediction: Ints) -> Ints:
    return OUTCOME_CODES * label + prediction


def in_region(region: Region) -> Mask:
    """For each cell, whether the region has it."""
    return np.array([cell in region for cell in ALL_ROWS])


def without(whole: Region, part: Region) -> Region:
    return tuple(cell for cell in whole if cell not in part)
