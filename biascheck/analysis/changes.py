"""What moved since the `--versus` model, in sentences: the selection gaps, and what that cost in accuracy."""

from collections.abc import Iterator

import numpy as np

from biascheck.analysis.facets import Scope
from biascheck.analysis.measured import Measured, quietly
from biascheck.display import bare_figure, told_apart
from biascheck.metrics.significance import holm_together
from biascheck.sources.arrays import Floats

MOST_CHANGES = 3


def changes(whole: Scope) -> Iterator[str]:
    overall = whole.overall.comparison
    if not overall.settings.versus:
        return
    gaps = [facet.measured("DPPL") for facet in whole.facets]
    corrected = holm_together([_p_values(gap) for gap in gaps])
    clear = [
        _moved(gap, group)
        for gap, p_values in zip(gaps, corrected, strict=True)
        for group in np.flatnonzero(p_values < gap.alpha).tolist()
    ]
    yield from (text for _, text in sorted(clear, reverse=True)[:MOST_CHANGES])
    if not clear:
        yield "No selection gap has changed by more than chance could explain."
    accuracy = whole.overall.measured("accuracy").finding(0).change if "label" in overall.inputs else None
    if accuracy and accuracy.interval:
        before, after = told_apart(accuracy.before, accuracy.before + accuracy.value, "share")
        doubt = "" if accuracy.significant or not accuracy.value else ", which could be chance"
        yield f"Accuracy over all rows went from {before} to {after}{doubt}."


@quietly
def _p_values(gap: Measured) -> Floats:
    """Only for the groups that are behind under either model: the others' gaps mirror theirs."""
    assert gap.paired and gap.change
    sign = -1 if gap.comparison.settings.adverse else 1
    is_behind = (sign * gap.paired.before > 0) | (sign * gap.paired.after > 0)
    return np.where(is_behind & ~gap.comparison.is_small, gap.change.p_values(0), np.nan)


def _moved(gap: Measured, group: int) -> tuple[float, str]:
    assert gap.paired
    before, after = float(gap.paired.before[group]), float(gap.paired.after[group])
    verb = "turned round" if before * after < 0 else "narrowed" if abs(after) < abs(before) else "widened"
    sides = f"{gap.comparison.name(group)} and {gap.comparison.reference_name(group)}"
    sizes = f"from {bare_figure(abs(before), 'share')} to {bare_figure(abs(after), 'share')} points"
    return abs(after - before), f"The selection gap between {sides} {verb}, {sizes}."
