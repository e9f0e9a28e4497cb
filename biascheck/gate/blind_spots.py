"""The checks that no rule names. Exit 0 must mean that the people in the file were looked at."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from biascheck.analysis.outliers import MEANS, has_outliers, without_groups
from biascheck.analysis.views import with_pooled_groups, with_small_groups, with_unknown_group
from biascheck.arrays import Mask
from biascheck.display import counted
from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.missing_rows import missing_decisions, missing_labels
from biascheck.gate.suspicions import WAIVE, regrouped, suspicion
from biascheck.messages import listing
from biascheck.metrics.rates import BASE_RATE, SELECTION_RATE


def blind_spots(case: Case) -> Iterator[Suspicion]:
    if case.metric.is_overall or not case.metric.has_test:
        return
    yield from _hidden_by_the_ratio(case)
    yield from _hidden_by_the_reference(case)
    yield from _hidden_by_outliers(case)
    yield from _unknown_rows(case)
    yield from _small_groups(case)
    yield from missing_decisions(case)
    yield from missing_labels(case)


def _only_the_last(case: Case) -> Mask:
    groups = len(case.facet.comparison)
    return np.asarray(np.arange(groups) == groups - 1)


def _hidden_by_the_ratio(case: Case) -> Iterator[Suspicion]:
    """A rare harm hardly moves the impact ratio, and a tiny best-off group pins either ratio."""
    if case.added_for:
        cause = f"The outcome is a harm, so {case.added_for} is also checked on the rates of that harm."
        yield suspicion(case, ~case.is_skipped, "fail", lambda _: cause)
    elif case.has_pairs and np.count_nonzero(case.facet.comparison.is_benchmark) > 2:
        yield suspicion(case, ~case.is_skipped, "fail", lambda _: "")


def _hidden_by_the_reference(case: Case) -> Iterator[Suspicion]:
    """The reference may be the harmed group. And no gap to a tiny highest group is ever clear."""
    facet, way = case.facet, case.facet.reference.value
    if not facet.picks_its_reference or not case.measured.is_exempt.any():
        return
    suspects = facet.comparison.is_reference | facet.has_tiny_reference

    def cause(group: int) -> str:
        if facet.comparison.is_reference[group]:
            return f"It is the {way} group and so the reference, and is checked against the rest."
        return "The highest group has too few rows to show a gap, so this one is checked against the rest."

    against_rest = regrouped(case, lambda analysis: analysis.against_rest)
    yield suspicion(against_rest, suspects & ~facet.comparison.is_small, "fail", cause)


def _hidden_by_outliers(case: Case) -> Iterator[Suspicion]:
    """One group's few huge errors can make the rest look worse than a group that is badly served."""
    quantity = next((mean for mean in MEANS if case.metric.id in (mean.gap.id, mean.ratio.id)), None)
    comparison = case.facet.comparison
    if quantity is None or comparison.partner is not None or case.rule.wrapper == "worse":
        return
    if (is_wild := has_outliers(comparison, quantity)).any():
        names = listing([name for name, wild in zip(case.facet.counts.names, is_wild, strict=True) if wild])
        cause = f"A few extreme values in {names} move the rest, so it is also checked without those groups."
        calm = case._replace(facet=without_groups(case.facet, is_wild))
        yield suspicion(calm, ~case.is_skipped, "inconclusive", lambda _: cause, f"Check those values, {WAIVE}")


def _unknown_rows(case: Case) -> Iterator[Suspicion]:
    people = case.facet.unknown_people
    if not people or case.rule.group:
        return
    column, viewed = case.facet.counts.facet, regrouped(case, with_unknown_group)
    cause = f"{column} is unknown in {counted(people, 'row')}, which may hide a group."
    yield from _doubts(viewed, _only_the_last(viewed), cause, f"Fill in {column}, {WAIVE}")


def _small_groups(case: Case) -> Iterator[Suspicion]:
    is_small = case.facet.comparison.is_small
    if not is_small.any():
        return
    remedy = f"Lower --min-group-size, {WAIVE}"
    earlier = case.earlier and case.earlier._replace(new_starts_at_parity=True)
    each = case._replace(facet=with_small_groups(case.facet), earlier=earlier)
    cause = "It is smaller than --min-group-size, yet large enough to show a gap."
    yield from _doubts(each, is_small, cause, remedy)

    # Many people can be spread over groups that are each too small to show anything.
    names = [name for name, small in zip(case.facet.counts.names, is_small, strict=True) if small]
    if len(names) > 1 and not case.rule.group:
        pooled = regrouped(case, partial(with_pooled_groups, pooled=names))
        together = f"These are the {len(names):,} groups under --min-group-size, taken together."
        yield from _doubts(pooled, _only_the_last(pooled), together, remedy)


def _doubts(case: Case, suspects: Mask, cause: str, remedy: str) -> Iterator[Suspicion]:
    """The rule on people whom it leaves out. Those who were all turned down have no adjusted gap, but a raw one."""
    yield suspicion(case, suspects, "inconclusive", lambda _: cause, remedy)
    method = case.facet.method
    if "controls" not in case.metric.needs or "yes or no" not in method.inputs or case.rule.wrapper == "worse":
        return
    rate = BASE_RATE if method.decision == "label" else SELECTION_RATE
    raw_rule = case.rule._replace(metric=(rate.ratio if case.metric.is_ratio else rate.gap).id)
    raw, lacks_a_value = case._replace(rule=raw_rule, added_for=case.rule), np.isnan(case.measured.value)
    why_raw = f"{cause} It has no {case.metric.id}, so its raw gap is checked."
    yield suspicion(raw, suspects & lacks_a_value, "inconclusive", lambda _: why_raw, remedy)
