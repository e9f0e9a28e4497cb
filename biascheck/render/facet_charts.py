"""The charts of one facet in the HTML page. The caps here bound the page's size."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from biascheck.render.axes import Axis, axis_for
from biascheck.render.charts import Chart, ChartMaker, Row, change_axis, verdicts_of
from biascheck.render.choosing import SegmentChoice, groups_with_strata, ranked_groups, strata_to_show
from biascheck.results import Definition, Facet, Group, Results, Segment, Stratum

UNFOLDED_GROUPS = 15
MOST_DETAILED_GROUPS = 60
MOST_GROUPS = 500
MOST_SEGMENTS = 60
MOST_STRATA = 40
MOST_CHECKS = 200
# Shared by all facets, each of which still gets its unfolded groups.
MOST_READINGS = 3000
MOST_OVERVIEW_ROWS = 1000
MOST_SEGMENT_ROWS = 600


class ChartTable(NamedTuple):
    """`charts` are its columns: each has a point for each row."""

    rows: Sequence[Row]
    charts: Sequence[Chart]

    def part(self, start: int, stop: int | None = None) -> "ChartTable":
        return ChartTable(
            self.rows[start:stop], [chart._replace(points=chart.points[start:stop]) for chart in self.charts]
        )

    @property
    def sizes(self) -> Axis:
        return Axis(0, max([1, *(row.group.rows for row in self.rows)]))


class StrataTable(NamedTuple):
    group: Group
    strata: Sequence[Stratum]
    axis: Axis


class FacetCharts:
    def __init__(self, results: Results, facet_index: int) -> None:
        self._results, self._facet_index = results, facet_index
        self.facet: Facet = results.facets[facet_index]
        self._chart_maker = ChartMaker(results, self.facet.name, verdicts_of(results))
        self.is_ranked = len(self.facet.names) > UNFOLDED_GROUPS
        self.positions = self._positions(self._share(MOST_OVERVIEW_ROWS, MOST_GROUPS))
        self.rows = [Row(self.facet.groups[position]) for position in self.positions]
        readings = MOST_READINGS // max(len(results.definitions), 1)
        self.detailed = self.rows[: self._share(readings, MOST_DETAILED_GROUPS)]
        self.leading = [row.group for row in self.rows[:UNFOLDED_GROUPS]]

    def _share(self, budget: int, most: int) -> int:
        return max(UNFOLDED_GROUPS, min(budget // len(self._results.facets), most))

    def _positions(self, most: int) -> Sequence[int]:
        return ranked_groups(self._results, self.facet)[:most] if self.is_ranked else range(len(self.facet.names))

    @cached_property
    def main_metrics(self) -> list[Definition]:
        return self._results.trend_metrics() if self.rows else []

    @cached_property
    def overview(self) -> ChartTable:
        return self._table(self.rows)

    def _table(self, rows: Sequence[Row]) -> ChartTable:
        return ChartTable(rows, [self._chart_maker.chart(definition, rows) for definition in self.main_metrics])

    def questions(self) -> Iterator[tuple[str, list[Chart]]]:
        for question, definitions in self._results.by_question(self.rows[0].group.metrics).items():
            yield question, [self._chart_maker.chart(definition, self.detailed) for definition in definitions]

    @cached_property
    def unfolded_metrics(self) -> set[str]:
        """Those that the top of the page speaks of, and the first that unknown rows could move."""
        results, metrics = self._results, self.rows[0].group.metrics
        checks = results.gate.checks if results.gate else ()
        ruled = {check.metric for check in checks if check.facet == self.facet.name}
        named = [gap.metric for gap in results.summary.highlights if gap.facet == self.facet.name]
        movable = [id for id in metrics if any(row.group.metrics[id].unknown_range for row in self.detailed[:2])]
        return {*ruled, *named[:1], *movable[:1], *(metrics if len(metrics) <= 3 else ())}

    def changes(self) -> list[tuple[Definition, Axis]]:
        """The main metrics that the `--versus` model also has."""
        axes = []
        for definition in self.main_metrics:
            findings = [group.metrics[definition.id] for group in self.leading]
            if findings[0].change:
                axes.append((definition, change_axis(definition, findings)))
        return axes

    def strata(self) -> Iterator[StrataTable]:
        for group in groups_with_strata(self._results, self.facet, UNFOLDED_GROUPS):
            strata = [group.strata[position] for position in strata_to_show(group.strata, MOST_STRATA)]
            rates = (rate for stratum in strata for rate in (stratum.rate, stratum.reference_rate))
            yield StrataTable(group, strata, axis_for(rates, "share", bounds=(0, 1)))

    @cached_property
    def _segment_choice(self) -> SegmentChoice:
        return SegmentChoice(self._results, facet_index=self._facet_index, most=MOST_SEGMENTS)

    @property
    def segments(self) -> Sequence[Segment]:
        return self._segment_choice.segments

    def trends(self) -> list[ChartTable]:
        """A table for each of the worst groups, with a row for each segment. All share their scales."""
        most = max(2, min(MOST_SEGMENT_ROWS // len(self._results.facets) // len(self.segments), UNFOLDED_GROUPS))
        by_group: dict[str, list[Row]] = {name: [] for name in self._segment_choice.group_names(most)}
        for segment in self.segments:
            facet = segment.facets[self._facet_index]
            for position, name in enumerate(facet.names):
                if name in by_group:
                    by_group[name].append(Row(facet.groups[position], segment.name))
        whole, tables, start = self._table(list(chain(*by_group.values()))), [], 0
        for rows in filter(None, by_group.values()):
            tables.append(whole.part(start, start + len(rows)))
            start += len(rows)
        return tables


def overall_charts(results: Results) -> list[Chart]:
    chart_maker = ChartMaker(results, None, verdicts_of(results))
    return [chart_maker.overall(entry) for entry in results.definitions.values() if entry.id in results.overall]
