"""The passes that need scores in order: an exact median and an exact AUC. Sorting goes through a file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from biascheck.counting.cells import Cells, Coded
from biascheck.counting.census import Census
from biascheck.counting.counts import Wins
from biascheck.counting.plan import Plan
from biascheck.counting.rows import NEGATIVE, POSITIVE, Rows
from biascheck.counting.spill import Spill
from biascheck.errors import InputError, quoted
from biascheck.settings.values import Threshold
from biascheck.sources.arrays import Floats, Ints
from biascheck.sources.source import Batch, Source


@contextmanager
def _sorted_runs(source: Source, plan: Plan, column: str, roles: Sequence[str], sign: int = 1) -> Iterator[Spill]:
    def add_run(batch: Batch) -> None:
        rows = Rows(plan, batch)
        cells, scores = rows.cells(roles), sign * rows.numbers(column)
        weights = cells.sum("weight" if plan.weight else "people")
        order = np.argsort(scores)[: np.count_nonzero(~np.isnan(scores))]
        if not len(order):
            return
        keys = {role: Coded(key.codes[order], key.values) for role, key in cells.keys.items()}
        scores, weights = scores[order], weights[order]
        rank = np.cumsum(np.diff(scores, prepend=scores[0]) > 0, dtype=np.intp)
        if rank[-1] < len(rank) / 2:
            # Equal scores must fit in memory together, so many of them are summed first.
            distinct = scores[np.searchsorted(rank, np.arange(rank[-1] + 1))]
            ranked = {"score": Coded(rank, range(len(distinct))), **keys}
            cells = Cells(ranked, {"weight": weights}, len(rank)).grouped(ranked)
            keys = {role: cells.keys[role] for role in roles}
            scores, weights = distinct[cells.keys["score"].codes], cells.sum("weight")
        spill.append(keys, {"score": scores, "weight": weights})

    with Spill() as spill:
        source.fold(plan.wanted(roles, [column]), add_run, lambda *_: None)
        yield spill


def with_medians(source: Source, plan: Plan) -> Plan:
    keys = dict(plan.keys)
    for role, key in keys.items():
        if isinstance(key.cut, Threshold) and key.cut.cutoff is None:
            keys[role] = key._replace(cut=key.cut._replace(cutoff=_median(source, plan, key.column)))
    return plan._replace(keys=keys)


def _median(source: Source, plan: Plan, column: str) -> float:
    with _sorted_runs(source, plan, column, []) as spill:
        half = sum(float(run["weight"].sum()) for run in spill.runs()) / 2
        below = 0.0
        middle: list[float] = []
        for records in spill.ordered("score") if half else ():
            reached = below + np.cumsum(records["weight"])
            below = reached[-1]
            # The first score to reach half the weight, and the first to pass it.
            for at in np.searchsorted(reached, [half * (1 - 1e-13), half * (1 + 1e-13)])[len(middle) :]:
                if at < len(records):
                    middle.append(float(records["score"][at]))
            if len(middle) == 2:
                return sum(middle) / 2
    raise InputError(f"Column {quoted(column)} has no numbers, and so no median.")


class _Ladder:
    """Fed scores in rising order, it sums for each set the wins of its positives over its negatives."""

    def __init__(self, sets: int) -> None:
        self.seen = np.zeros((2, sets))

    def climb(self, member: Ints, scores: Floats, weights: Floats) -> tuple[Ints, Floats]:
        """An order of the rows and, in it, the negative and positive weight below each row in its own set."""
        order = np.argsort(member.astype(np.min_scalar_type(self.seen.shape[1])), kind="stable")
        member, scores = member[order], scores[order]
        running = np.zeros((2, len(order) + 1))
        np.cumsum(weights.take(order, axis=1), axis=1, out=running[:, 1:])
        starts = np.searchsorted(member, np.arange(self.seen.shape[1] + 1))
        is_new = np.append(True, (scores[1:] != scores[:-1]) | (member[1:] != member[:-1]))
        ties = np.append(np.flatnonzero(is_new), len(order))
        at_ties = running.take(ties, axis=1)
        below = np.repeat((at_ties[:, :-1] + at_ties[:, 1:]) / 2, np.diff(ties), axis=1)
        below += np.repeat(self.seen - running[:, starts[:-1]], np.diff(starts), axis=1)
        self.seen += np.diff(running[:, starts], axis=1)
        return order, below


class _Contest:
    """Wins within each (scope, group), and within the rest of that scope."""

    def __init__(self, scope: Ints, group: Ints, groups: int) -> None:
        self.groups = groups
        self.cells = np.unique(scope.astype(np.int64) * groups + group)
        self.scope = self.cells // groups
        self.own, self.whole = _Ladder(len(self.cells)), _Ladder(int(self.scope.max(initial=0)) + 1)
        self.own_wins, self.as_positive, self.lost_as_negative = np.zeros((3, len(self.cells)))

    def add(self, scope: Ints, group: Ints, scores: Floats, weights: Floats) -> None:
        cell, size = scope.astype(np.int64) * self.groups + group, len(self.cells)
        if self.cells[-1] >= size:
            cell = np.searchsorted(self.cells, cell)
        order, below = self.own.climb(cell, scores, weights)
        self.own_wins += np.bincount(cell[order], weights[POSITIVE][order] * below[NEGATIVE], size)
        order, below = self.whole.climb(scope, scores, weights)
        self.as_positive += np.bincount(cell[order], weights[POSITIVE][order] * below[NEGATIVE], size)
        self.lost_as_negative += np.bincount(cell[order], weights[NEGATIVE][order] * below[POSITIVE], size)

    def wins(self, scope: int) -> tuple[Ints, Wins]:
        own = slice(*np.searchsorted(self.scope, [scope, scope + 1]))
        positives = self.own.seen[POSITIVE, own].sum()
        as_negative = self.own.seen[NEGATIVE, own] * positives - self.lost_as_negative[own]
        rest = self.as_positive[own].sum() - self.as_positive[own] - as_negative + self.own_wins[own]
        return self.cells[own] % self.groups, Wins(self.own_wins[own], rest)


def count_wins(source: Source, census: Census, score: str) -> None:
    plan, segments = census.plan, len(census.segments)
    roles = [*dict.fromkeys(role for own in plan.facets.values() for role in own), *plan.present("segment", "label")]

    def placed(facet: str, by_segment: bool, keys: dict[str, Coded]) -> tuple[Ints, Ints, Ints]:
        group = census.groups[facet].of(keys)
        scope = census.meaning("segment", keys) if by_segment else np.zeros(len(group), np.int8)
        known = np.flatnonzero((group < len(census.groups[facet].names)) & (scope < max(segments, 1)))
        return scope[known], group[known], known

    contests = {
        (facet, by_segment): _Contest(*placed(facet, by_segment, dict(cells.keys))[:2], len(census.groups[facet].names))
        for facet, cells in census.tables.items()
        for by_segment in {False, segments > 0}
    }
    with _sorted_runs(source, plan, score, roles, -1 if plan.low_scores_are_positive else 1) as spill:
        for records in spill.ordered("score"):
            keys = {role: Coded(records[role], spill.values(role)) for role in roles}
            label = census.meaning("label", keys)
            weights = records["weight"] * np.array([label == NEGATIVE, label == POSITIVE])
            for name, contest in contests.items():
                scope, group, known = placed(*name, keys)
                if len(known):
                    contest.add(scope, group, records["score"][known], weights.take(known, axis=1))
    for (facet, by_segment), contest in contests.items():
        for at in range(segments) if by_segment else [0]:
            census.wins[facet, at if by_segment else None] = contest.wins(at)
