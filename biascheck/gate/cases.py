"""One rule on one facet, in one scope or in all segments: the unit in which the gate gathers its evidence."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.measured import Measured
from biascheck.arrays import Floats, Mask
from biascheck.gate.earlier import Earlier
from biascheck.gate.evidence import Evidence, evidence_on_value
from biascheck.gate.pairs import evidence_pair_by_pair
from biascheck.gate.rules import fits
from biascheck.gate.worsening import evidence_on_worsening
from biascheck.metrics import lookup
from biascheck.metrics.metric import Metric
from biascheck.results import Check
from biascheck.settings.rules import Rule


class Case(NamedTuple):
    """`earlier` is the baseline's facet, for a worse() rule. `added_for` is the user's rule that led to this one."""

    rule: Rule
    facet: FacetAnalysis
    earlier: Earlier | None = None
    added_for: Rule | None = None

    @property
    def segment(self) -> str | None:
        """For a case of one scope."""
        (name,) = self.facet.counts.scopes.names
        return name

    @property
    def class_name(self) -> str | None:
        return self.facet.method.class_name

    @property
    def metric(self) -> Metric:
        return lookup(self.rule.metric)

    @property
    def measured(self) -> Measured:
        return self.facet.measured(self.metric)

    @property
    def is_named(self) -> Mask:
        """The groups that the rule is about."""
        return np.array([fits(self.rule.group, name) for name in self.facet.counts.names], bool)

    @property
    def is_skipped(self) -> Mask:
        is_small = self.facet.comparison.is_small & (not self.metric.is_overall)
        return is_small | self.measured.is_exempt

    @property
    def needs_a_test(self) -> bool:
        """Whether a value past the limit must also be too far off to be chance."""
        return self.metric.has_test and not self.facet.method.is_whole_population

    @property
    def has_pairs(self) -> bool:
        return self.rule.wrapper == "worse" and self.metric.to_best_group is not None

    def evidence(self, pair_by_pair: bool = False) -> Evidence:
        if self.rule.wrapper != "worse":
            evidence = evidence_on_value(self.rule, self.measured)
            if self.measured.is_exempt.any():
                evidence = evidence._replace(p_values=evidence.p_values * self.facet.possible_references)
            return evidence
        gather = evidence_pair_by_pair if pair_by_pair and self.has_pairs else evidence_on_worsening
        return gather(self.rule, self.facet, self.earlier)


class Suspicion(NamedTuple):
    """Checks that the gate adds. Each counts only if it is past the limit, and significant after the correction.

    `check` makes one of them, from its place in the arrays and its corrected p-value. Those that
    `need_no_test` count on their value alone.
    """

    p_values: Floats
    is_past: Mask
    check: Callable[[int, float], Check]
    need_no_test: Mask | bool = False
