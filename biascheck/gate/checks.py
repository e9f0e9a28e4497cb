"""Rules applied to every group, with the checks that the gate adds, under one correction for their number."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from biascheck.analysis.facets import Analysis
from biascheck.analysis.one_sided_labels import FIXED_RATES, decision_without_labels
from biascheck.gate.baseline import Baseline, level_id
from biascheck.gate.blind_spots import blind_spots
from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.coverage import lost_since_baseline, unusable_rows
from biascheck.gate.direction import on_the_harmed_side
from biascheck.gate.earlier import Earlier
from biascheck.gate.rules import fits, rule_on_harms
from biascheck.gate.verdicts import checks_of
from biascheck.inference.corrections import count_tests, holm_together
from biascheck.metrics import lookup
from biascheck.plan import GatePolicy
from biascheck.results import Check
from biascheck.settings.rules import Rule


def all_checks(
    policy: GatePolicy, whole: Analysis, segments: Analysis | None, baseline: Baseline | None
) -> list[Check]:
    fixed = _fixed_by_one_sided_labels(policy.rules, whole)
    rules, method = [rule for rule in policy.rules if rule not in fixed], whole.overall.method
    scopes = [whole, *segments.each_scope()] if segments else [whole]
    cases: list[Case] = []
    one_scope_cases: list[Case] = []
    for rule in rules:
        by_scope = [case for scope in scopes for case in _cases(rule, scope, baseline, policy.by_period)]
        one_scope_cases += by_scope
        # A baseline is lined up with one scope at a time. Without one, a rule judges all segments at once.
        if segments and not any(case.earlier for case in by_scope):
            cases += [case for analysis in (whole, segments) for case in _cases(rule, analysis, None, policy.by_period)]
        else:
            cases += by_scope
    evidence = [case.evidence() for case in cases]
    suspicions = list(_suspicions(rules, one_scope_cases, baseline, method.adverse))
    p_values = [
        np.where(case.is_named & ~case.is_skipped & ~np.isnan(seen.value), seen.p_values, np.nan)
        for case, seen in zip(cases, evidence, strict=True)
    ]
    p_values += [suspicion.p_values for suspicion in suspicions]
    tests, corrected = sum(map(count_tests, p_values)), holm_together(p_values)

    checks_by_rule: dict[Rule, list[Check]] = {rule: [] for rule in rules}
    for case, seen, adjusted in zip(cases, evidence, corrected[: len(cases)], strict=True):
        checks_by_rule[case.rule] += checks_of(case, seen, adjusted, tests, policy.strict)
    checks = [check for of_rule in checks_by_rule.values() for check in _in_order_of(scopes, of_rule)]
    for suspicion, adjusted in zip(suspicions, corrected[len(cases) :], strict=True):
        confirmed = np.flatnonzero(suspicion.is_past & ((adjusted < method.alpha) | suspicion.need_no_test))
        checks += [suspicion.check(place, float(adjusted[place])) for place in confirmed.tolist()]
    checks += [*_nothing_to_check(rules, one_scope_cases), *_baseline_lacks_rates(one_scope_cases, method.adverse)]
    return _gravest_of_each([*checks, *fixed.values()])


def _in_order_of(scopes: Sequence[Analysis], checks: Iterable[Check]) -> list[Check]:
    position = {scope.scope_names[0]: number for number, scope in enumerate(scopes)}
    return sorted(checks, key=lambda check: position[check.segment])


def _cases(rule: Rule, scope: Analysis, baseline: Baseline | None, by_period: bool) -> Iterator[Case]:
    is_overall = lookup(rule.metric).is_overall
    analyses = scope.giving(lookup(rule.metric))
    for facet in (facet for analysis in analyses for facet in ([analysis.overall] if is_overall else analysis.facets)):
        if fits(rule.facet, facet.counts.facet):
            compares = rule.wrapper == "worse"
            earlier = Earlier.of(baseline, facet, is_overall, by_period) if baseline and compares else None
            yield Case(rule, facet, earlier)


def _suspicions(
    rules: Sequence[Rule], cases: Sequence[Case], baseline: Baseline | None, adverse: bool
) -> Iterator[Suspicion]:
    watched = set()
    for case in cases:
        yield from blind_spots(case)
        yield from unusable_rows(case)
        yield from on_the_harmed_side(case, rules)
        if adverse and (on_harms := rule_on_harms(case.rule)) and on_harms not in rules:
            yield from blind_spots(case._replace(rule=on_harms, added_for=case.rule))
        subject = case.facet.counts.facet, case.rule.group
        is_whole_facet = case.segment is None and not case.metric.is_overall
        if baseline and case.earlier and case.earlier.groups and is_whole_facet and subject not in watched:
            watched.add(subject)
            yield lost_since_baseline(case, baseline.facet(case.facet.counts.facet))


def _gravest_of_each(checks: Iterable[Check]) -> list[Check]:
    """One check for each rule and group. An added one takes the place of a milder one."""
    order = ("fail", "inconclusive", "pass", "skipped")
    gravest: dict[object, Check] = {}
    for check in checks:
        subject = check.rule, check.segment, check.facet, check.group, check.class_name
        rivals = gravest.get(subject, check), check
        gravest[subject] = min(rivals, key=lambda rival: (order.index(rival.verdict), rival.forgivable))
    return list(gravest.values())


def _nothing_to_check(rules: Sequence[Rule], cases: Sequence[Case]) -> Iterator[Check]:
    """A rule must reach some group of each facet; one limited to a group must reach that group."""
    for rule in rules:
        whole = [case for case in cases if case.rule is rule and case.segment is None]
        idle = [case.facet.counts.facet for case in whole if case.is_skipped[case.is_named].all()]
        if rule.group and len(idle) < len(whole):
            continue
        cause = f"there is no group {rule.group!r} to check" if rule.group else "every group was skipped"
        message = f"Nothing was checked: {cause}. Lower --min-group-size, or change or waive the rule."
        for facet in idle:
            yield Check(str(rule), rule.metric, None, facet, group=None, verdict="inconclusive", message=message)


def _fixed_by_one_sided_labels(rules: Sequence[Rule], whole: Analysis) -> dict[Rule, Check]:
    """Where only approvals have labels, every group's recall is 100%, so a rule on it cannot tell models apart."""
    on_fixed_rates = [rule for rule in rules if level_id(lookup(rule.metric).id) in FIXED_RATES]
    if not (on_fixed_rates and (decision := decision_without_labels(whole.overall))):
        return {}
    checks = {}
    for rule in on_fixed_rates:
        message = (
            f"Nothing was checked: nobody who is {decision} has a label, so {rule.metric} is the same for any "
            "model. Use a rule on the decisions, such as impact_ratio<0.8, or supply those labels."
        )
        check = Check(str(rule), rule.metric, None, rule.facet, group=None, verdict="inconclusive")
        checks[rule] = check._replace(message=message)
    return checks


def _baseline_lacks_rates(cases: Sequence[Case], adverse: bool) -> Iterator[Check]:
    message = "The baseline holds no rates, so a rise in a rare harm would go unseen. Make the baseline anew."
    for case in cases:
        stored = list(case.earlier.groups.values()) if case.earlier and case.segment is None else []
        if adverse and rule_on_harms(case.rule) and stored and not any(group.decisions for group in stored):
            rule, facet = case.rule, case.facet.counts.facet
            yield Check(str(rule), rule.metric, None, facet, group=None, verdict="inconclusive", message=message)
