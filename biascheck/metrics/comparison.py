"""Every group beside its reference. A metric's formula takes a `Comparison`, or one `Side` of it.

All arrays have an entry for each group. On the reference's side, that entry holds the sums of that group's reference.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from biascheck.arrays import Floats, Ints, Mask
from biascheck.inference.cross_products import Members
from biascheck.inference.design import Design
from biascheck.inference.estimate import Cause, Estimate
from biascheck.inference.influence import correlation
from biascheck.inference.intervals import proportion
from biascheck.metrics.dependence import NO_EFFECT, Dependence, Effect, MeanError, dependence_in
from biascheck.metrics.method import Method
from biascheck.metrics.regions import (
    ALL_ROWS,
    CELLS,
    NEGATIVE_LABELS,
    NEGATIVE_PREDICTIONS,
    POSITIVE_LABELS,
    POSITIVE_PREDICTIONS,
    Region,
    without,
)
from biascheck.results import FEW_ROWS, Party
from biascheck.results.values import THE_REST, GroupNames
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.people_with_outcomes import Needs, fewest_behind_a_figure, people_with
from biascheck.tallies.scopes import ABSENT, Scopes
from biascheck.tallies.statistic import StatisticType
from biascheck.tallies.sums import Sums
from biascheck.tallies.witnesses import rows_per_witness

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Side:
    """The groups, or their references. `cells` holds the confusion matrices, as `regions` describes them.

    `members` says whose rows those are. It is None where they are supposed.
    """

    party: Party
    cells: Sums
    comparison: "Comparison"
    members: Members | None = None

    @property
    def design(self) -> Design:
        return self.comparison.method.design

    def pick(self, by_group: Sums) -> Sums:
        """From sums by group to this side's sums."""
        return by_group if self.party == "group" else self.comparison.of_reference(by_group)

    def total(self, statistic: StatisticType, *axes: str) -> Sums:
        """A statistic's sums for this side, by group and then by each of these axes."""
        return self.pick(self.comparison.once(_by_group, statistic, axes))

    def sums(self, region: Region) -> Sums:
        return Sums(self.cells.names, reduce(np.add, [self.cells.stacked[..., cell] for cell in region]))

    def weight(self, region: Region) -> Floats:
        return self.sums(region).weight

    def rows(self, region: Region) -> Sums:
        """As `sums`, for a variance that `effect` will then multiply."""
        return self.comparison.dependence.rows(self.sums(region)) if self.members else self.sums(region)

    def effect(self, slopes: Mapping[Region, Floats]) -> Effect:
        """What rows that belong together do to a value that moves with these regions' weights at these slopes."""
        return self.comparison.dependence.of_regions(self.members, self.cells, slopes) if self.members else NO_EFFECT

    def mean_error(self, amount: str, variance: Floats, freedom: Floats) -> MeanError:
        """The error that this side's sums give a mean, once rows that belong together are allowed for."""
        error = MeanError(variance, freedom)
        return self.comparison.dependence.of_mean(self.members, amount, error) if self.members else error

    def lacks(self, applies: Mask, noun: str) -> Cause:
        """The cause of an undefined value: this side has none of something."""
        return Cause(applies, f"{{{self.party}_has}} no {noun}")

    def rate(
        self, hits: Sums, misses: Sums, noun: str, heaviness: Floats | float | None = None, effect: Effect = NO_EFFECT
    ) -> Estimate:
        """hits / (hits + misses), with its interval and tests. `noun` names the two together."""
        if heaviness is None:
            heaviness = self.design.heaviness(hits, misses, self.comparison.scopes.of_group)
        both = hits + misses
        size = self.design.rate_size(hits, misses, heaviness) / effect.on_variance
        estimate = proportion(hits.weight / both.weight, size)
        return estimate._replace(
            causes=(self.lacks(np.isnan(estimate.value), noun),),
            rests_on_few=np.minimum(self.design.effective_rows(both), effect.ids) < FEW_ROWS,
            influence=effect.influence,
            people=both.people,
        )

    def share(self, part: Region, whole: Region, noun: str) -> Estimate:
        """The rate of one region of the confusion matrix within another."""
        rest = without(whole, part)
        hits, misses = self.rows(part), self.rows(rest)
        total = hits.weight + misses.weight
        effect = self.effect({part: misses.weight / total / total, rest: -hits.weight / total / total})
        return self.rate(hits, misses, noun, self.comparison.once(heaviness, part, rest), effect)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`partner` has each group's reference group or ABSENT. It is None where the reference is the rest.

    `benchmarks` marks the groups that may count as the best off. Given those, no group is too small to be measured.
    `supposed` replaces the confusion matrices of the two sides.
    """

    counts: FacetCounts
    method: Method
    partner: Ints | None = None
    benchmarks: Mask | None = None
    supposed: tuple[Sums, Sums] | None = None
    _shared_work: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.counts.names)

    @property
    def scopes(self) -> Scopes:
        return self.counts.scopes

    def once(self, work: Callable[..., T], *arguments: object) -> T:
        """`work(self, *arguments)`, for results that several metrics share."""
        if (work, arguments) not in self._shared_work:
            self._shared_work[work, arguments] = work(self, *arguments)
        result: T = self._shared_work[work, arguments]
        return result

    def value_if(self, formula: "Callable[[Comparison], Estimate]", group: Sums, reference: Sums) -> Floats:
        """What a formula would give if the two sides had these confusion matrices."""
        supposed = replace(self, supposed=(group, reference))
        value = formula(supposed).value
        # Its sides point back at it, so their arrays would otherwise stay until garbage is next collected.
        vars(supposed).clear()
        return value

    @cached_property
    def group(self) -> Side:
        if self.supposed:
            return Side("group", self.supposed[0], self)
        cells = self.counts.outcomes.by_group("label", "prediction").reshaped(len(self), CELLS)
        return Side("group", cells, self, Members(group=np.arange(len(self))))

    @cached_property
    def reference(self) -> Side:
        if self.supposed:
            return Side("reference", self.supposed[1], self)
        members = Members(pool=np.ones(len(self), bool)) if self.partner is None else Members(group=self.partner)
        return Side("reference", self.of_reference(self.group.cells), self, members)

    @cached_property
    def dependence(self) -> Dependence:
        return dependence_in(self.counts, self.method.level)

    @cached_property
    def unknown(self) -> Sums:
        """The confusion matrix of each scope's rows whose facet is unknown."""
        outcomes = self.counts.outcomes
        by_scope = outcomes.where(~outcomes.is_known("group")).total("scope", "label", "prediction")
        return by_scope.at(slice(-1)).reshaped(len(self.scopes.names), CELLS)

    @cached_property
    def people(self) -> Floats:
        return self.group.sums(ALL_ROWS).people

    @cached_property
    def individuals(self) -> Floats:
        """As `people`, but one who has many rows counts once."""
        return self.people_with[()]

    @cached_property
    def people_with(self) -> dict[Needs, Floats]:
        return people_with(self.counts)

    @cached_property
    def _with_outcomes(self) -> Sums:
        # Beside a prediction, few scores hide only the figures on scores.
        left_out = ("score",) if "prediction" in self.method.inputs else None
        columns = [people for needs, people in self.people_with.items() if needs != left_out]
        return Sums.of({"people": np.column_stack(columns)})

    @cached_property
    def fewest_people(self) -> Floats:
        """The fewest individuals behind any of a group's outcomes. Whether it is too small to publish goes by this."""
        return fewest_behind_a_figure(self._with_outcomes.people)

    @cached_property
    def fewest_in_reference(self) -> Floats:
        return fewest_behind_a_figure(self.of_reference(self._with_outcomes).people)

    @cached_property
    def fewest_in_rest(self) -> Floats:
        return fewest_behind_a_figure(self.scopes.of_others(self._with_outcomes).people)

    @cached_property
    def fewest_unknown(self) -> Floats:
        """As `fewest_people`, for each scope's rows whose facet is unknown."""
        if self.counts.outcomes.is_known("group").all():
            return np.zeros(len(self.scopes.names))
        unknown = self.counts.with_tables(lambda table: table.where(~table.is_known("group")))
        return Comparison(unknown.as_one_group(), self.method).fewest_people

    @property
    def rows_per_witness(self) -> Floats:
        """For a test on head counts: how many of each group's rows may say no more than one does."""
        return rows_per_witness(self.group.sums(ALL_ROWS))

    @cached_property
    def names(self) -> GroupNames:
        counts, voices = self.counts, self.method.voices_by_scope or [self.method.voice] * len(self.scopes.names)
        by_group = [voices[scope] for scope in self.scopes.of_group.tolist()]
        return GroupNames(counts.columns, counts.names, counts.parts, self.people, by_group)

    @cached_property
    def is_small(self) -> Mask:
        least = self.method.min_group_size
        if least is None or self.benchmarks is not None:
            return np.zeros(len(self), bool)
        # Rounded, so that a group of exactly 2% is not a hair under it.
        least_rows = np.round(least.amount * self.scopes.total(self.people), 6) if least.is_share else least.amount
        return np.asarray(self.people < least_rows)

    @property
    def is_benchmark(self) -> Mask:
        return ~self.is_small if self.benchmarks is None else self.benchmarks

    @cached_property
    def is_reference(self) -> Mask:
        return np.zeros(len(self), bool) if self.partner is None else self.partner == np.arange(len(self))

    @property
    def is_mirrored(self) -> Mask:
        """Of two groups, each is the other's rest, so one gap tells the whole story."""
        return np.asarray((self.scopes.group_counts == 2) & (self.partner is None))

    @property
    def is_in_a_reference(self) -> Mask:
        return np.ones(len(self), bool) if self.partner is None else self.is_reference

    @cached_property
    def against(self) -> Ints:
        """Whom a sentence names as each group's reference: a group, ABSENT or THE_REST."""
        if self.partner is not None:
            return self.partner
        first_of_scope = self.scopes.starts[self.scopes.of_group]
        the_other = np.where(np.arange(len(self)) == first_of_scope, first_of_scope + 1, first_of_scope)
        return np.where(self.is_mirrored, the_other, THE_REST)

    def of_reference(self, by_group: Sums) -> Sums:
        if self.partner is None:
            return self.scopes.of_others(by_group)
        has_partner = np.expand_dims(self.partner != ABSENT, tuple(range(1, by_group.stacked.ndim - 1)))
        return by_group.at(self.partner) * has_partner

    @property
    def decisions(self) -> tuple[Region, Region]:
        """The positive decisions, and the negative ones."""
        if self.method.decision == "label":
            return POSITIVE_LABELS, NEGATIVE_LABELS
        return POSITIVE_PREDICTIONS, NEGATIVE_PREDICTIONS

    @property
    def outcomes(self) -> tuple[Region, Region]:
        """The favourable decisions, and the unfavourable ones."""
        positive, negative = self.decisions
        return (negative, positive) if self.method.adverse else (positive, negative)

    def favourable(self, side: Side) -> Estimate:
        good, bad = self.outcomes
        return side.share(good, good + bad, f"{self.method.decision}s")

    def unfavourable(self, side: Side) -> Estimate:
        good, bad = self.outcomes
        return side.share(bad, good + bad, f"{self.method.decision}s")

    def other_benchmarks(self) -> Side:
        """For each group, the other benchmarks pooled."""
        cells = self.scopes.of_others(self.group.cells * self.is_benchmark[:, None])
        return Side("reference", cells, self, self.group.members and Members(pool=self.is_benchmark))

    def rivalry(self) -> Floats | float:
        """Where one group's gain is another's loss, as in ranked lists, a gap varies up to twice as much as its sides.

        Sizes that will be taken for those of independent samples, as a baseline's are, must be divided by this.
        """
        group, others = (self.favourable(side).influence for side in (self.group, self.other_benchmarks()))
        return 1 - np.minimum(correlation(group, others), 0)

    def in_scope(self, scope: int) -> "Comparison":
        if len(self.scopes.names) == 1:
            return self
        groups, partner = self.scopes.groups_in(scope), self.partner
        if partner is not None:
            partner = np.where(partner[groups] == ABSENT, ABSENT, partner[groups] - groups.start)
        benchmarks = None if self.benchmarks is None else self.benchmarks[groups]
        return replace(self, counts=self.counts.in_scope(scope), partner=partner, benchmarks=benchmarks)


def _by_group(comparison: Comparison, statistic: StatisticType, axes: tuple[str, ...]) -> Sums:
    return comparison.counts.tables[statistic].by_group(*axes)


def heaviness(comparison: Comparison, part: Region, rest: Region) -> Floats | float:
    """How many times the weight of a row in `rest` one in `part` typically has, as the groups show it."""
    group = comparison.group
    return comparison.method.design.heaviness(group.sums(part), group.sums(rest), comparison.scopes.of_group)
