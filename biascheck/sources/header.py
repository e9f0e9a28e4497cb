"""Finds the header and the delimiter among the first lines of a text table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from biascheck.errors import InputError
from biascheck.messages import listing, quoted
from biascheck.sources.header_evidence import looks_like_header
from biascheck.sources.options import ExpectedNames, ReadOptions
from biascheck.sources.rows import DELIMITERS, TextRow, row_at, rows_from
from biascheck.sources.text_file import TextFile, mark_length
from biascheck.spelling import as_number, canonical

LINES_SEARCHED = 200
# The header may be the last line searched, and is judged by the rows under it.
LINES_KEPT = 2 * LINES_SEARCHED
LINES_FOR_SUGGESTIONS = 10
MOST_COLUMNS = 100_000
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


class Header(NamedTuple):
    """`columns` are the names to use, and `written` those that the file has, if any. Rows start at `lines.stop`."""

    columns: list[str]
    written: list[str]
    delimiter: str
    lines: range

    @classmethod
    def from_row(cls, row: TextRow, columns: Sequence[str] = ()) -> "Header":
        """`row` is the header. `columns` replace its names."""
        return cls(columns=list(columns or row.cells), written=row.cells, delimiter=row.delimiter, lines=row.lines)

    @classmethod
    def above(cls, row: TextRow, columns: Sequence[str]) -> "Header":
        """The file has no header, and `row` is its first row of data."""
        no_lines = range(row.lines.start, row.lines.start)
        return cls(columns=list(columns), written=[], delimiter=row.delimiter, lines=no_lines)


class FirstLines:
    """The top of a text table. `filled` numbers the lines that could be a header, and is empty for an empty file.

    Lines are numbered from the first that is not skipped.
    """

    def __init__(self, file: TextFile, delimiter: str | None, skip_lines: int = 0) -> None:
        self.file = file
        self.skipped = skip_lines
        self._start = file.offset_after(skip_lines) if skip_lines else 0
        self.raw = file.head(self._start).splitlines(keepends=True)[:LINES_KEPT]
        if self.raw and max(map(self.raw[0].count, DELIMITERS.encode())) >= MOST_COLUMNS:
            raise InputError(
                f"Line 1 of {file.name} has more than the limit of {MOST_COLUMNS:,} columns. Are its line ends missing?"
            )
        self.text = [line.decode("utf-8-sig") for line in self.raw]
        filled = [number for number, line in enumerate(self.text[:LINES_SEARCHED]) if line.strip(f' \r\n"{DELIMITERS}')]
        # Excel reads a first line such as sep=; as naming the delimiter.
        declared = _DECLARED_DELIMITER.fullmatch(self.text[filled[0]]) if filled else None
        self.filled = filled[1:] if declared else filled
        self.delimiters = delimiter or (declared[1] if declared else DELIMITERS)

    def offset_of(self, line_number: int) -> int:
        return self._start + max(sum(map(len, self.raw[:line_number])), mark_length(self.raw[0]))

    def readings(self, line_number: int) -> list[TextRow]:
        """The row that starts on this line, as each possible delimiter would split it."""
        return [row_at(self.text, line_number, delimiter) for delimiter in self.delimiters]

    def is_lined_up(self, width: int | None) -> bool:
        """Whether runs of spaces only line the columns up. If they stood for empty fields, rows would differ."""
        rows = list(rows_from(self.text[:LINES_SEARCHED], 0, " "))
        widths = {sum(map(bool, cells)) for cells in rows}
        return len(widths) == 1 and width in (None, *widths) and any("" in cells for cells in rows)

    def first_row(self, width: int) -> TextRow:
        """The first row that is no comment, split by the delimiter that comes nearest to `width` cells."""
        for line_number in self.filled:
            row = min(self.readings(line_number), key=lambda reading: abs(len(reading.cells) - width))
            if len(row.cells) == width or not self.text[line_number].startswith("#"):
                break
        return row

    def likeliest_header(self, expected: ExpectedNames) -> TextRow:
        """The first row that holds the most expected names."""

        def merit(row: TextRow) -> tuple[object, ...]:
            # A title or a note may name a column too, but it has fewer words than the header.
            words = sum(bool(cell.strip()) and as_number(cell) is None for cell in row.cells)
            return words, -row.lines.start, len(row.cells)

        likely = [number for number in self.filled if expected.may_be_in(self.text[number])]
        candidates = [_uncommented(row, expected) for number in likely for row in self.readings(number)]
        matches = [expected.matches(row.cells) for row in candidates]
        if any(most := max(matches, default=())):
            return max((row for row, matched in zip(candidates, matches, strict=True) if matched == most), key=merit)
        # No name is right. The fullest of the first rows is the best source of suggestions.
        candidates = [row for number in self.filled[:LINES_FOR_SUGGESTIONS] for row in self.readings(number)]
        return max(candidates, key=lambda row: sum(map(bool, row.cells)))

    def looks_like_header(self, row: TextRow, supplied_names: Sequence[str]) -> bool:
        return looks_like_header([row.cells, *rows_from(self.text, row.lines.stop, row.delimiter)], supplied_names)


def find_header(top: FirstLines, options: ReadOptions) -> Header:
    if options.columns:
        return _supplied_header(top, options.columns)
    return Header.from_row(top.likeliest_header(options.expected))


def _uncommented(row: TextRow, expected: ExpectedNames) -> TextRow:
    """NumPy writes `# ` before the first name."""
    first_cell = row.cells[:1]
    bare = [cell.lstrip("# ") for cell in first_cell]
    if expected.matches(bare) > expected.matches(first_cell):
        return row._replace(cells=bare + row.cells[1:])
    return row


def _supplied_header(top: FirstLines, columns: Sequence[str]) -> Header:
    """With `--columns`, the rows start at once, unless the file has a header after all."""
    first = top.first_row(width=len(columns))
    written, supplied = list(map(canonical, first.cells)), list(map(canonical, columns))
    # Names such as 0 and 1 cannot be told from values.
    words = {name for name in supplied if as_number(name) is None}
    if words and sorted(written) == sorted(supplied):
        return Header.from_row(first)
    pairs = list(zip(written, supplied, strict=False))
    agreeing = sum(old == new and new in words for old, new in pairs)
    if 2 * agreeing > len(supplied):
        return Header.from_row(first, columns)
    if not top.looks_like_header(first, columns):
        return Header.above(first, columns)
    if moved := [old for old, new in pairs if old != new and old in words]:
        raise InputError(
            f"{top.file.name} has the header {listing(first.cells)}, in which {quoted(moved[0])} is another column "
            "than in --columns. Correct --columns, or leave it out."
        )
    return Header.from_row(first, columns)
