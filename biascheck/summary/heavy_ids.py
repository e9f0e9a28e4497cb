"""One id with a great many rows counts as one witness. If it only stands for "not known", that can hide a gap."""

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import LARGE_SHARE
from biascheck.results import FEW_ROWS
from biascheck.tallies.id_sums import IdTable

# How many times the rows of an average id make one stand out.
TIMES_THE_AVERAGE = 10


def share_of_a_heavy_id(facet: FacetAnalysis, ids: IdTable) -> tuple[int, float]:
    """The group in which one such id has the largest share of the rows, and that share. It is 0 if none is large."""
    ids = ids.where(ids.is_known("group"))
    pairs, pair = np.unique(
        ids.codes["group"].astype(np.int64) * len(ids.copies) + ids.codes["id"], return_inverse=True
    )
    groups, rows, people = pairs // len(ids.copies), np.bincount(pair, ids.sums.people), facet.comparison.people
    is_heavy = rows >= max(TIMES_THE_AVERAGE * people.sum() / ids.copies.sum(), FEW_ROWS)
    shares = rows / people[groups] * is_heavy
    if not (shares > LARGE_SHARE).any():
        return 0, 0.0
    return int(groups[np.argmax(shares)]), float(shares.max())
