"""Sums for each id and cell, kept small enough for millions of ids.

The entries are split into shards by their id, so that sorting needs spare memory for one shard only.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.columns.ids import BLANK, Hashes
from biascheck.tallies.alike_ids import alike_ids

SHARDS = 32
# A shard's new entries are merged with its old ones once they are this share of them, and this many.
MOST_UNMERGED_SHARE = 0.5
MOST_UNMERGED = 16_000


class Entries(NamedTuple):
    """`sums` has a row for each sum, of which the first is the people."""

    ids: Hashes
    cells: Ints
    sums: Floats

    @property
    def size(self) -> int:
        return len(self.ids)

    def at(self, chosen: Ints) -> "Entries":
        return Entries(self.ids[chosen], self.cells[chosen], self.sums.take(chosen, axis=1))


class Patterns(NamedTuple):
    """Ids whose entries are all alike are kept once. `pattern` numbers them, and `copies` says how many each is."""

    pattern: Ints
    cells: Ints
    sums: Floats
    copies: Floats


class IdEntries:
    """`cells` numbers the combinations of raw values that have been seen."""

    def __init__(self, entries: Entries, cells: list[tuple[str, ...]]) -> None:
        self.cells = {values: number for number, values in enumerate(cells)}
        shard = (entries.ids % np.uint64(SHARDS)).astype(np.uint8)
        order = np.argsort(shard, kind="stable")
        ends = np.searchsorted(shard[order], np.arange(1, SHARDS))
        self._shards = [[entries.at(chosen)] for chosen in np.split(order, ends)]

    def add(self, other: "IdEntries") -> "IdEntries":
        renumbered = np.array([self.cells.setdefault(values, len(self.cells)) for values in other.cells], np.int32)
        for pieces, added in zip(self._shards, other._shards, strict=True):
            pieces += [piece._replace(cells=renumbered[piece.cells]) for piece in added]
            if sum(piece.size for piece in pieces[1:]) > MOST_UNMERGED_SHARE * pieces[0].size + MOST_UNMERGED:
                pieces[:] = [_merged(pieces)]
        return self

    def drained(self) -> Iterator[Entries]:
        """Each shard with one entry for each id and cell, in that order. It frees the memory as it goes."""
        while self._shards:
            yield _merged(self._shards.pop())

    def patterns(self) -> Patterns:
        shards = list(map(_patterns_in, self.drained()))
        firsts = np.cumsum([0, *(len(shard.copies) for shard in shards)])
        shards = [shard._replace(pattern=shard.pattern + first) for shard, first in zip(shards, firsts, strict=False)]
        return Patterns._make(np.concatenate(arrays, axis=-1) for arrays in zip(*shards, strict=True))


def _merged(pieces: list[Entries]) -> Entries:
    """Entries with a blank id stay apart, as each is somebody else's."""
    entries = Entries._make(np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True))
    if not entries.size:
        return entries
    id_number = np.unique(entries.ids, return_inverse=True)[1]
    key = id_number * (int(entries.cells.max()) + 1) + entries.cells
    order = np.argsort(key)
    entries = entries.at(order)
    starts = np.flatnonzero((np.diff(key[order], prepend=-1) > 0) | (entries.ids == BLANK))
    return Entries(entries.ids[starts], entries.cells[starts], np.add.reduceat(entries.sums, starts, axis=1))


def _patterns_in(entries: Entries) -> Patterns:
    is_blank = entries.ids == BLANK
    # A counted row with a blank id is so many people, each with an id of their own.
    people = np.where(is_blank, entries.sums[0], 1)
    sums = entries.sums / people
    is_first = is_blank | (entries.ids != np.append(BLANK, entries.ids)[:-1])
    id_number = np.cumsum(is_first) - 1

    alike = alike_ids(int(is_first.sum()), id_number, entries.cells, sums)
    kept = np.flatnonzero(alike.is_example(id_number))
    return Patterns(
        pattern=alike.pattern_of_id[id_number[kept]],
        cells=entries.cells[kept],
        sums=sums[:, kept],
        copies=np.bincount(alike.pattern_of_id, people[is_first]).astype(float),
    )
