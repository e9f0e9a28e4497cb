"""What a column's first rows show, before any is counted: its values, and its decimal mark.

In a sorted file they may be unlike the later ones, so the scan must still refuse what does not fit.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import islice

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats
from biascheck.columns.cells import Coded, encode
from biascheck.columns.numbers import MIXED_MARKS, decimal_mark
from biascheck.columns.roles import Columns
from biascheck.sources.source import Kind, Source
from biascheck.spelling import as_number, canonical

ROWS_EXAMINED = 5_000
# Of a column with more values, such as one of scores, this many tell what it is.
VALUES_EXAMINED = 200
# How far to read on while the rows so far leave the question open.
MOST_BATCHES = 8


def first_rows(source: Source, columns: Iterable[str]) -> dict[str, Coded]:
    """By column. Empty if there are no rows."""
    batch = source.first_batch(dict.fromkeys(columns, "category"))
    return {column: _coded(array.slice(0, ROWS_EXAMINED)) for column, array in batch.items()}


def first_spellings(source: Source, column: str) -> Sequence[str]:
    """The different texts in the first batch."""
    batch = source.first_batch({column: "category"})
    return encode(batch[column]).used().values if batch else ()


def first_values(source: Source, column: str, unknown: Set[str], until: Callable[[set[str]], bool]) -> set[str]:
    """Some known values, in canonical form. It reads on `until` they answer the caller's question."""
    values: set[str] = set()
    for array in _first_arrays(source, column, "category"):
        values |= some_values(encode(array).used(), unknown)
        if until(values):
            break
    return values


def some_values(rows: Coded, unknown: Set[str]) -> set[str]:
    return set(map(canonical, rows.values[:VALUES_EXAMINED])) - unknown


def numbers_in(rows: Coded) -> Floats:
    """Each row's number, or NaN where it has none."""
    return np.array([as_number(value) for value in rows.values], float)[rows.codes]


def survey_decimal(source: Source, columns: Columns, column: str) -> str | None:
    """The column's decimal mark, or None if it shows none."""
    if columns.decimal:
        return columns.decimal
    files = source.files_holding(column)
    if len(files) == 1:
        return _mark_of(files[0], column)
    if not any(file.points_may_group for file in files):
        # Each batch then goes by the mark that it shows.
        return None
    # In a file whose points may group, no mark means no doubtful number: `decimal_mark` stops otherwise.
    marks = {_mark_of(file, column) or (None if file.points_may_group else MIXED_MARKS) for file in files} - {None}
    return marks.pop() if len(marks) == 1 else MIXED_MARKS


def _mark_of(file: Source, column: str) -> str | None:
    return decimal_mark(_first_arrays(file, column, "number"), column, file.points_may_group)


def _first_arrays(source: Source, column: str, kind: Kind) -> Iterator[pa.Array]:
    return (batch[column] for batch in islice(source.batches({column: kind}), MOST_BATCHES))


def _coded(array: pa.Array) -> Coded:
    """Arrow would code text only by loading `pyarrow.compute`, which takes longer than these few rows do."""
    if not pa.types.is_string(array.type):
        return encode(array).used()
    places: dict[str, int] = {}
    codes = [places.setdefault(text or "", len(places)) for text in array.to_pylist()]
    return Coded(np.array(codes), list(places))
