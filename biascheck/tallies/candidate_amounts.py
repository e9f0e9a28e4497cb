"""Sums each candidate's predicted amounts beside those of the model in use, for `biascheck compare`.

They are the sums that `AmountSums` would give each candidate, with the model in use as its `--versus` model. For
speed, a batch is sorted by its cells once, and the label and the model in use are summed once for all candidates.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from biascheck.arrays import Floats, Mask, quietly
from biascheck.columns.cells import Cells, Coded, combine
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.rows import POSITIVE, UNKNOWN, Rows
from biascheck.tallies.amount_sums import (
    LABEL,
    NO_AMOUNT,
    PREDICTION,
    VERSUS,
    AmountSums,
    AmountTable,
    Measure,
    of_a_model,
    powers_of,
    signs_of,
)
from biascheck.tallies.candidate_counts import model_roles
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.summed import ROWS_TO_SHARE_A_SWEEP, Pieces, SummedStatistic

# For each outcome, the axis that says whether a row has it.
AXES_OF_OUTCOMES = {"label": LABEL.axis, "prediction": PREDICTION.axis, "versus": VERSUS + PREDICTION.axis}


class CandidateAmounts(SummedStatistic):
    """Its tables have the axes of `CandidateCounts` too, on which every known amount counts as positive.

    A cell counts as below zero if any of its rows is.
    """

    own_axes = {**AmountSums.own_axes, "shared": 2}  # noqa: RUF012

    def number_columns(self) -> Iterable[str | None]:
        return [amount.column for amount in self.columns.amounts.values()]

    @quietly
    def state(self, rows: Rows) -> Pieces:
        facets, segment = self.columns.facets, self.columns.present("segment")
        together = rows.cells([*(key for keys in facets.values() for key in keys), *segment])
        if together.combinations < len(rows) / ROWS_TO_SHARE_A_SWEEP:
            by_facet = dict.fromkeys(facets, _of_all_candidates(rows, together))
        else:
            by_facet = {facet: _of_all_candidates(rows, rows.cells([*facets[facet], *segment])) for facet in facets}
        axes = [*segment, "candidate", *self.own_axes]
        return {facet: [cells.grouped([*facets[facet], *axes])] for facet, cells in by_facet.items()}

    def table(self, cells: Cells, facet: str, values: ResolvedValues) -> GroupTable:
        table = super().table(cells, facet, values)
        candidate = np.array(cells.keys["candidate"].values)[cells.keys["candidate"].codes]
        table = table.with_axis("candidate", candidate, len(model_roles(self.columns)))
        for outcome, axis in AXES_OF_OUTCOMES.items():
            table = table.with_axis(outcome, np.where(table.is_known(axis), POSITIVE, UNKNOWN), UNKNOWN)
        origins = {role: amount.origin for role, amount in self.columns.amounts.items()}
        return AmountTable(table.codes, table.sizes, table.sums, origins).where(np.argsort(candidate, kind="stable"))


def _of_all_candidates(rows: Rows, cells: Cells) -> Cells:
    """From a cell for each row, to one for each candidate and combination of the keys."""
    models = model_roles(rows.columns)
    is_blank = {role: np.isnan(rows.numbers(amount.column)) for role, amount in rows.columns.amounts.items()}
    is_shared = ~np.any([is_blank[role] for role in models], axis=0)
    cells = cells._replace(keys={**cells.keys, "shared": _yes_or_no(is_shared)})
    blanks = [is_blank["label"], is_blank["prediction"]]
    usual_order = _SortedRows(rows, cells, blanks)
    parts = []
    for role in models:
        sorted_rows = _SortedRows(rows, cells, [*blanks, is_blank[role]]) if is_blank[role].any() else usual_order
        parts.append(sorted_rows.of_candidate(role))
    keys = {
        name: Coded(np.concatenate([part.keys[name].codes for part in parts]), key.values)
        for name, key in parts[0].keys.items()
    }
    candidate = np.repeat(np.arange(len(models)), [part.rows for part in parts])
    sums = {name: np.concatenate([part.sum(name) for part in parts]) for name in parts[0].sums}
    for values in sums.values():
        values[np.isnan(values)] = 0
    return Cells({**keys, "candidate": Coded(candidate, range(len(models)))}, sums, len(candidate))


def _yes_or_no(holds: Mask) -> Coded:
    return Coded(holds.view(np.int8), range(2))


class _SortedRows:
    """A batch in runs of rows that have the same keys and the same `blanks`. The sums of a run's blanks are NaN."""

    def __init__(self, rows: Rows, cells: Cells, blanks: Sequence[Mask]) -> None:
        self._rows = rows
        run = combine([*cells.keys.values(), *map(_yes_or_no, blanks)], len(rows))[0]
        self._order = np.argsort(run, kind="stable")
        self._starts = np.flatnonzero(np.diff(run[self._order], prepend=-1))
        weights = cells.sums.get("weight", cells.sums["people"])
        self._weights = None if weights is None else weights[self._order]
        self._single_weights = rows.numbers(rows.columns.weight)[self._order] if rows.columns.weight else None
        self._labels = self._amounts("label")
        self._in_use = of_a_model(self._amounts("prediction"), self._labels)

        first_rows = self._order[self._starts]
        common = {LABEL: self._labels} | {measure.versus: values for measure, values in self._in_use.items()}
        self._keys = {name: key._replace(codes=key.codes[first_rows]) for name, key in cells.keys.items()}
        self._keys |= self._signs(common)
        self._sums = {name: np.add.reduceat(cells.sum(name)[self._order], self._starts) for name in cells.sums}
        self._sums |= self._powers(common)

    def of_candidate(self, role: str) -> Cells:
        measures = of_a_model(self._amounts(role), self._labels)
        changes = {measure.change: values - self._in_use[measure] for measure, values in measures.items()}
        sums = self._sums | self._powers(measures | changes)
        return Cells(self._keys | self._signs(measures), sums, len(self._starts))

    def _amounts(self, role: str) -> Floats:
        return self._rows.numbers(self._rows.columns.amounts[role].column).take(self._order)

    def _signs(self, measures: Mapping[Measure, Floats]) -> dict[str, Coded]:
        least = {measure: np.minimum.reduceat(values, self._starts) for measure, values in measures.items()}
        return {axis: Coded(codes, range(NO_AMOUNT + 1)) for axis, codes in signs_of(least).items()}

    def _powers(self, measures: Mapping[Measure, Floats]) -> dict[str, Floats]:
        sums = {}
        for measure, values in measures.items():
            offsets = values - self._rows.columns.amounts[measure.role].origin if measure.role else values
            for name, powers in powers_of(measure, offsets, self._single_weights).items():
                sums[name] = np.add.reduceat(powers if self._weights is None else powers * self._weights, self._starts)
        return sums
