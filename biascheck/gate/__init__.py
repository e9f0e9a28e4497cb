"""Rules applied to every group, under one correction for their number."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from biascheck.analysis.facets import Scope, name_key
from biascheck.display import counted
from biascheck.errors import BREACH, DONE, INCONCLUSIVE
from biascheck.gate.baseline import Baseline
from biascheck.gate.evidence import gather
from biascheck.gate.rules import checked_rules, with_catalogue_id
from biascheck.gate.verdicts import Case, checks_of
from biascheck.metrics import CATALOGUE
from biascheck.metrics.significance import count_tests, holm_together
from biascheck.results import Check, Gate, Inputs, Limit, Verdict
from biascheck.settings import Settings
from biascheck.settings.rules import Rule, Waiver


class Gatekeeper:
    """Made before the rows are counted, so that a bad rule or baseline is refused at once."""

    def __init__(self, settings: Settings, facets: Sequence[str], inputs: frozenset[str]) -> None:
        self.settings = settings
        self.rules = checked_rules(settings, facets, inputs)
        self.baseline = Baseline(settings.baseline) if settings.baseline else None

    def judge(self, scopes: Sequence[Scope], inputs: Inputs) -> tuple[Gate | None, list[str]]:
        """The gate, and notes on its baseline and waivers."""
        notes = []
        if self.baseline:
            compared = [CATALOGUE[rule.metric] for rule in self.rules if rule.wrapper == "worse"]
            self.baseline.check_comparable(inputs, scopes[0], compared)
            notes = list(self.baseline.notes(scopes[0]))
            if not compared:
                notes.append("No worse() rule uses the baseline.")
        if not self.rules:
            return None, notes
        checks, waiver_notes = _waived(_checks(self.rules, scopes, self.baseline), self.settings.waive)
        return _gate(checks, self.rules, self.settings), notes + waiver_notes


def _checks(rules: Sequence[Rule], scopes: Sequence[Scope], baseline: Baseline | None) -> list[Check]:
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


def _fits(wanted: str | None, name: str | None) -> bool:
    return wanted is None or (name is not None and name_key(wanted) == name_key(name))


def _cases(rule: Rule, scope: Scope, baseline: Baseline | None) -> Iterator[Case]:
    for facet in [scope.overall] if CATALOGUE[rule.metric].is_overall else scope.facets:
        if _fits(rule.facet, facet.counts.facet):
            groups = np.array([at for at, name in enumerate(facet.counts.groups) if _fits(rule.group, name)], int)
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
        for facet, is_idle in idle.items():
            if all(idle.values()) if rule.group else is_idle:
                cause = f"there is no group {rule.group!r} to check" if rule.group else "every group was skipped"
                message = f"Nothing was checked: {cause}. Lower --min-group-size, or change or waive the rule."
                yield Check(str(rule), rule.metric, None, facet, None, "inconclusive", message=message)


def _covers(waiver: Waiver, check: Check) -> bool:
    is_rule = waiver.rule is None or str(with_catalogue_id(waiver.rule)) == check.rule
    scope = ((waiver.facet, check.facet), (waiver.group, check.group), (waiver.segment, check.segment))
    return check.verdict in ("fail", "inconclusive") and is_rule and all(_fits(*pair) for pair in scope)


def _waived(checks: list[Check], waivers: Sequence[Waiver]) -> tuple[list[Check], list[str]]:
    notes = []
    for waiver in waivers:
        if waiver.expires < date.today():
            notes.append(f"A waiver expired on {waiver.expires} and waives nothing: {waiver.reason}")
            continue
        covered = [at for at, check in enumerate(checks) if _covers(waiver, check)]
        if not covered:
            notes.append(f"A waiver matches no breach, and can go: {waiver.reason}")
        for at in covered:
            message = f"{checks[at].message} Waived until {waiver.expires}: {waiver.reason}"
            checks[at] = checks[at]._replace(verdict="waived", message=message)
    return checks, notes


def _gate(checks: list[Check], rules: Sequence[Rule], settings: Settings) -> Gate:
    verdicts = Counter(check.verdict for check in checks)
    words: dict[Verdict, str] = {
        "fail": "failed",
        "inconclusive": "inconclusive",
        "pass": "passed",
        "waived": "waived",
        "skipped": "skipped",
    }
    tally = ", ".join(f"{verdicts[verdict]:,} {word}" for verdict, word in words.items() if verdicts[verdict])
    headline = f"Of {counted(len(checks), 'check')}: {tally}."
    if close := sum(check.crosses_limit and check.verdict == "pass" for check in checks):
        headline += f" The interval crosses the limit in {close:,} that passed."
    verdict: Verdict = "fail" if verdicts["fail"] else "inconclusive" if verdicts["inconclusive"] else "pass"
    exit_code = {"fail": BREACH, "inconclusive": INCONCLUSIVE, "pass": DONE}[verdict]
    if verdict == "inconclusive":
        could_be_chance = all(check.forgivable for check in checks if check.verdict == "inconclusive")
        if could_be_chance and settings.allow_inconclusive:
            exit_code, headline = DONE, f"{headline} --allow-inconclusive lets that through."
        else:
            last_resort = "pass --allow-inconclusive" if could_be_chance else "add a waiver"
            headline += f" Add rows, set --min-group-size, or {last_resort}."
    limits = [
        Limit(rule.metric, sign * rule.limit, rule.facet)
        for rule in rules
        for sign in {"": (1,), "abs": (-1, 1), "worse": ()}[rule.wrapper]
        if rule.group is None
    ]
    return Gate(verdict, exit_code, headline, tuple(checks), tuple(limits))
