"""The pass for `--search`: counts the spared and the harmed in every subgroup of up to three conditions.

A column's levels are known only once all rows have been seen, so the coded rows wait in a temporary file.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.columns.cells import Coded
from biascheck.columns.roles import Columns
from biascheck.columns.rows import Rows
from biascheck.diagnostics.levels import find_quantities, find_typed_floats, levels_of, rounded_down
from biascheck.diagnostics.target import Target
from biascheck.diagnostics.witnesses import witness_counts
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.metrics.regions import cell_of, in_region
from biascheck.sources.source import Batch, Source
from biascheck.tallies.scan import Tally
from biascheck.tallies.spill import Records, Spill
from biascheck.tallies.sums import HEAD_COUNTS, Sums

MOST_CONDITIONS = 3
MOST_COLUMNS = 30
MOST_CELLS = 3_000_000
MOST_VALUES = 50_000
# The length of the last axis.
SPARED_OR_HARMED = 2

# Some searched columns, by their places in `--search`.
ColumnSet = tuple[int, ...]
# A subgroup: for each of some columns, one of its levels.
Conditions = dict[int, int]
# For each set of columns, sums by their levels and then by outcome.
Tables = dict[ColumnSet, Sums]


def _field(column: int) -> str:
    return f"column {column}"


def _has_head_counts(tally: Tally) -> bool:
    """Whether a row may be worth more or less than one person. If not, counting the rows will do."""
    return bool(tally.columns.people or tally.columns.weight or tally.has_repeats)


class Subgroups:
    """`levels` names each column's searched values. One more level, unnamed, holds its other rows."""

    def __init__(self, columns: Columns, spill: Spill, has_head_counts: bool, typed_floats: Collection[str]) -> None:
        self._spill, self._has_head_counts = spill, has_head_counts
        values = [spill.values(_field(column)) for column in range(len(columns.search))]
        people = [np.zeros(len(of_column)) for of_column in values]
        for run in spill.runs():
            for column, totals in enumerate(people):
                totals += np.bincount(
                    run[_field(column)], run["people"] if self._has_head_counts else None, len(totals)
                )
        with_point = replace(columns, decimal=".")
        levelled = [
            levels_of(with_point if key.column in typed_floats else columns, key, of_column, totals)
            for key, of_column, totals in zip(columns.search, values, people, strict=True)
        ]
        self.levels = [names for names, _ in levelled]
        self._level_of_value = [level_of_value.astype(np.int32) for _, level_of_value in levelled]
        self._widest_sets = list(combinations(range(len(values)), min(MOST_CONDITIONS, len(values))))
        if sum(math.prod(self._shape(column_set)) for column_set in self._widest_sets) > MOST_CELLS:
            raise InputError(f"--search would try more than the limit of {MOST_CELLS:,} subgroups. Name fewer columns.")

    def _shape(self, columns: ColumnSet) -> list[int]:
        return [len(self.levels[column]) + 1 for column in columns]

    def count(self, within: Conditions | None = None, outside: Sequence[Conditions] = ()) -> Tables:
        """Of all rows, or of those `within` one subgroup and `outside` some others."""
        names = HEAD_COUNTS if self._has_head_counts else ("weight",)
        totals = {
            columns: np.zeros((len(names), *self._shape(columns), SPARED_OR_HARMED)) for columns in self._widest_sets
        }
        for run in self._spill.runs():
            levels, run = self._chosen_rows(run, within, outside)
            summed = [run[name].copy() if self._has_head_counts else None for name in names]
            for columns, cell in self._cells(levels, run["is_harmed"].astype(np.intp)):
                for total, of_rows in zip(totals[columns], summed, strict=True):
                    # A cell's code runs through the outcomes fastest, and through the last column slowest.
                    counted = np.bincount(cell, of_rows, total.size).reshape(
                        *reversed(self._shape(columns)), SPARED_OR_HARMED
                    )
                    total += np.moveaxis(counted.T, 0, -1)
        return _with_margins({columns: Sums(names, total) for columns, total in totals.items()})

    def _chosen_rows(
        self, run: Records, within: Conditions | None, outside: Sequence[Conditions]
    ) -> tuple[list[Ints], Records]:
        """Each column's levels, and the records."""
        levels = [level_of[run[_field(column)]] for column, level_of in enumerate(self._level_of_value)]
        if within:
            is_inside = [
                np.logical_and.reduce([levels[column] == level for column, level in conditions.items()])
                for conditions in (within, *outside)
            ]
            chosen = np.flatnonzero(is_inside[0] & ~np.logical_or.reduce(is_inside[1:]))
            levels, run = [of_column[chosen] for of_column in levels], run.take(chosen)
        return [of_column.astype(np.intp) for of_column in levels], run

    def _cells(self, levels: list[Ints], outcome: Ints) -> Iterator[tuple[ColumnSet, Ints]]:
        """Each row's cell, for each set of columns. Sets that start alike share that part of the arithmetic."""
        start: ColumnSet | None = None
        for columns in self._widest_sets:
            if columns[:-1] != start:
                start, code, stride = columns[:-1], outcome, SPARED_OR_HARMED
                for column, size in zip(start, self._shape(start), strict=True):
                    code, stride = code + stride * levels[column], stride * size
            yield columns, code + stride * levels[columns[-1]]


