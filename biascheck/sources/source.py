"""What every source of rows offers: named columns, read in pieces on all cores."""

import os
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Literal, TypeVar

import pyarrow as pa

from biascheck.errors import InputError, listing, quoted, suggestion
from biascheck.sources.arrays import as_text, text_array
from biascheck.spelling import as_number, canonical, tidy

T = TypeVar("T")
Job = TypeVar("Job")
# What a column is expected to hold. It is a hint for text formats; typed ones keep their types.
Kind = Literal["category", "number", "text"]
Wanted = Mapping[str, Kind]
Batch = dict[str, pa.Array]
Piece = Callable[[], Iterable[Batch]]
Progress = Callable[[int], None]

BATCH_ROWS = 131_072
# Each thread holds a few batches, so memory would grow with the cores of a large machine.
MOST_THREADS = 16


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def length(batch: Batch) -> int:
    return len(next(iter(batch.values())))


class Source(ABC):
    name: str
    columns: Sequence[str]
    paths: Sequence[Path] = ()
    notes: Sequence[str] = ()
    # Columns that are a second name for another one.
    aliases: Mapping[str, str] = {}
    is_local = True
    # Files with semicolons come from places where 1.234 may be a thousand and more.
    points_may_group = False
    progress: Progress | None = None

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        """The rows, in order. Calling a piece does the decoding, so that threads can share that work."""

    def batches(self, wanted: Wanted) -> Iterator[Batch]:
        return (batch for piece in self.pieces(wanted) for batch in piece() if length(batch))

    def fold(self, wanted: Wanted, work: Callable[[Batch], T], merge: Callable[[T, T], T]) -> T | None:
        """`work` on each batch, merged in order. None if there are no rows."""
        abandoned = Event()

        def join(first: T | None, second: T | None) -> T | None:
            return second if first is None else first if second is None else merge(first, second)

        def fold_piece(piece: Piece) -> T | None:
            result = None
            for batch in piece():
                if abandoned.is_set():
                    break
                if length(batch):
                    result = join(result, work(batch))
                    if self.progress:
                        self.progress(length(batch))
            return result

        total = None
        for result in map_ahead(fold_piece, self.pieces(wanted), abandoned):
            total = join(total, result)
        return total

    def find(self, name: str) -> list[int]:
        """Where the column stands, more than once if its name is repeated. An exact spelling wins."""
        places = [at for at, column in enumerate(self.columns) if canonical(column) == canonical(name)]
        return [at for at in places if tidy(self.columns[at]) == tidy(name)] or places

    def require(self, name: str) -> list[int]:
        places = self.find(name)
        if not places:
            known = [tidy(column) for column in self.columns]
            hint = suggestion(name, known)
            if "," in name and all(map(self.find, name.split(","))):
                hint = " For several columns, repeat the option."
            has_numbers = any(as_number(column) is not None for column in known)
            remedy = " If those are values, name the columns with --columns." if has_numbers or not hint else ""
            raise InputError(
                f"{self.name} has no column {quoted(name)}.{hint} Its columns are {listing(known, 30)}.{remedy}"
            )
        return places

    def only_copy(self, name: str, copies: Sequence[pa.Array]) -> pa.Array:
        """A repeated column is one column as long as its copies agree."""
        first, *others = (self._plain(name, copy) for copy in copies)
        if any(not first.equals(other) and _spellings(first) != _spellings(other) for other in others):
            raise InputError(
                f"{self.name} has {len(copies)} columns named {quoted(name)}, and they differ. Rename or remove one."
            )
        return first

    def _plain(self, name: str, array: pa.Array) -> pa.Array:
        """In a type that every later step can take."""
        kind = array.type
        if pa.types.is_dictionary(kind):
            values = self._plain(name, array.dictionary)
            return array if values.type == kind.value_type else pa.DictionaryArray.from_arrays(array.indices, values)
        if kind == pa.uuid():
            return text_array([str(value or "") for value in array.to_pylist()])
        if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
            raise InputError(
                f"Column {quoted(name)} of {self.name} has the type {kind}. It must hold one plain value in each row."
            )
        if not re.search("binary|_view|decimal|halffloat", str(kind)):
            return array
        try:
            return as_text(array)
        except pa.ArrowInvalid:
            raise InputError(
                f"Column {quoted(name)} of {self.name} holds bytes that are not UTF-8 text. Decode it to text first."
            ) from None


def _spellings(array: pa.Array) -> list[str]:
    return [canonical(value or "") for value in as_text(array).to_pylist()]


def map_ahead(work: Callable[[Job], T], pieces: Iterator[Job], abandoned: Event) -> Iterator[T]:
    """`map` on threads. It reads only a little ahead, so memory stays flat."""
    from concurrent.futures import Future, ThreadPoolExecutor

    # Once glibc has freed a block this large, it reuses smaller ones instead of faulting fresh pages in for each.
    bytes(16 << 20)
    threads = min(cores(), MOST_THREADS)
    running: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for piece in pieces:
                running.append(pool.submit(work, piece))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
