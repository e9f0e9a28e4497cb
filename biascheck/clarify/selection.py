"""Which rows a `value_or_threshold` selects: those with some values, or those above a number."""

from itertools import chain
from typing import Literal, NamedTuple

from biascheck.clarify.config import ListedValues
from biascheck.clarify.survey import Survey
from biascheck.display import counted, plain_number
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.spelling import as_number

ValueOrThreshold = Literal["value", "threshold"]
# Clarify takes a column of integers as continuous if its distinct values make this share of its rows.
CONTINUOUS_SHARE = 0.05


class Selection(NamedTuple):
    """`text` is how analysis.json names it. `spellings` holds the listed values that occur, as the column has them."""

    text: str
    threshold: float | None = None
    spellings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def select(column: Survey, values: ListedValues, forced: ValueOrThreshold | None) -> Selection:
    number = as_number(str(values[0])) if len(values) == 1 else None
    if forced == "threshold" and (number is None or not len(column.numbers)):
        raise InputError(
            f"--as-threshold {quoted(column.column)} needs a numeric column, and one number in the config."
        )
    reading = forced
    notes: tuple[str, ...] = ()
    if forced is None and number is not None:
        reading, notes = _reading(column, number)
    if reading == "threshold" and number is not None:
        return Selection(text=_interval(column, values[0], number), threshold=number, notes=notes)
    spellings_by_value = {str(value): column.spellings(value) for value in values}
    if absent := [value for value, spellings in spellings_by_value.items() if not spellings]:
        notes += (f"{column.column} has no row with {listing(absent)}, which the config lists.",)
    spellings = tuple(dict.fromkeys(chain.from_iterable(spellings_by_value.values())))
    return Selection(text=",".join(map(str, values)), spellings=spellings, notes=notes)


def _reading(column: Survey, number: float) -> tuple[ValueOrThreshold, tuple[str, ...]]:
    """What a single number means, with a note where the user could have meant the other."""
    if not len(column.numbers):
        note = f"{column.column} holds text, so {plain_number(number)} was read as a value."
        return "value", (note,) if column.distinct > 2 else ()
    has_fractions = column.has_fractions or not number.is_integer()
    if column.distinct > 2:
        return ("threshold", ()) if has_fractions else _reading_of_whole_numbers(column, number)
    # 0.5 beside 0 and 1 is no value, and can only be meant to divide them.
    if has_fractions and column.numbers[0] < number < column.numbers[-1]:
        return "threshold", ()
    if number == column.numbers[0] < column.numbers[-1] and _is_continuous_to_clarify(column):
        return "value", (_opposite_rows_note(column),)
    return "value", ()


def _is_continuous_to_clarify(column: Survey) -> bool:
    return column.is_float or column.distinct / column.numeric_rows >= CONTINUOUS_SHARE


def _opposite_rows_note(column: Survey) -> str:
    lower, upper = map(plain_number, column.numbers)
    return (
        f"For {column.column}, {lower} was read as a value. Clarify reads it as 'above {lower}' in such a column, and "
        f"so selects the opposite rows, those with {upper}. To match it, add --as-threshold {quoted(column.column)}."
    )


def _reading_of_whole_numbers(column: Survey, number: float) -> tuple[ValueOrThreshold, tuple[str, ...]]:
    name, shown = column.column, plain_number(number)
    facts = f"{column.distinct:,} different whole numbers in {counted(column.numeric_rows, 'row')}"
    if column.is_float:
        facts = "whole numbers stored as decimals"
    if _is_continuous_to_clarify(column):
        return "threshold", (
            f"For {name}, {shown} was read as a threshold (above {shown}), as Clarify does for {facts}. "
            f"For exactly {shown}, add --as-value {quoted(name)}.",
        )
    return "value", (
        f"For {name}, {shown} was read as a value (exactly {shown}), as Clarify does for {facts}. "
        f"For the threshold 'above {shown}', add --as-threshold {quoted(name)}.",
    )


def _interval(column: Survey, given: object, threshold: float) -> str:
    """As pandas prints an interval: with both ends whole, or both decimal."""
    number_type = int if isinstance(given, int) and not column.is_float else float
    return f"({number_type(threshold)}, {number_type(column.numbers[-1])}]"


def selects_nothing(field: str, column: Survey, values: ListedValues, selection: Selection) -> InputError:
    name, listed = quoted(column.column), list(map(str, values))
    if selection.threshold is not None:
        cause, remedy = f"No row of {name} is above {listed[0]}", f"To select exactly that, add --as-value {name}."
    else:
        cause, remedy = f"No row of {name} has {listing(listed)}", suggestion(listed[0], column.words.values())
        if len(listed) == 1 and len(column.numbers) and as_number(listed[0]) is not None:
            remedy = f"To select the rows above it, add --as-threshold {name}."
    return InputError(f"{cause}, which the config's {field} names. {column.description()} {remedy.strip()}".strip())
