"""Feather and Arrow files, in Arrow's file format or its stream format."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from biascheck.errors import InputError
from biascheck.sources.locations import Location, first_bytes, last_bytes, open_for_arrow
from biascheck.sources.schema_source import SchemaSource
from biascheck.sources.source import damaged

FILE_START = b"ARROW1"
STREAM_END = b"\xff\xff\xff\xff\x00\x00\x00\x00"


class ArrowFile(SchemaSource):
    def __init__(self, path: Location, name: str) -> None:
        self.path = path
        self.name = name
        self._is_stream = first_bytes(path, len(FILE_START)) != FILE_START
        # Arrow takes a stream that stops between two batches for a whole one.
        if self._is_stream and last_bytes(path, len(STREAM_END)) != STREAM_END:
            raise self._damage("It lacks the mark that ends one.")
        with self._open() as reader:
            super().__init__(name, reader.schema)

    def read_columns(self, places: list[int]) -> Iterator[pa.RecordBatch]:
        with self._open(places) as reader:
            batches = reader if self._is_stream else map(reader.get_batch, range(reader.num_record_batches))
            for batch in batches:
                # The format has no checksums, and its buffers are used as they are.
                batch.validate(full=True)
                yield batch

    @contextmanager
    def _open(self, places: list[int] | None = None) -> Iterator[pa.RecordBatchReader]:
        open_reader = pa.ipc.open_stream if self._is_stream else pa.ipc.open_file
        try:
            with open_for_arrow(self.path) as file:
                yield open_reader(file, options=pa.ipc.IpcReadOptions(included_fields=places, use_threads=False))
        except (OSError, pa.ArrowException) as error:
            raise self._damage(str(error)) from None

    def _damage(self, detail: str) -> InputError:
        return damaged(self.name, "an Arrow or Feather file", detail)
