"""A CSV file that may or may not have a header row, whatever the config's `headers` say."""

import csv
import io
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice

from biascheck.clarify.options import Options
from biascheck.clarify.renamed import Renamed
from biascheck.display import counted
from biascheck.errors import InputError, listing
from biascheck.sources.delimited import DelimitedFile
from biascheck.sources.header import DELIMITERS
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile
from biascheck.spelling import MISSING, as_number, canonical

ROWS_EXAMINED = 500
# Among fewer rows, a word that does not come again says little.
ENOUGH_ROWS = 20


def open_csv(file: TextFile, headers: Sequence[str], sought: Collection[str], placeholder: str) -> Source:
    """`sought` holds the canonical names that the job uses. Columns with no name are numbered after `placeholder`."""
    delimiter, rows = _first_rows(file)
    if not rows:
        return DelimitedFile(file, Options().settings())
    first = rows[0]
    numbered = [f"{placeholder}_{at}" for at in range(len(first))]
    own, given = list(map(canonical, first)), list(map(canonical, headers))
    is_named = set(given) <= set(own) if headers else any(name in sought and not name.isdigit() for name in own)
    has_header = is_named or _looks_like_header(rows, given)
    if has_header and (is_named or not _can_rename(own, given, sought)):
        names = [name if name.strip() else spare for name, spare in zip(first, numbered, strict=True)]
    else:
        names = list(headers) or numbered
    if len(names) != len(first):
        raise InputError(
            f"The config has {counted(len(names), 'header')} for {file.name}, whose first row has "
            f"{counted(len(first), 'field')}: {listing(first)}. List every column in the headers, in order."
        )
    source = DelimitedFile(file, Options().settings(columns=tuple(first if has_header else names), delimiter=delimiter))
    if has_header and not is_named and headers:
        source.notes = [f"The first row of {file.name} was taken as a header, though it differs from the config's."]
    if not has_header or names == first:
        return source
    return Renamed(source, dict(zip(names, first, strict=True)))


def _first_rows(file: TextFile) -> tuple[str, list[list[str]]]:
    text = file.head().decode("utf-8-sig")
    line = next(iter(text.strip().splitlines()), "")
    delimiter = next((mark for mark in DELIMITERS if mark in line), ",")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    # A damaged row is reported when the file is read, with its line.
    with suppress(csv.Error):
        rows.extend(islice((row for row in reader if "".join(row).strip()), ROWS_EXAMINED))
    return delimiter, rows


def _looks_like_header(rows: Sequence[Sequence[str]], headers: Sequence[str]) -> bool:
    """A header holds words that do not come again in their columns."""
    whole = [list(map(canonical, row)) for row in rows if len(row) == len(rows[0])]
    columns = [(top, set(rest) - MISSING) for top, *rest in zip(*whole, strict=True) if top not in MISSING]
    if not columns or any(top in rest for top, rest in columns):
        return False
    if any(not _are_numbers([top]) and _are_numbers(rest) for top, rest in columns):
        return True
    is_worded = not any(_are_numbers([top]) for top, _ in columns)
    return is_worded and (not headers or len(rows) > ENOUGH_ROWS or any(top in headers for top, _ in columns))


def _are_numbers(values: Collection[str]) -> bool:
    return bool(values) and all(as_number(value) is not None for value in values)


def _can_rename(own: Sequence[str], given: Sequence[str], sought: Collection[str]) -> bool:
    """The config's names replace the file's, unless that would move a column or hide one that the job uses."""
    return len(own) == len(given) and all(
        name == new or (name not in given and name not in sought) for name, new in zip(own, given, strict=True)
    )
