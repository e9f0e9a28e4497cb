"""Parquet, a row group to a thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from biascheck.errors import InputError
from biascheck.sources.source import BATCH_ROWS, Batch, Piece, Source, Wanted


class ParquetFile(Source):
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        with self._open() as file:
            self.columns = file.schema_arrow.names

    @contextmanager
    def _open(self, **options: object) -> Iterator[pq.ParquetFile]:
        try:
            # With a buffer, even one huge row group is read a page at a time.
            with pa.OSFile(str(self.path)) as stream:
                yield pq.ParquetFile(
                    stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True, **options
                )
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"Cannot read {self.name} as Parquet; it may be damaged or cut off. Copy or export it again. {error}"
            ) from None

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        places = {name: self.require(name) for name in wanted}
        with self._open() as file:
            metadata = file.metadata
        groups: list[int] = []
        rows = 0
        for group in range(metadata.num_row_groups):
            groups.append(group)
            rows += metadata.row_group(group).num_rows
            if rows >= BATCH_ROWS or group == metadata.num_row_groups - 1:
                yield partial(self._read, metadata, groups, wanted, places)
                groups, rows = [], 0

    def _read(
        self, metadata: pq.FileMetaData, groups: list[int], wanted: Wanted, places: dict[str, list[int]]
    ) -> Iterator[Batch]:
        stored = {name: {self.columns[at] for at in places[name]} for name in wanted}
        paths = [metadata.schema.column(at).path for at in range(metadata.num_columns)]
        categories = {column for name in wanted if wanted[name] == "category" for column in stored[name]}
        coded = [
            column
            for at, column in enumerate(paths)
            # Arrow cannot read delta-encoded text as a dictionary.
            if column in categories
            and not any("DELTA" in str(metadata.row_group(group).column(at).encodings) for group in groups)
        ]
        with self._open(metadata=metadata, read_dictionary=coded) as file:
            columns = sorted(set().union(*stored.values()))
            for batch in file.iter_batches(BATCH_ROWS, groups, columns, use_threads=False):
                read = list(zip(batch.schema.names, batch.columns, strict=True))
                yield {
                    name: self.only_copy(name, [array for column, array in read if column in stored[name]])
                    for name in wanted
                }
