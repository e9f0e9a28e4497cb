"""Nearest neighbours among distinct points, with all ties kept so that row order cannot matter."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from itertools import chain
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from biascheck.arrays import Floats, Ints, Mask
from biascheck.metrics.product_search import ProductSearch
from biascheck.sources.threads import cores, map_ahead

# The most neighbours fetched at once, over all queries.
PAIRS_AT_ONCE = 200_000
# A search of the index cannot be interrupted. At worst, this many comparisons of coordinates take about a second.
COMPARISONS_PER_CALL = 1_000_000_000
# How queries are shared among threads. Progress shows as each share ends.
QUERIES_PER_SHARE_OF_TREE, QUERIES_PER_SHARE_OF_PRODUCTS, FEWEST_QUERIES_PER_SHARE = 20_000, 2_000, 200
# Up to so many columns or points, a tree is always the quicker.
FEW_COLUMNS, FEW_POINTS = 8, 5_000
# A tree can rule out little where neighbours are farther apart than so many standard deviations of a column.
FAR_APART = 1.2
POINTS_PROBED, RANK_PROBED = 15, 7
# If this many of a shared tree's points are not enough, too many of them belong to the group itself.
WIDEST_SHARED_SEARCH = 200
WIDENING_FACTOR = 4
# Distances whose ratio is below this differ only by rounding.
TIE_RATIO = 1 + 1e-9

# The constants of the SplitMix64 generator, which mix the bits of a number well.
HASH_SEED = 0x9E3779B97F4A7C15
HASH_FACTORS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
HASH_SHIFT = np.uint64(31)
# Cell numbers fit 16 bits, which NumPy sorts fastest.
GRID_CELLS, GRID_DIMENSIONS = 65_000, 3


class DistinctPoints(NamedTuple):
    points: Floats
    point_of_row: Ints
    # Each point's rank in a draw that its values alone decide.
    rank_in_draw: Ints


class Neighbours(NamedTuple):
    """For some queries: a row of candidate points for each, nearest first, and which of those are its neighbours."""

    queries: Ints
    candidates: Ints
    is_neighbour: Mask


def distinct_points(features: Floats) -> DistinctPoints:
    """The distinct rows. Those near in space are put near in memory, which halves the time of a large search."""
    hashes = _row_hashes(features)
    rows_by_hash = np.argsort(hashes)
    starts_point = np.append(True, np.diff(hashes.take(rows_by_hash)) > 0)
    example_rows = rows_by_hash[starts_point]
    rank_in_draw = np.argsort(_grid_cells(features).take(example_rows), kind="stable")
    point_of_rank = np.empty(len(rank_in_draw), np.int32)
    point_of_rank[rank_in_draw] = np.arange(len(rank_in_draw))
    point_of_row = np.empty(len(features), np.int32)
    point_of_row[rows_by_hash] = point_of_rank.take(np.cumsum(starts_point, dtype=np.int32) - 1)
    points = features.take(example_rows.take(rank_in_draw), axis=0)
    return DistinctPoints(points=points, point_of_row=point_of_row, rank_in_draw=rank_in_draw)


def _row_hashes(features: Floats) -> Any:
    # Without a seed, a row of zeros would always come first in the draw.
    hashes = np.full(len(features), HASH_SEED, np.uint64)
    for column in features.T:
        # Adding zero turns -0.0 into 0.0, whose bits differ.
        hashes ^= (column + 0.0).view(np.uint64)
        for factor in HASH_FACTORS:
            hashes ^= hashes >> HASH_SHIFT
            hashes *= np.uint64(factor)
    return hashes


def _grid_cells(features: Floats) -> Ints:
    """Each row's cell in a coarse grid over the first few features."""
    cells = np.zeros(len(features), np.uint16)
    columns = features[:, :GRID_DIMENSIONS].T
    steps = int(GRID_CELLS ** (1 / len(columns)))
    for column in columns:
        lowest = column.min()
        extent = column.max() - lowest or 1
        cells = cells * steps + ((column - lowest) * ((steps - 1) / extent)).astype(np.uint16)
    return cells


