"""The gaps among people who are alike: in their controls, their stratum or their features."""

from functools import cached_property

import numpy as np

from biascheck.analysis.facets import Analysis
from biascheck.metrics.adjusted import ADJUSTED_GAP
from biascheck.metrics.amounts import MEAN_PREDICTION
from biascheck.metrics.quantity import Quantity
from biascheck.plan import Plan
from biascheck.summary.adjusted_gaps import AdjustedGap, AdjustedGaps, adjusted_gaps
from biascheck.summary.clear import LEVEL_FOR_SECOND_LOOKS
from biascheck.summary.like_with_like import clearest_harm_among_similar
from biascheck.summary.naming import Named, StatedHarm
from biascheck.summary.raw_gaps import RawGaps


class SimilarPeople:
    def __init__(self, plan: Plan, whole: Analysis, segments: Analysis | None, raw: RawGaps, hide_under: int) -> None:
        self._plan, self._whole, self._segments, self._raw, self._hide_under = plan, whole, segments, raw, hide_under

    @cached_property
    def harm(self) -> StatedHarm | None:
        """The surest, over all strata together."""
        harms = (StatedHarm(gap.named, gap.statement()) for gap in self.adjusted.clear if gap.is_harm)
        return next(harms, None) or clearest_harm_among_similar(self._whole.all_facets, self._plan.metrics.shown)

    @cached_property
    def harm_in_a_stratum(self) -> StatedHarm | None:
        if not (strata := self._plan.columns.strata_name):
            return None
        from biascheck.summary.single_strata import clearest_harm_in_a_stratum

        return clearest_harm_in_a_stratum(self._whole.all_facets, strata, self._hide_under)

    @property
    def is_adjusted(self) -> bool:
        return "controls" in self._whole.overall.method.inputs

    @property
    def adjusted_quantity(self) -> Quantity:
        """What the controls adjust. Of a model of amounts that is its predictions, and not its errors."""
        return MEAN_PREDICTION if MEAN_PREDICTION in self._raw.quantities else self._raw.quantities[0]

    @cached_property
    def adjusted(self) -> AdjustedGaps:
        return adjusted_gaps(self._whole, self._raw.overall.tested)

    @cached_property
    def adjusted_in_segments(self) -> AdjustedGaps:
        return adjusted_gaps(self._segments, raw=[], level_share=LEVEL_FOR_SECOND_LOOKS)

    @cached_property
    def leading_adjusted(self) -> AdjustedGap | None:
        return next((gap for gap in self.adjusted.clear if not gap.named.is_hidden(self._hide_under)), None)

    def is_clear_when_adjusted(self, named: Named) -> bool:
        of_facet = [gap.named for gap in self.adjusted.clear if gap.named.facet.counts is named.facet.counts]
        return any(other.group == named.group or len(named.facet.comparison) == 2 for other in of_facet)

    @cached_property
    def unadjusted(self) -> list[Named]:
        """The groups that should have an adjusted gap, and have none."""
        return [
            Named(facet, group)
            for facet in self._whole.facets
            if self.is_adjusted and len(facet.comparison) > 1
            for group in np.flatnonzero(np.isnan(facet.measured(ADJUSTED_GAP).value)).tolist()
            if not facet.comparison.is_reference[group]
        ]
