"""The flip test: each row's prediction beside those of the most similar rows of the reference."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biascheck.counting.counts import PEOPLE, SQUARE, WEIGHT, Points, totals
from biascheck.counting.rows import UNKNOWN
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.estimate import FEW_ROWS, Estimate, normal
from biascheck.metrics.metric import Moments
from biascheck.sources.arrays import Floats, Ints

NEIGHBOURS = 5
SMALL_REFERENCE = 10
LEAST_SAMPLE = 500
# After PEOPLE, WEIGHT and SQUARE: the outcome summed by weight, by squared weight, and its square by the latter.
HITS, SQUARE_HITS, SQUARE_SQUARES = 3, 4, 5


def most_queries(columns: int) -> int:
    """A search's cost explodes with the number of columns, so past this many distinct rows it takes a sample."""
    return 2_000_000 if columns <= 4 else 100_000 if columns <= 8 else 10_000


class Flips(NamedTuple):
    own: Floats
    similar: Floats
    variance: Floats
    rows: Floats
    is_sampled: bool


def _flips(comparison: Comparison, points: Points, outcome: Ints, by_vote: bool) -> Flips:
    from biascheck.metrics.neighbours import Search, distinct, in_spatial_order

    results = np.full((4, len(comparison)), np.nan)
    known = points.prediction != UNKNOWN
    rows = slice(None) if known.all() else known
    if not known.any() or not points.features.shape[1]:
        return Flips._make([*results, False])
    places, place = distinct(points.features[rows])
    group, outcome, sums = points.group[rows], outcome[rows], points.sums[:, rows]
    sums = np.vstack([sums, sums[WEIGHT] * outcome, sums[SQUARE] * outcome, sums[SQUARE] * outcome**2])
    is_rest = comparison.partner is None
    chosen = slice(None) if comparison.partner is None else group == comparison.partner[0]
    reference = totals(sums[: HITS + 1, chosen], (place[chosen],), (len(places),))
    if comparison.settings.definitions != "clarify":
        places = _standardised(places, np.bincount(place, sums[PEOPLE]))

    order = np.argsort(group.astype(np.min_scalar_type(len(comparison))), kind="stable")
    starts = np.searchsorted(group[order], np.arange(len(comparison) + 1))
    everyone, anywhere = reference[PEOPLE].sum(), np.flatnonzero(reference[PEOPLE])
    shared, is_sampled, scratch = None, False, np.zeros(len(places))
    for at in np.flatnonzero((np.diff(starts) > 0) & ~comparison.is_reference):
        members = order[starts[at] : starts[at + 1]]
        own_places, own_place = np.unique(place[members], return_inverse=True)
        own = totals(sums.take(members, axis=1), (own_place,), (len(own_places),))
        others = everyone - own[PEOPLE].sum() * is_rest
        if not others:
            continue
        before = reference[:, own_places]
        reference[:, own_places] -= own[: HITS + 1] * is_rest
        # Small groups share one tree of all rows, in which their own count for nothing.
        if is_rest and len(own_places) > len(places) / 10:
            search = Search(places, np.flatnonzero(reference[PEOPLE]))
        else:
            search = shared = shared or Search(places, anywhere)
        sample = max(int(most_queries(places.shape[1]) * len(own_places) / len(places)), LEAST_SAMPLE)
        is_sampled |= sample < len(own_places)
        queries = in_spatial_order(places, own_places[:sample])
        found = search.nearest(queries, reference[PEOPLE], NEIGHBOURS if others >= SMALL_REFERENCE else 1)
        results[:, at] = _summed(found, own_places, own, reference, by_vote, scratch)
        reference[:, own_places] = before
    return Flips._make([*results, is_sampled])


def _standardised(places: Floats, people: Floats | Ints) -> Floats:
    centred = places - np.average(places, axis=0, weights=people)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=people))
    return np.asarray(centred / np.where(np.ptp(places, axis=0) > 0, spread, np.inf))


def _summed(
    found: Iterator[tuple[Ints, Ints, Floats]],
    own_places: Ints,
    own: Floats,
    reference: Floats,
    by_vote: bool,
    use: Floats,
) -> tuple[float, float, float, float]:
    """One group's rate, its neighbours' rate, the variance of their difference (Abadie and Imbens), and its rows."""
    weight = hits = similar = people = squares = residual = residual_square = alone = 0.0
    touched = []
    for queries, near, within in found:
        sums = own.take(np.searchsorted(own_places, queries), axis=1)
        near_weight = (reference[WEIGHT][near] * within).sum(axis=1)
        mean = (reference[HITS][near] * within).sum(axis=1) / near_weight
        if by_vote:
            # A tied vote flips nobody.
            mean = np.where(np.isclose(mean, 0.5), sums[HITS] / sums[WEIGHT], mean > 0.5)
        people, weight, squares, hits = np.array([people, weight, squares, hits]) + sums[: HITS + 1].sum(axis=1)
        similar += sums[WEIGHT] @ mean
        residual += (sums[SQUARE_HITS] - mean * sums[SQUARE]).sum()
        residual_square += (sums[SQUARE_SQUARES] - 2 * mean * sums[SQUARE_HITS] + mean**2 * sums[SQUARE]).sum()
        alone += (sums[SQUARE] / near_weight**2) @ (reference[SQUARE][near] * within).sum(axis=1)
        np.add.at(use, near.ravel(), (within * (sums[WEIGHT] / near_weight)[:, None]).ravel())
        touched.append(near.ravel())
    # A reference row that serves many of the group's rows passes its own chance to all of them.
    shared = 0.0
    for near in touched:
        near = np.unique(near) if len(near) < len(use) / 20 else np.flatnonzero(use)
        shared += reference[SQUARE][near] @ use[near] ** 2
        use[near] = 0
    value = (hits - similar) / weight
    # One more row that flips keeps a group without flips from seeming certain.
    spread = residual_square - 2 * value * residual + value**2 * squares + squares / people
    return hits / weight, similar / weight, spread * (squares + shared) / (squares + alone) / weight**2, people


def _on_predictions(comparison: Comparison) -> Flips:
    points = comparison.counts.points
    assert points
    return _flips(comparison, points, points.prediction, comparison.settings.definitions == "clarify")


def flip_test(comparison: Comparison) -> Estimate:
    flips: Flips = comparison.once(_on_predictions)
    points = comparison.counts.points
    assert points
    columns = points.features.shape[1]
    note = (
        f"The flip test for {comparison.counts.facet} rests on a seeded sample of about {most_queries(columns):,} "
        "rows, each compared with the whole reference."
    )
    value = flips.own - flips.similar
    return normal(value, np.sqrt(flips.variance))._replace(
        causes=(
            (np.full(len(value), not columns), "there is no feature besides the facet"),
            (np.isnan(value), "{group} or {reference} has no row with a prediction and every feature"),
        ),
        few=flips.rows < FEW_ROWS,
        sides=(flips.own, flips.similar),
        note=note if flips.is_sampled else None,
    )


def flip_moments(new: Comparison, old: Comparison) -> Moments:
    points = new.counts.points
    assert points
    after, before = (model.once(_on_predictions).variance for model in (new, old))
    change = _flips(new, points, points.prediction - points.versus, by_vote=False).variance
    return after, before, (after + before - change) / 2
