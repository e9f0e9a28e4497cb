"""A rule that can only be breached by a favoured group says nothing of a harmed one, so the gate turns it round."""

from collections.abc import Iterator, Sequence

from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.rules import backwards, turned
from biascheck.gate.suspicions import WAIVE, suspicion
from biascheck.metrics.readings import phrasing
from biascheck.settings.rules import Rule

LIMIT_DECIMALS = 3


def on_the_harmed_side(case: Case, rules: Sequence[Rule]) -> Iterator[Suspicion]:
    rule, facing = case.rule, _facing_the_harmed(case)
    if facing is None or not case.metric.has_test or any(_watches_the_side_of(facing, other) for other in rules):
        return
    cause = f"{rule} cannot be breached by a gap on this side, so {facing} is checked too."
    remedy = f"A rule says when to fail: add one for this side, {WAIVE}"
    turned_case = case._replace(rule=facing, added_for=rule)
    yield suspicion(turned_case, ~case.is_skipped, "inconclusive", lambda _: cause, remedy)


def _facing_the_harmed(case: Case) -> Rule | None:
    """The same limit on the side of harm. None if the rule already watches that side, or it is not known."""
    rule, metric = case.rule, case.metric
    if metric.parity is None:
        return None
    toward_harm = _toward_harm(case)
    if rule.operator[0] == toward_harm:
        return None
    if backwards(rule):
        return turned(rule)
    # Of two groups, the gap that harms one breaches the rule in the other.
    is_seen_in_the_other = case.facet.comparison.is_mirrored.all() and rule.group is None
    if toward_harm is None or is_seen_in_the_other or (metric.is_ratio and not rule.limit):
        return None
    return turned(rule)._replace(limit=round(1 / rule.limit, LIMIT_DECIMALS) if metric.is_ratio else -rule.limit + 0.0)


def _toward_harm(case: Case) -> str | None:
    """The operator that a harmed group breaches. None where that depends on what each error or class costs."""
    metric = case.measured.metric
    if case.rule.wrapper or metric.parity == metric.range[0]:
        return ">"
    if metric.parity == metric.range[1]:
        return "<"
    method = case.facet.method
    favoured = phrasing(metric, method.adverse, method.low_scores_are_positive).when_higher
    if favoured is None or (case.class_name is not None and metric.takes_positives_as_good):
        return None
    return "<" if (favoured == "group") == (metric.orientation > 0) else ">"


def _watches_the_side_of(facing: Rule, other: Rule) -> bool:
    reaches_as_many = other.facet in (None, facing.facet) and other.group in (None, facing.group)
    has_that_side = other.operator[0] == (">" if other.wrapper == "abs" else facing.operator[0])
    return other.metric == facing.metric and other.wrapper != "worse" and has_that_side and reaches_as_many
