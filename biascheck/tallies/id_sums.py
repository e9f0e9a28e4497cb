"""The statistics behind `--id`: what each id contributes to the outcomes' counts, and to each mean."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from biascheck.arrays import Floats, numbered
from biascheck.columns.cells import Coded, combine, encode
from biascheck.columns.ids import hashed_ids
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import Columns
from biascheck.columns.rows import Rows
from biascheck.sources.buffers import text_array
from biascheck.tallies.alike_ids import alike_ids
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.id_entries import Entries, IdEntries
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.statistic import Statistic
from biascheck.tallies.sums import HEAD_COUNTS, Sums


@dataclass(frozen=True, eq=False, repr=False)
class IdTable(GroupTable):
    """The cells have the axis `id`. Ids with the same sums are listed once: id `i` stands for `copies[i]` of them."""

    copies: Floats

    def condensed(self, within: str, axes: Sequence[str]) -> "IdTable":
        """With only these axes, and in the order of `within`. An id counts anew for each value of that axis.

        Most ids are then alike, so that all later work on the table is many times quicker.
        """
        cells = self.merged(within, "id", *axes)
        is_first = (np.diff(cells.codes["id"], prepend=-1) != 0) | (np.diff(cells.codes[within], prepend=-1) != 0)
        new_id, copies = np.cumsum(is_first) - 1, self.copies[cells.codes["id"][is_first]]
        keys = [Coded(cells.codes[axis], range(cells.sizes[axis] + 1)) for axis in (within, *axes)]
        alike = alike_ids(len(copies), new_id, combine(keys, len(cells))[0], cells.sums.stacked)
        cells = cells.with_axis("id", alike.pattern_of_id[new_id], len(alike.examples))
        kept = cells.where(np.flatnonzero(alike.is_example(new_id)))
        return IdTable(kept.codes, kept.sizes, kept.sums, np.bincount(alike.pattern_of_id, copies).astype(float))


def weight_behind(amount: str) -> str:
    """The name of the sum of the weights of the rows that have this amount."""
    return f"weight with {amount}"


class IdCounts(Statistic[IdEntries]):
    """`OutcomeCounts`, for each id."""

    roles: ClassVar[tuple[str, ...]] = OutcomeCounts.roles
    has_overall = True

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        of_facets = [role for facet in columns.facets.values() for role in facet]
        self._keys = list(dict.fromkeys([*of_facets, *columns.present("segment", *self.roles)]))

    def _names(self) -> list[str]:
        return list(HEAD_COUNTS) if self.columns.weight else ["people"]

    def _row_sums(self, rows: Rows) -> dict[str, Floats]:
        cells = rows.cells(())
        return {name: cells.sum(name) for name in cells.sums}

    def state(self, rows: Rows) -> IdEntries:
        assert self.columns.id
        keys = list(rows.cells(self._keys).keys.values())
        cell, examples = numbered(combine(keys, len(rows))[0])
        spellings = [[key.values[code] for code in key.codes[examples].tolist()] for key in keys]
        ids = hashed_ids(rows.batch[self.columns.id], self.columns.missing_in(self.columns.id))
        sums = self._row_sums(rows)
        entries = Entries(ids, cell.astype(np.int32), np.array([sums[name] for name in self._names()]))
        return IdEntries(entries.at(np.flatnonzero(sums["people"])), cells=list(zip(*spellings, strict=True)))

    def merge(self, first: IdEntries, second: IdEntries) -> IdEntries:
        return first.add(second)

    def tables(self, state: IdEntries, values: ResolvedValues) -> Mapping[str, GroupTable]:
        patterns = state.patterns()
        by_key = zip(self._keys, zip(*state.cells, strict=True), strict=True)
        keys: dict[str, Coded] = {role: encode(text_array(spellings)) for role, spellings in by_key}
        gathered = dict(zip(self._names(), patterns.sums, strict=True))
        sums = Sums.of(dict.fromkeys(HEAD_COUNTS, gathered["people"]) | gathered)
        class_axes = ("prediction_class", "versus_class") if values.classes and self.roles else ()
        tables = {}
        for facet in self.columns.facets:
            codes, sizes = values.axes(facet, ("segment", *self.roles, *class_axes), keys)
            table = IdTable({axis: codes[axis][patterns.cells] for axis in codes}, sizes, sums, patterns.copies)
            tables[facet] = table.with_axis("id", patterns.pattern, len(patterns.copies))
        return tables


class IdAmounts(IdCounts):
    """For each id: the sum of each amount that the other statistics average, and the weight behind it."""

    roles = ()

    def __init__(self, columns: Columns, statistics: Sequence[Statistic[Any]] = ()) -> None:
        super().__init__(columns)
        self._statistics = statistics

    def _names(self) -> list[str]:
        amounts = [amount for statistic in self._statistics for amount in statistic.amounts()]
        return [*super()._names(), *amounts, *map(weight_behind, amounts)]

    def _row_sums(self, rows: Rows) -> dict[str, Floats]:
        sums = super()._row_sums(rows)
        weight = sums.get("weight", sums["people"])
        for statistic in self._statistics:
            for amount, numbers in statistic.row_amounts(rows).items():
                sums |= {amount: np.nan_to_num(numbers) * weight, weight_behind(amount): ~np.isnan(numbers) * weight}
        return sums


def id_statistics(columns: Columns, others: Iterable[Statistic[Any]]) -> list[Statistic[Any]]:
    """Those that the scan must run beside the others."""
    if not columns.id:
        return []
    averaging = [statistic for statistic in others if statistic.amounts()]
    return [IdCounts(columns), IdAmounts(columns, averaging)] if averaging else [IdCounts(columns)]
