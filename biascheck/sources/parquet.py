"""Parquet, a row group to a thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from biascheck.sources.locations import Location, open_for_arrow
from biascheck.sources.source import BATCH_ROWS, Batch, Piece, Source, Wanted, damaged
from biascheck.sources.struct_fields import column_names, named_arrays

BUFFER_BYTES = 1 << 20


class ParquetFile(Source):
    def __init__(self, path: Location, name: str) -> None:
        self.path = path
        self.name = name
        with self._open() as file:
            self.columns = column_names(file.schema_arrow)

    @contextmanager
    def _open(self, **options: object) -> Iterator[pq.ParquetFile]:
        try:
            # With a buffer, even one huge row group is read a page at a time.
            with open_for_arrow(self.path) as stream:
                yield pq.ParquetFile(
                    stream,
                    buffer_size=BUFFER_BYTES,
                    pre_buffer=False,
                    page_checksum_verification=True,
                    # Spark's timestamps reach the year 9999. In Arrow's nanoseconds they would wrap around at 2262.
                    coerce_int96_timestamp_unit="us",
                    **options,
                )
        except (OSError, pa.ArrowException) as error:
            raise damaged(self.name, "Parquet", error) from None

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        stored_names = self.stored_names(wanted)
        with self._open() as file:
            metadata = file.metadata
        for groups in _row_groups_by_piece(metadata):
            yield partial(self._read, metadata, groups, wanted, stored_names)

    def _read(
        self, metadata: pq.FileMetaData, groups: list[int], wanted: Wanted, stored_names: dict[str, set[str]]
    ) -> Iterator[Batch]:
        categories = {column for name in wanted if wanted[name] == "category" for column in stored_names[name]}
        columns = sorted(set().union(*stored_names.values()))
        with self._open(metadata=metadata, read_dictionary=_codable(categories, metadata, groups)) as file:
            for batch in file.iter_batches(BATCH_ROWS, row_groups=groups, columns=columns, use_threads=False):
                yield self.select(named_arrays(batch), stored_names)


def _row_groups_by_piece(metadata: pq.FileMetaData) -> Iterator[list[int]]:
    """Small row groups are read together, until they fill a batch."""
    groups: list[int] = []
    rows = 0
    for group in range(metadata.num_row_groups):
        groups.append(group)
        rows += metadata.row_group(group).num_rows
        if rows >= BATCH_ROWS:
            yield groups
            groups, rows = [], 0
    if groups:
        yield groups


def _codable(columns: set[str], metadata: pq.FileMetaData, groups: list[int]) -> list[str]:
    """Those of `columns` that Arrow can read as a dictionary, which it cannot do with delta-encoded text."""
    stored = [metadata.schema.column(place).path for place in range(metadata.num_columns)]
    return [
        column
        for place, column in enumerate(stored)
        if column in columns
        and not any("DELTA" in str(metadata.row_group(group).column(place).encodings) for group in groups)
    ]
