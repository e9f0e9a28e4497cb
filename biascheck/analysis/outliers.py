"""A few extreme amounts in one group move the mean of "the rest", and so make a gap for every other group."""

from dataclasses import replace

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import Floats, Mask, quietly
from biascheck.inference.significance import p_of
from biascheck.metrics.amounts import MAE, MEAN_ERROR, MEAN_LABEL, MEAN_PREDICTION, RMSE
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.means import MeanOf, moments_of, sums_with
from biascheck.metrics.quantity import Quantity
from biascheck.results import FEW_ROWS
from biascheck.tallies.group_table import GroupTable

MEANS = (MEAN_LABEL, MEAN_PREDICTION, MEAN_ERROR, MAE, RMSE)
# A tail of this skew holds about a tenth of the rows: the share is 1 / skew².
LEAST_SKEW = 3
# How many times the variance of the calmest group such a tail must give its group.
LEAST_VARIANCE_RATIO = 4


@quietly
def has_outliers(comparison: Comparison, quantity: Quantity, variance_ratio: float = LEAST_VARIANCE_RATIO) -> Mask:
    """The groups whose few extreme rows make most of their gap to the rest."""
    if not isinstance(quantity.of_side, MeanOf):
        return np.zeros(len(comparison), bool)
    sums = sums_with(comparison.group, quantity.of_side.measure)
    group, rest = (moments_of(side, quantity.of_side.measure) for side in (sums, comparison.scopes.of_others(sums)))
    calmest = -comparison.scopes.highest(np.where(sums.people >= FEW_ROWS, -group.variance, np.nan))
    is_wild = (np.abs(group.third_moment) > LEAST_SKEW * group.variance**1.5) & (
        group.variance > variance_ratio * calmest
    )
    # If a share s of the rows lies a distance d out, the variance is s·d² and the third moment s·d³. This is then s·d.
    pull_on_mean = group.variance**2 / group.third_moment
    return np.asarray(is_wild & (pull_on_mean / (group.offset - rest.offset) > 0.5))


def without_groups(facet: FacetAnalysis, left_out: Mask) -> FacetAnalysis:
    """Those groups keep their places, but their rows are in nobody's rest."""
    unknown = len(left_out)
    new_group = np.append(np.where(left_out, unknown, np.arange(unknown)), unknown)

    def emptied(table: GroupTable) -> GroupTable:
        return table.with_codes(group=new_group[table.codes["group"]])

    return replace(facet, counts=facet.counts.with_tables(emptied))


@quietly
def adjusted_p_values_without_outliers(facet: FacetAnalysis, adjusted_gaps: Floats) -> Floats:
    """For each adjusted gap to a rest that has outliers: roughly its p-value without those groups. Otherwise 0.

    That spares a second fit. The raw gap's error stands in for the adjusted one's, which is seldom larger.
    """
    comparison, total = facet.comparison, facet.counts.scopes.total
    quantity = MEAN_PREDICTION if "predicted amount" in facet.method.inputs else MEAN_LABEL
    is_wild = has_outliers(comparison, quantity)
    if not is_wild.any():
        return np.zeros(len(comparison))
    people = comparison.people * ~np.isnan(adjusted_gaps)
    above_everyone = np.nan_to_num(adjusted_gaps * (1 - people / total(people)))
    calm_people = people * ~is_wild
    calm_rest = (total(calm_people * above_everyone) - calm_people * above_everyone) / (
        total(calm_people) - calm_people
    )
    low, high = without_groups(facet, is_wild).measured(quantity.gap).bounds
    errors_off = (above_everyone - calm_rest) * np.sign(adjusted_gaps) / ((high - low) / 2 / facet.method.level)
    return np.where(total(is_wild) > 0, np.nan_to_num(p_of(np.maximum(errors_off, 0))), 0)
