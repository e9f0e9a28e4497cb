"""A finding as a cell of a table, and the small print that goes under such tables."""

import math
from collections.abc import Iterable, Mapping, Sequence

from biascheck.display import digits_apart, digits_for, figure, span
from biascheck.render.blanks import HIDDEN_CHANGE, HIDDEN_WORD, is_hidden
from biascheck.render.blocks import Cell, Items, bullets
from biascheck.render.marks import mark_of
from biascheck.render.sections.section import View
from biascheck.results import Definition, Finding

WORSE, BETTER, CLEAR, FEW_ROWS_MARK, CHANCE = "!", "+", "*", "~", "?"
SYMBOLS = {"worse": WORSE, "better": BETTER, "differs": CLEAR}
BEFORE = "  before"
MOST_REASONS = 3
MOST_REASONS_IN_FULL = 6


def extra_digits(finding: Finding, definition: Definition) -> int:
    """Enough to tell the interval's ends apart, and a clear gap from none."""
    extra = digits_for(finding.interval, definition.unit)
    if definition.parity is None or not finding.significant:
        return extra
    return max(extra, digits_apart(finding.value, definition.parity, definition.unit))


def cell(finding: Finding | None, definition: Definition, view: View) -> Cell:
    if finding is None:
        return Cell("")
    if is_hidden(finding):
        return Cell(HIDDEN_WORD)
    if math.isnan(finding.value):
        return Cell(figure(finding.value))
    mark, extra = mark_of(finding), extra_digits(finding, definition)
    asides = []
    if finding.rows is not None and view.has_room:
        asides.append(f"of {finding.rows:,}")
    if finding.interval and view.is_full:
        asides.append(f"({span(finding.interval, definition.unit, extra)})")
    return Cell(
        value=figure(finding.value, definition.unit, extra),
        marks=SYMBOLS.get(mark, "") + (FEW_ROWS_MARK if finding.few_rows else ""),
        aside=" ".join(asides),
        tone="worse" if mark == "worse" else None,
    )


def size_only(parity: float) -> str:
    """What to say of a metric that has no side."""
    return f"a size only; {parity:g} is no gap"


def shows_before(finding: Finding, definition: Definition, view: View) -> bool:
    """Whether the other model's value gets a line under this one's."""
    if finding.change is None or definition not in view.main_rates:
        return False
    return view.has_room or definition == view.main_rates[0] or definition.is_to_best_group


def before_cell(finding: Finding, definition: Definition) -> Cell:
    change = finding.change
    if change is HIDDEN_CHANGE:
        return Cell(HIDDEN_WORD)
    if change is None:
        return Cell("")
    extra = digits_apart(change.before, finding.value, definition.unit) if change.significant else 0
    return Cell(figure(change.before, definition.unit, extra), marks=CLEAR if change.significant else "")


def reasons(
    findings_of_groups: Iterable[Mapping[str, Finding]], definitions: Sequence[Definition], view: View
) -> Items:
    """Why values are undefined or infinite. Metrics with the same reason share a line."""
    metrics_by_reason: dict[tuple[str, str], dict[str, None]] = {}
    for findings in findings_of_groups:
        for definition in definitions:
            finding = findings[definition.id]
            if finding.reason:
                status = finding.status.removeprefix("negative_")
                metrics_by_reason.setdefault((status, finding.reason), {})[definition.id] = None
    texts = [f"{', '.join(ids)} {status}: {reason}." for (status, reason), ids in metrics_by_reason.items()]
    most = MOST_REASONS_IN_FULL if view.has_room else MOST_REASONS
    if texts[most:]:
        texts[most:] = [f"The JSON and CSV reports give {len(texts) - most} more such reasons."]
    return bullets(texts, is_minor=True)
