"""Whether the model widens or narrows the gap that the labels already have."""

import numpy as np

from biascheck.arrays import Mask, quietly
from biascheck.display import bare_figure, told_apart
from biascheck.metrics.comparison import Side
from biascheck.metrics.rates import BASE_RATE, SELECTION_RATE
from biascheck.metrics.regions import ALL_ROWS, FN, FP, ROWS_WITH_BOTH
from biascheck.summary.naming import Named

# With fewer rows that have both outcomes, the labels and the decisions are those of different people.
LEAST_SHARE_WITH_BOTH = 0.9


@quietly
def lacks_labels(side: Side) -> Mask:
    return ~(side.sums(ROWS_WITH_BOTH).people >= LEAST_SHARE_WITH_BOTH * side.sums(ALL_ROWS).people)


@quietly
def against_the_labels(named: Named, column: str | None) -> str:
    """As a clause. The audit must have labels, in `column`, and predictions."""
    comparison, group = named.facet.comparison, named.group
    sides = comparison.group, comparison.reference
    if any(lacks_labels(side)[group] for side in sides):
        return "too many rows lack a label or a decision to say whether the model widens a gap in the labels"
    labels, decisions = named.sides(BASE_RATE), named.sides(SELECTION_RATE)
    label_gap, model_gap = labels[0] - labels[1], decisions[0] - decisions[1]
    where = "the labels" if (column or "label").lower() == "label" else f"the labels ({column})"
    start = f"in {where} their rates are {' against '.join(told_apart(labels[0], labels[1], 'share'))}"
    if not _is_clear_move(sides, group, model_gap - label_gap, comparison.method.level):
        return f"{start}, and the model neither clearly widens nor narrows that gap"
    sizes = f"from {bare_figure(abs(label_gap), 'share')} to {bare_figure(abs(model_gap), 'share')} points"
    if label_gap * model_gap < 0:
        if named.facet.measured(BASE_RATE.level).p_values[group] < comparison.method.alpha:
            return f"{start}, so the model's gap in decisions points the other way"
        return f"{start}, so the model opens a gap that the labels do not show"
    is_wider, is_wider_as_ratio = abs(model_gap) > abs(label_gap), _ratio(decisions) < _ratio(labels)
    clause = f"{start}, so the model {'widens' if is_wider else 'narrows'} the gap, {sizes}"
    return f"{clause}, but widens it as a ratio" if is_wider_as_ratio and not is_wider else clause


def _is_clear_move(sides: tuple[Side, Side], group: int, move: float, level: float) -> bool:
    """Only errors move a rate from the labels' to the model's, so they alone give the move's variance (McNemar)."""
    variance = 0.0
    for side in sides:
        errors, rows = side.sums(FP + FN).at(group), side.sums(ROWS_WITH_BOTH).at(group)
        # One more error, of average weight, keeps a few rows without any from seeming certain.
        variance += float((errors.squared_weight + rows.squared_weight / rows.people) / rows.weight**2)
    return bool(abs(move) > level * np.sqrt(variance))


def _ratio(rates: tuple[float, float]) -> float:
    return min(rates) / max(rates) if max(rates) else 1
