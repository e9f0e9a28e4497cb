"""Lines of a text table that are not data: empty rows, rules, repeats of the header, footers and totals."""

import re
from collections.abc import Collection, Iterator

from biascheck.sources.header import split
from biascheck.sources.quotes import open_quote
from biascheck.spelling import as_number, canonical, is_total, tidy

# So much of a file's end is parsed as one block, which then holds the whole footer.
FOOTER_BYTES = 4096
MOST_TOTALS_ROWS = 20
_REMARK = re.compile(r"# .*|```|\(\d+ rows?( affected)?\)")
_CAPTION = re.compile(r"([^\W\d][\w ]*:( |$)|[©#] |(generated|exported|printed|confidential|copyright|end of)\b)", re.I)


def _names(cells: list[str]) -> list[str]:
    return list(filter(None, map(canonical, cells)))


class Furniture:
    def __init__(self, columns: list[str], delimiter: str) -> None:
        self.columns, self.delimiter, self.width = columns, delimiter, len(columns)
        self.names = _names(columns)
        # A header such as 0,1 cannot be told from a row.
        self.words = [tidy(name) for name in columns if tidy(name) and as_number(name) is None]
        self._suspects = {"", *map(canonical, self.words)}

    def may_hold(self, value: str) -> bool:
        """Whether an empty row, a rule or a header could have this value."""
        return not value.strip(" -=:\x1a") or canonical(value) in self._suspects

    def removed(self, block: bytearray) -> tuple[bytearray, int | None]:
        """The block with such lines emptied, so that line numbers hold; and where a reordered header starts."""
        reordered = []

        def emptied(line: re.Match[bytes]) -> bytes:
            if line.lastgroup != "header":
                return b""
            names = _names(split(line[0].decode("utf-8-sig", "replace"), self.delimiter))
            if names != self.names and set(names) == set(self.names):
                reordered.append(line.start())
            return b"" if names == self.names else line[0]

        between = re.escape(self.delimiter.encode())
        # In a single column, "" is how writers mark a missing value.
        empty = b"(?:[ \t\x1a%b]|\xc2\xa0|\xef\xbb\xbf%b)++" % (between, b'|""(?!")' * (self.width > 1))
        rule = b"(?=[^\r\n]*---)[-=+: %b]++" % between
        words = b"|".join(re.escape(word.encode()) for word in self.words) or b"(?!)"
        header = b'(?:\xef\xbb\xbf)?[ "%b]*+(?:%b)[ "]*+(?:%b[^\r\n]*+)?' % (between, words, between)
        pattern = b"(?<![^\r\n])(?:%b|%b|(?P<header>%b))(?![^\r\n])" % (empty, rule, header)
        return bytearray(re.sub(pattern, emptied, block, flags=re.I)), next(iter(reordered), None)

    def _rows_upward(self, tail: bytearray) -> Iterator[tuple[int, list[str]]]:
        """Each line's offset and cells, from the end up."""
        start = len(tail)
        for line in reversed(tail.splitlines(keepends=True)):
            start -= len(line)
            yield start, [tidy(cell) for cell in split(line.decode(errors="replace"), self.delimiter)]

    def footer_start(self, tail: bytearray) -> int:
        """Where the notes under the table start. A row that was cut short must never pass for one."""
        start, is_certain = len(tail), True
        for offset, cells in self._rows_upward(tail):
            if not any(cells) and (self.width > 1 or not cells):
                start, is_certain = offset, True
                continue
            first, is_full = cells[0], len(cells) == self.width > 1
            is_alone = first and not any(cells[1:]) and self.width > 1 and tail.count(first.encode()) < 2
            if (_REMARK.fullmatch(first) and not is_full) or (is_alone and is_full and _CAPTION.match(first)):
                start = offset if is_certain else start
            elif (is_alone and re.search(r"[^\W\d]:? \S", first)) or (first.endswith(":") and not any(cells[2:])):
                # Other prose is a note only if an empty row sets it off.
                is_certain = False
            else:
                break
        is_quoted = any(open_quote(tail, end, self.delimiter.encode()) is not None for end in (start, len(tail)))
        return len(tail) if is_quoted else start

    def totals(self, tail: bytearray, named: Collection[str]) -> tuple[int, int, list[str]] | None:
        """The offset, the naming column and the cells of a totals row at the end. `named` columns are audited."""
        found, rows = None, 0
        for offset, cells in self._rows_upward(tail):
            at = next((at for at, cell in enumerate(cells) if cell), None)
            if at is not None and not (is_total(cells[at]) and at < self.width):
                break
            if at is not None:
                found, rows = (offset, at, cells), rows + 1
        if found is None or open_quote(tail, found[0], self.delimiter.encode()) is not None:
            return None
        # A word that ordinary rows have too is a value, as is one that a sorted file ends on with many rows.
        start, at, cells = found
        if rows > (1 if canonical(self.columns[at]) in named else MOST_TOTALS_ROWS):
            return None
        above = self._rows_upward(tail[:start])
        return None if any(row[at : at + 1] == [cells[at]] for _, row in above) else found
