"""The steps from a group's raw gap to what the controls leave of it, for a table or a chart."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from biascheck.display import figure
from biascheck.render.choosing import ranked_groups, without_mirror_image
from biascheck.results import Facet, Group, Results
from biascheck.results.controls import Drivers

RAW, LEFT = "Raw gap", "Left unexplained"


class WaterfallBar(NamedTuple):
    """The bar starts at `left` and is `width` wide, in percent of the chart. `kind` is total, narrows or widens."""

    name: str
    text: str
    kind: str
    left: float
    width: float


class Waterfall(NamedTuple):
    """`zero` is where no gap lies, in percent of the chart."""

    group: Group
    steps: list[WaterfallBar]
    zero: float


def waterfalls(results: Results, facet: Facet, most: int) -> Iterator[Waterfall]:
    # One more than `most`, as the reference has no drivers.
    groups = (facet.groups[position] for position in ranked_groups(results, facet)[: most + 1])
    with_drivers = [group for group in groups if group.drivers and group.drivers.columns]
    for group in without_mirror_image(facet, with_drivers[:most]):
        assert group.drivers
        yield _waterfall(group, group.drivers, results.inputs.adjusts_rates)


def _waterfall(group: Group, drivers: Drivers, is_of_rates: bool) -> Waterfall:
    edges = list(accumulate([drivers.raw_gap, *(-driver.explained for driver in drivers.columns)]))
    low, high = min(0, *edges), max(0, *edges)

    def position(value: float) -> float:
        return round(100 * (value - low) / (high - low), 2) if high > low else 50

    def step(name: str, value: float, start: float, kind: str) -> WaterfallBar:
        text = f"{value * 100:+z.1f} points" if is_of_rates else "+" * (value > 0) + figure(value, "amount")
        left, right = sorted([position(start), position(start + value)])
        return WaterfallBar(name, text, kind, left, round(right - left, 2))

    steps = [
        step(driver.column, driver.explained, edge, "narrows" if driver.explained * drivers.raw_gap >= 0 else "widens")
        for driver, edge in zip(drivers.columns, edges[1:], strict=True)
    ]
    raw, left = step(RAW, drivers.raw_gap, 0, "total"), step(LEFT, drivers.unexplained, 0, "total")
    return Waterfall(group, [raw, *steps, left], zero=position(0))
