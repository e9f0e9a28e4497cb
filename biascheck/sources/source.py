"""What every source of rows offers: named columns, read in pieces on all cores."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Literal, TypeVar

import pyarrow as pa

from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.sources.file_versions import FileVersion
from biascheck.sources.threads import map_ahead
from biascheck.sources.typed_values import as_plain, as_text, holds_fractions, with_clear_points
from biascheck.spelling import as_number, canonical, tidy

T = TypeVar("T")
# What a column is expected to hold. It is a hint for text formats; typed ones keep their types.
Kind = Literal["category", "number", "text"]
Wanted = Mapping[str, Kind]
Batch = dict[str, pa.Array]
Piece = Callable[[], Iterable[Batch]]
Progress = Callable[[int], None]

BATCH_ROWS = 131_072
MOST_COLUMNS_LISTED = 30


def length(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def damaged(name: str, file_kind: str, detail: object) -> InputError:
    return InputError(
        f"Cannot read {name} as {file_kind}; it may be damaged or cut off. Copy or export it again. {detail}"
    )


class Source(ABC):
    name: str
    columns: Sequence[str]
    # The files on this machine that the rows come from.
    paths: Sequence[Path] = ()
    # The files as they were before their first byte was read.
    versions: Sequence[FileVersion] = ()
    notes: Sequence[str] = ()
    # Columns that are a second name for another one.
    aliases: Mapping[str, str] = {}
    is_local = True
    # Files with semicolons come from places where 1.234 may be a thousand and more.
    points_may_group = False
    # Whether the audit was told that 1.234 is a thousand and more. That must not reach a typed number.
    has_decimal_comma = False
    # Whether a row's position means anything, as a join with no key needs.
    has_row_order = True
    progress: Progress | None = None

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        """The rows, in order. Calling a piece does the decoding, so that threads can share that work."""

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
        return (batch for piece in self.pieces(wanted) for batch in piece() if length(batch))

    def first_batch(self, wanted: Wanted) -> Batch:
        """Empty if there are no rows, or if no column is wanted."""
        return next(self.batches(wanted), {}) if wanted else {}

    def first_rows(self, wanted: Wanted, most_rows: int) -> Iterator[Batch]:
        """The same rows in every format, however long its batches are."""
        rows_left = most_rows
        for batch in self.batches(wanted):
            yield {name: array.slice(0, rows_left) for name, array in batch.items()}
            rows_left -= length(batch)
            if rows_left <= 0:
                return

    def fold(self, wanted: Wanted, work: Callable[[Batch], T], merge: Callable[[T, T], T]) -> T | None:
        """`work` on each batch, merged in order. None if there are no rows."""
        abandoned = Event()

        def combine(first: T | None, second: T | None) -> T | None:
            if first is None:
                return second
            return first if second is None else merge(first, second)

        def fold_piece(piece: Piece) -> T | None:
            result = None
            for batch in piece():
                if abandoned.is_set():
                    break
                if length(batch):
                    result = combine(result, work(batch))
                    if self.progress:
                        self.progress(length(batch))
            return result

        total = None
        for result in map_ahead(fold_piece, self.pieces(wanted), abandoned):
            total = combine(total, result)
        return total

    def find(self, name: str) -> list[int]:
        """Where the column stands, more than once if its name is repeated. An exact spelling wins."""
        places = [place for place, column in enumerate(self.columns) if canonical(column) == canonical(name)]
        return [place for place in places if tidy(self.columns[place]) == tidy(name)] or places

    def is_in_every_part(self, name: str) -> bool:
        """Whether the column can be read to the end. Of several files, only some may have it."""
        return bool(self.find(name))

    def files_holding(self, column: str) -> list["Source"]:
        """The files that a column comes from, each with its own way to write numbers. Most sources are one file."""
        return [self]

    def require(self, name: str) -> list[int]:
        """As `find`, but the column must exist."""
        if places := self.find(name):
            return places
        known = [tidy(column) for column in self.columns]
        hint = suggestion(name, known)
        if "," in name and all(map(self.find, name.split(","))):
            hint = " For several columns, repeat the option."
        has_numbers = any(as_number(column) is not None for column in known)
        remedy = " If those are values, name the columns with --columns." if has_numbers or not hint else ""
        if len(known) == 1 and canonical(name) in re.split(r"[^\w.-]+", canonical(known[0])):
            remedy = " Name the character between its fields, as in --delimiter space."
        raise InputError(
            f"{self.name} has no column {quoted(name)}.{hint} "
            f"Its columns are {listing(known, MOST_COLUMNS_LISTED)}.{remedy}"
        )

    def clears_points(self, kind: Kind) -> bool:
        """Whether typed numbers that share a column with text must show that their point is a decimal one."""
        return self.has_decimal_comma or kind == "number"

    def stored_names(self, wanted: Wanted) -> dict[str, set[str]]:
        """For each wanted column, how the source spells it."""
        return {name: {self.columns[place] for place in self.require(name)} for name in wanted}

    def select(self, arrays: Sequence[tuple[str, pa.Array]], stored_names: Mapping[str, set[str]]) -> Batch:
        """The wanted columns, from arrays that have their stored names."""
        return {
            name: self.only_copy(name, [array for column, array in arrays if column in spellings])
            for name, spellings in stored_names.items()
        }

    def only_copy(self, name: str, copies: Sequence[pa.Array]) -> pa.Array:
        """A column in a plain type. A repeated column is one column as long as its copies agree."""
        first, *others = (self._plain(copy, name) for copy in copies)
        if any(not first.equals(other) and _spellings(first) != _spellings(other) for other in others):
            raise InputError(
                f"{self.name} has {len(copies)} columns named {quoted(name)}, and they differ. Rename or remove one."
            )
        return first

    def _plain(self, array: pa.Array, column: str) -> pa.Array:
        plain = as_plain(array, column=column, source_name=self.name)
        if self.has_decimal_comma and holds_fractions(array.type) and not pa.types.is_floating(plain.type):
            return with_clear_points(as_text(plain))
        return plain


def _spellings(array: pa.Array) -> list[str]:
    return [canonical(value or "") for value in as_text(array).to_pylist()]