class TreeSearch:
    def __init__(self, points: Floats) -> None:
        self._tree: Any = cKDTree(points, balanced_tree=False, compact_nodes=False)

    def query(self, queries: Floats, width: int) -> tuple[Floats, Ints]:
        """As `ProductSearch.query`."""
        distances, positions = self._tree.query(queries, list(range(1, width + 1)))
        return distances, positions


def _quickest_index(points: Floats) -> TreeSearch | ProductSearch:
    """Both give the same neighbours. Columns that go together, or come from one text feature, still suit a tree."""
    tree = TreeSearch(points)
    if points.shape[1] <= FEW_COLUMNS or len(points) <= FEW_POINTS:
        return tree
    distances, _ = tree.query(points[:: len(points) // POINTS_PROBED], RANK_PROBED)
    is_sparse = np.median(distances[:, -1]) > FAR_APART * points.std(axis=0).max()
    return ProductSearch(points) if is_sparse else tree


class NeighbourSearch:
    """Looks for neighbours `among` some of the `points`. Queries and answers are positions in `points`."""

    def __init__(self, points: Floats, among: Ints) -> None:
        self._points, self._among = points, among
        self._index = _quickest_index(points.take(among, axis=0))

    def nearest(self, queries: Ints, people: Floats, count: int) -> Iterator[Neighbours]:
        """Each query's `count` nearest people, and all who tie with the last. `people` counts those at each point."""
        abandoned = Event()

        def search(share: Ints) -> Iterator[Neighbours]:
            # One more candidate shows whether the last is tied.
            return self._widening(share, people, count, width=count + 1, abandoned=abandoned)

        per_share = QUERIES_PER_SHARE_OF_TREE if isinstance(self._index, TreeSearch) else QUERIES_PER_SHARE_OF_PRODUCTS
        wanted_shares = max(len(queries) // per_share, cores())
        share_count = min(wanted_shares, len(queries) // FEWEST_QUERIES_PER_SHARE)
        if share_count <= 1:
            return search(queries)
        shares = iter(np.array_split(queries, share_count))
        return chain.from_iterable(map_ahead(lambda share: list(search(share)), shares, abandoned))

    def _widening(
        self, queries: Ints, people: Floats, count: int, width: int, abandoned: Event
    ) -> Iterator[Neighbours]:
        """Fetches `width` candidates, then more for the queries that have too few people or may have more ties."""
        width = min(width, len(self._among))
        step = max(PAIRS_AT_ONCE // width, 1)
        for start in range(0, len(queries), step):
            chunk = queries[start : start + step]
            distances, candidates = self._candidates(chunk, width, abandoned)
            has_enough = np.cumsum(people.take(candidates), axis=1) >= count
            last_distance = np.take_along_axis(distances, has_enough.argmax(axis=1)[:, None], axis=1)
            is_neighbour = distances <= last_distance * TIE_RATIO
            is_settled = (has_enough[:, -1] & ~is_neighbour[:, -1]) | (width == len(self._among))
            if is_settled.all():
                yield Neighbours(chunk, candidates, is_neighbour)
                continue
            yield Neighbours(chunk[is_settled], candidates[is_settled], is_neighbour[is_settled])
            unsettled = chunk[~is_settled]
            if width > WIDEST_SHARED_SEARCH and not people[self._among].all():
                reference_only = NeighbourSearch(self._points, np.flatnonzero(people))
                yield from reference_only._widening(unsettled, people, count, count + 1, abandoned)
            else:
                yield from self._widening(unsettled, people, count, WIDENING_FACTOR * width, abandoned)

    def _candidates(self, queries: Ints, width: int, abandoned: Event) -> tuple[Floats, Ints]:
        """The distances to each query's nearest points, and those points. Short calls let Ctrl-C be heard."""
        step = max(COMPARISONS_PER_CALL // (len(self._among) * self._points.shape[1]), 1)
        answers = []
        for start in range(0, len(queries), step):
            if abandoned.is_set():
                raise CancelledError
            answers.append(self._index.query(self._points.take(queries[start : start + step], axis=0), width))
        distances, positions = (np.concatenate(parts) for parts in zip(*answers, strict=True))
        return distances, self._among.take(positions)
