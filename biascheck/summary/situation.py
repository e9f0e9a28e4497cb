"""The facts from which the verdict, the conclusion and the next step are all drawn, so that they agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import gaps_in, leading_quantities, main_quantities
from biascheck.arrays import Mask, quietly
from biascheck.display import counted
from biascheck.metrics.adjusted import ADJUSTED_GAP
from biascheck.metrics.amounts import MEAN_LABEL, MEAN_PREDICTION, MEDIAN_LABEL, RMSE
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import BASE_RATE, FNR, FPR, SELECTION_RATE
from biascheck.plan import Plan
from biascheck.results import Gate, Search
from biascheck.results.headcounts import Telling
from biascheck.summary.adjusted_gaps import Adjusted, AdjustedGaps, adjusted_gaps
from biascheck.summary.clear import LEVEL_FOR_SECOND_LOOKS, Clear, Comparisons, compare
from biascheck.summary.label_gap import lacks_labels
from biascheck.summary.like_with_like import clearest_harm_among_similar
from biascheck.summary.naming import Named
from biascheck.summary.single_strata import clearest_harm_in_a_stratum
from biascheck.summary.unseen import Unseen, unseen

# Who is selected is what most readers ask, so a gap in errors leads only if it is this many times as large.
ERRORS_LEAD_AT = 3
# A group is undecided if its interval allows both no gap and one of this part of the reference's rate: four fifths.
GAP_THAT_MATTERS = 0.2
# How much a gap counts for the lead, if not its size. The mean size of errors is easier to read than their RMSE.
WEIGHTS = {SELECTION_RATE: ERRORS_LEAD_AT, RMSE: 0.5}


@dataclass(frozen=True, eq=False, repr=False)
class Situation:
    plan: Plan
    whole: Analysis
    segments: Analysis | None
    gate: Gate | None
    search: Search | None
    hide_under: int
    rows_without_count: int = 0

    @cached_property
    def quantities(self) -> list[Quantity]:
        facets = self.whole.all_facets
        return list(dict.fromkeys(quantity for facet in facets for quantity in main_quantities(facet.method)))

    @cached_property
    def overall(self) -> Comparisons:
        return compare(self.whole, self.quantities)

    @cached_property
    def in_segments(self) -> Comparisons:
        leading = list(
            dict.fromkeys(rate for facet in self.whole.all_facets for rate in leading_quantities(facet.method))
        )
        also = [
            rate
            for rate in self.quantities
            if rate in (SELECTION_RATE, FPR, FNR, MEAN_PREDICTION) and rate not in leading
        ]
        return compare(self.segments, leading, also)

    @cached_property
    def unseen(self) -> list[Unseen]:
        rates = [(facet, rate.level) for facet in self.whole.all_facets for rate in leading_quantities(facet.method)]
        looks = len(rates) // len(self.whole.facets)
        # Several rates may point to the same people, who are then told of once.
        once: dict[str, Unseen] = {}
        for facet, rate in rates:
            for left_out in unseen(facet, rate, looks, self.hide_under):
                once.setdefault(left_out.clause or left_out.sentences, left_out)
        if self.rows_without_count:
            clause = f"{self.plan.columns.people} is blank in {counted(self.rows_without_count, 'row')}"
            once[clause] = Unseen(
                f"That leaves out some people: {clause}.", f"the count {clause}, which may hide a gap"
            )
        return list(once.values())

    @property
    def has_model(self) -> bool:
        return bool({"prediction", "score", "predicted amount"} & self.plan.method.inputs)

    def is_of_model(self, clear: Clear) -> bool:
        return clear.gaps.quantity not in (BASE_RATE, MEAN_LABEL, MEDIAN_LABEL)

    def is_hidden(self, clear: Clear) -> bool:
        named = Named(clear.facet, clear.group)
        # Those who are turned down often get no label, and that must not hide that they were turned down.
        if clear.gaps.quantity is not SELECTION_RATE and named.is_hidden(self.hide_under):
            return True
        return named.tells_of_few(clear.gaps.quantity.id, self.hide_under, Telling.VERDICT)

    @cached_property
    def worst(self) -> Clear | None:
        """The gap that leads: the model's before the labels', and a harm before any other gap."""

        def standing(clear: Clear) -> tuple[bool, bool, bool, float]:
            # A gap in predicted amounts may only mirror the labels, so one in the errors comes first.
            quantity = clear.gaps.quantity
            size = WEIGHTS.get(quantity, 1) * clear.strength
            return self.is_of_model(clear), clear.is_harm, quantity is not MEAN_PREDICTION, size

        return max((clear for clear in self.overall.clear if not self.is_hidden(clear)), key=standing, default=None)

    @cached_property
    def harmed(self) -> list[Named]:
        """Each group that is clearly worse off, by the model if there is one. The strongest gap comes first."""
        groups: dict[tuple[str, int], Named] = {}
        for clear in self.overall.clear:
            if clear.is_harm and self.is_of_model(clear) == self.has_model and not self.is_hidden(clear):
                groups.setdefault((clear.facet.counts.facet, clear.group), Named(clear.facet, clear.group))
        return list(groups.values())

    @cached_property
    def harm_among_similar(self) -> tuple[Named, str] | None:
        harms = ((gap.named, gap.statement()) for gap in self.adjusted.clear if gap.is_harm)
        return next(harms, None) or clearest_harm_among_similar(self.whole.all_facets, self.plan.metrics.shown)

    @property
    def is_adjusted(self) -> bool:
        return "controls" in self.whole.overall.method.inputs

    @property
    def adjusted_quantity(self) -> Quantity:
        """What the controls adjust. Of a model of amounts that is its predictions, and not its errors."""
        return MEAN_PREDICTION if MEAN_PREDICTION in self.quantities else self.quantities[0]

    @cached_property
    def adjusted(self) -> AdjustedGaps:
        return adjusted_gaps(self.whole, self.overall.tested)

    @cached_property
    def adjusted_in_segments(self) -> AdjustedGaps:
        return adjusted_gaps(self.segments, raw=[], level_share=LEVEL_FOR_SECOND_LOOKS)

    @cached_property
    def leading_adjusted(self) -> Adjusted | None:
        return next((gap for gap in self.adjusted.clear if not gap.named.is_hidden(self.hide_under)), None)

    def is_clear_when_adjusted(self, named: Named) -> bool:
        of_facet = [gap.named for gap in self.adjusted.clear if gap.named.facet.counts is named.facet.counts]
        return any(other.group == named.group or len(named.facet.comparison) == 2 for other in of_facet)

    @cached_property
    def unadjusted(self) -> list[Named]:
        """The groups that should have an adjusted gap, and have none."""
        return [
            Named(facet, group)
            for facet in self.whole.facets
            if self.is_adjusted and len(facet.comparison) > 1
            for group in np.flatnonzero(np.isnan(facet.measured(ADJUSTED_GAP).value)).tolist()
            if not facet.comparison.is_reference[group]
        ]

    @cached_property
    def harm_in_a_stratum(self) -> tuple[Named, str] | None:
        return clearest_harm_in_a_stratum(self.whole.all_facets, self.plan.columns.strata_name, self.hide_under)

    @cached_property
    def without_error_rates(self) -> list[Named]:
        """The groups in which too many rows lack a label for their error rates to mean much."""
        if not {"label", "prediction"} <= self.plan.method.inputs:
            return []
        return [
            Named(facet, group)
            for facet in self.whole.facets
            for group in np.flatnonzero(lacks_labels(facet.comparison.group)).tolist()
        ]

    @cached_property
    def undecided(self) -> list[Named]:
        """The groups with too few rows to tell no gap from a large one, the smallest first."""
        told = {(clear.facet.counts.facet, clear.group) for clear in self.overall.clear if clear.is_harm}
        told |= {(unseen.named.facet.counts.facet, unseen.named.group) for unseen in self.unseen if unseen.named}
        groups = [
            Named(facet.against_rest, group)
            for quantity in self.quantities[:1]
            for facet in self.whole.giving(quantity.level)[0].facets
            for group in np.flatnonzero(_is_in_doubt(facet.against_rest, quantity)).tolist()
            if (facet.counts.facet, group) not in told and len(facet.comparison) > 1
        ]
        return sorted(groups, key=lambda named: named.facet.comparison.people[named.group])


@quietly
def _is_in_doubt(against_rest: FacetAnalysis, quantity: Quantity) -> Mask:
    comparison = against_rest.comparison
    own, rest = comparison.once(quantity.sides)
    if quantity.unit != "share":
        return np.isnan(own.value) | own.rests_on_few
    # Under --adverse, the gate checks the rate of harm and the rate of escaping it.
    rate_at_stake = np.minimum(rest.value, 1 - rest.value) if against_rest.method.adverse else rest.value
    (gaps,) = gaps_in(against_rest, quantity)
    most_harm = -gaps.advantage
    return ~(most_harm <= GAP_THAT_MATTERS * rate_at_stake)
