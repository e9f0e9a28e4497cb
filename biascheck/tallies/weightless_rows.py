"""Counts the people whose weight is blank or 0, so that the gate can ask in which groups the rates miss them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats
from biascheck.columns.cells import Cells
from biascheck.columns.groups import grouping, spellings_in
from biascheck.columns.roles import OUTCOMES
from biascheck.columns.rows import Rows
from biascheck.tallies.summed import Pieces, SummedStatistic

# By the facet's values, of which a blank one is the empty text: the people whose weight is blank, and 0.
PeopleByValues = Mapping[tuple[str, ...], tuple[float, float]]
NOBODY = (0.0, 0.0)


class Weightless(NamedTuple):
    """People by group. A table's people include those of `zero` weight, but not those of `blank` weight."""

    blank: Floats
    zero: Floats

    @classmethod
    def of(cls, people: PeopleByValues, groups: Sequence[tuple[str, ...]]) -> "Weightless":
        return cls(*np.array([people.get(parts, NOBODY) for parts in groups]).reshape(-1, 2).T)


def weight_noun(people: PeopleByValues) -> str:
    """What these people lack."""
    return "a weight above 0" if any(zero for _, zero in people.values()) else "a weight"


class WeightlessRows(SummedStatistic):
    """They go by name, not by a group's number, because a group may have no other rows."""

    def state(self, rows: Rows) -> Pieces:
        if rows.weightless is None:
            return {}
        roles = [role for role in self.columns.keys if role not in ("stratum", *OUTCOMES)]
        assert self.columns.weight
        cells, is_zero = rows.weightless.cells(roles), rows.weightless.numbers(self.columns.weight) == 0
        return self.summed(cells._replace(sums={**cells.sums, "zero": cells.sum("people") * is_zero}), more_keys=[])

    def by_segment(self, state: Pieces, facet: str, counted: Cells) -> Mapping[str | None, PeopleByValues]:
        """The segment None has all rows. `counted` holds the facet's other rows."""
        if facet not in state:
            return {}
        cells = self.cells(state, facet)
        values = [self._value_names(role, cells, counted) for role in self.columns.facets[facet]]
        segments = self._value_names("segment", cells, counted) if "segment" in cells.keys else [""] * cells.rows
        people: dict[str | None, dict[tuple[str, ...], tuple[float, float]]] = {}
        for segment, count, zero, *parts in zip(segments, cells.sum("people"), cells.sum("zero"), *values, strict=True):
            for scope in (None, segment):
                blank_before, zero_before = people.setdefault(scope, {}).get(tuple(parts), NOBODY)
                people[scope][tuple(parts)] = blank_before + count - zero, zero_before + zero
        return people

    def _value_names(self, role: str, cells: Cells, counted: Cells) -> list[str]:
        """Each cell's value. The spellings of all rows settle it, so that pools and dates read as they do there."""
        spellings = spellings_in(cells, role) | spellings_in(counted, role)
        vocabulary = grouping(self.columns, self.columns.keys[role], spellings)
        names = [*vocabulary.names, ""]
        return [names[place] for place in vocabulary.of(cells.keys[role]).tolist()]
