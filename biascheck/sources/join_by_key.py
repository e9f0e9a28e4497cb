"""Pairs the rows of two sources by a key. The keys and the joined columns are held in memory."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biascheck.arrays import Ints
from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.sources.buffers import filled, flags, nulls, view
from biascheck.sources.keys import batches_on_threads, folded, load_columns, load_keys, loose, most_repeated
from biascheck.sources.source import Batch, Kind, Source, Wanted, length


class MatchByKey:
    def __init__(self, main: Source, extra: Source, key: str) -> None:
        self.main = main
        self.extra = extra
        self.key = key
        main_keys, extra_keys = load_keys(main, key), load_keys(extra, key)
        # For each row of the main source, its row in the other, or null.
        self._partners = self._find_partners(main_keys, extra_keys)
        self._loaded: dict[tuple[str, Kind], pa.Array] = {}
        self.notes = self._describe_unmatched(extra_rows=len(extra_keys))

    def pairs(self, from_main: Wanted, from_extra: Wanted) -> Iterator[tuple[Batch, Batch]]:
        extra_columns = self._extra_columns(from_extra)
        start = 0
        # Some column must be read, if only to learn the number of rows.
        for batch in batches_on_threads(self.main, from_main or {self.key: "text"}):
            partners = self._partners.slice(start, length(batch))
            yield batch, {name: column.take(partners) for name, column in extra_columns.items()}
            start += length(batch)

    def _extra_columns(self, wanted: Wanted) -> Batch:
        """Each is read once. Even a look at the first rows needs all of it, as their partners may be anywhere."""
        if unread := {name: kind for name, kind in wanted.items() if (name, kind) not in self._loaded}:
            self._loaded |= {(name, unread[name]): column for name, column in load_columns(self.extra, unread).items()}
        return {name: self._loaded[name, kind] for name, kind in wanted.items()}

    def _refuse_repeats(self, keys: pa.Array, source: Source) -> None:
        if (repeated := most_repeated(keys)) is not None:
            raise InputError(
                f"The key {quoted(repeated)} is repeated in column {quoted(self.key)} of {source.name}. "
                "--key needs a column with a different value in each row."
            )

    def _find_partners(self, main_keys: pa.Array, extra_keys: pa.Array) -> pa.Array:
        partners = pc.index_in(main_keys, extra_keys, skip_nulls=True)
        # Hashing keys is most of a join's time, so the checks look only at rows that are not paired one to one.
        shares_partner = _uses(partners, len(extra_keys))[filled(partners, 0)] > 1
        self._refuse_repeats(main_keys.filter(flags(nulls(partners) | shares_partner)), self.main)
        main_left, extra_left = _left_over(main_keys, extra_keys, partners)
        self._refuse_repeats(extra_keys.filter(pc.is_in(extra_keys, extra_left)), self.extra)
        if not partners.null_count:
            return partners
        # Letter case is ignored, unless it is all that tells two keys apart.
        if pc.any(pc.is_in(folded(main_left), folded(extra_left), skip_nulls=True)).as_py():
            main_folded, extra_folded = folded(main_keys), folded(extra_keys)
            if most_repeated(main_folded) is None and most_repeated(extra_folded) is None:
                partners = pc.index_in(main_folded, extra_folded, skip_nulls=True)
        self._refuse_near_misses(*_left_over(main_keys, extra_keys, partners))
        if partners.null_count == len(partners):
            raise InputError(f"No {quoted(self.key)} of {self.main.name} occurs in {self.extra.name}. Check --key.")
        return partners

    def _refuse_near_misses(self, main_keys: pa.Array, extra_keys: pa.Array) -> None:
        """A spreadsheet drops leading zeros and groups thousands, which would unmatch only some of the rows."""
        near = pc.index_in(loose(main_keys), loose(extra_keys), skip_nulls=True)
        if near.null_count < len(near):
            row = int(nulls(near).argmin())
            main_key, extra_key = main_keys[row].as_py(), extra_keys[near[row].as_py()].as_py()
            raise InputError(
                f"The key {quoted(main_key)} of {self.main.name} may be {quoted(extra_key)} of {self.extra.name}. "
                "Write the keys alike in both."
            )

    def _describe_unmatched(self, extra_rows: int) -> list[str]:
        unmatched = self._partners.null_count
        left_out = extra_rows - (len(self._partners) - unmatched)
        if not unmatched and not left_out:
            return []
        return [
            f"Unmatched by {self.key}: {counted(unmatched, 'row')} of {self.main.name}, whose joined columns "
            f"count as missing, and {counted(left_out, 'row')} of {self.extra.name}, left out."
        ]


def _uses(partners: pa.Array, extra_rows: int) -> Ints:
    """For each row of the other source, how many rows have it as their partner."""
    return np.bincount(view(partners)[~nulls(partners)], minlength=extra_rows)


def _left_over(main_keys: pa.Array, extra_keys: pa.Array, partners: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The keys of each source that have no partner."""
    return main_keys.filter(partners.is_null()), extra_keys.filter(flags(_uses(partners, len(extra_keys)) == 0))
