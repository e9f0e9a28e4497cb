"""Each group beside its reference within each stratum, for the metrics that compare like with like."""

from functools import partial
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask
from biascheck.inference.design import with_rows_of
from biascheck.inference.paired import Covariances
from biascheck.inference.slopes import CellSlopes, SlopeRows, finite
from biascheck.metrics.comparison import Comparison
from biascheck.tallies.sums import Sums

NO_COMPARISON = "no stratum holds both outcomes, and both {group} and {reference}"
# Added to each outcome of a side, across its strata, so that a small group with one outcome is not certain.
PSEUDO_ROWS = 1.0
# The axes of the sums by two models' predictions, after that of the rows.
NEW_AXIS, OLD_AXIS = 1, 2


class Strata(NamedTuple):
    """A row for each (group, stratum) that occurs, in that order. The sides hold sums by row and by outcome."""

    comparison: Comparison
    group_of_row: Ints
    stratum_of_row: Ints
    # A pool is all who can be a reference in one stratum of one scope.
    pool_of_row: Ints
    group: Sums
    reference: Sums
    # For each group: the weight of its reference in all strata, and the strata in which either side has rows.
    reference_weight: Floats
    occupied_strata: Floats
    # For each side, by group and outcome: the weight of a heavy row that it may lack by chance.
    missed_weights: tuple[Floats, Floats]

    def by_group(self, values: Floats | Mask) -> Floats:
        """Sums a value of each row over the group's strata."""
        return np.bincount(self.group_of_row, values, len(self.reference_weight)).astype(float)

    @property
    def holds_comparison(self) -> Mask:
        """The rows with both outcomes and both sides."""
        group, reference = self.group.weight, self.reference.weight
        return np.asarray((group + reference > 0).all(axis=1) & (group.sum(axis=1) > 0) & (reference.sum(axis=1) > 0))

    def smoothed(self) -> tuple[Sums, Sums]:
        """Both sides with their pseudo-rows, spread over the strata that they share."""
        outcome_axes = tuple(range(1, self.group.people.ndim))
        is_shared = (self.group.total(*outcome_axes).people > 0) & (self.reference.total(*outcome_axes).people > 0)

        def with_pseudo_rows(side: Sums, missed_weight: Floats) -> Sums:
            shared_people = self.by_group(side.total(*outcome_axes).people * is_shared)[self.group_of_row]
            part = np.where(is_shared, PSEUDO_ROWS / shared_people, 0)
            average = side.total(*outcome_axes, keepdims=True) * np.expand_dims(part, outcome_axes)
            return with_rows_of(side + average, average.people, missed_weight[self.group_of_row])

        group, reference = map(with_pseudo_rows, (self.group, self.reference), self.missed_weights)
        return group, reference


def stratify(comparison: Comparison, *roles: str) -> Strata:
    """By the outcomes of these roles, on the rows where they are known."""
    cells = comparison.counts.outcomes
    cells = cells.with_sums(comparison.dependence.rows(cells.sums))
    cells = cells.where(cells.is_known("group") & cells.is_known("stratum") & cells.is_known(roles[0]))
    strata, scope_of_group = max(cells.sizes["stratum"], 1), comparison.scopes.of_group
    known_outcomes = [slice(-1)] * (1 + len(roles))

    rows, row_of_cell = np.unique(
        cells.codes["group"].astype(np.int64) * strata + cells.codes["stratum"], return_inverse=True
    )
    group_of_row, stratum_of_row = np.divmod(rows, strata)
    group = cells.with_axis("row", row_of_cell, len(rows)).total("row", *roles).at(*known_outcomes)

    pools, pool_of_row = np.unique(scope_of_group[group_of_row] * strata + stratum_of_row, return_inverse=True)
    pooled_cells = cells.with_axis("pool", pool_of_row[row_of_cell], len(pools))
    pooled_cells = pooled_cells.where(comparison.is_in_a_reference[cells.codes["group"]])
    reference = pooled_cells.total("pool", *roles).at(*known_outcomes).at(pool_of_row)
    if comparison.partner is None:
        reference = reference - group

    has_pool = pooled_cells.total("pool").weight[:-1] > 0
    pools_in_scope = np.bincount(pools // strata, has_pool, len(comparison.scopes.names))
    strata_without_pool = np.bincount(group_of_row, ~has_pool[pool_of_row], len(comparison))
    by_group, design = cells.by_group(*roles).at(slice(None), *known_outcomes[1:]), comparison.method.design
    return Strata(
        comparison=comparison,
        group_of_row=group_of_row,
        stratum_of_row=stratum_of_row,
        pool_of_row=pool_of_row,
        group=group,
        reference=reference,
        reference_weight=comparison.of_reference(cells.by_group()).weight,
        occupied_strata=(pools_in_scope[scope_of_group] + strata_without_pool).astype(float),
        missed_weights=(
            design.missed_weight(by_group, by_group, comparison.scopes),
            design.missed_weight(comparison.of_reference(by_group), by_group, comparison.scopes),
        ),
    )


class Slopes(NamedTuple):
    """How a metric moves with the weight of each row and outcome, on each side."""

    group: Floats
    reference: Floats


def design_effect(strata: Strata, slopes: Slopes, *roles: str) -> Floats | float:
    """What rows that belong together do to the variance of a value with these slopes, by row and by these roles."""
    return strata.comparison.dependence.of_cells(partial(_by_cell, strata, slopes, roles))


def _by_cell(strata: Strata, slopes: Slopes, roles: tuple[str, ...]) -> CellSlopes:
    of_group, of_reference = finite(slopes.group), finite(slopes.reference) * (strata.reference.people > 0)
    partner = strata.comparison.partner
    rows = SlopeRows(
        group=strata.group_of_row,
        stratum=strata.stratum_of_row,
        roles=roles,
        outcome_shape=of_group.shape[1:],
        partners=None if partner is None else [partner],
    )
    variances = strata.group.squared_weight * of_group**2 + strata.reference.squared_weight * of_reference**2
    return CellSlopes(
        rows, of_group, [of_reference], if_independent=variances.sum(axis=tuple(range(1, variances.ndim)))
    )


def covariances_within(joint: Strata, after: Slopes, before: Slopes) -> Covariances:
    """The delta method for two models. `joint` is by the new prediction and the old one."""
    squared_weights = np.array([side.squared_weight for side in joint.smoothed()])
    new = np.array([np.expand_dims(side, OLD_AXIS) for side in after])
    old = np.array([np.expand_dims(side, NEW_AXIS) for side in before])

    effect = design_effect(joint, Slopes(*(new - old)), "prediction", "versus")

    def covariance(first: Floats, second: Floats) -> Floats:
        return effect * joint.by_group((squared_weights * first * second).sum(axis=0).sum(axis=(NEW_AXIS, OLD_AXIS)))

    return Covariances(after=covariance(new, new), before=covariance(old, old), shared=covariance(new, old))
