"""CSV and its kin. The file is cut into blocks of whole rows here, so that every core can parse one."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.csv

from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.settings import Settings
from biascheck.sources import quotes
from biascheck.sources.arrays import Mask, nulls, view, whole
from biascheck.sources.header import LINES_SEARCHED, find_header
from biascheck.sources.letters import Letters
from biascheck.sources.source import Batch, Piece, Source, Wanted, length
from biascheck.sources.text_file import BYTE_ORDER_MARK, LONGEST_LINE, TextFile

TYPES = {"category": pa.dictionary(pa.int32(), pa.string()), "number": pa.float64(), "text": pa.string()}


class DelimitedFile(Source):
    def __init__(self, file: TextFile, settings: Settings) -> None:
        self.file, self.name = file, file.name
        head = file.head()
        lines = head.splitlines(keepends=True)[: 2 * LINES_SEARCHED]
        header = find_header([line.decode("utf-8-sig") for line in lines], settings)
        self.columns = header.columns if header else []
        if not header:
            return
        self.delimiter = header.delimiter.encode()
        self.points_may_group = header.delimiter == ";"
        self.start = sum(map(len, lines[: header.lines.stop]))
        self.header_line = b"".join(lines[at] for at in header.lines).removeprefix(BYTE_ORDER_MARK).rstrip(b"\r\n")
        # A quote opens a value only right after the delimiter, so spaces between the two must go.
        self.is_spaced = header.delimiter != " " and self.delimiter + b" " in (self.header_line or lines[0])
        self.numbers_are_plain = not self.points_may_group
        self.letters: dict[str, Letters] = {}

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        places = {name: self.require(name) for name in wanted}
        for offset, block in self.file.blocks(self.start, self._cut):
            yield partial(self._parse, offset, block, wanted, places)

    def _cut(self, block: bytearray) -> int:
        if self.is_spaced and b'"' in block:
            # The spaces move inside the quote, where they are trimmed later, so that offsets hold.
            block[:] = re.sub(b'(%b)( +)"' % re.escape(self.delimiter), rb'\1"\2', block)
        return quotes.after_last_row(block, self.delimiter)

    def _parse(self, offset: int, block: bytearray, wanted: Wanted, places: dict[str, list[int]]) -> list[Batch]:
        types = {str(at): TYPES[kind] for name, kind in wanted.items() for at in places[name]}
        as_text = {at: pa.string() if kind == pa.float64() else kind for at, kind in types.items()}
        table = self._read(block, types if self.numbers_are_plain else as_text)
        if table is None or self._may_have_filler(table):
            rows = self._without_filler(block)
            if not rows.strip():
                return []
            table = self._read(rows, as_text)
            if len(rows) == len(block) and table is not None and types != as_text:
                self.numbers_are_plain = False
        runaway = quotes.runaway_quote(block, self.delimiter, -1 if table is None else length(table))
        if runaway is not None:
            raise InputError(
                f"Line {self.file.line_at(offset + runaway)} of {self.name} opens a quote that is not closed. "
                'Close it, and write a quote inside a quoted value as "".'
            )
        if table is None:
            raise self._damage(offset, block)
        return [{name: self.only_copy(name, [table[str(at)] for at in places[name]]) for name in wanted}]

    def _read(self, block: bytes | bytearray, types: dict[str, pa.DataType]) -> Batch | None:
        names = [str(at) for at in range(len(self.columns))]
        letters = {at: own for at, own in list(self.letters.items()) if types.get(at) == TYPES["category"]}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(block)),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter.decode(), newlines_in_values=True),
                pyarrow.csv.ConvertOptions(
                    include_columns=list(types), column_types=types | dict.fromkeys(letters, pa.string())
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = {at: letters[at].encode(whole(table[at])) if at in letters else whole(table[at]) for at in types}
        for at in types.keys() - letters.keys():
            if types[at] == TYPES["category"] and (found := Letters.of(columns[at].dictionary)):
                self.letters[at] = found
        return columns

    def _may_have_filler(self, table: Batch) -> bool:
        """Whether some row is blank, or repeats the header, in every column that was read."""
        candidates: Mask | np.bool_ = np.True_
        for at, array in table.items() if length(table) else ():
            candidates = candidates & _is_blank_or(self.columns[int(at)], array)
            if not candidates.any():
                return False
        return True

    def _without_filler(self, block: bytearray) -> bytes:
        """Empties the empty rows and the repeats of the header. Line ends stay, so line numbers hold."""
        empty = b"(?:[ \t\x1a%b]|\xc2\xa0%b)++" % (re.escape(self.delimiter), b'|""' * (len(self.columns) > 1))
        header = b"(?:%b)?%b" % (BYTE_ORDER_MARK, re.escape(self.header_line))
        return re.sub(b"(?<![^\r\n])(?:%b|%b)(?![^\r\n])" % (empty, header), b"", block)

    def _damage(self, offset: int, block: bytearray) -> InputError:
        """Reads a block that Arrow refused once more, slowly, to name the line."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))
        text = self._without_filler(block).decode(errors="replace")
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter.decode())
        # A block may start between the two characters of a Windows line end.
        line = first = self.file.line_at(offset + block.startswith(b"\n")) - block.startswith(b"\n")
        for cells in reader:
            if cells and len(cells) != len(self.columns):
                advice = "Quote a value that holds the delimiter" if len(cells) > len(self.columns) else "Complete it"
                return InputError(
                    f"Line {line} of {self.name} has {counted(len(cells), 'field')} where {len(self.columns)} are "
                    f"expected. {advice}, or remove the line."
                )
            if any("\ufffd" in cell for cell in cells):
                break
            line = first + reader.line_num
        return self.file.wrong_encoding(line)


def _is_blank_or(name: str, array: pa.Array) -> Mask | np.bool_:
    if pa.types.is_floating(array.type):
        return nulls(array)
    if not pa.types.is_dictionary(array.type):
        sizes = np.diff(np.frombuffer(array.buffers()[1], np.int32, len(array) + 1))
        return np.asarray((sizes == 0) | (name.encode() in bytes(array.buffers()[2])))
    matches = np.array([value.strip(" \t\xa0\ufeff") in ("", name.strip()) for value in array.dictionary.to_pylist()])
    return np.asarray(matches[view(array.indices)]) if matches.any() else np.False_
