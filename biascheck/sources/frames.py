"""Data that is already in Python: Arrow tables, anything that exports an Arrow stream, and pandas frames."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from biascheck.errors import InputError
from biascheck.settings.names import names_an_id, suggests_a_model
from biascheck.settings.vocabulary import suggests_a_total
from biascheck.sources.options import ExpectedNames
from biascheck.sources.pandas_frame import PandasFrame
from biascheck.sources.scratch import Scratch
from biascheck.sources.source import BATCH_ROWS, Batch, Piece, Source, Wanted
from biascheck.sources.struct_fields import column_arrays, column_names

# The first is DuckDB's; the second is ADBC's, and that of older DuckDB.
CURSOR_METHODS = ("to_arrow_reader", "fetch_record_batch")


class ArrowData(Source):
    """`read` gives the batches anew for each pass."""

    def __init__(self, name: str, columns: list[str], read: Callable[[], Iterable[pa.RecordBatch]]) -> None:
        self.name = name
        self.columns = columns
        self._read = read

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        places = {name: self.require(name) for name in wanted}
        for batch in self._read():
            for start in range(0, batch.num_rows, BATCH_ROWS):
                yield partial(self._select, batch.slice(start, BATCH_ROWS), places)

    def _select(self, batch: pa.RecordBatch, places: dict[str, list[int]]) -> list[Batch]:
        arrays = column_arrays(batch.columns)
        return [{name: self.only_copy(name, [arrays[place] for place in places[name]]) for name in places}]


def open_frame(data: Any, expected: ExpectedNames | None, scratch: Scratch) -> Source:
    """Of a stream that can be read only once, the `expected` columns are kept, or all if that is None."""
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return PandasFrame(data, batch_rows=BATCH_ROWS)
    if hasattr(data, "__arrow_c_stream__"):
        return _from_stream(data, expected, scratch)
    # The cursor of a database, after its query.
    for method in CURSOR_METHODS:
        if hasattr(data, method):
            return _from_stream(getattr(data, method)(), expected, scratch)
    advice = "Call its collect() first" if hasattr(data, "collect") else "Pass a path, a DataFrame or an Arrow stream"
    raise InputError(f"Cannot audit a {type(data).__name__}. {advice}.")


def _from_stream(data: Any, expected: ExpectedNames | None, scratch: Scratch) -> ArrowData:
    name = f"the {type(data).__name__}"
    try:
        reader = pa.RecordBatchReader.from_stream(data)
    except pa.ArrowInvalid:
        raise InputError(f"Cannot audit {name}, which is not a table. Pass a DataFrame with named columns.") from None
    columns = column_names(reader.schema)
    # An Arrow table and a Polars frame have both. A DuckDB relation has a length, but runs its query to get it.
    is_in_memory = hasattr(data, "__len__") and hasattr(type(data), "schema")
    if is_in_memory:
        return ArrowData(name, columns, partial(pa.RecordBatchReader.from_stream, data))
    # An audit may need a second pass. A stream has none, and a query could give other rows in it.
    is_needed = [expected is None or _may_be_read(column, expected) for column in columns]
    copy = str(scratch(".arrows"))
    _write_copy(reader, is_needed, copy)
    return ArrowData(name, columns, lambda: pa.ipc.open_stream(pa.OSFile(copy)))


def _may_be_read(column: str, expected: ExpectedNames) -> bool:
    """Whether an option may name the column, or the audit looks at it unasked because of its name."""
    return (
        any(expected.matches([column])) or suggests_a_model(column) or names_an_id(column) or suggests_a_total(column)
    )


def _write_copy(reader: pa.RecordBatchReader, is_needed: list[bool], path: str) -> None:
    """A column that is not needed keeps its place, but takes no room."""
    empty = column_arrays([pa.nulls(0, field.type) for field in reader.schema])
    types = [array.type if keep else pa.null() for array, keep in zip(empty, is_needed, strict=True)]
    schema = pa.schema(zip(column_names(reader.schema), types, strict=True))
    with pa.ipc.new_stream(path, schema) as writer:
        for batch in reader:
            columns = zip(column_arrays(batch.columns), is_needed, strict=True)
            arrays = [array if keep else pa.nulls(len(array)) for array, keep in columns]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))
