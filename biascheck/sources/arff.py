"""Weka's ARFF: the names come from its @attribute lines, and what follows @data is rewritten as CSV."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

from biascheck.errors import InputError
from biascheck.sources.delimited import DelimitedFile
from biascheck.sources.header import FirstLines, Header
from biascheck.sources.options import ReadOptions
from biascheck.sources.rows import TextRow
from biascheck.sources.scratch import Scratch
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile, after_last_whole_line
from biascheck.sources.typed_values import with_clear_point

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'((?:\\.|[^'])*)'|"([^"]*)"|([^\s{]+))\s*(\w*)""", re.IGNORECASE)
_OPENING_QUOTE = re.compile(r"""(?:^|[,\t])\s*(['"])""")
# A comment fills a line, or follows the last value after a space.
_COMMENT = re.compile(r"""^%.*|\s%[^'"]*$""")
MISSING_VALUE = "?"
NUMERIC_TYPES = ("numeric", "real", "integer")


def open_arff(file: TextFile, options: ReadOptions, scratch: Scratch) -> Source:
    """The copy keeps every line in its place, so that an error names the right one."""
    lines = _lines(file)
    attributes = []
    for data_line, line in lines:  # noqa: B007
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            attributes.append(attribute)
    else:
        raise InputError(f"{file.name} has no @data line, as an ARFF file must. It may be cut off.")
    names = [attribute[1] or attribute[2] or attribute[3] or "" for attribute in attributes]
    types = [attribute[4].lower() for attribute in attributes]
    if not names or "relational" in types:
        raise InputError(f"{file.name} declares no plain table in its @attribute lines. Save it as CSV.")
    copy = scratch(".csv")
    with copy.open("w", encoding="utf-8", newline="") as target:
        target.write("\n" * (data_line - 1))
        csv.writer(target).writerow(names)
        numeric_places = {place for place, kind in enumerate(types) if kind in NUMERIC_TYPES}
        _write_rows(lines, target, file.name, numeric_places=numeric_places if options.decimal == "," else set())
    top = FirstLines(TextFile(copy, file.name, encoding=None), delimiter=",", skip_lines=data_line - 1)
    source = DelimitedFile(top, Header.from_row(TextRow(cells=names, delimiter=",", lines=range(1))), options)
    source.points_may_group = False
    return source


def _lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """Each line with its number, and without its comment."""
    lines = (line for _, block in file.blocks(0, after_last_whole_line) for line in block.splitlines())
    for number, line in enumerate(lines, start=1):
        try:
            # Old files have names in other encodings among their comments.
            text = "" if line.startswith(b"%") else line.decode().removeprefix("\ufeff").strip()
        except UnicodeError:
            raise file.wrong_encoding(number) from None
        yield number, _COMMENT.sub("", text).rstrip() if "%" in text else text


def _write_rows(lines: Iterator[tuple[int, str]], target: TextIO, name: str, numeric_places: set[int]) -> None:
    """The numbers at `numeric_places` are written so that `--decimal ,` cannot misread them."""
    writer = csv.writer(target)
    for number, line in lines:
        if line.startswith("{"):
            raise InputError(f"Line {number} of {name} is a row of sparse ARFF, which is not read. Save it as CSV.")
        try:
            cells = _cells(line)
        except csv.Error as error:
            raise InputError(f"Cannot read line {number} of {name}: {error}. Correct it, or remove it.") from None
        if numeric_places:
            cells = [with_clear_point(cell) if place in numeric_places else cell for place, cell in enumerate(cells)]
        writer.writerow("" if cell == MISSING_VALUE else cell for cell in cells)


def _cells(line: str) -> list[str]:
    """Values may be in either kind of quotes, with commas or tabs between them."""
    opening = _OPENING_QUOTE.search(line)
    delimiter = "," if "," in line else "\t"
    if not opening:
        return [cell.strip() for cell in line.split(delimiter)] if line else []
    return next(csv.reader([line], delimiter=delimiter, quotechar=opening[1], escapechar="\\", skipinitialspace=True))
