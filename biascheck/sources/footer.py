"""What stands under the last row of a text table: notes, which are dropped, and totals, which are refused."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from biascheck.sources.header import Header
from biascheck.sources.quotes import open_quote
from biascheck.sources.rows import split
from biascheck.spelling import canonical, is_total, tidy

MOST_TOTALS_ROWS = 20
_REMARK = r"# .*|```|\(\d+ rows?( affected)?\)"
_CAPTION = r"[^\W\d][\w ]*:( |$)|[©#] |(generated|exported|printed|confidential|copyright|end of)\b"
_SEVERAL_WORDS = r"[^\W\d]:? \S"


class TotalsRow(NamedTuple):
    """`place` is the column that holds the word, such as Total."""

    offset: int
    place: int
    cells: list[str]

    @property
    def word(self) -> str:
        return self.cells[self.place]


def footer_start(tail: bytearray, header: Header) -> int:
    """Where the notes start in a file's last block. A row that was cut short must never pass for one."""
    width = len(header.columns)
    start, is_certain = len(tail), True
    for offset, cells in _rows_upward(tail, header.delimiter):
        if not any(cells) and (width > 1 or not cells):
            start, is_certain = offset, True
        elif _is_plainly_a_note(cells, width, tail):
            if is_certain:
                start = offset
        elif _is_prose(cells, width, tail):
            # It is a note only if an empty row sets it off.
            is_certain = False
        else:
            break
    is_quoted = any(open_quote(tail, end, header.delimiter.encode()) is not None for end in (start, len(tail)))
    return len(tail) if is_quoted else start


def find_totals(tail: bytearray, header: Header, audited_columns: Collection[str]) -> TotalsRow | None:
    """The first of the totals rows that end a file's last block."""
    totals = []
    for offset, cells in _rows_upward(tail, header.delimiter):
        place = next((place for place, cell in enumerate(cells) if cell), None)
        if place is None:
            continue
        if not is_total(cells[place]) or place >= len(header.columns):
            break
        totals.append(TotalsRow(offset=offset, place=place, cells=cells))
    if not totals or open_quote(tail, totals[-1].offset, header.delimiter.encode()) is not None:
        return None
    first = totals[-1]
    # A word that ordinary rows have too is a value, as is one that a sorted file ends on with many rows.
    most_rows = 1 if canonical(header.columns[first.place]) in audited_columns else MOST_TOTALS_ROWS
    if len(totals) > most_rows:
        return None
    above = (cells for _, cells in _rows_upward(tail[: first.offset], header.delimiter))
    return None if any(len(cells) > first.place and cells[first.place] == first.word for cells in above) else first


def _rows_upward(tail: bytearray, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's offset and cells, from the end up."""
    offset = len(tail)
    for line in reversed(tail.splitlines(keepends=True)):
        offset -= len(line)
        yield offset, [tidy(cell) for cell in split(line.decode(errors="replace"), delimiter)]


def _stands_alone(cells: list[str], width: int, tail: bytearray) -> bool:
    """Whether only the first cell is filled, and with a text that no other row has."""
    return width > 1 and bool(cells[0]) and not any(cells[1:]) and tail.count(cells[0].encode()) <= 1


def _is_plainly_a_note(cells: list[str], width: int, tail: bytearray) -> bool:
    has_every_field = len(cells) == width and width > 1
    if has_every_field:
        return _stands_alone(cells, width, tail) and bool(re.match(_CAPTION, cells[0], re.IGNORECASE))
    return bool(re.fullmatch(_REMARK, cells[0]))


def _is_prose(cells: list[str], width: int, tail: bytearray) -> bool:
    is_label_and_value = cells[0].endswith(":") and not any(cells[2:])
    return is_label_and_value or (_stands_alone(cells, width, tail) and bool(re.search(_SEVERAL_WORDS, cells[0])))
