"""One facet under every candidate at once.

Each candidate is a scope, as a segment is in a report, with the model in use as its `--versus` model. So a metric and
its paired change are one calculation, however many candidates there are.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biascheck.analysis.facets import REST, FacetAnalysis
from biascheck.analysis.missing import Against, Excess, MissingDecisions
from biascheck.arrays import Floats, Ints, Mask
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.method import Method
from biascheck.results import FEW_ROWS
from biascheck.results.voice import SMALL_GROUPS, UNKNOWN_GROUP
from biascheck.settings.values import Reference
from biascheck.tallies.amount_sums import AmountSums
from biascheck.tallies.candidate_counts import SHARED
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.id_sums import IdCounts
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.scopes import Scopes
from biascheck.tallies.witnesses import rows_per_witness


@dataclass(frozen=True, eq=False)
class Lineup:
    """`table` has the axes `candidate` and `group`. `counts` are those of the model in use, with the names."""

    table: GroupTable
    counts: FacetCounts
    method: Method
    reference: Reference = REST
    # So many groups at the end stand for the overlooked, and never count as large.
    added_groups: int = 0

    @property
    def candidates(self) -> int:
        return self.table.sizes["candidate"]

    @property
    def has_amounts(self) -> bool:
        return self.method.task == "numeric"

    def by_candidate(self, values: NDArray[Any]) -> NDArray[Any]:
        """From an entry for each group of each scope, to a row for each candidate."""
        return values.reshape(self.candidates, len(self.counts.names))

    @cached_property
    def people(self) -> Floats:
        return self.table.total("candidate", "group").people[:-1, :-1]

    @cached_property
    def rows_per_witness(self) -> Floats:
        return rows_per_witness(self.table.by_group())

    @cached_property
    def witnesses(self) -> Floats:
        """As `people`, with the rows that share an id counted once. Rounded, so that 30 is never a hair under 30."""
        return np.asarray(self.people / self.rows_per_witness).round(6)

    @cached_property
    def is_large(self) -> Mask:
        """Only such a group can be the worst, or the one that the others are set against."""
        least = self.method.min_group_size
        least_rows = [least.rows(total) if least else 0 for total in self.people.sum(axis=1).tolist()]
        is_real = np.arange(len(self.counts.names)) < len(self.counts.names) - self.added_groups
        return (self.people >= np.array(least_rows)[:, None]) & (self.witnesses >= FEW_ROWS) & is_real

    @cached_property
    def analysis(self) -> FacetAnalysis:
        return FacetAnalysis(self._stacked(), self.method, self.reference, benchmarks=self.is_large.ravel())

    @cached_property
    def overall(self) -> FacetAnalysis:
        """Each candidate's rows as one group."""
        everyone = self._regrouped(np.zeros(len(self.counts.names) + 1, int), ["all rows"], [()])
        return FacetAnalysis(everyone._stacked(), self.method)

    @cached_property
    def by_id(self) -> Comparison | None:
        """The model in use alone, if there are ids: `table` does not have them."""
        return Comparison(self.counts, self.method) if IdCounts in self.counts.tables else None

    def _stacked(self) -> FacetCounts:
        table, groups = self.table, len(self.counts.names)
        candidate = table.codes["candidate"].astype(np.int64)
        group = np.where(table.is_known("group"), candidate * groups + table.codes["group"], self.candidates * groups)
        table = table.with_axis("group", group, self.candidates * groups).with_axis("scope", candidate, self.candidates)
        return replace(
            self.counts,
            names=list(self.counts.names) * self.candidates,
            parts=list(self.counts.parts) * self.candidates,
            scopes=Scopes(tuple(map(str, range(self.candidates))), np.repeat(np.arange(self.candidates), groups)),
            tables={OutcomeCounts: table, AmountSums: table} if self.has_amounts else {OutcomeCounts: table},
            weightless={},
        )

    def _where(self, cells: Mask) -> "Lineup":
        return replace(self, table=self.table.where(cells))

    @cached_property
    def is_complete(self) -> bool:
        """Whether every candidate decides on every row."""
        return bool((self.table.codes["shared"] == SHARED).all())

    @cached_property
    def on_shared_rows(self) -> "Lineup":
        return self if self.is_complete else self._where(self.table.codes["shared"] == SHARED)

    @cached_property
    def in_pairs(self) -> "Lineup":
        """Each candidate on all rows that it shares with the model in use, so that no third can hide any of them."""
        return (
            self if self.is_complete else self._where(self.table.is_known("prediction") & self.table.is_known("versus"))
        )

    @cached_property
    def undecided(self) -> Excess:
        """By candidate and group: the people whom the model in use decides on, and the candidate does not."""
        decided = self._where(self.table.is_known("versus"))
        lacking = decided._where(~decided.table.is_known("prediction"))
        by_candidate = [
            Excess.of(*counts, self.rows_per_witness) for counts in zip(decided.people, lacking.people, strict=True)
        ]
        return Excess(*np.array(by_candidate).swapaxes(0, 1))

    @cached_property
    def lacks_decisions(self) -> Mask:
        """By candidate and group: whether the candidate leaves that group undecided clearly more often than others."""
        return np.asarray(self.undecided.p_values * len(self.counts.names) < self.method.alpha)

    def with_undecided_counted(self, against: Against) -> "Lineup":
        """All rows that the candidate decides, and a group's excess of undecided people as decided against.

        Where the model in use has no decision, the candidate's is taken for both, so that no gain comes of those rows.
        """
        decided = self._where(self.table.is_known("versus"))
        excess = np.where(self.lacks_decisions, self.undecided.share, 0).ravel()
        filled = MissingDecisions(decided.analysis, ("prediction",)).counted_against(excess, against).counts.outcomes
        groups = len(self.counts.names)
        group = np.where(filled.is_known("group"), filled.codes["group"] % groups, groups)
        new_rows = self.table.where(~self.table.is_known("versus"))
        table = new_rows.with_codes(versus=new_rows.codes["prediction"]).followed_by(filled.with_codes(group=group))
        return replace(self, table=table)._where(table.is_known("prediction"))

    def of_the_overlooked(self) -> "Lineup":
        """Two groups of those who can never be the worst: the small groups together, and the rows of unknown facet."""
        is_small = ~self.is_large[0]
        # One small group is already tested by itself.
        new_group = np.append(np.where(is_small & (is_small.sum() > 1), 0, 2), 1)
        return self._regrouped(new_group, [SMALL_GROUPS, UNKNOWN_GROUP], [(SMALL_GROUPS,), (UNKNOWN_GROUP,)])

    def beside_the_overlooked(self, *, pool_small: bool) -> "Lineup":
        """With two more groups: one that `pool_small` moves the small groups to, and the rows of unknown facet."""
        groups, added = len(self.counts.names), [SMALL_GROUPS, UNKNOWN_GROUP]
        is_moved = ~self.in_pairs.is_large[0] & pool_small
        new_group = np.append(np.where(is_moved, groups, np.arange(groups)), groups + 1)
        parts = [*self.counts.parts, *((name,) for name in added)]
        regrouped = self._regrouped(new_group, [*self.counts.names, *added], parts)
        return replace(regrouped, reference=self.reference, added_groups=len(added))

    def in_class(self, code: int) -> "Lineup":
        """The rows whose label is this class."""

        def of_class(table: GroupTable) -> GroupTable:
            return table.where(table.codes["label_class"] == code) if "label_class" in table.codes else table

        return replace(self, table=of_class(self.table), counts=self.counts.with_tables(of_class))

    def _regrouped(self, new_group: Ints, names: list[str], parts: list[tuple[str, ...]]) -> "Lineup":
        table = self.table.with_axis("group", new_group[self.table.codes["group"]], len(names))
        return Lineup(table, self.counts.regrouped(new_group, names, parts), self.method)
