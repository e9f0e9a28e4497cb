"""Nearest neighbours among distinct points, with all ties kept so that row order cannot matter."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from biascheck.sources.arrays import Floats, Ints

# The most neighbours fetched at once, over all queries.
PAIRS_AT_ONCE = 600_000
# If this many of a shared tree's points are not enough, too many of them belong to the group itself.
WIDEST_SHARED_SEARCH = 200


def distinct(features: Floats) -> tuple[Floats, Ints]:
    """The distinct rows, in a scrambled order that depends on their values alone, and each row's place there."""
    # From 0, a row of zeros would always come first.
    digest = np.full(len(features), 0x9E3779B97F4A7C15, np.uint64)
    for column in features.T:
        digest ^= (column + 0.0).view(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            digest ^= digest >> np.uint64(31)
            digest *= np.uint64(factor)
    values, place = np.unique(digest, return_inverse=True)
    example = np.empty(len(values), np.intp)
    example[place] = np.arange(len(place))
    return features.take(example, axis=0), place


class Search:
    def __init__(self, points: Floats, among: Ints) -> None:
        self.points, self.among = points, among
        self.tree: Any = cKDTree(points.take(among, axis=0), balanced_tree=False, compact_nodes=False)

    def nearest(self, queries: Ints, people: Floats, count: int, width: int = 0) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Yields some queries, a row of points for each, and 1 for those that hold its `count` nearest people."""
        width = min(width or count + 1, len(self.among))
        step = max(PAIRS_AT_ONCE // width, 1)
        for start in range(0, len(queries), step):
            some = queries[start : start + step]
            workers = -1 if len(some) > 200 else 1
            distances, found = self.tree.query(self.points[some], list(range(1, width + 1)), workers=workers)
            found = self.among[found]
            reached = np.cumsum(people[found], axis=1) >= count
            within = distances <= np.take_along_axis(distances, reached.argmax(axis=1)[:, None], 1) * (1 + 1e-9)
            settled = (reached[:, -1] & ~within[:, -1]) | (width == len(self.among))
            yield some[settled], found[settled], within[settled].astype(float)
            if not settled.all():
                search = self
                if width > WIDEST_SHARED_SEARCH and not people[self.among].all():
                    search = Search(self.points, np.flatnonzero(people))
                yield from search.nearest(some[~settled], people, count, 4 * width if search is self else 0)


def in_spatial_order(points: Floats, queries: Ints) -> Ints:
    """Neighbouring queries walk the same part of the tree, which halves the time of a large search."""
    if len(queries) < 10_000:
        return queries
    cell = np.zeros(len(queries), np.uint16)
    for column in points[queries, :3].T:
        cell = cell * 32 + np.interp(column, (column.min(), column.max() + 1e-9), (0, 31.9)).astype(np.uint16)
    return queries[np.argsort(cell, kind="stable")]
