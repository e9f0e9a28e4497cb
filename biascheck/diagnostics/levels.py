"""A searched column's levels: its commonest values or, if it holds a quantity, a few ranges."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats, Ints, quietly
from biascheck.columns.cells import Coded, encode
from biascheck.columns.first_rows import survey_decimal
from biascheck.columns.groups import grouping
from biascheck.columns.numbers import NotNumeric, to_numbers
from biascheck.columns.roles import Columns, Key
from biascheck.columns.rows import cut
from biascheck.errors import InputError
from biascheck.settings.values import Bins
from biascheck.sources.source import Source
from biascheck.spelling import MISSING, as_number, canonical

# Of a column's values, the commonest are searched.
VALUES_SEARCHED = 60
# A numeric column with more values than this is cut into ranges.
FEW_NUMBERS = 10
ROWS_SAMPLED = 2_000
RANGES = 4
DIGITS = 4
# An edge may be rounded as long as it moves no more than this share of the people.
SHARE_MOVED_BY_ROUNDING = 0.03


def find_quantities(source: Source, columns: Columns) -> dict[str, str | None]:
    """The searched columns whose first rows show many numbers, with their decimal marks."""
    uncut = [key.column for key in columns.search if not key.cut]
    first_batch = source.first_batch(dict.fromkeys(uncut, "text"))
    return {
        column: survey_decimal(source, columns, column)
        for column, array in first_batch.items()
        if _has_many_numbers(array, column, columns.missing_in(column))
    }


def _has_many_numbers(array: pa.Array, column: str, missing: Collection[str]) -> bool:
    if not _is_quantity(encode(array.slice(0, ROWS_SAMPLED)).used().values, missing):
        return False
    try:
        to_numbers(array, column, ".", missing)
    except InputError as error:
        # Any other doubt is about numbers, such as over their decimal mark, which is not settled yet.
        return not isinstance(error, NotNumeric)
    return True


def find_typed_floats(source: Source, columns: Columns) -> set[str]:
    """The searched columns that are stored as floats. As text they have a decimal point, whatever `--decimal` says."""
    if columns.decimal != ",":
        return set()
    first_batch = source.first_batch({key.column: "text" for key in columns.search})
    return {column for column, array in first_batch.items() if pa.types.is_floating(array.type)}


def _is_quantity(values: Sequence[str], missing: Collection[str]) -> bool:
    """Numbers with leading zeros are codes."""
    known = [value.strip() for value in values if canonical(value) not in MISSING and canonical(value) not in missing]
    return len(known) > FEW_NUMBERS and not any(value[:1] == "0" and value[1:2].isdigit() for value in known)


@quietly
def rounded_down(numbers: Floats) -> Coded:
    """Rounded down to a few digits, which bounds the distinct values and keeps a cut at such a number exact."""
    scale = 10.0 ** (DIGITS - 1 - np.floor(np.log10(np.abs(numbers))))
    scaled = np.floor(np.round(numbers * scale, 9))
    rounded = np.where(numbers == 0, 0, np.where(scale >= 1, scaled / scale, scaled * np.round(1 / scale)))
    values, codes = np.unique(rounded, return_inverse=True)
    return Coded(codes, ["" if np.isnan(value) else value for value in values.tolist()])


def levels_of(columns: Columns, key: Key, values: list[str | float], people: Floats) -> tuple[list[str], Ints]:
    """The names of a column's levels, and each value's level. One past the last holds the values not searched."""
    coded = Coded(np.arange(len(values)), values)
    if not key.cut and (numbers := _as_quantity(columns, key.column, values)) is not None:
        ranges = _ranges(key.column, numbers, people)
        key, coded = key._replace(cut=ranges), cut(numbers, ranges)
    totals = zip(coded.values, np.bincount(coded.codes, people, len(coded.values)).tolist(), strict=True)
    vocabulary = grouping(columns, key, {value: total for value, total in totals if total})
    searched = np.sort(np.argsort(np.negative(vocabulary.people), kind="stable")[:VALUES_SEARCHED])
    level_of_name = np.full(len(vocabulary.names) + 1, len(searched))
    level_of_name[searched] = np.arange(len(searched))
    return [vocabulary.names[place] for place in searched], level_of_name[vocabulary.of(coded)]


def _as_quantity(columns: Columns, column: str, values: list[str | float]) -> Floats | None:
    """None if the values are categories. Text can turn out to be a quantity, if its first rows had few values."""
    unknown = MISSING | columns.missing_in(column)
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) == len(values) and not _is_quantity(texts, unknown):
        return None
    known_texts = [text for text in texts if text and canonical(text) not in unknown]
    number_of = {text: as_number(text, columns.decimal) for text in known_texts}
    if None in number_of.values():
        return None
    return np.array([number_of.get(value) if isinstance(value, str) else value for value in values], float)


def _ranges(column: str, numbers: Floats, people: Floats) -> Bins:
    """Cuts near the quartiles, each with as few digits as will do."""
    order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    values, share_below = numbers[order], np.append(0, np.cumsum(people[order])) / people[order].sum()
    edges = set()
    for share in np.arange(1, RANGES) / RANGES:
        nearest = 1 + int(np.abs(share_below[1:-1] - share).argmin()) if len(values) > 1 else 0
        roundings = [float(f"{values[nearest]:.{digits}g}") for digits in range(1, DIGITS + 1)]
        moved = np.abs(share_below[np.searchsorted(values, roundings)] - share_below[nearest])
        fits = (np.array(roundings) > values[0]) & (moved <= SHARE_MOVED_BY_ROUNDING)
        edges.add(roundings[int(fits.argmax())] if fits.any() else roundings[-1])
    return Bins(column, tuple(sorted(edges)))
