"""What the comparisons of similar people add to a pooled gap: it may remain, vanish, turn round, or first appear."""

from collections.abc import Iterator, Sequence

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.measured import Measured
from biascheck.arrays import Floats, Ints
from biascheck.display import bare_figure
from biascheck.inference.corrections import holm_together
from biascheck.metrics.mantel_haenszel import MANTEL_HAENSZEL
from biascheck.metrics.metric import Metric
from biascheck.metrics.rates import BASE_RATE, SELECTION_RATE
from biascheck.summary.naming import Named, StatedHarm

MOST_REVERSALS = 5
# Signs are compared to this many decimals, so that rounding is no reversal.
DECIMALS = 12


def has_strata(facet: FacetAnalysis) -> bool:
    return {"strata", "decision"} <= facet.method.inputs


def _pooled_gap(facet: FacetAnalysis) -> Floats:
    return facet.measured((BASE_RATE if facet.method.decision == "label" else SELECTION_RATE).gap).value


def reversed_groups(facet: FacetAnalysis) -> Ints:
    """Simpson's paradox: the pooled gap and the gap within strata point opposite ways."""
    if not has_strata(facet):
        return np.array([], int)
    within = np.sign(np.round(facet.measured(MANTEL_HAENSZEL).value - 1, DECIMALS))
    return np.flatnonzero(np.round(_pooled_gap(facet), DECIMALS) * within < 0)


def reversal_notes(facet: FacetAnalysis) -> Iterator[str]:
    groups, method = reversed_groups(facet), facet.method
    if not len(groups):
        return
    pooled = _pooled_gap(facet)
    groups = groups[pooled[groups] < 0] if facet.comparison.is_mirrored.all() else groups[:MOST_REVERSALS]
    for group in groups.tolist():
        named = Named(facet, group)
        yield (
            "Warning: the pooled and the stratified gap point opposite ways (Simpson's paradox). Over all rows, "
            f"{'adverse' if method.adverse else 'positive'} {method.decision}s go to {named.text} "
            f"{'less' if pooled[group] < 0 else 'more'} often than to {named.reference_text}, by "
            f"{bare_figure(abs(pooled[group]), 'share')} points. "
            f"{facet.measured(MANTEL_HAENSZEL).finding(group).reading}"
        )


def clearest_harm_among_similar(facets: Sequence[FacetAnalysis], shown: Sequence[Metric]) -> StatedHarm | None:
    """The group with the surest gap against it among similar people."""
    tested: list[tuple[FacetAnalysis, Measured]] = []
    for facet in facets:
        metrics = [MANTEL_HAENSZEL] * has_strata(facet) + [metric for metric in shown if "features" in metric.needs]
        tested += [(facet, facet.measured(metric)) for metric in metrics]
    corrected = holm_together([measured.p_values for _, measured in tested])
    clear = [
        (p_values[group], Named(facet, group), measured)
        for (facet, measured), p_values in zip(tested, corrected, strict=True)
        for group in np.flatnonzero(p_values < measured.alpha).tolist()
    ]
    for _, named, measured in sorted(clear, key=lambda entry: entry[0]):
        if measured.finding(named.group).favours == "reference" or named.facet.method.class_name is not None:
            return StatedHarm(named, measured.statement(named.group))
    return None
