"""Columns from a second source, matched by position or by key."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biascheck.display import counted
from biascheck.errors import InputError, quoted
from biascheck.sources.arrays import as_text, filled, flags, nulls, text_array, view
from biascheck.sources.source import Batch, Piece, Source, Wanted, length
from biascheck.spelling import canonical

# What writers call a column of row numbers.
ROW_NUMBERS = {"", "index", "unnamed: 0"}


class Joined(Source):
    def __init__(self, main: Source, extra: Source, key: str | None) -> None:
        self.main, self.extra, self.key = main, extra, key
        self.name = f"{main.name} with {extra.name}"
        self.paths = [*main.paths, *extra.paths]
        self.notes = [*main.notes, *extra.notes]
        self.columns = [*main.columns, *(column for column in extra.columns if not main.find(column))]
        self.points_may_group = main.points_may_group or extra.points_may_group
        self._partners: pa.Array | None = None

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        own = {name: kind for name, kind in wanted.items() if self.main.find(name)}
        added = {name: kind for name, kind in wanted.items() if self.extra.find(name)}
        # Some column of each must be read, if only to learn the number of rows.
        batches = self.main.batches(own or {self.main.columns[0]: "text"})
        if self.key is None:
            self._check_order()
            pairs = self._by_position(batches, self.extra.batches(added or {self.extra.columns[0]: "text"}))
        else:
            pairs = self._by_key(batches, added, self.key)
        for pair in pairs:
            yield partial(self._combine, *pair, own, added)

    def _combine(self, left: Batch, right: Batch, own: Wanted, added: Wanted) -> list[Batch]:
        batch = {name: right[name] for name in added} | {name: left[name] for name in own}
        for name in own.keys() & added.keys():
            known = pc.is_valid(right[name])
            self.only_copy(name, [as_text(left[name]).filter(known), as_text(right[name]).filter(known)])
        return [batch]

    def _check_order(self) -> None:
        """An id column that both have shows whether their rows are in one order."""
        for column in self.extra.columns:
            if not self.main.find(column):
                continue
            try:
                left, right = (
                    _trimmed(next(source.batches({column: "text"}))[column]) for source in (self.main, self.extra)
                )
            except (InputError, StopIteration):
                # If it matters, the pass itself reports it.
                continue
            rows = min(len(left), len(right))
            left, right = _loose(_folded(left[:rows])), _loose(_folded(right[:rows]))
            if left.equals(right) or _repeated(left) is not None or _repeated(right) is not None:
                continue
            shared = rows - pc.index_in(left, right, skip_nulls=True).null_count
            moved = shared - (pc.sum(pc.equal(left, right)).as_py() or 0)
            if moved and (shared == rows or canonical(column) not in ROW_NUMBERS):
                raise InputError(
                    f"{self.main.name} and {self.extra.name} have column {quoted(column)} in different orders, so "
                    f"they cannot be matched by position. Add --key {quoted(column)}, or rename one of the two."
                )

    def _by_position(self, lefts: Iterator[Batch], rights: Iterator[Batch]) -> Iterator[tuple[Batch, Batch]]:
        paired = 0
        left, right = next(lefts, None), next(rights, None)
        while left and right:
            rows = min(length(left), length(right))
            yield _slice(left, 0, rows), _slice(right, 0, rows)
            paired += rows
            left = _slice(left, rows) if length(left) > rows else next(lefts, None)
            right = _slice(right, rows) if length(right) > rows else next(rights, None)
        if left or right:
            main, extra = (
                paired + (length(first) if first else 0) + sum(map(length, rest))
                for first, rest in ((left, lefts), (right, rights))
            )
            raise InputError(
                f"{self.main.name} has {counted(main, 'row')} but {self.extra.name} has {extra:,}, so they cannot "
                "be matched by position. Name a column that both have with --key."
            )

    def _by_key(self, batches: Iterator[Batch], added: Wanted, key: str) -> Iterator[tuple[Batch, Batch]]:
        if self._partners is None:
            self._partners = self._match(key)
        columns = _load(self.extra, added) if added else {}
        start = 0
        for batch in batches:
            partners = self._partners.slice(start, length(batch))
            yield batch, {name: column.take(partners) for name, column in columns.items()}
            start += length(batch)

    def _match(self, key: str) -> pa.Array:
        """For each row of the main source, its row in the other, or null."""
        sides = [(source, _trimmed(_load(source, {key: "text"})[key])) for source in (self.main, self.extra)]
        for source, keys in sides:
            if (repeated := _repeated(keys)) is not None:
                raise InputError(
                    f"The key {quoted(repeated)} is repeated in column {quoted(key)} of {source.name}. "
                    "--key needs a column with a different value in each row."
                )
        left, right = (keys for _, keys in sides)
        partners = pc.index_in(left, right, skip_nulls=True)
        if partners.null_count:
            # Letter case is ignored, unless it is all that tells two keys apart.
            folded = _folded(left), _folded(right)
            if all(_repeated(keys) is None for keys in folded):
                partners = pc.index_in(*folded, skip_nulls=True)
            self._check_near_misses(left.filter(partners.is_null()), right.filter(_unused(partners, len(right))))
        matched = len(partners) - partners.null_count
        if not matched:
            raise InputError(f"No {quoted(key)} of {self.main.name} occurs in {self.extra.name}. Check --key.")
        if matched < max(len(left), len(right)):
            self.notes = [
                *self.notes,
                f"Unmatched by {key}: {counted(partners.null_count, 'row')} of {self.main.name}, whose joined columns "
                f"count as missing, and {counted(len(right) - matched, 'row')} of {self.extra.name}, left out.",
            ]
        return partners

    def _check_near_misses(self, left: pa.Array, right: pa.Array) -> None:
        """A spreadsheet drops leading zeros and groups thousands, which would unmatch only some of the rows."""
        near = pc.index_in(_loose(left), _loose(right), skip_nulls=True)
        if near.null_count < len(near):
            at = int(nulls(near).argmin())
            one, other = left[at].as_py(), right[near[at].as_py()].as_py()
            raise InputError(
                f"The key {quoted(one)} of {self.main.name} may be {quoted(other)} of {self.extra.name}. "
                "Write the keys alike in both."
            )


def _slice(batch: Batch, start: int, rows: int | None = None) -> Batch:
    return {name: array.slice(start, rows) for name, array in batch.items()}


def _load(source: Source, wanted: Wanted) -> Batch:
    batches = list(source.batches(wanted))
    if not batches:
        raise InputError(f"{source.name} has no rows.")
    columns = {}
    for name in wanted:
        chunks = [batch[name] for batch in batches]
        if len({chunk.type for chunk in chunks}) > 1:
            chunks = [as_text(chunk) for chunk in chunks]
        columns[name] = pa.chunked_array(chunks).combine_chunks()
    return columns


def _trimmed(keys: pa.Array) -> pa.Array:
    """Without surrounding space or a trailing `.0`, and null where blank."""
    keys = pc.utf8_trim_whitespace(as_text(keys))
    if pc.any(pc.ends_with(keys, ".0")).as_py():
        keys = pc.replace_substring_regex(keys, r"^(-?\d+)\.0$", r"\1")
    return pc.if_else(pc.equal(keys, text_array([""])[0]), pa.nulls(len(keys), pa.string()), keys)


def _folded(keys: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(keys, "NFKD")), r"\s+", " ")


def _loose(keys: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(keys, r"^0+|[.,]00?$|[,.' \xa0]", "")


def _unused(partners: pa.Array, rows: int) -> pa.Array:
    used = view(partners)[~nulls(partners)]
    return flags(np.bincount(used, minlength=rows) == 0)


def _repeated(keys: pa.Array) -> str | None:
    coded = keys.dictionary_encode()
    if len(coded.dictionary) == len(keys) - keys.null_count:
        return None
    return str(coded.dictionary[int(np.bincount(filled(coded.indices, 0)[~nulls(keys)]).argmax())].as_py())
