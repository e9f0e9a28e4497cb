"""Sets each group's rows beside the nearest rows of its reference, for the flip test.

Rows with equal features are one point, and sums are kept by point. So the work grows with the distinct points only.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask, distinct
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.neighbours import Neighbours, NeighbourSearch, distinct_points
from biascheck.results.values import Records
from biascheck.tallies.feature_rows import FeatureTable
from biascheck.tallies.sums import Sums

NEIGHBOURS = 5
# A reference with fewer people gives one neighbour.
SMALL_REFERENCE = 10
LEAST_SAMPLE = 500
# A group with more than this share of the points gets a tree without them. Smaller groups share one tree of all.
SHARE_FOR_OWN_TREE = 0.1
# A group with under this share of the points keeps a list of the points that it used, and does not visit all.
SHARE_FOR_LISTING = 0.01

# Each sum by point: the head count that it comes from, and the power of the outcome that multiplies it.
REFERENCE_SUMS = {
    "people": ("people", 0),
    "weight": ("weight", 0),
    "squared_weight": ("squared_weight", 0),
    "outcome": ("weight", 1),
}
GROUP_SUMS = REFERENCE_SUMS | {
    "outcome_by_squared_weight": ("squared_weight", 1),
    "squared_outcome_by_squared_weight": ("squared_weight", 2),
}
POWER_OF_WEIGHT = {"people": 0, "weight": 1, "squared_weight": 2}


class Matched(NamedTuple):
    """One group's rate, that of its similar rows, and the variance of their difference."""

    rate: float = np.nan
    similar_rate: float = np.nan
    variance: float = np.nan
    freedom: float = np.nan
    people: float = np.nan
    is_sampled: float = 0


class _Matches(NamedTuple):
    """The neighbours' mean outcome at each of a group's points, and the squares of the weights that they carry.

    A reference row that serves many of the group's rows passes its own chance to all of them. `with_reuse` allows
    for that, and `without_reuse` is what it would be if each served once.
    """

    means: Floats
    without_reuse: float
    with_reuse: float


