"""An intersection's groups on a grid, shaded by one metric."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from biascheck.render.charts import Point
from biascheck.render.sections import FacetSection
from biascheck.results import Definition

MOST_ROWS = 25
MOST_COLUMNS = 10


class Tile(NamedTuple):
    """`shade` runs from 0 to 1. A value that rests on few rows has none, or noise would draw the eye."""

    point: Point
    shade: float


class HeatMap(NamedTuple):
    definition: Definition
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Tile | None]]]
    is_partial: bool


def heat_maps(section: FacetSection) -> Iterator[HeatMap]:
    """None if the overview leaves groups out: they would look like combinations that have no rows."""
    if len(section.rows) < len(section.facet.names):
        return
    parts = [row.group.parts for row in section.rows]
    # The column with the fewest values runs across, where there is least room.
    across = min(range(len(section.facet.columns)), key=lambda at: len({own[at] for own in parts}))
    cells = [(" + ".join(own[:across] + own[across + 1 :]), own[across]) for own in parts]
    in_own_order = [cell for _, cell in sorted(zip(section.places, cells, strict=True))]
    rows, columns = (
        _first([cell[side] for cell in cells], most, [cell[side] for cell in in_own_order])
        for side, most in enumerate((MOST_ROWS, MOST_COLUMNS))
    )
    is_partial = sum(row in rows and column in columns for row, column in cells) < len(section.facet.names)
    for chart in section.overview.charts:
        tiles = dict(zip(cells, _tiles(chart.points, chart.definition.parity), strict=True))
        grid = [(row, [tiles.get((row, column)) for column in columns]) for row in rows]
        yield HeatMap(chart.definition, columns, grid, is_partial)


def _first(names: Sequence[str], most: int, order: Sequence[str]) -> list[str]:
    kept = list(dict.fromkeys(names))[:most]
    return [name for name in dict.fromkeys(order) if name in kept]


def _tiles(points: Sequence[Point], parity: float | None) -> list[Tile]:
    values = [0 if point.finding.few_rows else abs(point.finding.value - (parity or 0)) for point in points]
    # The floor keeps slight gaps pale even where they are the largest.
    strongest = max([0.25 if parity is None else 0.5, *filter(math.isfinite, values)])
    shades = (round(value / strongest, 2) if math.isfinite(value) else 0 for value in values)
    return list(map(Tile, points, shades))
