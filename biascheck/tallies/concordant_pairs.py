"""The statistic behind an exact AUC: the pairs of a positive and a negative that the score puts in the right order.

A pair counts the product of its weights, and half of that if the scores tie (Hanley and McNeil, 1982).
"""

from collections.abc import Callable, Iterable, Mapping
from threading import Event
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, distinct
from biascheck.columns.cells import Coded
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import Columns
from biascheck.columns.rows import NEGATIVE, POSITIVE, Rows
from biascheck.sources.threads import map_ahead
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.sorted_runs import add_sorted_run
from biascheck.tallies.spill import Records, Spill
from biascheck.tallies.statistic import Statistic
from biascheck.tallies.sums import Sums


class ConcordantPairs(Statistic[None]):
    """The sum `within` has the concordant pairs in a group, and `in_rest` those among all other groups.

    Pairs do not add up over segments or groups. So the table has an axis `is_for_segment`, which tells a segment's
    cells from the whole's, and a sum `cells`, which is above 1 where groups were joined afterwards.
    """

    runs_on_spark = False

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        facet_roles = dict.fromkeys(role for roles in columns.facets.values() for role in roles)
        self._roles = [*facet_roles, *columns.present("segment", "label")]
        self._spill = Spill()

    def number_columns(self) -> Iterable[str | None]:
        return [self.columns.score]

    def state(self, rows: Rows) -> None:
        assert self.columns.score
        sign = -1 if self.columns.low_scores_are_positive else 1
        add_sorted_run(self._spill, rows, sign * rows.numbers(self.columns.score), self._roles)

    def merge(self, first: None, second: None) -> None:
        """The runs are all in the temporary file."""

    def close(self) -> None:
        self._spill.close()

    def tables(self, state: None, values: ResolvedValues) -> Mapping[str, GroupTable]:
        ways = [False, True] if values.segments.names else [False]
        counters = [_PairCounter(values, facet, by_segment) for facet in self.columns.facets for by_segment in ways]
        spellings = {role: self._spill.values(role) for role in self._roles}

        def count_slice(read_slice: Callable[[], Records]) -> list[_Pairs]:
            records = read_slice()
            keys = {role: Coded(records[role].astype(np.intp), spellings[role]) for role in self._roles}
            label, scores = values.codes("label", keys), records["number"].copy()
            weights = records["weight"].copy() * np.array([label == NEGATIVE, label == POSITIVE])
            return [counter.in_slice(keys, scores, weights) for counter in counters]

        for in_slices in map_ahead(count_slice, self._spill.ordered("number"), Event()):
            for counter, in_slice in zip(counters, in_slices, strict=True):
                counter.add_higher_slice(in_slice)
        tables: dict[str, GroupTable] = {}
        for counter in counters:
            earlier = tables.get(counter.facet)
            tables[counter.facet] = earlier.followed_by(counter.table()) if earlier else counter.table()
        return tables


class _Pairs(NamedTuple):
    """For each cell: its weight of each label, and the pairs inside it. Then, with partners from its whole pool:
    the pairs in which its positives are above a negative, and those in which its negatives are above a positive."""

    negatives: Floats
    positives: Floats
    inside: Floats
    positives_above: Floats
    negatives_above: Floats


