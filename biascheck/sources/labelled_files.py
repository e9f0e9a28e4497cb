"""The files of Stata, SAS and SPSS. A value that has a label is that label, and every kind of missing value is null."""

import struct
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from biascheck.errors import InputError
from biascheck.sources.buffers import text_array
from biascheck.sources.locations import first_bytes, last_bytes
from biascheck.sources.pandas_frame import to_arrow
from biascheck.sources.source import BATCH_ROWS, Batch, Piece, Source, Wanted, damaged
from biascheck.sources.typed_values import as_text, with_clear_points

# pandas holds every column of a chunk, and a survey may have thousands.
STATA_CELLS_PER_CHUNK = 8_000_000
STATA_START, STATA_END = b"<stata_dta>", b"</stata_dta>"
# ReadStat starts each chunk from the top of the file, so its chunks are large.
READSTAT_ROWS_PER_CHUNK = 8 * BATCH_ROWS
XPORT_RECORD_BYTES = 80


class LabelledFile(Source):
    program: str
    # By column, the label of each value that has one.
    labels: Mapping[str, Mapping[Any, str]]

    @abstractmethod
    def chunks(self, columns: list[str]) -> Iterator[pd.DataFrame]: ...

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        stored_names = self.stored_names(wanted)
        for chunk in self.chunks(sorted(set().union(*stored_names.values()))):
            for start in range(0, len(chunk), BATCH_ROWS):
                yield partial(self._convert, chunk.iloc[start : start + BATCH_ROWS], stored_names)

    def _convert(self, rows: pd.DataFrame, stored_names: dict[str, set[str]]) -> list[Batch]:
        arrays = [(column, self._labelled(to_arrow(rows[column], column), column)) for column in rows.columns]
        return [self.select(arrays, stored_names)]

    def _labelled(self, array: pa.Array, column: str) -> pa.Array:
        labels = self.labels.get(column)
        if not labels:
            return array
        coded = array.dictionary_encode()
        spelt = as_text(coded.dictionary)
        if self.has_decimal_comma and pa.types.is_floating(array.type):
            spelt = with_clear_points(spelt)
        pairs = zip(coded.dictionary.to_pylist(), spelt.to_pylist(), strict=True)
        return text_array([labels.get(value) or spelling for value, spelling in pairs]).take(coded.indices)

    def damage(self, detail: object) -> InputError:
        return damaged(self.name, f"a {self.program} file", detail)


class StataFile(LabelledFile):
    program = "Stata"

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        if first_bytes(path, len(STATA_START)) == STATA_START and last_bytes(path, len(STATA_END)) != STATA_END:
            raise self.damage("It lacks the mark that ends one.")
        with self._open() as reader:
            self.columns = list(reader.variable_labels())
            label_sets = reader.value_labels()
            # Only this attribute ties a column to its labels. pandas' own labelling fails where two values share one.
            set_names = reader._lbllist
        self.labels = {column: label_sets.get(name, {}) for column, name in zip(self.columns, set_names, strict=True)}

    def chunks(self, columns: list[str]) -> Iterator[pd.DataFrame]:
        with self._open(columns=columns, chunksize=max(STATA_CELLS_PER_CHUNK // len(self.columns), 1)) as reader:
            # `yield from` would close the reader itself, which pandas warns of.
            while (chunk := next(reader, None)) is not None:
                yield chunk

    @contextmanager
    def _open(self, **options: Any) -> Iterator[Any]:
        try:
            with pd.read_stata(self.path, iterator=True, convert_categoricals=False, **options) as reader:
                yield reader
        except (ValueError, LookupError, OSError, OverflowError, struct.error) as error:
            raise self.damage(error) from None


class ReadStatFile(LabelledFile):
    """SPSS and SAS. pandas reads SAS too, but not its labels, and it misreads the zeros of a transport file."""

    def __init__(self, path: Path, name: str, file_format: str, encoding: str | None, catalog: Path | None) -> None:
        self.path = path
        self.name = name
        self.program = "SPSS" if file_format == "sav" else "SAS"
        self._format = file_format
        self._encoding = encoding
        # A transport file does not say how many rows it has.
        if file_format == "xport" and path.stat().st_size % XPORT_RECORD_BYTES:
            raise self.damage("It ends inside a record.")
        _, metadata = self._read(file_format, path, metadataonly=True)
        self.columns = metadata.column_names
        self.labels = metadata.variable_value_labels
        self._declared_rows = metadata.number_rows or 0
        if catalog:
            label_sets = self._read("sas7bcat", catalog)[1].value_labels
            self.labels = {column: label_sets.get(name, {}) for column, name in metadata.variable_to_label.items()}
            self.notes = [f"The value labels of {name} were taken from {catalog.name}."]

    def chunks(self, columns: list[str]) -> Iterator[pd.DataFrame]:
        for start in count(0, READSTAT_ROWS_PER_CHUNK):
            rows = {"row_offset": start, "row_limit": READSTAT_ROWS_PER_CHUNK}
            chunk, _ = self._read(self._format, self.path, usecols=columns, **rows)
            yield chunk
            if len(chunk) < READSTAT_ROWS_PER_CHUNK:
                if start + len(chunk) < self._declared_rows:
                    raise self.damage("It has fewer rows than it declares.")
                return

    def _read(self, file_format: str, path: Path, **options: Any) -> Any:
        try:
            import pyreadstat
        except ImportError:
            raise InputError(
                f"{self.name} is a file of {self.program}, which needs pyreadstat. "
                f"Install biascheck with its [{self.program.lower()}] extra."
            ) from None
        try:
            return getattr(pyreadstat, f"read_{file_format}")(str(path), encoding=self._encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise self.damage(error) from None


def catalog_beside(path: Path) -> Path | None:
    """SAS keeps its value labels in a file of their own."""
    candidates = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((candidate for candidate in candidates if candidate.is_file()), None)
