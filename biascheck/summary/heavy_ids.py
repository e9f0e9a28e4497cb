"""One id with a great many rows counts as one witness. If it only stands for "not known", that can hide a gap."""

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import LARGE_SHARE
from biascheck.results import FEW_ROWS
from biascheck.tallies.id_sums import IdTable

# Some real people have far more rows than most, but seldom this many times the rows of anybody else.
TIMES_ANY_OTHER = 10


def group_with_a_heavy_id(facet: FacetAnalysis, ids: IdTable) -> int | None:
    """The group in which the id with the most rows has a large share of them, if that id stands alone."""
    rows = np.bincount(ids.codes["id"], ids.sums.people, len(ids.copies))
    heaviest = int(np.argmax(rows))
    next_most = np.delete(rows, heaviest).max(initial=0)
    if ids.copies[heaviest] > 1 or rows[heaviest] < max(TIMES_ANY_OTHER * next_most, FEW_ROWS):
        return None
    shares = ids.where(ids.codes["id"] == heaviest).by_group().people / facet.comparison.people
    return int(np.argmax(shares)) if (shares > LARGE_SHARE).any() else None