class _PairCounter:
    """Counts pairs from the lowest scores up. A cell is one group in the whole or in one segment.

    A pool is all known groups there. The rows of unknown facet are a pool by themselves.
    """

    def __init__(self, values: ResolvedValues, facet: str, by_segment: bool) -> None:
        self.facet, self._values, self._by_segment = facet, values, by_segment
        self._groups = len(values.groups[facet].names)
        self._cell_codes = distinct(self._cell_code(values.counted[facet].keys))
        self._segment, self._group = np.divmod(self._cell_codes, self._groups + 1)
        self._pool = np.unique(2 * self._segment + (self._group == self._groups), return_inverse=True)[1]
        self._so_far = _Pairs(*np.zeros((len(_Pairs._fields), len(self._cell_codes))))

    def _cell_code(self, keys: Mapping[str, Coded]) -> Ints:
        group = self._values.groups[self.facet].of(keys).astype(np.intp)
        if not self._by_segment:
            return group
        return self._values.codes("segment", keys).astype(np.intp) * (self._groups + 1) + group

    def in_slice(self, keys: Mapping[str, Coded], scores: Floats, weights: Floats) -> _Pairs:
        """The pairs among some rows with rising scores. `weights` has a row for each label."""
        cell, cells = self._cell_code(keys), len(self._cell_codes)
        if self._cell_codes[-1] >= cells:
            cell = np.searchsorted(self._cell_codes, cell)

        def pairs(label: int, order: Ints | slice, weight_below: Floats) -> Floats:
            return np.bincount(cell[order], weights[label][order] * weight_below, cells).astype(float)

        cell_order, below_in_cell = _weight_below(cell, cells, scores, weights)
        pool_order, below_in_pool = _weight_below(self._pool[cell], int(self._pool[-1]) + 1, scores, weights)
        return _Pairs(
            negatives=np.bincount(cell, weights[NEGATIVE], cells).astype(float),
            positives=np.bincount(cell, weights[POSITIVE], cells).astype(float),
            inside=pairs(POSITIVE, cell_order, below_in_cell[NEGATIVE]),
            positives_above=pairs(POSITIVE, pool_order, below_in_pool[NEGATIVE]),
            negatives_above=pairs(NEGATIVE, pool_order, below_in_pool[POSITIVE]),
        )

    def _in_pool(self, values: Floats) -> Floats:
        return np.bincount(self._pool, values).astype(float)[self._pool]

    def add_higher_slice(self, higher: _Pairs) -> None:
        """Each of its rows is above all rows so far."""
        lower = self._so_far
        self._so_far = _Pairs(
            negatives=lower.negatives + higher.negatives,
            positives=lower.positives + higher.positives,
            inside=lower.inside + higher.inside + higher.positives * lower.negatives,
            positives_above=(
                lower.positives_above + higher.positives_above + higher.positives * self._in_pool(lower.negatives)
            ),
            negatives_above=(
                lower.negatives_above + higher.negatives_above + higher.negatives * self._in_pool(lower.positives)
            ),
        )

    def table(self) -> GroupTable:
        pairs, is_known = self._so_far, self._group < self._groups
        among_known = np.bincount(self._segment, pairs.positives_above * is_known)[self._segment]
        negatives_below = pairs.negatives * self._in_pool(pairs.positives) - pairs.negatives_above
        with_this_group = pairs.positives_above + negatives_below - pairs.inside
        in_rest = among_known - with_this_group * is_known
        is_for_segment = np.full(len(self._group), int(self._by_segment))
        return GroupTable(
            codes={"group": self._group, "segment": self._segment, "is_for_segment": is_for_segment},
            sizes={"group": self._groups, "segment": len(self._values.segments.names), "is_for_segment": 2},
            sums=Sums.of({"within": pairs.inside, "in_rest": in_rest, "cells": np.ones(len(in_rest))}),
        )


def _weight_below(member_of: Ints, sets: int, scores: Floats, weights: Floats) -> tuple[Ints | slice, Floats]:
    """An order of the rows and, in that order, each label's weight below each row in its own set. Ties count half."""
    order: Ints | slice = slice(None)
    if sets > 1:
        # A narrow type lets NumPy sort by radix.
        order = np.argsort(member_of.astype(np.min_scalar_type(sets)), kind="stable")
        member_of, scores, weights = member_of.take(order), scores.take(order), weights.take(order, axis=1)
    running = np.zeros((len(weights), len(scores) + 1))
    np.cumsum(weights, axis=1, out=running[:, 1:])
    ends_tie = (scores[1:] != scores[:-1]) | (member_of[1:] != member_of[:-1])
    if ends_tie.all():
        below = running[:, :-1]
    else:
        tie_starts = np.flatnonzero(np.concatenate([[True], ends_tie, [True]]))
        at_starts = running.take(tie_starts, axis=1)
        below = np.repeat((at_starts[:, :-1] + at_starts[:, 1:]) / 2, np.diff(tie_starts), axis=1)
    if sets > 1:
        set_starts = np.searchsorted(member_of, np.arange(sets + 1, dtype=member_of.dtype))
        below = below - np.repeat(running[:, set_starts[:-1]], np.diff(set_starts), axis=1)
    return order, below
