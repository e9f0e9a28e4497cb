"""An intersection's groups on a grid, shaded by one metric."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from biascheck.render.charts import Point
from biascheck.render.facet_charts import FacetCharts
from biascheck.results import Definition

MOST_ROWS = 25
MOST_COLUMNS = 10
# The least that gets the full shade, which keeps slight values pale even where they are the largest.
FULL_SHADE_RATE = 0.25
FULL_SHADE_DISTANCE_FROM_PARITY = 0.5


class Tile(NamedTuple):
    """`shade` runs from 0 to 1. A value that rests on few rows has none, or noise would draw the eye."""

    point: Point
    shade: float


class HeatMap(NamedTuple):
    definition: Definition
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Tile | None]]]
    is_partial: bool


class GridPlace(NamedTuple):
    row: str
    column: str


def heat_maps(facet_charts: FacetCharts) -> Iterator[HeatMap]:
    """None if the overview leaves groups out: they would look like combinations that have no rows."""
    if len(facet_charts.rows) < len(facet_charts.facet.names):
        return
    ranked = _grid_places([row.group.parts for row in facet_charts.rows])
    in_facet_order = [place for _, place in sorted(zip(facet_charts.positions, ranked, strict=True))]
    rows = _headings(
        ranked=[place.row for place in ranked], in_order=[place.row for place in in_facet_order], most=MOST_ROWS
    )
    columns = _headings(
        ranked=[place.column for place in ranked],
        in_order=[place.column for place in in_facet_order],
        most=MOST_COLUMNS,
    )
    is_partial = not all(place.row in rows and place.column in columns for place in ranked)
    for chart in facet_charts.overview.charts:
        tiles = dict(zip(ranked, _tiles(chart.points, chart.definition.parity), strict=True))
        grid = [(row, [tiles.get(GridPlace(row, column)) for column in columns]) for row in rows]
        yield HeatMap(definition=chart.definition, columns=columns, rows=grid, is_partial=is_partial)


def _grid_places(parts_of_groups: Sequence[tuple[str, ...]]) -> list[GridPlace]:
    """The facet's column with the fewest values runs across, where there is least room. The others run down."""
    value_counts = [len(set(values)) for values in zip(*parts_of_groups, strict=True)]
    across = value_counts.index(min(value_counts))
    return [
        GridPlace(row=" + ".join(parts[:across] + parts[across + 1 :]), column=parts[across])
        for parts in parts_of_groups
    ]


def _headings(ranked: Sequence[str], in_order: Sequence[str], most: int) -> list[str]:
    """The first `most` different names in rank, put back in their usual order."""
    kept = list(dict.fromkeys(ranked))[:most]
    return [name for name in dict.fromkeys(in_order) if name in kept]


def _tiles(points: Sequence[Point], parity: float | None) -> list[Tile]:
    strengths = [_strength(point, parity) for point in points]
    floor = FULL_SHADE_RATE if parity is None else FULL_SHADE_DISTANCE_FROM_PARITY
    strongest = max([floor, *strengths])
    return [
        Tile(point=point, shade=round(strength / strongest, 2))
        for point, strength in zip(points, strengths, strict=True)
    ]


def _strength(point: Point, parity: float | None) -> float:
    if point.finding.few_rows or not math.isfinite(point.finding.value):
        return 0
    return abs(point.finding.value - (parity or 0))
