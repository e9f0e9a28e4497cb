"""The mean of a measure, such as the absolute error, on each side: its value, interval and change between models."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats
from biascheck.inference.estimate import Estimate
from biascheck.inference.means import Mean, for_comparing
from biascheck.inference.paired import Covariances
from biascheck.metrics.comparison import Comparison, Side
from biascheck.results import FEW_ROWS
from biascheck.tallies.amount_sums import NO_AMOUNT, AmountSums, AmountTable, Measure
from biascheck.tallies.sums import Sums
from biascheck.tallies.witnesses import as_single_rows, rows_per_witness

# What is left of equal amounts after a subtraction is rounding, not spread.
ROUNDING = 1e-12


class Moments(NamedTuple):
    """`offset` is the mean's distance from the origin. The variance and the third moment are about the mean."""

    offset: Floats
    variance: Floats
    third_moment: Floats


def amount_table(comparison: Comparison) -> AmountTable:
    table = comparison.counts.tables[AmountSums]
    assert isinstance(table, AmountTable)
    return table


def sums_with(side: Side, measure: Measure) -> Sums:
    """The sums of the side's rows that have the measure."""
    return side.total(AmountSums, measure.axis).at(..., slice(NO_AMOUNT)).total(-1)


def moments_of(sums: Sums, measure: Measure) -> Moments:
    offset, square, cube = (
        np.where(sums.weight > 0, sums[measure.power(exponent)] / sums.weight, np.nan) for exponent in (1, 2, 3)
    )
    varies = square - offset**2 > ROUNDING * square
    return Moments(
        offset=offset,
        variance=np.where(varies, square - offset**2, 0),
        third_moment=np.where(varies, cube - 3 * offset * square + 2 * offset**3, 0),
    )


def _size(side: Side, sums: Sums, measure: Measure, moments: Moments) -> Floats:
    """The independent, unweighted rows that the mean is worth."""
    sums = as_single_rows(sums)
    by_weight = measure.power_by_weight if measure.power_by_weight(1) in sums.names else measure.power
    squares = sums[by_weight(2)] - 2 * moments.offset * sums[by_weight(1)] + moments.offset**2 * sums.squared_weight
    size = side.design.mean_size(sums, spread=moments.variance * sums.weight, spread_by_weight=squares)
    return np.where((moments.variance > 0) & (squares > 0), size, side.design.effective_rows(sums))


def _shared_skew(comparison: Comparison, measure: Measure) -> Floats:
    """The skew within the groups of each scope, taken together."""
    sums, total = sums_with(comparison.group, measure), comparison.scopes.total
    moments = moments_of(sums, measure)
    third_moment, variance = (
        total(moment * sums.weight) / total(sums.weight) for moment in (moments.third_moment, moments.variance)
    )
    return np.nan_to_num(third_moment / variance**1.5, posinf=0, neginf=0)


def _mean(side: Side, measure: Measure) -> Mean:
    comparison, sums = side.comparison, sums_with(side, measure)
    moments, rows = moments_of(sums, measure), side.design.effective_rows(sums)
    size, freedom = _size(side, sums, measure, moments) / rows_per_witness(sums), np.where(rows > 1, rows - 1, np.nan)
    # A few amounts may be equal by chance, so such a side is credited with one row as spread out as all rows are.
    everyone = moments_of(comparison.scopes.of_everyone(sums_with(comparison.group, measure)), measure)
    variance = np.where(moments.variance > 0, moments.variance * rows / freedom, everyone.variance / rows)
    # A few rows seldom show their tail, so they are credited with that of the other groups.
    skew = np.nan_to_num(moments.third_moment / moments.variance**1.5, posinf=0, neginf=0)
    shared_skew = comparison.once(_shared_skew, measure)
    error = side.mean_error(measure.name, variance / size, freedom)
    return Mean(
        value=amount_table(comparison).origin_of(measure) + moments.offset,
        error=np.sqrt(error.variance),
        freedom=error.freedom,
        influence=error.influence,
        skew=np.where(np.abs(skew) > np.abs(shared_skew), skew, shared_skew) / np.sqrt(np.minimum(size, rows)),
    )


def spread_of(comparison: Comparison, measure: Measure) -> float:
    """The standard deviation over all groups."""
    everyone = sums_with(comparison.group, measure).total(0, keepdims=True)
    return float(np.sqrt(moments_of(everyone, measure).variance[0]))


@dataclass(frozen=True, eq=False, repr=False)
class MeanOf:
    """`noun` names the rows that have the measure. With `takes_root`, the value is the root of the mean."""

    measure: Measure
    noun: str
    takes_root: bool = False

    def __call__(self, side: Side) -> Estimate:
        return self._estimate(side, _mean(side, self.measure))

    def sides(self, comparison: Comparison) -> tuple[Estimate, Estimate]:
        if self.takes_root:
            # Squares have so long a tail that a small side cannot count on the other's to balance it.
            return self(comparison.group), self(comparison.reference)
        group, reference = for_comparing(
            *(_mean(side, self.measure) for side in (comparison.group, comparison.reference))
        )
        return self._estimate(comparison.group, group), self._estimate(comparison.reference, reference)

    def _estimate(self, side: Side, mean: Mean) -> Estimate:
        sums, estimate = sums_with(side, self.measure), mean.estimate()
        if self.takes_root:
            estimate = estimate.mapped(lambda square: np.sqrt(np.maximum(square, 0)))
        return estimate._replace(
            causes=(side.lacks(np.isnan(mean.value), self.noun),),
            rests_on_few=side.design.effective_rows(sums) < FEW_ROWS,
            people=sums.people,
        )

    def covariances(self, new: Side, old: Side) -> Covariances:
        """The variance of each row's change gives the covariance of the two means."""
        means = _mean(new, self.measure), _mean(old, self.measure), _mean(new, self.measure.change)
        # The change gets a normal interval, so a few rows' doubt about their own spread is put into the variance.
        widening = np.where(means[0].freedom > 1, (means[0].freedom + 2) / (means[0].freedom - 1), np.nan)
        after, before, change = (widening * mean.error**2 for mean in means)
        shared = (after + before - change) / 2
        if not self.takes_root:
            return Covariances(after, before, shared)
        after_slope, before_slope = (np.where(mean.value > 0, 0.5 / np.sqrt(mean.value), 0) for mean in means[:2])
        return Covariances(after * after_slope**2, before * before_slope**2, shared * after_slope * before_slope)
