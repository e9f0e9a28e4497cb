"""What the data could not show: rows that were left out, and groups too small or with too few labels to tell."""

from functools import cached_property

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import gaps_in, leading_quantities
from biascheck.arrays import Mask, quietly
from biascheck.display import counted
from biascheck.metrics.quantity import Quantity
from biascheck.plan import Plan
from biascheck.summary.label_gap import lacks_labels
from biascheck.summary.naming import Named
from biascheck.summary.raw_gaps import RawGaps
from biascheck.summary.unseen import Unseen, unseen

# A group is undecided if its interval allows both no gap and one of this part of the reference's rate: four fifths.
GAP_THAT_MATTERS = 0.2


class Doubts:
    def __init__(self, plan: Plan, whole: Analysis, raw: RawGaps, hide_under: int, rows_without_count: int) -> None:
        self._plan, self._whole, self._raw = plan, whole, raw
        self._hide_under, self._rows_without_count = hide_under, rows_without_count

    @cached_property
    def unseen(self) -> list[Unseen]:
        rates = [(facet, rate.level) for facet in self._whole.all_facets for rate in leading_quantities(facet.method)]
        looks = len(rates) // len(self._whole.facets)
        # Several rates may point to the same people, who are then told of once.
        once: dict[str, Unseen] = {}
        for facet, rate in rates:
            for left_out in unseen(facet, rate, looks, self._hide_under):
                once.setdefault(left_out.clause or left_out.sentences, left_out)
        if self._rows_without_count:
            clause = f"{self._plan.columns.people} is blank in {counted(self._rows_without_count, 'row')}"
            once[clause] = Unseen(
                f"That leaves out some people: {clause}.", f"the count {clause}, which may hide a gap"
            )
        return list(once.values())

    @property
    def may_hide_a_gap(self) -> bool:
        """Whether the rows that were left out may."""
        return any(left_out.clause for left_out in self.unseen)

    @cached_property
    def without_error_rates(self) -> list[Named]:
        """The groups in which too many rows lack a label for their error rates to mean much."""
        if not {"label", "prediction"} <= self._plan.method.inputs:
            return []
        return [
            Named(facet, group)
            for facet in self._whole.facets
            for group in np.flatnonzero(lacks_labels(facet.comparison.group)).tolist()
        ]

    @cached_property
    def undecided(self) -> list[Named]:
        """The groups with too few rows to tell no gap from a large one, the smallest first."""
        told = {gap.named.key for gap in self._raw.overall.clear if gap.is_harm or gap is self._raw.leading}
        told |= {left_out.named.key for left_out in self.unseen if left_out.named}
        groups = [
            Named(facet.against_rest, group)
            for quantity in self._raw.quantities[:1]
            for facet in self._whole.giving(quantity.level)[0].facets
            for group in np.flatnonzero(_is_in_doubt(facet.against_rest, quantity)).tolist()
            if (facet.counts.facet, group) not in told and len(facet.comparison) > 1
        ]
        return sorted(groups, key=lambda named: named.facet.comparison.people[named.group])

    @property
    def undecided_to_name(self) -> list[Named]:
        """Which groups are in doubt follows from their rates, so those that pages hide are not named."""
        return [named for named in self.undecided if not named.is_hidden(self._hide_under)]


@quietly
def _is_in_doubt(against_rest: FacetAnalysis, quantity: Quantity) -> Mask:
    comparison = against_rest.comparison
    group_rate, reference_rate = comparison.once(quantity.sides)
    if quantity.unit != "share":
        return np.isnan(group_rate.value) | group_rate.rests_on_few
    # Under --adverse, the gate checks the rate of harm and the rate of escaping it.
    rate_at_stake = (
        np.minimum(reference_rate.value, 1 - reference_rate.value)
        if against_rest.method.adverse
        else reference_rate.value
    )
    (gaps,) = gaps_in(against_rest, quantity)
    most_harm = -gaps.advantage
    return ~(most_harm <= GAP_THAT_MATTERS * rate_at_stake)
