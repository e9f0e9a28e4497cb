"""Some of a source's columns, under names of our choosing."""

from collections.abc import Iterator, Mapping
from functools import partial

from biascheck.sources.source import Batch, Kind, Piece, Source, Wanted


class Renamed(Source):
    """`originals` maps each name to the source's own. A column may be offered under several."""

    def __init__(self, source: Source, originals: Mapping[str, str]) -> None:
        self.source, self.originals, self.columns = source, originals, list(originals)
        self.name, self.paths, self.notes = source.name, source.paths, source.notes
        self.aliases = {name: own for name, own in originals.items() if name != own and own in originals}

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        originals = {name: self.originals[self.columns[self.require(name)[0]]] for name in wanted}
        kinds: dict[str, Kind] = {}
        for name, own in originals.items():
            # A column with two uses is read as text, from which numbers can still be had.
            kinds[own] = wanted[name] if kinds.get(own, "number") == "number" else kinds[own]
        return (partial(_renamed, piece, originals) for piece in self.source.pieces(kinds))


def _renamed(piece: Piece, originals: Mapping[str, str]) -> Iterator[Batch]:
    return ({name: batch[own] for name, own in originals.items()} for batch in piece())
