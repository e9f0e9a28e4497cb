"""A source with the columns of a second one, matched by position or by key."""

from collections.abc import Iterator
from functools import partial

import pyarrow.compute as pc

from biascheck.errors import InputError
from biascheck.sources.join_by_key import MatchByKey
from biascheck.sources.join_by_position import MatchByPosition
from biascheck.sources.source import Batch, Piece, Source, Wanted
from biascheck.sources.typed_values import as_text


class Joined(Source):
    def __init__(self, main: Source, extra: Source, key: str | None) -> None:
        for side in (main, extra):
            if key is None and not side.has_row_order:
                raise InputError(f"The rows of {side.name} have no fixed order. Name the column to match with --key.")
        self.main = main
        self.extra = extra
        self.name = f"{main.name} with {extra.name}"
        self.paths = [*main.paths, *extra.paths]
        self.versions = [*main.versions, *extra.versions]
        self.columns = [*main.columns, *(column for column in extra.columns if not main.find(column))]
        self.points_may_group = main.points_may_group or extra.points_may_group
        self.has_row_order = main.has_row_order
        self._match = MatchByPosition(main, extra) if key is None else MatchByKey(main, extra, key)
        self.notes = [*main.notes, *extra.notes, *self._match.notes]

    def is_in_every_part(self, name: str) -> bool:
        sides = [side for side in (self.main, self.extra) if side.find(name)]
        return bool(sides) and all(side.is_in_every_part(name) for side in sides)

    def files_holding(self, column: str) -> list[Source]:
        return (self.main if self.main.find(column) else self.extra).files_holding(column)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        from_main = {name: kind for name, kind in wanted.items() if self.main.find(name)}
        from_extra = {name: kind for name, kind in wanted.items() if self.extra.find(name)}
        for main_batch, extra_batch in self._match.pairs(from_main, from_extra):
            yield partial(
                self._combine,
                {name: main_batch[name] for name in from_main},
                {name: extra_batch[name] for name in from_extra},
            )

    def _combine(self, main_batch: Batch, extra_batch: Batch) -> list[Batch]:
        """A column that both have must agree, in the rows that have a partner."""
        for name in main_batch.keys() & extra_batch.keys():
            is_known = pc.is_valid(extra_batch[name])
            self.only_copy(name, [as_text(batch[name]).filter(is_known) for batch in (main_batch, extra_batch)])
        return [extra_batch | main_batch]
