"""What the tally sees of the columns to whose values options refer. It is the same wherever the batches are cut."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats, distinct
from biascheck.columns.cells import encode
from biascheck.columns.numbers import is_numeric, missing_numbers, to_numbers, written_numbers
from biascheck.columns.roles import OUTCOMES, Columns, compares_dates
from biascheck.columns.rows import Rows
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.settings.values import Bins
from biascheck.sources.buffers import flags, text_bytes
from biascheck.sources.source import Batch, Kind
from biascheck.spelling import MISSING, canonical

VALUES_KEPT = 40
ENDS_KEPT = 8
ROWS_GLANCED_AT = 1_000


class SeenValues(NamedTuple):
    """In canonical form: a column's values, or some if it has many; and those of the sought values that it has."""

    some: frozenset[str]
    matched: frozenset[str]

    def add(self, other: "SeenValues") -> "SeenValues":
        return SeenValues(frozenset(sorted(self.some | other.some)[:VALUES_KEPT]), self.matched | other.matched)


class Ends(NamedTuple):
    """A column's few lowest and highest numbers, rising."""

    numbers: tuple[float, ...]
    has_percent_signs: bool

    def add(self, other: "Ends") -> "Ends":
        numbers = _ends(np.array([*self.numbers, *other.numbers]))
        return Ends(numbers, self.has_percent_signs or other.has_percent_signs)


class Sightings:
    """Each attribute is by column. Those named `kept_` are of the rows that count, and the others of all rows."""

    def __init__(self, batch: Batch, rows: Rows) -> None:
        columns = rows.columns
        self.values = {column: _values(columns, column, batch[column]) for column in batch if _sought(columns, column)}
        self.kept_values = {
            column: _values(columns, column, rows.batch[column])
            for column in map(columns.column, OUTCOMES)
            if column in self.values and columns.filters and len(rows)
        }
        with_ends = _binned(columns) | {amount.column for amount in columns.amounts.values()}
        self.kept_ends = {column: Ends(_ends(rows.numbers(column)), False) for column in with_ends if len(rows)}
        self.ends: dict[str, Ends] = {}
        filtered = {rule.column for rule in columns.filters}
        for _, column, number in columns.limits():
            has_percent_signs = _has_percent_signs(batch[column])
            if column not in self.ends and ("%" in number.text or has_percent_signs):
                if column in filtered:
                    numbers = to_numbers(batch[column], column, columns.decimals[column], columns.missing_in(column))
                else:
                    numbers = rows.numbers(column) if len(rows) else np.zeros(0)
                self.ends[column] = Ends(_ends(numbers), has_percent_signs)

    def add(self, other: "Sightings") -> None:
        for values, more_values in ((self.values, other.values), (self.kept_values, other.kept_values)):
            values.update({column: values.get(column, seen).add(seen) for column, seen in more_values.items()})
        for ends, more_ends in ((self.ends, other.ends), (self.kept_ends, other.kept_ends)):
            ends.update({column: ends.get(column, seen).add(seen) for column, seen in more_ends.items()})


def columns_to_watch(columns: Columns) -> Mapping[str, Kind]:
    """The columns that only later passes need, but to whose values an option refers."""
    later = (*columns.features, *(key.column for key in columns.search))
    watched: dict[str, Kind] = {column: "text" for column in later if _sought(columns, column)}
    return watched | {key.column: "number" for key in columns.search if key.cut}


def _binned(columns: Columns) -> set[str]:
    return {key.column for key in (*columns.keys.values(), *columns.search) if isinstance(key.cut, Bins)}


def _sought(columns: Columns, column: str) -> set[str]:
    pools = [pool for pool in columns.pools if canonical(pool.column) == canonical(column)]
    return columns.missing_in(column) | {canonical(value) for pool in pools for value in pool.values}


def _holds_dates(columns: Columns, column: str) -> bool:
    is_compared = any(rule.column == column and compares_dates(rule) for rule in columns.filters)
    return is_compared or any(key.column == column and key.is_date for key in columns.keys.values())


def _values(columns: Columns, column: str, array: pa.Array) -> SeenValues:
    sought, decimal = _sought(columns, column), columns.decimals.get(column)
    if _holds_dates(columns, column):
        from biascheck.columns.dates import as_day, without_time

        days = _canonical_values(without_time(array))
        return SeenValues(frozenset(), frozenset(value for value in sought if as_day(value) in days))
    if column in columns.decimals or column in columns.features or pa.types.is_floating(array.type):
        # A column that holds no clear numbers is refused, if at all, by the step that needs them.
        with suppress(InputError):
            return _numeric_values(array, column, decimal, sought)
    values = _canonical_values(array)
    return SeenValues(frozenset(sorted(values - MISSING)[:VALUES_KEPT]), frozenset(values & sought))


def _canonical_values(array: pa.Array) -> set[str]:
    return set(map(canonical, encode(array).used().values))


def _numeric_values(array: pa.Array, column: str, decimal: str | None, sought: set[str]) -> SeenValues:
    codes = missing_numbers(sought, decimal)
    numbers = written_numbers(array, column, decimal, sought - codes.keys())
    matched = {word for word, code in codes.items() if (numbers == code).any()}
    if not is_numeric(array) and (is_word := np.isnan(numbers)).any():
        matched |= sought & _canonical_values(array.filter(flags(is_word)))
    seen = distinct(numbers[:ROWS_GLANCED_AT])
    if len(seen) <= VALUES_KEPT:
        seen = distinct(numbers)
    some = seen[~np.isnan(seen)][-VALUES_KEPT:]
    return SeenValues(frozenset(map(plain_number, some.tolist())), frozenset(matched))


def _ends(numbers: Floats) -> tuple[float, ...]:
    glanced = distinct(numbers[:ROWS_GLANCED_AT])
    glanced = glanced[~np.isnan(glanced)]
    if len(glanced) > 2 * ENDS_KEPT:
        # No number between the ends of the first rows can be at an end, which spares most of the sorting.
        numbers = numbers[(numbers < glanced[ENDS_KEPT]) | (numbers >= glanced[-ENDS_KEPT])]
    in_order = distinct(numbers[~np.isnan(numbers)]).tolist()
    return tuple(sorted({*in_order[:ENDS_KEPT], *in_order[-ENDS_KEPT:]}))


def _has_percent_signs(array: pa.Array) -> bool:
    text = array.dictionary if pa.types.is_dictionary(array.type) else array
    is_text = pa.types.is_string(text.type) or pa.types.is_large_string(text.type)
    return bool(is_text and b"%" in text_bytes(text))
