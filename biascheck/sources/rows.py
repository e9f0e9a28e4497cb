"""Splits a few lines of a text table into cells. The bulk of a file is left to Arrow."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

DELIMITERS = ",;\t|"
LONG_VALUE_SHOWN = 100


class TextRow(NamedTuple):
    """A row takes several `lines` if a quoted value holds a line end."""

    cells: list[str]
    delimiter: str
    lines: range


def row_at(lines: Sequence[str], start: int, delimiter: str) -> TextRow:
    reader = csv.reader(islice(lines, start, None), delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        cells = next(reader)
    except csv.Error:
        # A value too long for this reader. The line is no header, but it is not empty either.
        cells = [lines[start][:LONG_VALUE_SHOWN]]
    return TextRow(cells=cells, delimiter=delimiter, lines=range(start, start + reader.line_num))


def split(line: str, delimiter: str) -> list[str]:
    return row_at([line], 0, delimiter).cells


def rows_from(lines: Sequence[str], start: int, delimiter: str) -> Iterator[list[str]]:
    """The cells of each row that is not empty, from line `start` on."""
    while start < len(lines):
        row = row_at(lines, start, delimiter)
        if any(map(str.strip, row.cells)):
            yield row.cells
        start = row.lines.stop