def _with_margins(widest: Tables) -> Tables:
    """Adds a table for each smaller set of columns, down to none."""
    tables = dict(widest)
    for columns, table in widest.items():
        for size in range(len(columns)):
            for fewer in combinations(columns, size):
                if fewer not in tables:
                    tables[fewer] = table.total(*(axis for axis, column in enumerate(columns) if column not in fewer))
    return tables


@contextmanager
def subgroups(source: Source, tally: Tally, target: Target) -> Iterator[Subgroups | None]:
    """None if the target's rate has no rows."""
    columns, roles = tally.columns, tally.columns.present("label", "prediction")
    if len(columns.search) > MOST_COLUMNS:
        raise InputError(f"--search takes at most {MOST_COLUMNS} columns.")
    quantities = find_quantities(source, columns)
    columns = replace(columns, decimals={**columns.decimals, **quantities})
    numeric = [key.column for key in columns.search if key.cut or key.column in quantities]
    wanted = columns.wanted(roles, [*numeric, *(amount.column for amount in columns.amounts.values())])
    overall_mean = target.worse_side.overall_mean(tally) if target.worse_side else 0
    wanted.update((key.column, "category") for key in columns.search if key.column not in numeric)

    head_counts = witness_counts(source, tally)

    def set_aside(batch: Batch) -> int:
        rows = Rows(columns, batch)
        confusion_cell = _confusion_cells(rows, tally, target, overall_mean)
        is_counted = in_region(target.whole).take(confusion_cell)
        numbers: dict[str, Ints | Floats] = {
            "is_harmed": in_region(target.harm).take(confusion_cell[is_counted]).view(np.int8)
        }
        if _has_head_counts(tally):
            numbers.update(zip(HEAD_COUNTS, head_counts(rows).at(is_counted).stacked, strict=True))
        keys = {}
        for column, key in enumerate(columns.search):
            coded = rounded_down(rows.numbers(key.column)) if key.column in quantities else rows.key(key)
            keys[_field(column)] = Coded(coded.codes[is_counted], coded.values)
        spill.append(keys, numbers)
        _refuse_too_many_values(columns, spill, quantities)
        return int(np.count_nonzero(is_counted))

    with Spill() as spill:
        has_rows = source.fold(wanted, set_aside, int.__add__)
        yield (
            Subgroups(columns, spill, _has_head_counts(tally), find_typed_floats(source, columns)) if has_rows else None
        )


def _confusion_cells(rows: Rows, tally: Tally, target: Target, overall_mean: float) -> Ints:
    if target.worse_side:
        return target.worse_side.confusion_cells(rows, overall_mean)
    keys = rows.cells(rows.columns.present("label", "prediction")).keys
    return cell_of(tally.values.codes("label", keys), tally.values.codes("prediction", keys))


def _refuse_too_many_values(columns: Columns, spill: Spill, quantities: Collection[str]) -> None:
    for column, key in enumerate(columns.search):
        if key.column not in quantities and spill.distinct(_field(column)) > MOST_VALUES:
            raise InputError(
                f"Column {quoted(key.column)} has more than the limit of {MOST_VALUES:,} values. Is it an id?"
            )
