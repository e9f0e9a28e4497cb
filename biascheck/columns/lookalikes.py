"""Finds a column that looks like a model's output but that no option names, so that labels do not stand in for it."""

from collections.abc import Collection
from typing import NamedTuple

from biascheck.columns.first_rows import first_values
from biascheck.columns.roles import Columns
from biascheck.errors import InputError
from biascheck.settings.names import suggests_a_model
from biascheck.sources.source import Source
from biascheck.spelling import MISSING, as_number, canonical, is_yes_no, tidy


class Lookalike(NamedTuple):
    """A column that looks like a model's output, but that no option names."""

    column: str
    holds_scores: bool


def overlooked_model(source: Source, columns: Columns) -> Lookalike | None:
    """Only where the label was found by its name and there is no prediction: otherwise the user has chosen."""
    label = columns.amounts["label"].column if "label" in columns.amounts else columns.column("label")
    used, has_prediction = columns.in_use(), "prediction" in columns.keys or "prediction" in columns.amounts
    if label is None or "label" not in columns.found_by_name or has_prediction:
        return None
    for column in map(tidy, source.columns):
        if canonical(column) not in used and suggests_a_model(column):
            values = _first_values(source, column)
            if columns.task == "numeric":
                if _are_like_amounts(values, _first_values(source, label)):
                    return Lookalike(column, holds_scores=False)
            elif values and (is_yes_no(values) or values <= _first_values(source, label)):
                return Lookalike(column, holds_scores=False)
            elif values and _are_probabilities(values):
                return Lookalike(column, holds_scores=True)
    return None


def _first_values(source: Source, column: str) -> set[str]:
    try:
        return first_values(source, column, unknown=MISSING, until=lambda values: len(values) > 1)
    except InputError:
        # Such as a column of lists. No option names it, so it must not stop the audit.
        return set()


def _are_probabilities(values: Collection[str]) -> bool:
    def is_probability(value: str) -> bool:
        number = as_number(value.removesuffix("%"))
        return number is not None and 0 <= number <= (100 if value.endswith("%") else 1)

    return all(map(is_probability, values))


def _are_like_amounts(values: Collection[str], labels: Collection[str]) -> bool:
    """Whether most values lie within the labels' range, as a rating from 1 to 5 beside salaries does not."""
    numbers, amounts = ([n for n in map(as_number, texts) if n is not None] for texts in (values, labels))
    low, high = min(amounts, default=0), max(amounts, default=0)
    return 2 * sum(low <= number <= high for number in numbers) > len(values)
