"""What moved since the `--versus` model, in sentences: the main gaps, and what that cost in accuracy."""

from collections.abc import Iterator

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.measured import Measured
from biascheck.arrays import Floats, quietly
from biascheck.display import bare_figure, told_apart
from biascheck.inference.corrections import holm_together
from biascheck.metrics.amounts import MAE, MEAN_PREDICTION
from biascheck.metrics.method import Method
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import ACCURACY_RATE, SELECTION_RATE
from biascheck.results.headcounts import Telling
from biascheck.summary.naming import Named, in_words

MOST_CHANGES = 3


def _followed(method: Method) -> tuple[Quantity, str]:
    """The quantity whose gaps are followed, and what to call such a gap."""
    if method.task == "numeric":
        return (MAE, "gap in mean absolute error") if "amount" in method.inputs else (MEAN_PREDICTION, "prediction gap")
    return (ACCURACY_RATE, "gap in accuracy") if method.is_over_classes else (SELECTION_RATE, "selection gap")


def _gap(facet: FacetAnalysis) -> Measured:
    return facet.measured(_followed(facet.method)[0].gap)


def changes(whole: Analysis, hide_under: int) -> Iterator[str]:
    method = whole.overall.method
    corrected = holm_together([_p_values(facet) for facet in whole.facets])
    clear = [
        _moved(Named(facet, group), hide_under)
        for facet, p_values in zip(whole.facets, corrected, strict=True)
        for group in np.flatnonzero(p_values < method.alpha).tolist()
    ]
    yield from dict.fromkeys(text for _, text in sorted(clear, reverse=True)[:MOST_CHANGES])
    if not clear:
        yield _no_change(whole)
    overall = (MAE if method.task == "numeric" else ACCURACY_RATE).level
    accuracy = whole.overall.measured(overall).finding(0).change if method.inputs.issuperset(overall.needs) else None
    tells_of_few = Named(whole.overall, 0).tells_of_few(overall.id, hide_under, Telling.CHANGE)
    if accuracy and accuracy.interval and not tells_of_few:
        before, after = told_apart(accuracy.before, accuracy.before + accuracy.value, overall.unit)
        doubt = "" if accuracy.significant or not accuracy.value else ", which could be chance"
        yield f"{overall.title} over all rows went from {before} to {after}{doubt}."


def _no_change(whole: Analysis) -> str:
    untested: list[Named] = []
    for facet in whole.facets:
        gap = _gap(facet)
        assert gap.change
        groups = np.flatnonzero(np.isnan(gap.change.value) & ~gap.is_exempt)
        untested += [Named(facet, group) for group in groups.tolist()]
    text = f"No {_followed(whole.overall.method)[1]} has changed by more than chance could explain"
    if untested:
        return f"{text}, but there are no rows to compare that both models predict for {in_words(untested)}."
    return f"{text}."


@quietly
def _p_values(facet: FacetAnalysis) -> Floats:
    """Groups under the minimum size are tested too. Of two groups, the one that is now ahead mirrors the other."""
    gap = _gap(facet)
    assert gap.paired and gap.change
    p_values = np.where(np.isnan(gap.change.value), np.nan, gap.change.p_values(0))
    if gap.comparison.is_mirrored.all():
        lead = np.where(gap.paired.after, gap.paired.after, gap.paired.before)
        p_values[np.argmax(-lead if facet.method.adverse or _followed(facet.method)[0] is MAE else lead)] = np.nan
    return p_values


def _moved(named: Named, hide_under: int) -> tuple[float, str]:
    paired, (quantity, noun) = _gap(named.facet).paired, _followed(named.facet.method)
    assert paired
    before, after = float(paired.before[named.group]), float(paired.after[named.group])
    if named.is_hidden(hide_under):
        return abs(after - before), f"A {noun} has changed for a group of under {hide_under:,} people."
    verb = "turned round" if before * after < 0 else "narrowed" if abs(after) < abs(before) else "widened"
    sizes = f"from {bare_figure(abs(before), quantity.unit)} to {bare_figure(abs(after), quantity.unit)}"
    sizes += " points" if quantity.unit == "share" else ""
    return abs(after - before), f"The {noun} for {named.text} {verb}, {sizes}."
