"""Which rows a `value_or_threshold` selects: those with some values, or those above a number."""

from typing import Literal, NamedTuple

from biascheck.clarify.config import Values
from biascheck.clarify.survey import Survey
from biascheck.display import counted, plain_number
from biascheck.errors import InputError, listing, quoted, suggestion
from biascheck.spelling import as_number

Reading = Literal["value", "threshold"]
# Clarify takes a column of integers as continuous if its distinct values make this share of its rows.
CONTINUOUS_SHARE = 0.05


class Selection(NamedTuple):
    """`text` is how analysis.json names it. `spellings` holds the listed values that occur, as the column has them."""

    text: str
    threshold: float | None = None
    spellings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def select(column: Survey, values: Values, forced: Reading | None) -> Selection:
    number = as_number(str(values[0])) if len(values) == 1 else None
    if forced == "threshold" and (number is None or not len(column.numbers)):
        raise InputError(
            f"--as-threshold {quoted(column.column)} needs a numeric column, and one number in the config."
        )
    reading, notes = (forced or "value", ()) if forced or number is None else _reading(column, number)
    if reading == "threshold" and number is not None:
        return Selection(_interval(column, values[0], number), number, notes=notes)
    found = {str(value): column.spellings(value) for value in values}
    if absent := [value for value, spellings in found.items() if not spellings]:
        notes += (f"{column.column} has no row with {listing(absent)}, which the config lists.",)
    spellings = dict.fromkeys(spelling for own in found.values() for spelling in own)
    return Selection(",".join(map(str, values)), None, tuple(spellings), notes)


def _reading(column: Survey, number: float) -> tuple[Reading, tuple[str, ...]]:
    name, shown = column.column, plain_number(number)
    has_fractions = column.has_fractions or not number.is_integer()
    if not len(column.numbers):
        return "value", (f"{name} holds text, so {shown} was read as a value.",) if column.distinct > 2 else ()
    if column.distinct <= 2:
        # 0.5 beside 0 and 1 is no value, and can only be meant to divide them.
        return "threshold" if has_fractions and column.numbers[0] < number < column.numbers[-1] else "value", ()
    if has_fractions:
        return "threshold", ()
    facts = f"{column.distinct:,} different whole numbers in {counted(column.numeric_rows, 'row')}"
    if column.is_float or column.distinct / column.numeric_rows >= CONTINUOUS_SHARE:
        facts = "whole numbers stored as decimals" if column.is_float else facts
        reading: Reading = "threshold"
        meaning, other = f"above {shown}", f"exactly {shown}, add --as-value"
    else:
        reading, meaning, other = "value", f"exactly {shown}", f"the threshold 'above {shown}', add --as-threshold"
    note = f"For {name}, {shown} was read as a {reading} ({meaning}), as Clarify does for {facts}. For {other}"
    return reading, (f"{note} {quoted(name)}.",)


def _interval(column: Survey, given: object, threshold: float) -> str:
    """As pandas prints an interval: with both ends whole, or both decimal."""
    end = int if isinstance(given, int) and not column.is_float else float
    return f"({end(threshold)}, {end(column.numbers[-1])}]"


def selects_nothing(field: str, column: Survey, values: Values, selection: Selection) -> InputError:
    name, listed = quoted(column.column), list(map(str, values))
    if selection.threshold is not None:
        cause, remedy = f"No row of {name} is above {listed[0]}", f"To select exactly that, add --as-value {name}."
    else:
        cause, remedy = f"No row of {name} has {listing(listed)}", suggestion(listed[0], column.words.values())
        if len(listed) == 1 and len(column.numbers) and as_number(listed[0]) is not None:
            remedy = f"To select the rows above it, add --as-threshold {name}."
    return InputError(f"{cause}, which the config's {field} names. {column.found()} {remedy.strip()}".strip())
