"""The gaps as they are, with no control: which are clear, whom they harm, and which one leads the conclusion."""

from functools import cached_property

from biascheck.analysis.facets import Analysis
from biascheck.analysis.gaps import leading_quantities, main_quantities
from biascheck.metrics.amounts import MEAN_LABEL, MEAN_PREDICTION, MEDIAN_LABEL, RMSE
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import BASE_RATE, FNR, FPR, SELECTION_RATE
from biascheck.summary.clear import ClearGap, GapTests, find_clear_gaps
from biascheck.summary.naming import Named

# Who is selected is what most readers ask, so a gap in errors leads only if it is this many times as large.
ERRORS_LEAD_AT = 3
# How much a gap counts for the lead, if not its size. The mean size of errors is easier to read than their RMSE.
WEIGHTS = {SELECTION_RATE: ERRORS_LEAD_AT, RMSE: 0.5}
OF_LABELS = (BASE_RATE, MEAN_LABEL, MEDIAN_LABEL)
ALSO_IN_SEGMENTS = (SELECTION_RATE, FPR, FNR, MEAN_PREDICTION)


class RawGaps:
    def __init__(self, whole: Analysis, segments: Analysis | None, has_model: bool, hide_under: int) -> None:
        self._whole, self._segments, self._has_model, self._hide_under = whole, segments, has_model, hide_under

    @cached_property
    def quantities(self) -> list[Quantity]:
        facets = self._whole.all_facets
        return list(dict.fromkeys(quantity for facet in facets for quantity in main_quantities(facet.method)))

    @cached_property
    def overall(self) -> GapTests:
        return find_clear_gaps(self._whole, self.quantities)

    @cached_property
    def in_segments(self) -> GapTests:
        facets = self._whole.all_facets
        leading = list(dict.fromkeys(rate for facet in facets for rate in leading_quantities(facet.method)))
        also = [rate for rate in self.quantities if rate in ALSO_IN_SEGMENTS and rate not in leading]
        return find_clear_gaps(self._segments, leading, also)

    def is_in_what_is_audited(self, gap: ClearGap) -> bool:
        """That is the model if there is one, and otherwise the labels."""
        return (gap.quantity not in OF_LABELS) == self._has_model

    @cached_property
    def _shown(self) -> list[ClearGap]:
        return [gap for gap in self.overall.clear if not gap.is_hidden(self._hide_under)]

    @property
    def has_hidden_gap(self) -> bool:
        return len(self._shown) < len(self.overall.clear)

    @cached_property
    def worst(self) -> ClearGap | None:
        """The model's before the labels', and a harm before any other gap."""

        def standing(gap: ClearGap) -> tuple[bool, bool, bool, float]:
            # A gap in predicted amounts may only mirror the labels, so one in the errors comes first.
            size = WEIGHTS.get(gap.quantity, 1) * gap.strength
            return gap.quantity not in OF_LABELS, gap.is_harm, gap.quantity is not MEAN_PREDICTION, size

        return max(self._shown, key=standing, default=None)

    @property
    def leading(self) -> ClearGap | None:
        """The worst, unless that is only in the labels of a model."""
        return self.worst if self.worst and self.is_in_what_is_audited(self.worst) else None

    @cached_property
    def harmed(self) -> list[Named]:
        """Each group that is clearly worse off, by the model if there is one. The strongest gap comes first."""
        groups: dict[tuple[str, int], Named] = {}
        for gap in self._shown:
            if gap.is_harm and self.is_in_what_is_audited(gap):
                groups.setdefault(gap.named.key, gap.named)
        return list(groups.values())
