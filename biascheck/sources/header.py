"""Finds the header and the delimiter among the first lines of a text table."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from biascheck.settings import LABEL_NAMES, PREDICTION_NAMES, Settings
from biascheck.spelling import canonical

DELIMITERS = ",;\t|"
LINES_SEARCHED = 200


class Header(NamedTuple):
    """`lines` holds the header's own lines, so the rows start at `lines.stop`."""

    columns: list[str]
    delimiter: str
    lines: range


class Expected:
    """The column names that the user gave, and those found unasked."""

    def __init__(self, settings: Settings) -> None:
        self.named = {canonical(name) for name in settings.named_columns()}
        self.conventional = {*LABEL_NAMES, *PREDICTION_NAMES}

    def fit(self, cells: Iterable[str]) -> tuple[int, int]:
        found = set(map(canonical, cells))
        return len(found & self.named), len(found & self.conventional)

    def may_be_in(self, line: str) -> bool:
        folded = canonical(line)
        return any(name.split(" ")[0].split('"')[0] in folded for name in self.named | self.conventional)


def _row_at(lines: Sequence[str], at: int, delimiter: str) -> Header:
    reader = csv.reader(islice(lines, at, None), delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        cells = next(reader)
    except csv.Error:
        cells = []
    return Header(cells, delimiter, range(at, at + reader.line_num))


def find_header(lines: Sequence[str], settings: Settings) -> Header | None:
    """The first row that holds the most expected names. None if there is no text."""
    filled = [at for at, line in enumerate(lines[:LINES_SEARCHED]) if line.strip(f' \r\n"{DELIMITERS}')]
    delimiters = settings.delimiter or DELIMITERS
    if filled and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[filled[0]], re.IGNORECASE)):
        delimiters, filled = settings.delimiter or declared[1], filled[1:]
    if not filled:
        return None
    if settings.columns:
        return _supplied(lines, filled, delimiters, list(settings.columns))
    expected = Expected(settings)
    likely = [at for at in filled if expected.may_be_in(lines[at])]
    rows = [_row_at(lines, at, delimiter) for at in likely for delimiter in delimiters]
    best = max(rows, key=lambda row: (expected.fit(row.columns), -row.lines.start, len(row.columns)), default=None)
    if best and any(expected.fit(best.columns)):
        return best
    # No name is right. The fullest of the first rows is the best source of suggestions.
    rows = [_row_at(lines, at, delimiter) for at in filled[:10] for delimiter in delimiters]
    return max(rows, key=lambda row: sum(map(bool, row.columns)))


def _supplied(lines: Sequence[str], filled: list[int], delimiters: str, columns: list[str]) -> Header:
    """With `--columns`, the rows start at once, unless the file has those very names as its header."""
    rows = [_row_at(lines, filled[0], delimiter) for delimiter in delimiters]
    first = min(rows, key=lambda row: abs(len(row.columns) - len(columns)))
    if sorted(map(canonical, first.columns)) == sorted(map(canonical, columns)):
        return first
    return Header(columns, first.delimiter, range(filled[0], filled[0]))