def most_queries(points: int, columns: int) -> int:
    """Past this many distinct points it takes a sample. With many columns, a query visits most points."""
    if columns <= 4:
        return 2_000_000
    if columns <= 8:
        return 100_000
    return max(10**10 // points, 10_000)


def match_groups(
    comparison: Comparison, rows: FeatureTable, outcome_of: Callable[[FeatureTable], Ints], by_vote: bool
) -> Records:
    """For one scope. The result has the fields of `Matched`, for each group."""
    results = [Matched()] * len(comparison)
    is_usable = rows.is_known("group") & rows.is_known("prediction")
    if is_usable.any() and rows.features.shape[1]:
        rows = rows if is_usable.all() else rows.where(is_usable)
        matcher = _Matcher(comparison, rows, outcome_of(rows))
        for group, members in _members(comparison, rows.codes["group"]):
            results[group] = matcher.match(members, by_vote)
    return np.array(results, [(name, float) for name in Matched._fields])


def _members(comparison: Comparison, group_of_row: Ints) -> Iterator[tuple[int, Ints]]:
    """Each group that has rows and is not the reference, with those rows."""
    order = np.argsort(group_of_row.astype(np.min_scalar_type(len(comparison))), kind="stable")
    starts = np.searchsorted(group_of_row[order], np.arange(len(comparison) + 1))
    for group in np.flatnonzero((np.diff(starts) > 0) & ~comparison.is_reference).tolist():
        yield group, order[starts[group] : starts[group + 1]]


class _Matcher:
    """Holds the reference's sums by point. Against the rest, a group's own rows are taken out while it is matched."""

    def __init__(self, comparison: Comparison, rows: FeatureTable, outcome: Ints) -> None:
        self._head_counts, self._outcome = rows.sums, outcome
        self._is_against_rest = comparison.partner is None
        self._on_matched = comparison.method.on_matched
        features = rows.features if len(rows) == len(rows.features) else rows.features[rows.codes["row"]]
        points, self._point_of_row, self._rank_in_draw = distinct_points(features)
        if not comparison.method.as_clarify:
            points = _standardised(points, people=np.bincount(self._point_of_row, rows.sums.people))
        self._points = points
        chosen = slice(None) if self._is_against_rest else comparison.is_reference[rows.codes["group"]]
        self._reference = self._summed(REFERENCE_SUMS, chosen, self._point_of_row[chosen], len(points))
        self._everyone, self._occupied = self._reference.people.sum(), np.flatnonzero(self._reference.people)
        # How much of the group's weight each point has served. It is zeroed after each group, to spare making it anew.
        self._use = np.zeros(len(points))

    def _summed(self, recipe: dict[str, tuple[str, int]], rows: Ints | Mask | slice, point: Ints, points: int) -> Sums:
        """One sum at a time and in place, as touching memory is most of a large test's cost."""
        sums, outcome = Sums(tuple(recipe), np.zeros((len(recipe), points))), self._outcome[rows]
        for name, (head_count, power) in recipe.items():
            values = self._head_counts[head_count][rows]
            np.add.at(sums[name], point, values * outcome**power if power else values)
        return sums

    @cached_property
    def _shared_search(self) -> NeighbourSearch:
        return NeighbourSearch(self._points, among=self._occupied)

    def match(self, members: Ints, by_vote: bool) -> Matched:
        points, point_of_member = np.unique(self._point_of_row[members], return_inverse=True)
        group = self._summed(GROUP_SUMS, members, point_of_member, len(points))
        reference_people = self._everyone - group.people.sum() * self._is_against_rest
        if not reference_people:
            return Matched()
        neighbours = NEIGHBOURS if reference_people >= SMALL_REFERENCE else 1
        most = max(most_queries(*self._points.shape) * len(points) // len(self._points), LEAST_SAMPLE)
        queries, sampled = (
            _sample(points, self._rank_in_draw[points], group, most) if most < len(points) else (points, group)
        )
        with self._without(points, group):
            people, search = self._reference.people, None
            if self._is_against_rest and len(points) > SHARE_FOR_OWN_TREE * len(self._points):
                search = NeighbourSearch(self._points, among=np.flatnonzero(people))
            matches = self._matches(
                (search or self._shared_search).nearest(queries, people, neighbours), queries, sampled
            )
        return _compared(sampled, matches, by_vote)._replace(is_sampled=most < len(points))

    @contextmanager
    def _without(self, points: Ints, group: Sums) -> Iterator[None]:
        if not self._is_against_rest:
            yield
            return
        reference = self._reference.stacked
        before = reference.take(points, axis=1)
        reference[:, points] = before - group.stacked[: len(REFERENCE_SUMS)]
        yield
        reference[:, points] = before

    def _matches(self, answers: Iterator[Neighbours], queries: Ints, group: Sums) -> _Matches:
        means, without_reuse = np.zeros(len(queries)), 0.0
        lists_points = len(queries) < SHARE_FOR_LISTING * len(self._points)
        used_points: list[Ints] = []
        for answered, candidates, is_neighbour in answers:
            places = np.searchsorted(queries, answered)
            weight, squared_weight, outcome = (
                np.einsum("qn,qn->q", self._reference[name].take(candidates), is_neighbour.astype(float))
                for name in ("weight", "squared_weight", "outcome")
            )
            means[places] = outcome / weight
            without_reuse += group.squared_weight[places] @ (squared_weight / weight**2)
            np.add.at(self._use, candidates.ravel(), (is_neighbour * (group.weight[places] / weight)[:, None]).ravel())
            if lists_points:
                used_points.append(candidates.ravel())
            if self._on_matched:
                self._on_matched(round(group.people[places].sum()))
        used = distinct(np.concatenate(used_points)) if lists_points else slice(None)
        with_reuse = float(self._reference.squared_weight[used] @ self._use[used] ** 2)
        self._use[used] = 0
        return _Matches(means, without_reuse, with_reuse)


def _standardised(points: Floats, people: Floats | Ints) -> Floats:
    centred = points - np.average(points, axis=0, weights=people)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=people))
    return np.asarray(centred / np.where(np.ptp(points, axis=0) > 0, spread, np.inf))


def _sample(points: Ints, rank_in_draw: Ints, group: Sums, size: int) -> tuple[Ints, Sums]:
    """Priority sampling (Duffield, Lund and Thorup, 2007).

    A point that holds much of the group is always taken, and each of the others stands for its like.
    """
    priority = group.weight / (rank_in_draw + 1)
    order = np.argpartition(-priority, size)
    taken = np.sort(order[:size])
    scale = np.maximum(priority[order[size]] * (rank_in_draw.max() + 1) / group.weight[taken], 1)
    scaled = {name: group[name][taken] * scale ** POWER_OF_WEIGHT[source] for name, (source, _) in GROUP_SUMS.items()}
    return points[taken], Sums.of(scaled)


def _compared(group: Sums, matches: _Matches, by_vote: bool) -> Matched:
    means, total = matches.means, group.total(0)
    if by_vote:
        # A tied vote flips nobody.
        means = np.where(np.isclose(means, 0.5), group["outcome"] / group.weight, means > 0.5)
    rate, similar_rate = total["outcome"] / total.weight, group.weight @ means / total.weight
    expected = means + rate - similar_rate
    residuals = (
        total["squared_outcome_by_squared_weight"]
        - 2 * group["outcome_by_squared_weight"] @ expected
        + group.squared_weight @ expected**2
    )
    # One more row that flips keeps a group without flips from seeming certain.
    variance = (residuals + total.squared_weight / total.people) / total.weight**2
    variance *= (total.squared_weight + matches.with_reuse) / (total.squared_weight + matches.without_reuse)
    rows_of_smaller_side = total.weight**2 / max(float(total.squared_weight), matches.with_reuse)
    return Matched(
        rate=float(rate),
        similar_rate=float(similar_rate),
        variance=float(variance),
        freedom=max(float(rows_of_smaller_side) - 1, 1),
        people=float(total.people),
    )
