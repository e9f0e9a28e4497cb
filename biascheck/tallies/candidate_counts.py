"""Counts each candidate's decisions beside those of the model in use, for `biascheck compare`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask
from biascheck.columns.cells import Cells, Coded
from biascheck.columns.classes import shared_classes
from biascheck.columns.groups import spellings_in
from biascheck.columns.positives import OutcomeValues, find_positives, unknown_words
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import SWEPT_SCORE, Columns
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN, Rows
from biascheck.messages import listing
from biascheck.spelling import canonical, is_yes_no
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.statistic import Statistic, sums_of
from biascheck.tallies.summed import Pieces, SummedStatistic

# On the axis `shared`: whether every candidate decides on the row.
NOT_SHARED, SHARED = range(2)


class Sweep(NamedTuple):
    """Rising cut-offs of the score times `sign`, which is -1 if low scores are positive. A row at one is selected."""

    sign: int
    cutoffs: Sequence[float]


def model_roles(columns: Columns) -> list[str]:
    """The model in use, then the other candidates."""
    return ["prediction", *columns.candidates]


def decided_by_all(rows: Rows) -> Mask:
    columns = rows.columns
    is_shared = np.ones(len(rows), bool)
    for role, (codes, values) in rows.cells(columns.present(*model_roles(columns), SWEPT_SCORE)).keys.items():
        unknown = {"", *unknown_words(columns, role)}
        is_known = np.array([canonical(value) not in unknown for value in values])
        if not is_known.all():
            is_shared &= is_known[codes]
    return is_shared


class _BesideTheModelInUse(SummedStatistic):
    roles = ("label", "prediction")


class CandidateCounts(Statistic[dict[str, Pieces]]):
    """A table has the axis `candidate`. There `prediction` is the candidate's, and `versus` that of the model in use.

    The state is by role. All cut-offs of a sweep share one entry, which counts rows by how many cut-offs they reach.
    """

    def __init__(self, columns: Columns, sweep: Sweep | None = None) -> None:
        super().__init__(columns)
        self._sweep, self._pair = sweep, _BesideTheModelInUse(columns)

    def state(self, rows: Rows) -> dict[str, Pieces]:
        cells = rows.cells(self.columns.keys)
        keys = {**cells.keys, "shared": Coded(decided_by_all(rows).view(np.int8), [NOT_SHARED, SHARED])}
        decisions = {role: keys[role] for role in model_roles(self.columns)}
        if self._sweep:
            decisions[SWEPT_SCORE] = self._cutoffs_reached(rows, self._sweep)
        return {
            role: self._pair.summed(cells._replace(keys={**keys, role: coded}), self._more_keys(role))
            for role, coded in decisions.items()
        }

    def _more_keys(self, role: str) -> list[str]:
        return ["shared"] if role == "prediction" else ["shared", role]

    def _cutoffs_reached(self, rows: Rows, sweep: Sweep) -> Coded:
        """The last code is for a missing score."""
        scores = rows.numbers(self.columns.keys[SWEPT_SCORE].column) * sweep.sign
        codes = np.searchsorted(sweep.cutoffs, scores, side="right")
        codes[np.isnan(scores)] = len(sweep.cutoffs) + 1
        return Coded(codes, [str(code) for code in range(len(sweep.cutoffs) + 2)])

    def merge(self, first: dict[str, Pieces], second: dict[str, Pieces]) -> dict[str, Pieces]:
        return {role: self._pair.merge(first[role], second[role]) for role in first}

    def tables(self, state: dict[str, Pieces], values: ResolvedValues) -> Mapping[str, GroupTable]:
        outcomes = self._outcomes(state)
        candidates = len(model_roles(self.columns)) + (len(self._sweep.cutoffs) if self._sweep else 0)
        tables = {}
        for facet in self.columns.facets:
            parts = []
            for candidate, role in enumerate(state):
                cells = self._pair.cells(state[role], facet)
                table = _table(cells, facet, values)
                if role == SWEPT_SCORE:
                    assert self._sweep
                    table = _at_each_cutoff(table, _as_numbers(cells.keys[role]), len(self._sweep.cutoffs))
                    parts.append(table.with_axis("candidate", table.codes["candidate"] + candidate, candidates))
                else:
                    table = table.with_axis("prediction", self._decisions(role, cells, outcomes), UNKNOWN)
                    parts.append(table.with_axis("candidate", np.full(len(table), candidate), candidates))
            tables[facet] = GroupTable.followed_by(*parts)
        return tables

    def _decisions(self, role: str, cells: Cells, outcomes: Mapping[str, OutcomeValues]) -> Ints:
        """With several classes, a right prediction is the positive one, as in a report over all classes."""
        decisions = outcomes[role].of(cells.keys[role])
        if self.columns.task != "multiclass":
            return decisions
        classes = shared_classes({outcome: outcomes[outcome] for outcome in ("label", role)})
        labels, predictions = (classes[outcome].of(cells.keys[outcome]) for outcome in ("label", role))
        return np.where((decisions != UNKNOWN) & (labels == predictions), POSITIVE, decisions)

    def _outcomes(self, state: dict[str, Pieces]) -> dict[str, OutcomeValues]:
        facet = next(iter(self.columns.facets))
        cells = {role: self._pair.cells(state[role], facet) for role in model_roles(self.columns)}
        labels = {role: spellings_in(cells["prediction"], role) for role in self.columns.present("label")}
        return find_positives(self.columns, labels | {role: spellings_in(cells[role], role) for role in cells})

    def notes(self, state: dict[str, Pieces]) -> Iterable[str]:
        for outcome in self._outcomes(state).values() if self.columns.task == "binary" else ():
            if len(outcome.named(positive=False)) > 1 and not is_yes_no(outcome.values):
                yield f"In {outcome.column}, these all count as negative: {listing(outcome.named(positive=False))}."


def _as_numbers(coded: Coded) -> Ints:
    return np.array(list(map(int, coded.values)))[coded.codes]


def _table(cells: Cells, facet: str, values: ResolvedValues) -> GroupTable:
    """As yet without the candidate's decisions."""
    codes, sizes = values.axes(facet, ("segment", "label_class", "label"), cells.keys)
    table = GroupTable(codes, sizes, sums_of(cells))
    table = table.with_axis("versus", values.codes("prediction", cells.keys), UNKNOWN)
    return table.with_axis("shared", _as_numbers(cells.keys["shared"]), 2)


