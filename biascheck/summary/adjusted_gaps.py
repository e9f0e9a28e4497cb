"""Which adjusted gaps stand out from chance. They are tested together with the raw ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import Gaps
from biascheck.arrays import Floats
from biascheck.inference.corrections import count_tests, holm_together
from biascheck.metrics.adjusted import ADJUSTED_GAP
from biascheck.results import Finding
from biascheck.summary.clear import LEVEL_FOR_SECOND_LOOKS
from biascheck.summary.naming import Named


class AdjustedGap(NamedTuple):
    """One group's adjusted gap. `p_value` allows for the number of comparisons."""

    named: Named
    p_value: float = np.nan

    @property
    def finding(self) -> Finding:
        return self.named.facet.measured(ADJUSTED_GAP).finding(self.named.group)

    @property
    def is_harm(self) -> bool:
        return self.finding.favours == "reference"

    @property
    def segment(self) -> str | None:
        return self.named.segment

    def statement(self) -> str:
        return self.named.facet.measured(ADJUSTED_GAP).statement(self.named.group)


class AdjustedGaps(NamedTuple):
    """`clear` has the harms first, and then the surest first. A favoured group is there only if none is harmed."""

    clear: list[AdjustedGap]
    tests: int


def adjusted_gaps(analysis: Analysis | None, raw: Sequence[Gaps], level_share: float = 1) -> AdjustedGaps:
    if analysis is None or "controls" not in analysis.overall.method.inputs:
        return AdjustedGaps([], tests=0)
    gaps = _tested(analysis.facets, raw, level_share)
    # A small reference can hide a gap between the other groups.
    told = {gap.named.facet.counts.facet for gap in gaps.clear}
    unsure = [
        facet.against_rest
        for facet in analysis.facets
        if facet.comparison.partner is not None and len(facet.comparison) > 2 and facet.counts.facet not in told
    ]
    second_looks = _tested(unsure, raw, level_share * LEVEL_FOR_SECOND_LOOKS).clear if unsure else []
    return gaps._replace(clear=sorted(gaps.clear + second_looks, key=lambda gap: (not gap.is_harm, gap.p_value)))


def _p_values(facet: FacetAnalysis) -> Floats:
    """Of two groups that mirror each other, only the worse off is tested."""
    measured, comparison = facet.measured(ADJUSTED_GAP), facet.comparison
    is_better_off = measured.value < 0 if facet.method.adverse else measured.value > 0
    is_skipped = comparison.is_mirrored & is_better_off
    p_values = measured.p_values
    if facet.method.task == "numeric" and comparison.partner is None:
        from biascheck.analysis.outliers import adjusted_p_values_without_outliers

        p_values = np.maximum(p_values, adjusted_p_values_without_outliers(facet, measured.value))
    return np.where(is_skipped, np.nan, p_values * facet.possible_references)


def _tested(facets: Sequence[FacetAnalysis], raw: Sequence[Gaps], level_share: float) -> AdjustedGaps:
    p_values = [_p_values(facet) / level_share for facet in facets]
    corrected = holm_together([*p_values, *(gaps.p_values for gaps in raw)])
    clear = []
    for facet, of_facet in zip(facets, corrected, strict=False):
        groups = np.flatnonzero(of_facet < facet.method.alpha).tolist()
        gaps = [AdjustedGap(Named(facet, group), float(of_facet[group])) for group in groups]
        clear += [gap for gap in gaps if gap.is_harm] or gaps
    return AdjustedGaps(clear, tests=sum(map(count_tests, p_values)))
