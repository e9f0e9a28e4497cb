"""Which groups, segments and strata the page shows, and in what order. The caps here bound its size."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from biascheck.render.axes import Axis, axis_for
from biascheck.render.charts import Chart, Charter, Row, change_axis, verdicts_of
from biascheck.results import Check, Definition, Facet, Gate, Group, Results, Segment, Stratum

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


class Table(NamedTuple):
    """`charts` are its columns: each has a point for each row."""

    rows: Sequence[Row]
    charts: Sequence[Chart]

    def part(self, start: int, stop: int | None = None) -> "Table":
        return Table(self.rows[start:stop], [own._replace(points=own.points[start:stop]) for own in self.charts])

    @property
    def sizes(self) -> Axis:
        return Axis(0, max([1, *(row.group.rows for row in self.rows)]))


class StrataTable(NamedTuple):
    group: Group
    strata: Sequence[Stratum]
    axis: Axis


class FacetSection:
    def __init__(self, results: Results, at: int) -> None:
        self._results, self._at = results, at
        self.facet: Facet = results.facets[at]
        self.anchor = f"facet-{at + 1}"
        self._verdicts = verdicts_of(results)
        self._charter = Charter(results, self.facet.name, self._verdicts)
        self.is_ranked = len(self.facet.names) > UNFOLDED_GROUPS
        self.places = self._places(self._share(MOST_OVERVIEW_ROWS, MOST_GROUPS))
        self.rows = [Row(self.facet.groups[place]) for place in self.places]
        readings = MOST_READINGS // max(len(results.definitions), 1)
        self.detailed = self.rows[: self._share(readings, MOST_DETAILED_GROUPS)]
        self.leading = [row.group for row in self.rows[:UNFOLDED_GROUPS]]

    def _share(self, budget: int, most: int) -> int:
        return max(UNFOLDED_GROUPS, min(budget // len(self._results.facets), most))

    def _places(self, most: int) -> Sequence[int]:
        return list(islice(self._ranking, most)) if self.is_ranked else range(len(self.facet.names))

    @cached_property
    def _ranking(self) -> list[int]:
        """Worst first, but a group that the top of the page names must not be lost among those left out."""
        facet, results = self.facet, self._results
        failed = {key[2] for key, verdict in self._verdicts.items() if key[1] == facet.name and verdict == "fail"}
        named = {found.group for found in results.summary.highlights if found.facet == facet.name}
        return sorted(facet.worst_first, key=lambda at: (facet.names[at] not in named, facet.names[at] not in failed))

    @cached_property
    def main_metrics(self) -> list[Definition]:
        return self._results.trend_metrics() if self.rows else []

    @cached_property
    def overview(self) -> Table:
        return self._table(self.rows)

    def _table(self, rows: Sequence[Row]) -> Table:
        return Table(rows, [self._charter.chart(definition, rows) for definition in self.main_metrics])

    def questions(self) -> Iterator[tuple[str, list[Chart]]]:
        for question, definitions in self._results.by_question(self.rows[0].group.metrics).items():
            yield question, [self._charter.chart(definition, self.detailed) for definition in definitions]

    @cached_property
    def unfolded_metrics(self) -> set[str]:
        """Those that the top of the page speaks of, and the first that unknown rows could move."""
        results, metrics = self._results, self.rows[0].group.metrics
        checks = results.gate.checks if results.gate else ()
        ruled = {check.metric for check in checks if check.facet == self.facet.name}
        named = [found.metric for found in results.summary.highlights if found.facet == self.facet.name]
        movable = [id for id in metrics if any(row.group.metrics[id].unknown_range for row in self.detailed[:2])]
        return {*ruled, *named[:1], *movable[:1], *(metrics if len(metrics) <= 3 else ())}

    def changes(self) -> list[tuple[Definition, Axis]]:
        """The main metrics that the `--versus` model also has."""
        columns = [(own, [group.metrics[own.id] for group in self.leading]) for own in self.main_metrics]
        return [(own, change_axis(own, findings)) for own, findings in columns if findings[0].change]

    def strata(self) -> Iterator[StrataTable]:
        # Of two groups, the second's table is the first's mirror.
        is_mirrored = len(self.facet.names) == 2 and not any(group.is_reference for group in self.leading)
        for group in (self.facet.groups[at] for at in self._ranking[: 1 if is_mirrored else UNFOLDED_GROUPS]):
            largest = {own.name for own in sorted(group.strata, key=lambda own: -own.rows)[:MOST_STRATA]}
            if strata := [own for own in group.strata if own.name in largest and not group.is_reference]:
                rates = (rate for own in strata for rate in (own.rate, own.reference_rate))
                yield StrataTable(group, strata, axis_for(rates, "share", bounds=(0, 1)))

    @cached_property
    def segments(self) -> Sequence[Segment]:
        """All or, of too many, the latest periods; of other segments, those that the top names and the largest."""
        results = self._results
        if results.inputs.period:
            return results.segments[-MOST_SEGMENTS:]
        named = {found.segment for found in results.summary.highlights}
        failed = {key[0] for key, verdict in self._verdicts.items() if verdict == "fail"}
        ranked = sorted(results.segments, key=lambda own: (own.name not in named, own.name not in failed, -own.rows))
        kept = {own.name for own in ranked[:MOST_SEGMENTS]}
        return [own for own in results.segments if own.name in kept]

    def trends(self) -> list[Table]:
        """A table for each of the worst groups, with a row for each segment. All share their scales."""
        most = max(2, min(MOST_SEGMENT_ROWS // len(self._results.facets) // len(self.segments), UNFOLDED_GROUPS))
        by_group: dict[str, list[Row]] = {self.facet.names[at]: [] for at in self._ranking[:most]}
        for segment in self.segments:
            facet = segment.facets[self._at]
            for at, name in enumerate(facet.names):
                if name in by_group:
                    by_group[name].append(Row(facet.groups[at], segment.name))
        whole, tables, start = self._table(list(chain(*by_group.values()))), [], 0
        for rows in filter(None, by_group.values()):
            tables.append(whole.part(start, start + len(rows)))
            start += len(rows)
        return tables


def ranked_checks(gate: Gate) -> list[Check]:
    others = (check for check in gate.checks if check.verdict in ("pass", "skipped"))
    calm = sorted(others, key=lambda check: (check.verdict == "skipped", not check.crosses_limit))
    return [*gate.needing_attention(), *calm][:MOST_CHECKS]


def overall_charts(results: Results) -> list[Chart]:
    charter = Charter(results, None, verdicts_of(results))
    return [charter.overall(own) for id, own in results.definitions.items() if id in results.overall]