def _at_each_cutoff(table: GroupTable, reached: Ints, cutoffs: int) -> GroupTable:
    """From rows by the cut-offs that they reach, to each cut-off's decisions."""
    kinds, kind_of_cell = np.unique(np.array(list(table.codes.values())), axis=1, return_inverse=True)
    by_kind = table.with_axis("kind", kind_of_cell.ravel(), kinds.shape[1] - 1)
    by_reach = by_kind.with_axis("reached", reached, cutoffs + 1).total("kind", "reached")

    def decisions(sums: Floats) -> Floats:
        by_decision = np.zeros((len(sums), cutoffs, UNKNOWN + 1))
        by_decision[..., NEGATIVE] = np.cumsum(sums[:, :cutoffs], axis=1)
        by_decision[..., POSITIVE] = np.cumsum(sums[:, cutoffs:0:-1], axis=1)[:, ::-1]
        by_decision[..., UNKNOWN] = sums[:, -1:]
        return by_decision

    sums = by_reach.mapped(decisions)
    kind, cutoff, decision = np.nonzero(sums.people)
    codes = dict(zip(table.codes, kinds[:, kind], strict=True)) | {"prediction": decision, "candidate": cutoff}
    return GroupTable(codes, {**table.sizes, "prediction": UNKNOWN}, sums.at(kind, cutoff, decision))
