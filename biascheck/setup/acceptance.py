"""What a new gate must accept, so that an unchanged model passes: today's breaches, and what could be one tomorrow."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from statistics import NormalDist
from typing import NamedTuple

from biascheck.display import counted, figure, span
from biascheck.results import Check, Decisions, Facet, Interval, Results
from biascheck.settings.rules import Rule, Waiver
from biascheck.setup.rules import RATIO, USUAL_MIN_GROUP_SIZE

# The names under which the gate checks people who are in no group of their own.
UNKNOWN_GROUP, SMALL_GROUPS = "(unknown)", "(small groups)"
# Added to each count, so that a rate of 0 has a logarithm.
PSEUDO_ROWS = 0.5


class Accepted(NamedTuple):
    """A waiver, and whether its group is past the limit today or only could be."""

    waiver: Waiver
    is_breach: bool


def checks_to_accept(results: Results, limits: Sequence[Rule]) -> list[Check]:
    """Of an audit that ran the limits alone. The gravest come first."""
    assert results.gate
    checks = [check for check in results.gate.needing_attention() if check.verdict != "waived"]
    checks += [check for check in results.gate.checks if check.is_close_pass]
    for rule in limits:
        if rule.metric.lower() == RATIO and rule.operator.startswith("<") and rule.group is None:
            facets = [facet for facet in results.facets if rule.facet in (None, facet.name)]
            checks += [check for facet in facets for check in _unlisted_close_passes(rule, facet, results)]
    # A check with no group says that nothing was checked, and its waiver would cover every group.
    return [check for check in checks if check.group is not None or check.metric in results.overall]


def accept(checks: Sequence[Check], twins: Mapping[Rule, Rule], results: Results, expires: date) -> list[Accepted]:
    """One waiver for each rule and group. It names no period, since later data has other periods."""
    original_of = {str(twin): rule._replace(metric=RATIO, facet=None, group=None) for twin, rule in twins.items()}
    accepted: dict[Waiver, Accepted] = {}
    for check in checks:
        rule = original_of.get(check.rule) or Rule.parse(check.added_for or check.rule)
        segment = None if results.inputs.period else check.segment
        covered = Waiver(
            reason="",
            expires=expires,
            rule=rule,
            facet=check.facet,
            group=check.group,
            segment=segment,
            class_name=check.class_name,
        )
        waiver = covered._replace(reason=_reason(check, results))
        accepted.setdefault(covered, Accepted(waiver, is_breach=check.verdict != "pass"))
    # A waiver that names no segment covers them all.
    return [
        entry
        for covered, entry in accepted.items()
        if covered.segment is None or covered._replace(segment=None) not in accepted
    ]


def _reason(check: Check, results: Results) -> str:
    if check.added_for and check.verdict == "inconclusive":
        return f"{check.subject}: {_cause(check, results)}"
    if math.isnan(check.value):
        if check.verdict == "pass":
            return f"{check.subject}: too little is known to say that these people are within the limit."
        return f"{check.subject}: {check.metric} cannot be worked out from the rows."
    standing = {
        "fail": "clearly past the limit",
        "inconclusive": "past the limit, though that could be chance",
        "pass": "within the limit, but could be past it",
    }[check.verdict]
    interval = f" ({span(check.interval)})" if check.interval else ""
    return f"{check.subject}: {check.metric} is {figure(check.value)}{interval}, {standing}."


def _cause(check: Check, results: Results) -> str:
    """Why the gate added a check."""
    facet = results.facet(check.facet or "")
    value = f"{check.metric} is {figure(check.value)}"
    if check.added_for and Rule.parse(check.added_for).operator[0] != Rule.parse(check.rule).operator[0]:
        return f"{value}, past the limit on the side that the rule does not watch."
    if check.group == UNKNOWN_GROUP:
        return f"{facet.name} is unknown in {counted(facet.unknown_rows, 'row')}. For those, {value}, past the limit."
    if check.group == SMALL_GROUPS:
        return f"for the groups under the minimum size together, {value}, past the limit."
    if check.group in facet.names and facet.group(check.group).small:
        return f"the group is under the minimum size, yet {value}, past the limit."
    return "many of its rows lack a decision or another value that the rule needs, which could hide a breach."


def _unlisted_close_passes(rule: Rule, facet: Facet, results: Results) -> Iterator[Check]:
    """The gate lists a check that it adds only once the gap is clear, which a later sample may well make it."""
    decided = [(group, group.decisions) for group in facet.groups if group.decisions and group.decisions.rows]
    small = {group.name: decisions for group, decisions in decided if group.small}
    others = [decisions for group, decisions in decided if not group.small]
    suspects = dict(small)
    if len(small) > 1:
        suspects[SMALL_GROUPS] = pooled(list(small.values()))
    if facet.unknown_decisions and facet.unknown_decisions.rows:
        suspects[UNKNOWN_GROUP] = facet.unknown_decisions
    for name, decisions in suspects.items():
        intervals = [interval for other in others for interval in _ratio_intervals(decisions, other, results)]
        # A handful of rows could be anywhere. A waiver would hide a gap in the hundreds who may come after them.
        is_handful = decisions.rows < USUAL_MIN_GROUP_SIZE
        if any(high < 1 if is_handful else low < rule.limit for low, high in intervals):
            yield Check(str(rule._replace(metric=RATIO)), RATIO, None, facet.name, name, verdict="pass")


def pooled(parts: Sequence[Decisions]) -> Decisions:
    rows = sum(part.rows for part in parts)
    return Decisions(
        rows=rows,
        missing_rows=sum(part.missing_rows for part in parts),
        rate=sum(part.rate * part.rows for part in parts) / rows,
        effective_rows=sum(part.effective_rows for part in parts),
    )


def log_rate(rate: float, rows: float) -> tuple[float, float]:
    """The logarithm of a rate, and its variance (Katz and others, 1978)."""
    hits, everyone = rate * rows + PSEUDO_ROWS, rows + 2 * PSEUDO_ROWS
    return math.log(hits / everyone), 1 / hits - 1 / everyone


def _ratio_intervals(group: Decisions, other: Decisions, results: Results) -> Iterator[Interval]:
    """Of the impact ratio between the two and, under --adverse, of the ratio of harms."""
    z = NormalDist().inv_cdf((1 + results.inputs.confidence) / 2)
    ratios = [((group.rate, group.effective_rows), (other.rate, other.effective_rows))]
    if results.inputs.adverse:
        of_harms = ratios[0][::-1]
        ratios = [of_harms, ((1 - group.rate, group.effective_rows), (1 - other.rate, other.effective_rows))]
    for top, bottom in ratios:
        (log_top, top_variance), (log_bottom, bottom_variance) = log_rate(*top), log_rate(*bottom)
        reach = z * math.sqrt(top_variance + bottom_variance)
        yield math.exp(log_top - log_bottom - reach), math.exp(log_top - log_bottom + reach)
