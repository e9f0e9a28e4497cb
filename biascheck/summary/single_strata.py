"""Finds a gap in one stratum. Gaps that point opposite ways in two strata cancel in every metric that pools them."""

from collections.abc import Sequence

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import Floats, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.display import told_apart
from biascheck.inference.combining import difference
from biascheck.inference.corrections import holm_together
from biascheck.inference.estimate import Estimate
from biascheck.inference.intervals import proportion
from biascheck.metrics.headcounts import headcounts
from biascheck.metrics.strata import Strata, stratify
from biascheck.results.voice import HIGHER, LOWER
from biascheck.summary.clear import LEVEL_FOR_SECOND_LOOKS
from biascheck.summary.like_with_like import has_strata
from biascheck.summary.naming import Named, StatedHarm
from biascheck.tallies.sums import Sums


@quietly
def clearest_harm_in_a_stratum(facets: Sequence[FacetAnalysis], column: str, hide_under: int) -> StatedHarm | None:
    facets = [facet for facet in facets if has_strata(facet)]
    tables = [facet.comparison.once(stratify, facet.method.decision) for facet in facets]
    rates = [_rates(facet, table) for facet, table in zip(facets, tables, strict=True)]
    corrected = holm_together(
        [difference(group_rate, reference_rate).p_values(0) for group_rate, reference_rate in rates]
    )
    clear = []
    for facet, table, (group_rate, reference_rate), p_values in zip(facets, tables, rates, corrected, strict=True):
        is_worse_off = (
            group_rate.value > reference_rate.value if facet.method.adverse else group_rate.value < reference_rate.value
        )
        is_clear = p_values < facet.method.alpha * LEVEL_FOR_SECOND_LOOKS
        if (rows := np.flatnonzero(is_clear & is_worse_off)).size:
            row = int(rows[np.argmin(p_values[rows])])
            named = Named(facet, int(table.group_of_row[row]))
            is_hidden = min(side[row] for side in _individuals(facet)) < hide_under
            gap = "a group that is too small to show is clearly worse off"
            if not is_hidden:
                gap = _statement(named, float(group_rate.value[row]), float(reference_rate.value[row]))
            where = f"where {column} is {facet.counts.strata[int(table.stratum_of_row[row])]}"
            clear.append((p_values[row], StatedHarm(named, f"{where}, {gap}")))
    return min(clear, key=lambda entry: entry[0])[1] if clear else None


def _rates(facet: FacetAnalysis, table: Strata) -> tuple[Estimate, Estimate]:
    def rate(side: Sums, individuals: Floats) -> Estimate:
        hits, misses = side.at(..., POSITIVE), side.at(..., NEGATIVE)
        # The table takes every row for a witness, and one person's rows may all agree.
        size = np.minimum(facet.method.design.rate_size(hits, misses, 1), individuals)
        return proportion(hits.weight / (hits + misses).weight, size)

    group, reference = map(rate, (table.group, table.reference), _individuals(facet))
    return group, reference


def _individuals(facet: FacetAnalysis) -> tuple[Floats, Floats]:
    return headcounts(facet.comparison).in_strata(range(len(facet.comparison)))


def _statement(named: Named, group_rate: float, reference_rate: float) -> str:
    comparison = named.facet.comparison
    subjects = comparison.names.subject(named.group), comparison.names.subject(comparison.against[named.group])
    claim = "{group} {is} {decided} {more} often {than} {reference}"
    said = named.facet.method.voice.clause(claim, *subjects, HIGHER if group_rate > reference_rate else LOWER)
    return f"{said}: {' against '.join(told_apart(group_rate, reference_rate, 'share'))}"
