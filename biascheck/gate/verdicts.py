"""A verdict for each group, and the words for one that does not pass."""

import math
from collections.abc import Iterator

import numpy as np

from biascheck.arrays import Floats
from biascheck.display import counted, digits_apart, figure, level_text, p_text, span
from biascheck.gate.cases import Case
from biascheck.gate.evidence import Evidence
from biascheck.inference.significance import z_of
from biascheck.results import Check

# Asking for hardly more rows than there are would seem a slip.
LEAST_GROWTH = 1.2


def bare_check(case: Case, evidence: Evidence, group: int, p_value: float) -> Check:
    """A check with its figures, as one that passes."""
    measured, counts = case.measured, case.facet.counts
    value, (low, high) = float(evidence.value[group]), evidence.bounds[:, group].tolist()
    return Check(
        rule=str(case.rule),
        metric=case.rule.metric,
        segment=counts.scopes.name_of(group),
        facet=None if measured.metric.is_overall else counts.facet,
        group=None if measured.metric.is_overall else counts.names[group],
        class_name=case.class_name,
        verdict="pass",
        value=value,
        interval=(low, high) if math.isfinite(value) and low <= high and measured.estimate.interval_at else None,
        p_value=None if math.isnan(p_value) else p_value,
    )


def checks_of(case: Case, evidence: Evidence, corrected: Floats, tests: int, strict: bool) -> Iterator[Check]:
    """`corrected` has the p-values after the correction for all `tests` of the gate."""
    measured, is_skipped = case.measured, case.is_skipped
    for group in np.flatnonzero(case.is_named).tolist():
        check = bare_check(case, evidence, group, float(corrected[group]))
        if is_skipped[group]:
            why = "It is the reference." if measured.is_exempt[group] else "It is under the minimum size."
            yield check._replace(verdict="skipped", message=why)
        elif math.isnan(check.value):
            remedy = "Set --min-group-size, or waive it in the config file."
            yield check._replace(verdict="inconclusive", message=f"{_why_undefined(case, group)} {remedy}")
        elif not evidence.is_past[group]:
            is_sample = not case.facet.method.is_whole_population
            check = check._replace(crosses_limit=is_sample and bool(evidence.crosses_limit[group]))
            is_too_close = check.crosses_limit and strict
            yield _too_close(case, evidence, check, group) if is_too_close else check
        elif corrected[group] < measured.alpha or not case.needs_a_test:
            yield check._replace(verdict="fail", message=breach_message(case, evidence, check, group))
        else:
            yield _could_be_chance(case, evidence, check, group, tests)


def breach_message(case: Case, evidence: Evidence, check: Check, group: int) -> str:
    """Says what the test showed, which is mostly that there is a gap, not that it is past the limit."""
    if not case.needs_a_test:
        standing = "past the limit"
    elif evidence.movement and not evidence.movement.has_changed_sides[group]:
        standing = "past the limit, and too large a change to be chance"
    elif evidence.null == case.rule.limit and not evidence.movement:
        standing = "clearly past the limit"
    else:
        standing = "past the limit, and too far from parity to be chance"
    return _statement(case, evidence, check, group, standing)


def _too_close(case: Case, evidence: Evidence, check: Check, group: int) -> Check:
    rows = _rows_to_decide(case, evidence, check, group, case.rule.limit, case.measured.level)
    stated = _statement(case, evidence, check, group, "within the limit, but --strict needs its whole interval to be")
    return check._replace(verdict="inconclusive", rows_to_decide=rows, message=stated + _more_rows(case, group, rows))


def _could_be_chance(case: Case, evidence: Evidence, check: Check, group: int, tests: int) -> Check:
    rows = _rows_to_decide(case, evidence, check, group, evidence.null, z_of(case.measured.alpha / max(tests, 1)))
    chance = "" if check.p_value is None else f" ({p_text(check.p_value)}, allowing for {counted(tests, 'check')})"
    stated = _statement(case, evidence, check, group, f"past the limit, but that could be chance{chance}")
    message = stated + _more_rows(case, group, rows)
    return check._replace(verdict="inconclusive", forgivable=True, rows_to_decide=rows, message=message)


def _why_undefined(case: Case, group: int) -> str:
    if math.isnan(case.measured.value[group]):
        return case.measured.finding(group).reading
    return f"There is no earlier {case.rule.metric} to compare with: the group is new, or it was not finite."


def _statement(case: Case, evidence: Evidence, check: Check, group: int, standing: str) -> str:
    rule, movement = case.rule, evidence.movement
    extra = digits_apart(abs(check.value) if rule.wrapper == "abs" else check.value, rule.limit)
    level = level_text(case.facet.method.confidence)
    interval = f" ({level} interval {span(check.interval, extra=extra)})" if check.interval else ""
    value = figure(check.value, extra=extra)
    subject = f"{rule.metric} is {value}"
    if movement:
        partner = f" against {movement.partners[group]}" if movement.partners else ""
        distance = "a new gap, on the other side, of" if movement.has_changed_sides[group] else "farther from parity by"
        ends = f"from {figure(movement.before[group])} to {figure(movement.after[group])}"
        subject = f"{rule.metric}{partner} went {ends}, {distance} {value}"
    return f"{subject}{interval}: {standing}. {case.measured.finding(group).reading}"


def _rows_to_decide(case: Case, evidence: Evidence, check: Check, group: int, null: float, needed: float) -> int | None:
    """The group's size at which the same value would be `needed` standard errors from `null`."""
    p_value = evidence.p_values[group]
    reached = z_of(p_value) if null == evidence.null and 0 < p_value < 0.9 else _errors_from(null, case, check)
    if not reached > 1e-3:
        return None
    rows = case.facet.comparison.people[group] * max((needed / reached) ** 2, LEAST_GROWTH)
    step = 10 ** max(int(math.log10(rows)) - 1, 0)
    return int(math.ceil(rows / step) * step)


def _errors_from(null: float, case: Case, check: Check) -> float:
    """How many standard errors the value is from `null`, going by its interval."""
    if not check.interval:
        return 0
    null = math.copysign(null, check.value) if case.rule.wrapper == "abs" else null
    below, above = (abs(end - check.value) for end in check.interval)
    reach = above if null > check.value else below
    if not set(check.interval).isdisjoint(case.metric.range):
        # An interval that is cut off at the metric's range shows its width on the other side.
        reach = max(below, above)
    return case.measured.level * abs(null - check.value) / reach if reach else 0


def _more_rows(case: Case, group: int, rows: int | None) -> str:
    if rows is None:
        return ""
    times = rows / case.facet.comparison.people[group]
    decimals = 1 if times < 10 else 0
    return f" About {times:,.{decimals}f} times the data ({rows:,} rows in this group) would decide."
