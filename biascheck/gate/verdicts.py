"""A verdict for each group, and the words for one that does not pass."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.measured import Measured
from biascheck.display import counted, digits_apart, figure, level_text, p_text, span
from biascheck.gate.evidence import Evidence
from biascheck.metrics.significance import z_of
from biascheck.results import Check
from biascheck.settings.rules import Rule
from biascheck.sources.arrays import Floats, Ints, Mask


class Case(NamedTuple):
    """One rule on the chosen groups of one facet."""

    rule: Rule
    segment: str | None
    facet: FacetAnalysis
    groups: Ints
    is_skipped: Mask
    evidence: Evidence

    @property
    def measured(self) -> Measured:
        return self.facet.measured(self.rule.metric)


def checks_of(case: Case, corrected: Floats, tests: int) -> Iterator[Check]:
    rule, facet, evidence = case.rule, case.facet, case.evidence
    measured, settings = case.measured, facet.comparison.settings
    is_overall, text = measured.metric.is_overall, str(rule)
    for group, p_value in zip(case.groups.tolist(), corrected.tolist(), strict=True):
        name, member = (None, None) if is_overall else (facet.counts.facet, facet.counts.groups[group])
        value, (low, high) = float(evidence.value[group]), evidence.bounds[:, group].tolist()
        interval = (low, high) if math.isfinite(value) and low <= high and measured.estimate.bounds else None
        tested = None if math.isnan(p_value) else p_value
        check = Check(text, rule.metric, case.segment, name, member, "pass", value, interval, tested)
        if case.is_skipped[group]:
            why = "It is the reference." if measured.is_exempt[group] else "It is smaller than --min-group-size."
            yield check._replace(verdict="skipped", message=why)
        elif math.isnan(value):
            remedy = "Set --min-group-size, or waive it in the config file."
            yield check._replace(verdict="inconclusive", message=f"{_why_undefined(case, group)} {remedy}")
        elif not evidence.is_past[group]:
            check = check._replace(crosses_limit=bool(evidence.crosses[group]))
            yield _too_close(case, check, group) if check.crosses_limit and settings.strict else check
        elif p_value < measured.alpha or not measured.metric.has_test:
            yield check._replace(verdict="fail", message=_statement(case, check, group, _breach(case)))
        else:
            yield _could_be_chance(case, check, group, tests)


def _breach(case: Case) -> str:
    """Says what the test showed, which is mostly that there is a gap, not that it is past the limit."""
    if not case.measured.metric.has_test:
        return "past the limit"
    if case.rule.wrapper == "worse":
        return "past the limit, and too large a change to be chance"
    if case.evidence.null == case.rule.limit:
        return "clearly past the limit"
    return "past the limit, and too far from parity to be chance"


def _too_close(case: Case, check: Check, group: int) -> Check:
    rows = _rows_to_decide(case, check, group, case.rule.limit, case.measured.z)
    stated = _statement(case, check, group, "within the limit, but --strict needs its whole interval to be")
    return check._replace(verdict="inconclusive", rows_to_decide=rows, message=stated + _more_rows(case, group, rows))


def _could_be_chance(case: Case, check: Check, group: int, tests: int) -> Check:
    rows = _rows_to_decide(case, check, group, case.evidence.null, z_of(case.measured.alpha / max(tests, 1)))
    chance = "" if check.p_value is None else f" ({p_text(check.p_value)}, allowing for {counted(tests, 'check')})"
    stated = _statement(case, check, group, f"past the limit, but that could be chance{chance}")
    message = stated + _more_rows(case, group, rows)
    return check._replace(verdict="inconclusive", forgivable=True, rows_to_decide=rows, message=message)


def _why_undefined(case: Case, group: int) -> str:
    measured = case.measured
    if math.isnan(measured.value[group]):
        return measured.finding(group).reading
    return f"There is no earlier {case.rule.metric} to compare with: the group is new, or it was not finite."


def _statement(case: Case, check: Check, group: int, standing: str) -> str:
    rule, measured = case.rule, case.measured
    extra = digits_apart(abs(check.value) if rule.wrapper == "abs" else check.value, rule.limit)
    level = level_text(case.facet.comparison.settings.confidence)
    interval = f" ({level} interval {span(check.interval, extra=extra)})" if check.interval else ""
    subject = f"{rule.metric} is {figure(check.value, extra=extra)}"
    if case.evidence.before is not None:
        subject = (
            f"{rule.metric} went from {figure(case.evidence.before[group])} to {figure(measured.value[group])}, "
            f"farther from parity by {figure(check.value, extra=extra)}"
        )
    return f"{subject}{interval}: {standing}. {measured.finding(group).reading}"


def _rows_to_decide(case: Case, check: Check, group: int, null: float, needed: float) -> int | None:
    """The group's size at which the same value would be `needed` standard errors from `null`."""
    p_value, level = case.evidence.p_values[group], case.measured.z
    if null == case.evidence.null and 0 < p_value < 0.9:
        reached = z_of(p_value)
    elif check.interval:
        null = math.copysign(null, check.value) if case.rule.wrapper == "abs" else null
        # An interval that is cut off at the metric's range shows its width on the other side.
        reaches = [abs(end - check.value) for end in check.interval]
        is_cut = not set(check.interval).isdisjoint(case.measured.metric.range)
        reach = max(reaches) if is_cut else reaches[null > check.value]
        reached = level * abs(null - check.value) / reach if reach else 0
    else:
        return None
    if not reached > 1e-3:
        return None
    rows = case.facet.comparison.people[group] * max((needed / reached) ** 2, 1.2)
    step = 10 ** max(int(math.log10(rows)) - 1, 0)
    return int(math.ceil(rows / step) * step)


def _more_rows(case: Case, group: int, rows: int | None) -> str:
    if rows is None:
        return ""
    times = rows / case.facet.comparison.people[group]
    return f" About {times:,.{times < 10:d}f} times the data ({rows:,} rows in this group) would decide."
