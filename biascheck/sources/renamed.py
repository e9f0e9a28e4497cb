"""Some of a source's columns, under other names."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from biascheck.sources.source import Batch, Kind, Piece, Source, Wanted


class Renamed(Source):
    """`originals` maps each new name to the source's own. A column may be offered under several."""

    def __init__(self, source: Source, originals: Mapping[str, str]) -> None:
        self.source = source
        self.originals = originals
        self.columns = list(originals)
        self.name = source.name
        self.paths = source.paths
        self.versions = source.versions
        self.notes = source.notes
        self.points_may_group = source.points_may_group
        self.has_row_order = source.has_row_order
        self.aliases = {new: old for new, old in originals.items() if new != old and old in originals}

    def is_in_every_part(self, name: str) -> bool:
        return bool(self.find(name)) and self.source.is_in_every_part(self._original(name))

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        originals = {name: self._original(name) for name in wanted}
        kinds: dict[str, Kind] = {}
        for name, original in originals.items():
            # A column with two uses is read as text, from which numbers can still be had.
            if kinds.get(original, "number") == "number":
                kinds[original] = wanted[name]
        return (partial(_renamed, piece, originals) for piece in self.source.pieces(kinds))

    def _original(self, name: str) -> str:
        return self.originals[self.columns[self.require(name)[0]]]


def with_names(source: Source, names: Sequence[str]) -> Source:
    """`names` replace the source's own, unless their number differs or that would move a column."""
    moves_a_column = any(source.find(name) not in ([], [place]) for place, name in enumerate(names))
    if moves_a_column or len(names) != len(source.columns):
        return source
    return Renamed(source, dict(zip(names, source.columns, strict=True)))


def _renamed(piece: Piece, originals: Mapping[str, str]) -> Iterator[Batch]:
    return ({name: batch[original] for name, original in originals.items()} for batch in piece())
