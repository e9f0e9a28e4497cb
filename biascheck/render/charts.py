"""Findings laid out for the page: a chart for each metric, with a point for each group or segment."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from biascheck.display import Unit, bare_figure, digits_apart, figure, span
from biascheck.render.axes import Axis, GuideValue, Strip, axis_for
from biascheck.render.blanks import HIDDEN_WORD, is_hidden
from biascheck.render.marks import Mark, clear_mark, mark_of
from biascheck.render.sections.cells import extra_digits
from biascheck.results import Definition, Finding, Group, Highlight, Interval, Results, Subgroup, Verdict

# The gravest verdict that needs attention, by segment, facet, group and metric.
Verdicts = Mapping[tuple[str | None, str | None, str | None, str], Verdict]


class Row(NamedTuple):
    """A group, in the whole data set or in one segment."""

    group: Group
    segment: str | None = None


class Point(NamedTuple):
    """One finding, ready to draw. `unknown_reach` is where rows with an unknown facet could move it."""

    finding: Finding
    text: str
    interval: str
    mark: Mark
    strip: Strip | None
    verdict: Verdict | None
    unknown_reach: Interval | None


class Chart(NamedTuple):
    definition: Definition
    axis: Axis
    points: Sequence[Point]

    @property
    def clear_gaps(self) -> int:
        return sum(point.finding.significant for point in self.points)

    @property
    def is_tested(self) -> bool:
        return any(point.mark != "untested" for point in self.points)


def verdicts_of(results: Results) -> Verdicts:
    checks = results.gate.needing_attention() if results.gate else []
    checks = [check for check in checks if check.class_name is None]
    # Gravest last, so that it is the one that stays where two rules check one value.
    return {(check.segment, check.facet, check.group, check.metric): check.verdict for check in reversed(checks)}


def limits_of(results: Results, facet: str | None, metric: str) -> list[float]:
    limits = results.gate.limits if results.gate else ()
    return sorted({limit.value for limit in limits if limit.metric == metric and limit.facet in (None, facet)})


class ChartMaker:
    """Makes the charts of one facet or, with none, of all rows together."""

    def __init__(self, results: Results, facet: str | None, verdicts: Verdicts) -> None:
        self._results = results
        self._facet = facet
        self._verdicts = verdicts

    def chart(self, definition: Definition, rows: Sequence[Row]) -> Chart:
        findings = [row.group.metrics[definition.id] for row in rows]
        verdicts = [self._verdicts.get((row.segment, self._facet, row.group.name, definition.id)) for row in rows]
        return self._chart(definition, findings, verdicts)

    def overall(self, definition: Definition) -> Chart:
        verdict = self._verdicts.get((None, None, None, definition.id))
        return self._chart(definition, [self._results.overall[definition.id]], [verdict])

    def _chart(self, definition: Definition, findings: Sequence[Finding], verdicts: Iterable[Verdict | None]) -> Chart:
        limits = limits_of(self._results, self._facet, definition.id)
        axis = axis_for(
            values=(finding.value for finding in findings),
            unit=definition.unit,
            intervals=[ends for finding in findings for ends in (finding.interval, finding.unknown_range)],
            guides=[*self._yardstick(definition), *(("limit", limit) for limit in limits)],
            bounds=definition.range,
        )
        points = [
            Point(
                finding=finding,
                text=_value_text(finding, definition, limits),
                interval=span(finding.interval, definition.unit) if finding.interval else "",
                mark=mark_of(finding),
                strip=axis.strip(finding.value, finding.interval),
                verdict=verdict,
                unknown_reach=axis.stretch(finding.unknown_range),
            )
            for finding, verdict in zip(findings, verdicts, strict=True)
        ]
        return Chart(definition, axis, points)

    def _yardstick(self, definition: Definition) -> list[GuideValue]:
        """The line to read values against: parity or, for a group's own rate, the rate of all rows."""
        if definition.parity is not None:
            return [("parity", definition.parity)]
        if self._facet and definition.id in self._results.overall:
            return [("overall", self._results.overall[definition.id].value)]
        return []


def _value_text(finding: Finding, definition: Definition, limits: Sequence[float]) -> str:
    if is_hidden(finding):
        return HIDDEN_WORD
    # 0.7996 fails a limit of 0.8, so it must not be shown as 0.800.
    apart_from_limits = (digits_apart(finding.value, limit, definition.unit) for limit in limits)
    return figure(finding.value, definition.unit, max([extra_digits(finding, definition), *apart_from_limits]))


class Gap(NamedTuple):
    """One of the main gaps, ready to draw."""

    highlight: Highlight
    size: str
    unit: str
    axis: Axis
    strip: Strip | None

    @property
    def mark(self) -> Mark:
        return clear_mark(self.highlight.favours)


def gaps_of(highlights: Sequence[Highlight]) -> list[Gap]:
    """Each gap's size, on a scale from no gap that it shares with the others of its unit."""
    interval_ends: dict[Unit, list[float]] = {}
    for highlight in highlights:
        interval_ends.setdefault(highlight.unit, []).extend(map(abs, highlight.interval))
    axes = {unit: axis_for(ends, unit, guides=[("parity", 0)]) for unit, ends in interval_ends.items()}
    return [_gap(highlight, axes[highlight.unit]) for highlight in highlights]


def _gap(highlight: Highlight, axis: Axis) -> Gap:
    unit, size = highlight.unit, abs(highlight.gap)
    low, high = sorted(map(abs, highlight.interval))
    return Gap(
        highlight=highlight,
        size=bare_figure(size, unit),
        unit={"share": "points", "number": "in score"}.get(unit, "apart"),
        axis=axis,
        strip=axis.strip(size, (low, high)),
    )


def subgroup_axis(subgroups: Sequence[Subgroup]) -> Axis:
    values = (value for subgroup in subgroups for value in (subgroup.value, subgroup.rest))
    return axis_for(values, "share", (subgroup.interval for subgroup in subgroups), bounds=(0, 1))


def after(finding: Finding) -> float:
    """Where a change from the `--versus` model ends."""
    end = finding.change.before + finding.change.value if finding.change else math.nan
    return end if math.isfinite(end) else finding.value


def change_axis(definition: Definition, findings: Sequence[Finding]) -> Axis:
    values = (value for finding in findings if finding.change for value in (finding.change.before, after(finding)))
    guides = [] if definition.parity is None else [("parity", definition.parity)]
    return axis_for(values, definition.unit, guides=guides, bounds=definition.range)
