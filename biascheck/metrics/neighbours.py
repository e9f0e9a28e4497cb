"""Nearest neighbours among distinct points, with all ties kept so that row order cannot matter."""

from collections.abc import Iterator
from itertools import chain
from threading import Event
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from biascheck.sources.arrays import Floats, Ints, Mask
from biascheck.sources.source import cores, map_ahead

# The most neighbours fetched at once, over all queries.
PAIRS_AT_ONCE = 200_000
# If this many of a shared tree's points are not enough, too many of them belong to the group itself.
WIDEST_SHARED_SEARCH = 200

# Some queries, a row of points for each, and which of those points are its neighbours.
Found = tuple[Ints, Ints, Mask]


def distinct(features: Floats) -> tuple[Floats, Ints, Ints]:
    """The distinct rows, each row's place among them, and each place's rank in a draw that its values alone decide.

    Places that are near in space are near in memory, which halves the time of a large search.
    """
    # From 0, a row of zeros would always come first.
    digest = np.full(len(features), 0x9E3779B97F4A7C15, np.uint64)
    for column in features.T:
        digest ^= (column + 0.0).view(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            digest ^= digest >> np.uint64(31)
            digest *= np.uint64(factor)
    order = np.argsort(digest)
    is_first = np.append(True, np.diff(digest.take(order)) > 0)
    examples = order[is_first]
    draw = np.argsort(_grid_cell(features).take(examples), kind="stable")
    renumbered, place = np.empty(len(draw), np.int32), np.empty(len(order), np.int32)
    renumbered[draw] = np.arange(len(draw))
    place[order] = renumbered.take(np.cumsum(is_first, dtype=np.int32) - 1)
    return features.take(examples.take(draw), axis=0), place, draw


def _grid_cell(features: Floats) -> Ints:
    cell = np.zeros(len(features), np.uint16)
    columns = features[:, :3].T
    steps = int(65_000 ** (1 / len(columns)))
    for column in columns:
        low = column.min()
        cell = cell * steps + ((column - low) * ((steps - 1) / (column.max() - low or 1))).astype(np.uint16)
    return cell


class Search:
    def __init__(self, points: Floats, among: Ints) -> None:
        self.points, self.among = points, among
        self.tree: Any = cKDTree(points.take(among, axis=0), balanced_tree=False, compact_nodes=False)

    def nearest(self, queries: Ints, people: Floats, count: int) -> Iterator[Found]:
        """Each query's `count` nearest people, and all who tie with the last, for some queries at a time."""
        shares = np.array_split(queries, min(max(len(queries) // 20_000, cores()), len(queries) // 200 or 1))
        if len(shares) == 1:
            return self._widening(queries, people, count, count + 1)
        searches = map_ahead(lambda some: list(self._widening(some, people, count, count + 1)), iter(shares), Event())
        return chain.from_iterable(searches)

    def _widening(self, queries: Ints, people: Floats, count: int, width: int) -> Iterator[Found]:
        width = min(width, len(self.among))
        step = max(PAIRS_AT_ONCE // width, 1)
        for start in range(0, len(queries), step):
            some = queries[start : start + step]
            distances, found = self.tree.query(self.points.take(some, axis=0), list(range(1, width + 1)))
            found = self.among.take(found)
            reached = np.cumsum(people.take(found), axis=1) >= count
            within = distances <= np.take_along_axis(distances, reached.argmax(axis=1)[:, None], 1) * (1 + 1e-9)
            settled = (reached[:, -1] & ~within[:, -1]) | (width == len(self.among))
            kept = slice(None) if settled.all() else settled
            yield some[kept], found[kept], within[kept]
            if settled.all():
                continue
            if width > WIDEST_SHARED_SEARCH and not people[self.among].all():
                own = Search(self.points, np.flatnonzero(people))
                yield from own._widening(some[~settled], people, count, count + 1)
            else:
                yield from self._widening(some[~settled], people, count, 4 * width)
