"""One facet as the baseline saw it, lined up with today's groups."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import Floats, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN
from biascheck.gate.baseline import NO_FACET, NOBODY, Baseline, StoredFacet, StoredGroup, StoredValue
from biascheck.inference.design import Weighted
from biascheck.inference.estimate import Estimate, Level
from biascheck.metrics.metric import Metric
from biascheck.spelling import name_key
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.scopes import Scopes
from biascheck.tallies.sums import HEAD_COUNTS, Sums


class Earlier(NamedTuple):
    """`groups` has the stored values. `analysis` is made from the stored decisions, for what was not stored.

    `z` is the level of the stored intervals. With `new_starts_at_parity`, people whom the baseline did not have are
    taken to have had no gap.
    """

    groups: Mapping[str, StoredGroup]
    analysis: FacetAnalysis
    z: float
    new_starts_at_parity: bool = False

    @classmethod
    def of(cls, baseline: Baseline, facet: FacetAnalysis, is_overall: bool, by_period: bool) -> "Earlier":
        (segment,) = facet.counts.scopes.names
        stored = baseline.facet(None if is_overall else facet.counts.facet, segment, by_period, facet.method.class_name)
        if is_overall and stored.groups:
            stored = stored._replace(groups={name_key(facet.counts.names[0]): stored.groups[""]})
        elif name_key(stored.reference) != name_key(facet.reference_name()):
            stored = NO_FACET
        is_benchmark = np.array([not group.is_small for group in stored.groups.values()], bool)
        analysis = facet.recounted(_counts(stored, facet.counts, baseline.decision), is_benchmark)
        # Whatever the baseline's design was, the stored sizes come back through the squared weights.
        return cls(stored.groups, replace(analysis, method=replace(facet.method, design=Weighted())), baseline.z)

    def regrouped(self, view: Callable[[FacetAnalysis], FacetAnalysis]) -> "Earlier":
        """For other groups or references than the report's own, to which the stored values do not apply."""
        return Earlier({}, view(self.analysis), self.z, new_starts_at_parity=True)

    def groups_of(self, today: FacetAnalysis) -> list[StoredGroup]:
        """What was stored of each of today's groups. A new group has nobody."""
        return [self.groups.get(name_key(name), NOBODY) for name in today.counts.names]

    def in_todays_order(self, values: Floats, today: FacetAnalysis) -> Floats:
        """`values` has a last axis of the earlier groups. A new group gets NaN."""
        places = {name_key(name): place for place, name in enumerate(self.analysis.counts.names)}
        padded = np.concatenate([values, np.full((*values.shape[:-1], 1), np.nan)], axis=-1)
        return padded[..., [places.get(name_key(name), -1) for name in today.counts.names]]

    @quietly
    def estimate(self, metric: Metric, today: FacetAnalysis) -> Estimate:
        groups = self.groups_of(today)
        figures = np.array([group.values.get(metric.id, StoredValue()) for group in groups]).reshape(-1, 3).T
        if np.isnan(figures[0]).any():
            figures = np.where(np.isnan(figures[0]), self._not_stored(metric, today), figures)
        value, low, high = figures

        def bounds(z: Level) -> tuple[Floats, Floats]:
            """The stored interval, stretched from its own level to this one."""
            ends = [np.where(np.isinf(value), value, value + (end - value) * z / self.z) for end in (low, high)]
            return np.maximum(ends[0], metric.range[0]), np.minimum(ends[1], metric.range[1])

        return Estimate(value, bounds)

    def _not_stored(self, metric: Metric, today: FacetAnalysis) -> Floats:
        comparison = self.analysis.comparison
        figures = np.full((3, len(comparison)), np.nan)
        if metric.needs and set(metric.needs) <= {"decision", comparison.method.decision, "adverse"}:
            measured = self.analysis.measured(metric)
            figures = np.array([measured.value, *np.clip(measured.estimate.interval(self.z), *metric.range)])
        is_new = ~(self.in_todays_order(comparison.people, today) > 0)
        return np.where(is_new & self.new_starts_at_parity, metric.parity or 0, self.in_todays_order(figures, today))

    @quietly
    def gap_in_rate(self, rate: Metric, today: FacetAnalysis) -> Floats:
        """Each group's stored rate less its reference's."""
        stored = [group.values.get(rate.id, StoredValue()) for group in self.groups.values()]
        if not stored:
            return np.full(len(today.comparison), np.nan)
        rates, sizes = np.array([(value.value, value.rate_size(self.z)) for value in stored]).T
        trials = Sums.of({"hits": np.nan_to_num(rates * sizes), "rows": np.nan_to_num(sizes)})
        reference = self.analysis.comparison.of_reference(trials)
        return self.in_todays_order(rates - reference["hits"] / reference["rows"], today)


def _counts(stored: StoredFacet, today: FacetCounts, decision: str) -> FacetCounts:
    """Counts that give each group its stored rate and effective size."""
    groups = [*stored.groups.values(), stored.unknown]
    names, decisions = [group.name for group in groups[:-1]], np.tile([NEGATIVE, POSITIVE, UNKNOWN], len(groups))
    sizes = {"group": len(names), "scope": 1, "stratum": 0, "label_class": 2, "label": 2, "prediction": 2, "versus": 2}
    codes = {axis: np.full(len(decisions), size) for axis, size in sizes.items()}
    codes |= {
        "group": np.repeat(np.arange(len(groups)), 3),
        "scope": np.zeros(len(decisions), int),
        decision: decisions,
    }
    codes["label_class"] = codes["label"]
    sums = Sums(HEAD_COUNTS, np.hstack([_cells(group) for group in groups]))
    return FacetCounts(
        facet=today.facet,
        columns=today.columns,
        names=names,
        parts=[(name,) for name in names],
        scopes=Scopes.single(today.scopes.names[0], len(names)),
        tables={OutcomeCounts: GroupTable(codes, sizes, sums)},
    )


def _cells(group: StoredGroup) -> Floats:
    """People, weights and squared weights, by negative, positive and missing decision."""
    decisions = group.decisions
    if decisions is None or not decisions.effective_rows:
        return np.array([[0, 0, group.rows]] * 3, float)
    people = np.array([decisions.rows * (1 - decisions.rate), decisions.rows * decisions.rate, decisions.missing_rows])
    return np.array([people, people, people * decisions.rows / decisions.effective_rows])
