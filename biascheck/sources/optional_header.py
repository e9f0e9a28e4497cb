"""A text table that may or may not have a header row, whatever names are supplied for it.

SageMaker Clarify reads its CSV files so, and addresses columns that have no name by their number.
"""

from collections.abc import Sequence
from dataclasses import replace

from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.messages import listing
from biascheck.sources.delimited import DelimitedFile, EmptyFile
from biascheck.sources.header import FirstLines, Header
from biascheck.sources.options import ExpectedNames, ReadOptions
from biascheck.sources.rows import TextRow, row_at
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile
from biascheck.spelling import as_number, canonical


def open_with_optional_header(file: TextFile, options: ReadOptions, headers: Sequence[str], prefix: str) -> Source:
    """`headers` are the supplied names, if any. A column with no name is numbered, as in `prefix`_0."""
    top = FirstLines(file, options.delimiter)
    if not top.filled:
        return EmptyFile(file.name)
    first = _first_row(top, headers, options.expected)
    is_named = _has_the_names(first, headers, options.expected)
    has_header = is_named or top.looks_like_header(first, headers)
    numbered = [f"{prefix}_{place}" for place in range(len(first.cells))]
    if is_named or (has_header and not _can_rename(first, headers, options.expected)):
        names = [name if name.strip() else spare for name, spare in zip(first.cells, numbered, strict=True)]
    else:
        names = list(headers) or numbered
    if len(names) != len(first.cells):
        raise InputError(
            f"The config has {counted(len(names), 'header')} for {file.name}, whose first row has "
            f"{counted(len(first.cells), 'field')}: {listing(first.cells)}. List every column in the headers, in order."
        )
    notes = []
    if has_header and headers and not is_named:
        notes.append(f"The first row of {file.name} was taken as a header, though it differs from the config's.")
    header = Header.from_row(first, names) if has_header else Header.above(first, names)
    return DelimitedFile(top, header, options, notes)


def _first_row(top: FirstLines, headers: Sequence[str], expected: ExpectedNames) -> TextRow:
    """The header that `report` would find or, failing that, the first row of all."""
    likeliest = top.likeliest_header(replace(expected, given=(*expected.given, *headers)))
    is_first = likeliest.lines.start == top.filled[0]
    # Lines above a header are skipped, so one that is further down must be beyond doubt.
    if _has_the_names(likeliest, headers, expected) and (is_first or _is_under_a_title(top, likeliest, headers)):
        return likeliest
    if headers and len(likeliest.cells) != len(headers):
        fitting = top.first_row(width=len(headers))
        if len(fitting.cells) == len(headers):
            return fitting
    return row_at(top.text, top.filled[0], likeliest.delimiter)


def _is_under_a_title(top: FirstLines, row: TextRow, headers: Sequence[str]) -> bool:
    title = row_at(top.text, top.filled[0], row.delimiter)
    return sum(map(bool, title.cells)) < sum(map(bool, row.cells)) and top.looks_like_header(row, headers)


def _has_the_names(row: TextRow, headers: Sequence[str], expected: ExpectedNames) -> bool:
    """Whether the row holds all the supplied names or, if there are none, one that the job uses."""
    written = set(map(canonical, row.cells))
    supplied = set(map(canonical, headers))
    if not supplied <= written:
        return False
    # Names such as 0 and 1 cannot be told from values.
    return any(as_number(name) is None for name in supplied or written & expected.named)


def _can_rename(row: TextRow, headers: Sequence[str], expected: ExpectedNames) -> bool:
    """The supplied names replace the file's, unless that would move a column or hide one that the job uses."""
    written, supplied = list(map(canonical, row.cells)), list(map(canonical, headers))
    taken = expected.named | set(supplied)
    return len(written) == len(supplied) and all(
        old == new or old not in taken for old, new in zip(written, supplied, strict=True)
    )
