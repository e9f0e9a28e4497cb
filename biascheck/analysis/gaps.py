"""The gaps in the main rates, on which the summary and the order of the groups rest.

A gap counts for the end of its interval that is nearest to no gap, so that a large gap in five rows ranks low.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.measured import Measured
from biascheck.arrays import Floats, Mask, quietly
from biascheck.inference.intervals import agreeing
from biascheck.metrics.amounts import MAE, MEAN_ERROR, MEAN_LABEL, MEAN_PREDICTION, MEDIAN_LABEL, RMSE
from biascheck.metrics.means import spread_of
from biascheck.metrics.method import Method
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import ACCURACY_RATE, BASE_RATE, FNR, FPR, RECALL, SELECTION_RATE
from biascheck.metrics.scores import MEAN_SCORE, score_table
from biascheck.tallies.amount_sums import LABEL, PREDICTION


class Gaps(NamedTuple):
    """One quantity's gaps in one facet. A group that is not tested has NaN for its p-value.

    `harm` is the least that each group is worse off by, and `advantage` the least that it is better off by. Both are
    on a scale of 0 to 1, or for amounts in standard deviations, and negative where the interval leaves that in doubt.
    """

    facet: FacetAnalysis
    quantity: Quantity
    value: Floats
    bounds: Floats
    harm: Floats
    advantage: Floats
    p_values: Floats

    @property
    def measured(self) -> Measured:
        return self.facet.measured(self.quantity.level)

    @property
    def is_lenient(self) -> bool:
        """Whether this is the error that gives a person a better outcome than their label would.

        No class is taken as good, so who gets one more often is treated likewise: it is a gap, but nobody's harm.
        """
        if self.facet.method.class_name is not None:
            return self.quantity is not RECALL
        return self.quantity is (FNR if self.facet.method.adverse else FPR)


def main_quantities(method: Method) -> list[Quantity]:
    """The model's come before the labels', and the first is the one that matters most."""
    return [quantity for quantity in _candidates(method) if method.inputs.issuperset(quantity.needs)]


def _candidates(method: Method) -> list[Quantity]:
    if method.task == "multiclass":
        return [ACCURACY_RATE] if method.is_over_classes else [RECALL, SELECTION_RATE, FPR, BASE_RATE]
    if "predicted amount" in method.inputs:
        return [MEAN_ERROR, MAE, RMSE, MEAN_PREDICTION, MEAN_LABEL]
    if "amount" in method.inputs:
        return [MEAN_LABEL, MEDIAN_LABEL]
    return [SELECTION_RATE, FPR, FNR, BASE_RATE] if "prediction" in method.inputs else [MEAN_SCORE, BASE_RATE]


def leading_quantities(method: Method) -> list[Quantity]:
    """Those to follow into segments and small groups. Equal sizes of error can hide errors that lean opposite ways."""
    return main_quantities(method)[: 2 if method.task == "numeric" else 1]


def gaps_in(facet: FacetAnalysis, quantity: Quantity) -> Iterator[Gaps]:
    """Against the facet's own reference and, in the scopes where that is too small to show a gap, against the rest."""
    if not facet.has_tiny_reference.all():
        yield _not_made_by_outliers(_gaps(facet, quantity, ~facet.has_tiny_reference))
    if facet.has_tiny_reference.any():
        yield _not_made_by_outliers(_gaps(facet.against_rest, quantity, facet.has_tiny_reference))


def _not_made_by_outliers(gaps: Gaps) -> Gaps:
    """A gap to the rest must also stand without the groups that have outliers. Their own gaps stay as they are."""
    facet, comparison = gaps.facet, gaps.facet.comparison
    if gaps.quantity.unit != "amount" or comparison.partner is not None or comparison.is_mirrored.all():
        return gaps
    from biascheck.analysis.outliers import has_outliers, without_groups

    is_wild = has_outliers(comparison, gaps.quantity)
    if not is_wild.any():
        return gaps
    calm = _gaps(without_groups(facet, is_wild), gaps.quantity, applies=~is_wild)
    is_retested = ~np.isnan(gaps.p_values + calm.p_values)
    confirming = np.where(np.sign(calm.value) == np.sign(gaps.value), calm.p_values, 1)
    return gaps._replace(p_values=np.where(is_retested, np.maximum(gaps.p_values, confirming), gaps.p_values))


@quietly
def _gaps(facet: FacetAnalysis, quantity: Quantity, applies: Mask) -> Gaps:
    comparison, measured = facet.comparison, facet.measured(quantity.level)
    gap = quantity.difference(comparison)
    bounds = agreeing(np.array(gap.interval(measured.level)), gap.value, 0, measured.p_values < measured.alpha)
    in_harm = np.where(applies, bounds * _harm_per_unit(facet, quantity), np.nan)
    harm, advantage = in_harm.min(axis=0), -in_harm.max(axis=0)
    is_mirror_image = comparison.is_mirrored & (harm < advantage)
    is_tested = ~(comparison.is_small | is_mirror_image | np.isnan(harm))
    p_values = np.where(is_tested, measured.p_values * facet.possible_references, np.nan)
    return Gaps(facet, quantity, gap.value, bounds, harm, advantage, p_values)


def _harm_per_unit(facet: FacetAnalysis, quantity: Quantity) -> float:
    """More errors are worse. More positives, or higher scores, are worse only if positives are adverse."""
    sign = 1 if quantity in (FPR, FNR, MAE, RMSE) or facet.method.adverse else -1
    if quantity.unit == "amount":
        spread = spread_of(facet.comparison, LABEL if "amount" in facet.method.inputs else PREDICTION)
        return sign / spread if spread > 0 else sign
    if quantity is MEAN_SCORE:
        edges = score_table(facet.comparison).edges
        return float(sign / (edges[-1] - edges[0]))
    return sign


def harms(facet: FacetAnalysis) -> Floats:
    """The least that each group is worse off by, in the main rate where that is most. -inf if it has no rate."""
    all_gaps = [gaps for quantity in main_quantities(facet.method) for gaps in gaps_in(facet, quantity)]
    by_rate = [gaps.harm for gaps in all_gaps if not gaps.is_lenient]
    return np.asarray(np.fmax.reduce([np.full(len(facet.comparison), -np.inf), *by_rate]))
