"""Finds the ids whose sums are all alike. Listing those once makes a table of a million ids a small one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask, numbered
from biascheck.columns.ids import scrambled


class AlikeIds(NamedTuple):
    """Ids that are alike share a pattern. Each pattern has one of its ids as its example."""

    pattern_of_id: Ints
    examples: Ints

    def is_example(self, id: Ints) -> Mask:
        return np.asarray(self.examples[self.pattern_of_id[id]] == id)


def alike_ids(ids: int, id_of_entry: Ints, cell_of_entry: Ints, sums: Iterable[Floats]) -> AlikeIds:
    """An entry holds the sums of one id in one cell. Ids are told apart by a 64-bit fingerprint of their entries."""
    of_entries = scrambled(cell_of_entry.astype(np.uint64) + np.uint64(1))
    for values in sums:
        of_entries = scrambled(of_entries ^ values.view(np.uint64))
    fingerprints = np.zeros(ids, np.uint64)
    np.add.at(fingerprints, id_of_entry, of_entries)
    return AlikeIds(*numbered(fingerprints))
