"""One pass that learns what some columns hold. Whether a number is a value or a threshold depends on that."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats, distinct
from biascheck.columns.cells import encode
from biascheck.columns.missing import resolve_missing, values_in
from biascheck.columns.numbers import NotNumeric, to_numbers
from biascheck.errors import InputError
from biascheck.messages import listing
from biascheck.sources.buffers import flags, text_array
from biascheck.sources.source import Batch, Source
from biascheck.sources.typed_values import as_text
from biascheck.spelling import MISSING, as_number, canonical, is_yes_no, tidy, with_synonyms

ROWS_SAMPLED = 1_000
FRACTIONS_KEPT = 20
MOST_NUMBERS_LISTED = 12


class Survey:
    """A column's spellings with their rows, in order of appearance. Of a continuous column it has only a few."""

    def __init__(self, column: str, rows: Mapping[str, int], is_typed_float: bool, missing: Collection[str]) -> None:
        self.column, self._rows, self._is_typed_float, self._missing = column, rows, is_typed_float, missing

    @cached_property
    def words(self) -> dict[str, str]:
        """A spelling of each value that would make a group, by its canonical form."""
        words = {canonical(spelling): spelling for spelling in self._rows}
        return {value: tidy(spelling) for value, spelling in words.items() if value and value not in self._missing}

    @cached_property
    def _each_number(self) -> Floats | None:
        try:
            return to_numbers(text_array(list(self._rows)), self.column, ".", self._missing)
        except NotNumeric:
            return None

    @cached_property
    def numbers(self) -> Floats:
        """The distinct numbers, rising. A column with any text has none."""
        numbers = self._each_number
        return np.zeros(0) if numbers is None else distinct(numbers[~np.isnan(numbers)])

    @property
    def values(self) -> set[str]:
        return self.words.keys() - MISSING

    @property
    def distinct(self) -> int:
        return len(self.numbers) or len(self.values)

    @property
    def numeric_rows(self) -> int:
        return 0 if self._each_number is None else int(np.dot(list(self._rows.values()), ~np.isnan(self._each_number)))

    @property
    def has_fractions(self) -> bool:
        return bool((self.numbers % 1 != 0).any())

    @property
    def is_float(self) -> bool:
        return self._is_typed_float or self.has_fractions or any("." in spelling for spelling in self._rows)

    def spellings(self, value: object) -> list[str]:
        """How the column writes a value of the config. There 1 may be 1.0, or true."""
        sought, number = canonical(str(value)), as_number(str(value))
        if self._each_number is not None and number is not None:
            pairs = zip(self._rows, self._each_number == number, strict=True)
            return list({canonical(spelling): tidy(spelling) for spelling, is_equal in pairs if is_equal}.values())
        same = frozenset({sought})
        if sought not in self.words and is_yes_no(self.values) and not {sought, *self.values} >= {"0", "-1"}:
            same = with_synonyms(same)
        return [spelling for word, spelling in self.words.items() if word in same]

    def description(self) -> str:
        if len(self.numbers) > MOST_NUMBERS_LISTED:
            return f"Its values run from {self.numbers[0]:g} to {self.numbers[-1]:g}."
        return f"Its values are {listing(self.words.values())}."


def survey(
    source: Source, columns: Collection[str], listed: Sequence[object], missing: Collection[str]
) -> dict[str, Survey]:
    """`listed` holds the config's values, which must not be overlooked in a continuous column."""
    missing_values = resolve_missing(source, missing)
    missing_in = {column: values_in(column, missing_values) for column in columns}
    numbers = [number for value in listed if (number := as_number(str(value))) is not None]
    typed_floats = set()

    def look(batch: Batch) -> Counter[tuple[str, str]]:
        rows: Counter[tuple[str, str]] = Counter()
        for column, array in batch.items():
            if pa.types.is_floating(array.type):
                typed_floats.add(column)
            codes, values = encode(_telling_rows(array, column, numbers, missing_in[column])).used()
            for value, count in zip(values, np.bincount(codes).tolist(), strict=True):
                rows[column, value] += count
        return rows

    def add(first: Counter[tuple[str, str]], second: Counter[tuple[str, str]]) -> Counter[tuple[str, str]]:
        first.update(second)
        return first

    total = source.fold(dict.fromkeys(columns, "category"), look, add)
    if total is None:
        raise InputError(f"{source.name} has no rows.")
    rows = {column: {value: count for (name, value), count in total.items() if name == column} for column in columns}
    return {column: Survey(column, rows[column], column in typed_floats, missing_in[column]) for column in columns}


def _telling_rows(array: pa.Array, column: str, listed: Sequence[float], missing: Collection[str]) -> pa.Array:
    """Of a continuous column, a few fractions, its ends and the listed numbers say all that is needed."""
    if len(array) <= ROWS_SAMPLED or len(as_text(array.slice(0, ROWS_SAMPLED)).unique()) < ROWS_SAMPLED / 4:
        return array
    with suppress(NotNumeric):
        numbers = to_numbers(array, column, ".", missing)
        if len(fractions := distinct(numbers[numbers % 1 > 0][:ROWS_SAMPLED])[:FRACTIONS_KEPT]) > 2:
            kept = array.filter(flags(np.isin(numbers, [*fractions, np.nanmin(numbers), np.nanmax(numbers), *listed])))
            return as_text(kept)
    return array
