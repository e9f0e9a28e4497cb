"""What one rule sees in one facet: each group's value, interval and test."""

from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.measured import Measured, quietly
from biascheck.display import ABSOLUTE_ROUNDING, RELATIVE_ROUNDING
from biascheck.gate.baseline import Baseline
from biascheck.metrics.estimate import Estimate, difference, distance, normal
from biascheck.metrics.metric import Metric
from biascheck.settings.rules import Rule
from biascheck.settings.values import COMPARE
from biascheck.sources.arrays import Floats, Mask


class Evidence(NamedTuple):
    """`value` and `bounds` are as shown: signed under abs(), and the worsening under worse()."""

    value: Floats
    bounds: Floats
    p_values: Floats
    is_past: Mask
    crosses: Mask
    # What the test takes the value to be, if nothing is wrong.
    null: float
    before: Floats | None = None


def is_past(rule: Rule, value: Floats | float) -> Mask:
    # 0.6 / 0.75 is 0.7999999999999999, and must count as four fifths.
    is_at_limit = np.isclose(value, rule.limit, rtol=RELATIVE_ROUNDING, atol=ABSOLUTE_ROUNDING)
    snapped = np.where(is_at_limit, rule.limit, value)
    return np.asarray(COMPARE[rule.operator](snapped, rule.limit))


@quietly
def gather(rule: Rule, segment: str | None, facet: FacetAnalysis, baseline: Baseline | None) -> Evidence:
    measured = facet.measured(rule.metric)
    metric, estimate = measured.metric, measured.estimate._replace(value=measured.value)
    if rule.wrapper == "worse":
        stored = baseline.estimate(metric, segment, facet) if baseline else None
        worsening, change, before = _worsening(measured, stored)
        bounds = np.array(worsening.at(measured.z))
        p_values = change.p_values(0) if metric.has_test else measured.p_values
        return Evidence(
            value=worsening.value,
            bounds=bounds,
            p_values=p_values,
            is_past=is_past(rule, worsening.value),
            crosses=~(bounds[1] <= rule.limit),
            null=0,
            before=before,
        )
    judged, ends = estimate, measured.bounds
    if rule.wrapper == "abs":
        judged = distance(estimate, 0)
        ends = np.array(judged.at(measured.z)) if judged.bounds else ends
    # Where there is no parity, or the rule forbids parity itself, only the limit can be tested against.
    from_limit = metric.parity is None or is_past(rule, metric.parity)
    p_values = measured.p_values
    if metric.has_test and from_limit:
        by_rate = judged.test_limit if metric.parity is None else None
        p_values = by_rate(rule.limit) if by_rate else judged.p_from_interval(rule.limit)
    elif metric.ignores_reference and judged.test_limit:
        p_values = judged.test_limit(rule.limit)
    crosses = np.logical_or(*(is_past(rule, ends) | (np.isnan(ends) & metric.has_test)))
    null = rule.limit if from_limit or metric.parity is None else metric.parity
    return Evidence(
        value=measured.value,
        bounds=measured.bounds,
        p_values=p_values,
        is_past=is_past(rule, judged.value),
        crosses=crosses,
        null=null,
    )


def _from_parity(metric: Metric, estimate: Estimate) -> Estimate:
    if metric.is_ratio:
        return distance(estimate, 1, lambda ratio: 1 - np.minimum(ratio, 1 / ratio))
    return distance(estimate, 0)


def _worsening(measured: Measured, stored: Estimate | None) -> tuple[Estimate, Estimate, Floats]:
    """How much farther from parity the metric is than before, its signed change, and what it was."""
    metric = measured.metric
    if stored:
        now = measured.estimate._replace(value=measured.value)
        now = now if now.bounds else normal(now.value, np.zeros(len(now.value)))
        return (
            difference(_from_parity(metric, now), _from_parity(metric, stored)),
            difference(now, stored),
            stored.value,
        )
    paired = measured.paired
    assert paired and measured.change
    after, before = (_from_parity(metric, Estimate(value)).value for value in (paired.after, paired.before))
    slopes = [
        np.where(value > 1, 1 / value**2, -1) if metric.is_ratio else np.where(value < 0, -1.0, 1.0)
        for value in (paired.after, paired.before)
    ]
    # At parity itself, the side is the one that the metric moved to.
    slopes[1] = np.where(before < ABSOLUTE_ROUNDING, np.sign(slopes[0]), slopes[1])
    return normal(after - before, paired.error(*slopes)), measured.change, paired.before
