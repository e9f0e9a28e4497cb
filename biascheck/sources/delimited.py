"""CSV and its kin. The file is cut into blocks of whole rows here, so that every core can parse one."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from biascheck.display import counted
from biascheck.errors import InputError, listing, quoted
from biascheck.settings import Settings
from biascheck.sources import quotes
from biascheck.sources.arrays import Mask, nulls, view, whole
from biascheck.sources.furniture import FOOTER_BYTES, Furniture
from biascheck.sources.header import DELIMITERS, LINES_SEARCHED, find_header, fitted, rows_under
from biascheck.sources.letters import Letters
from biascheck.sources.source import Batch, Piece, Source, Wanted, length
from biascheck.sources.text_file import LONGEST_LINE, TextFile, mark_length
from biascheck.spelling import canonical

TYPES = {"category": pa.dictionary(pa.int32(), pa.string()), "number": pa.float64(), "text": pa.string()}
MOST_COLUMNS = 100_000
ROWS_SAMPLED = 50
DECIMAL_COMMA = re.compile(r" *-?[\d.]+,(\d\d?|\d{4,})")


class DelimitedFile(Source):
    def __init__(self, file: TextFile, settings: Settings) -> None:
        self.file, self.name = file, file.name
        lines = file.head().splitlines(keepends=True)[: 2 * LINES_SEARCHED]
        if any(line.count(mark) >= MOST_COLUMNS for line in lines[:1] for mark in DELIMITERS.encode()):
            raise InputError(
                f"Line 1 of {self.name} has more than the limit of {MOST_COLUMNS:,} columns. Are its line ends missing?"
            )
        text = [line.decode("utf-8-sig") for line in lines]
        header = find_header(text, settings)
        self.columns = []
        if not header:
            return
        sample = rows_under(header, text[: header.lines.stop + ROWS_SAMPLED])
        self.columns = fitted(header.columns, sample)
        # Fields that only a trailing delimiter makes. A value in one means that its row has shifted.
        self.spare = range(len(header.columns), len(self.columns))
        self.delimiter = header.delimiter.encode()
        self.furniture = Furniture(self.columns, header.delimiter)
        self.first_cells = {(at, cell.encode()) for row in sample for at, cell in enumerate(row) if 0 < len(cell) < 30}
        self.named = set(map(canonical, settings.named_columns()))
        self.filtered = {canonical(rule.value) for rule in settings.where}
        self.start = max(sum(map(len, lines[: header.lines.stop])), mark_length(lines[0]))
        self.is_spaced = self.delimiter + b" " in lines[header.lines.start]
        self.points_may_group = header.delimiter == ";" or any(map(DECIMAL_COMMA.fullmatch, chain(*sample)))
        self.numbers_are_plain = not self.points_may_group and settings.decimal != ","
        self.letters: dict[str, Letters] = {}
        if len(header.lines) > 1:
            names = bytearray().join(lines[at] for at in header.lines)
            self._check_quotes(self.start - len(names), names[mark_length(names) :], None)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        places = {name: self.require(name) for name in wanted}
        blocks = self.file.blocks(self.start, self._cut)
        for (offset, block), (_, following) in pairwise(chain(blocks, [(0, bytearray())])):
            if not following:
                self._drop_footer(offset, block)
            yield partial(self._parse, offset, block, wanted, places)

    def _cut(self, block: bytearray) -> int:
        if self.is_spaced:
            quotes.tighten(block, self.delimiter)
        return quotes.after_last_row(block, self.delimiter, max(len(block) - FOOTER_BYTES, 0))

    def _drop_footer(self, offset: int, tail: bytearray) -> None:
        del tail[self.furniture.footer_start(tail) :]
        if totals := self.furniture.totals(tail, self.named):
            start, at, cells = totals
            if canonical(cells[at]) not in self.filtered:
                raise InputError(
                    f"{self._line(offset + start)} is a totals row: {listing(filter(None, cells))}. Remove it, or "
                    f"leave it out with --where {quoted(f'{self.columns[at].strip()}!={cells[at]}')}."
                )

    def _line(self, offset: int) -> str:
        return f"Line {self.file.line_at(offset)} of {self.name}"

    def _parse(self, offset: int, block: bytearray, wanted: Wanted, places: dict[str, list[int]]) -> list[Batch]:
        types = {str(at): TYPES[kind] for name, kind in wanted.items() for at in places[name]}
        types |= dict.fromkeys(map(str, self.spare), TYPES["category"])
        as_text = {at: pa.string() if kind == pa.float64() else kind for at, kind in types.items()}
        table = self._read(block, types if self.numbers_are_plain else as_text)
        if table is None or self._may_have_furniture(table) or any(map(_has_spaced_quote, table.values())):
            quotes.tighten(block, self.delimiter)
            rows, reordered = self.furniture.removed(block)
            if reordered is not None and quotes.open_quote(block, reordered, self.delimiter) is None:
                raise InputError(
                    f"{self._line(offset + reordered)} repeats the header in another order. Were files pasted "
                    "together? Pass them as separate files instead."
                )
            if not rows.strip():
                return []
            table = self._read(rows, as_text)
            if len(rows) == len(block) and table is not None and types != as_text:
                self.numbers_are_plain = False
        self._check_quotes(offset, block, table)
        if table is None or any("".join(table[str(at)].dictionary.to_pylist()).strip() for at in self.spare):
            raise self._damage(offset, block)
        return [{name: self.only_copy(name, [table[str(at)] for at in places[name]]) for name in wanted}]

    def _check_quotes(self, offset: int, block: bytearray, table: Batch | None) -> None:
        are_rows = partial(self._are_rows, cache(partial(_values, table))) if table else lambda _: False
        shape = length(table) if table else -1, len(self.columns)
        start = quotes.runaway_quote(block, self.delimiter, shape, are_rows)
        if start is not None:
            raise InputError(
                f"{self._line(offset + start)} opens a quote that is not closed on that row. "
                'Close it, and write a quote inside a quoted value as "".'
            )

    def _are_rows(self, values: Callable[[int], set[bytes]], text: bytes) -> bool:
        """Whether the lines of a quoted value have the shape of rows, and values that other rows have."""
        width = len(self.columns)
        first, *middle, last = (line.split(self.delimiter) for line in re.split(b"[\r\n]+", text))
        if len(first) + len(last) != width + 1 or any(len(cells) != width for cells in middle):
            return False
        placed = [*enumerate(first, width - len(first)), *chain(*map(enumerate, (*middle, last)))]
        cells = [(at, cell.strip()) for at, cell in placed if at != len(last) - 1]
        is_familiar = any(cell in values(at) or (at, cell) in self.first_cells for at, cell in cells)
        return is_familiar or not any(values(at) for at, _ in cells)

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

    def _may_have_furniture(self, table: Batch) -> bool:
        """Whether some row could be furniture in every column that was read."""
        candidates: Mask | np.bool_ = np.True_
        # A column with few values mostly settles it at once.
        columns = sorted(table.items(), key=lambda item: len(getattr(item[1], "dictionary", item[1])))
        for at, array in columns if length(table) else ():
            candidates = candidates & self._may_be_furniture(self.columns[int(at)], array)
            if not candidates.any():
                return False
        return True

    def _may_be_furniture(self, name: str, array: pa.Array) -> Mask | np.bool_:
        if pa.types.is_floating(array.type):
            return nulls(array)
        if pa.types.is_dictionary(array.type):
            matches = np.array([self.furniture.may_hold(value) for value in array.dictionary.to_pylist()])
            return np.asarray(matches[view(array.indices)]) if matches.any() else np.False_
        sizes = np.diff(np.frombuffer(array.buffers()[1], np.int32, len(array) + 1))
        text, word = bytes(array.buffers()[2]).lower(), name.strip().encode().lower()
        # The name may have a space or a byte order mark before it.
        may_be_name = (word in text) & (sizes >= len(word)) & (sizes <= len(word) + 3)
        return np.asarray((sizes <= (b" " in text)) | may_be_name | (b"--" in text))

    def _damage(self, offset: int, block: bytearray) -> InputError:
        """Reads a block that Arrow refused once more, slowly, to name the line."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))
        text = self.furniture.removed(block)[0].decode(errors="replace")
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter.decode())
        # A block may start between the two characters of a Windows line end.
        line = first = self.file.line_at(offset + block.startswith(b"\n")) - block.startswith(b"\n")
        for cells in reader:
            if cells and (len(cells) != len(self.columns) or "".join(cells[self.spare.start :]).strip()):
                expected = self.spare.start if len(cells) == len(self.columns) else len(self.columns)
                advice = "Quote a value that holds the delimiter" if len(cells) > expected else "Complete it"
                return InputError(
                    f"Line {line} of {self.name} has {counted(len(cells), 'field')} where {expected} are "
                    f"expected. {advice}, or remove the line."
                )
            if any("\ufffd" in cell for cell in cells):
                break
            line = first + reader.line_num
        return self.file.wrong_encoding(line)


def _values(table: Batch, at: int) -> set[bytes]:
    """Empty unless the column was read as categories."""
    if str(at) not in table or not pa.types.is_dictionary(table[str(at)].type):
        return set()
    return {value.encode().strip() for value in table[str(at)].dictionary.to_pylist()} - {b""}


def _has_spaced_quote(array: pa.Array) -> bool:
    text = array.dictionary if pa.types.is_dictionary(array.type) else array
    return text.type == pa.string() and b' "' in bytes(text.buffers()[2] or b"")
