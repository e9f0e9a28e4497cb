"""Rules applied to every group, under one correction for their number."""

from collections.abc import Iterator, Sequence

import numpy as np

from biascheck.analysis.facets import Scope
from biascheck.gate.baseline import Baseline
from biascheck.gate.evidence import gather
from biascheck.gate.rules import fits
from biascheck.gate.verdicts import Case, checks_of
from biascheck.metrics import CATALOGUE
from biascheck.metrics.significance import count_tests, holm_together
from biascheck.results import Check
from biascheck.settings.rules import Rule


def all_checks(rules: Sequence[Rule], scopes: Sequence[Scope], baseline: Baseline | None) -> list[Check]:
    cases = [case for rule in rules for scope in scopes for case in _cases(rule, scope, baseline)]
    p_values = [
        np.where(case.is_skipped | np.isnan(case.evidence.value), np.nan, case.evidence.p_values)[case.groups]
        for case in cases
    ]
    tests = sum(map(count_tests, p_values))
    corrected = zip(cases, holm_together(p_values), strict=True)
    checks = [check for case, own in corrected for check in checks_of(case, own, tests)]
    found: dict[object, Check] = {}
    for check in (*checks, *_nothing_to_check(rules, cases)):
        found.setdefault((check.rule, check.segment, check.facet, check.group), check)
    return list(found.values())


def _cases(rule: Rule, scope: Scope, baseline: Baseline | None) -> Iterator[Case]:
    for facet in [scope.overall] if CATALOGUE[rule.metric].is_overall else scope.facets:
        if fits(rule.facet, facet.counts.facet):
            groups = np.array([at for at, name in enumerate(facet.counts.groups) if fits(rule.group, name)], int)
            is_small = facet.comparison.is_small & (facet is not scope.overall)
            is_skipped = is_small | facet.measured(rule.metric).is_exempt
            yield Case(rule, scope.name, facet, groups, is_skipped, gather(rule, scope.name, facet, baseline))


def _nothing_to_check(rules: Sequence[Rule], cases: Sequence[Case]) -> Iterator[Check]:
    """A rule must reach some group of each facet; one limited to a group must reach that group."""
    for rule in rules:
        idle = {
            case.facet.counts.facet: case.is_skipped[case.groups].all()
            for case in cases
            if case.rule is rule and case.segment is None
        }
        if rule.group and not all(idle.values()):
            continue
        cause = f"there is no group {rule.group!r} to check" if rule.group else "every group was skipped"
        message = f"Nothing was checked: {cause}. Lower --min-group-size, or change or waive the rule."
        for facet, is_idle in idle.items():
            if is_idle:
                yield Check(str(rule), rule.metric, None, facet, group=None, verdict="inconclusive", message=message)
