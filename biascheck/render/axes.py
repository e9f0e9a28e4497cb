"""Where numbers fall on a chart. Positions are percentages, so a chart takes any width and its text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from biascheck.display import Unit, figure
from biascheck.results import Interval

ANY_NUMBER = (-math.inf, math.inf)
MOST_STEPS = 4
# Beyond this, the length of an axis could overflow.
FARTHEST = 1e300
# A step between ticks is one of these times a power of ten.
ROUND_FACTORS = (1, 2, 2.5, 5, 10, 20)
# How far intervals may always stretch an axis of plain numbers beyond its values.
LEAST_ROOM = 0.25
# Numbers this close differ by rounding alone.
RELATIVE_SLACK = 1e-9
ABSOLUTE_SLACK = 1e-12
# A line to draw, as its kind ("parity", "limit", "overall" or "threshold") and its value.
GuideValue = tuple[str, float]


class Tick(NamedTuple):
    position: float
    label: str


class Guide(NamedTuple):
    """A line across a chart, such as parity or a rule's limit."""

    kind: str
    position: float
    label: str


class Strip(NamedTuple):
    """A value and its interval on one line. `exits` are the edges, 0 or 100, past which the interval runs on."""

    position: float
    reach: Interval | None
    exits: tuple[int, ...]


class Axis(NamedTuple):
    low: float
    high: float
    ticks: tuple[Tick, ...] = ()
    guides: tuple[Guide, ...] = ()

    def position_of(self, value: float) -> float:
        """The value's position from 0 to 100. One beyond the axis is put at its edge."""
        fraction = (value - self.low) / (self.high - self.low)
        return round(min(max(fraction, 0.0), 1.0) * 100, 1)

    def stretch(self, ends: Interval | None) -> Interval | None:
        if ends is None or math.isnan(ends[0]) or math.isnan(ends[1]):
            return None
        return self.position_of(ends[0]), self.position_of(ends[1])

    def strip(self, value: float, interval: Interval | None = None) -> Strip | None:
        """None for a value that is undefined or infinite: it is written, never drawn."""
        if not math.isfinite(value):
            return None
        exits: tuple[int, ...] = ()
        if interval and interval[0] < self.low:
            exits += (0,)
        if interval and interval[1] > self.high:
            exits += (100,)
        return Strip(self.position_of(value), self.stretch(interval), exits)


def axis_for(
    values: Iterable[float],
    unit: Unit,
    intervals: Iterable[Interval | None] = (),
    guides: Sequence[GuideValue] = (),
    bounds: Interval = ANY_NUMBER,
) -> Axis:
    """A round scale that holds every value and guide, and as much of the intervals as leaves the values apart."""
    guides = [(kind, value) for kind, value in guides if math.isfinite(value)]
    must_fit = [value for value in values if abs(value) < FARTHEST] + [value for _, value in guides]
    lowest_possible, _ = bounds
    if lowest_possible == 0 or not must_fit:
        must_fit.append(0)
    low, high = _widened_for_intervals(min(must_fit), max(must_fit), intervals, unit)
    low, high = _with_some_length(low, high, bounds)
    step, first, last = _round_steps(low, high)
    # Five labels would crowd a narrow chart, so every other one goes where that keeps zero among them.
    stride = 2 if last - first == MOST_STEPS and first % 2 == 0 else 1
    tick_values = [multiple * step for multiple in range(first, last + 1, stride)]
    return _marked(Axis(low=first * step, high=last * step), tick_values, guides, unit)


def _widened_for_intervals(low: float, high: float, intervals: Iterable[Interval | None], unit: Unit) -> Interval:
    """One very wide interval must not squeeze all the values into a point."""
    room = 1 if unit == "share" else max(high - low, LEAST_ROOM)
    ends = [end for interval in intervals if interval for end in interval if math.isfinite(end)]
    lowest_end, highest_end = min([low, *ends]), max([high, *ends])
    return max(lowest_end, low - room), min(highest_end, high + room)


def _with_some_length(low: float, high: float, bounds: Interval) -> Interval:
    if high - low > abs(high) * RELATIVE_SLACK + ABSOLUTE_SLACK:
        return low, high
    margin = max(abs(high) / 10, 1)
    lowest_possible, highest_possible = bounds
    return max(low - margin, lowest_possible), min(high + margin, highest_possible)


def axis_between(low: float, high: float, guides: Sequence[GuideValue]) -> Axis:
    """A scale that ends where the data does, with round ticks inside it."""
    step, first, last = _round_steps(low, high)
    tick_values = [multiple * step for multiple in range(first, last + 1) if low <= multiple * step <= high]
    if len(tick_values) < 2:
        tick_values = [low, high]
    guides_inside = [(kind, value) for kind, value in guides if low <= value <= high]
    return _marked(Axis(low, high), tick_values, guides_inside, unit="number")


def _marked(scale: Axis, tick_values: Sequence[float], guides: Sequence[GuideValue], unit: Unit) -> Axis:
    ticks = (Tick(position=scale.position_of(value), label=_tick_label(value, unit)) for value in tick_values)
    lines = (
        Guide(kind=kind, position=scale.position_of(value), label=_guide_label(kind, value, unit))
        for kind, value in guides
    )
    return scale._replace(ticks=tuple(ticks), guides=tuple(lines))


def _round_steps(low: float, high: float) -> tuple[float, int, int]:
    """The smallest round step that covers the range in few steps, and its first and last multiple."""
    power_of_ten = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
    for factor in ROUND_FACTORS:
        step = factor * power_of_ten
        first = math.floor(low / step + RELATIVE_SLACK)
        last = math.ceil(high / step - RELATIVE_SLACK)
        if last - first <= MOST_STEPS:
            break
    return step, first, last


def _tick_label(value: float, unit: Unit) -> str:
    return f"{value * 100:z.6g}%" if unit == "share" else f"{value:z,.9g}"


def _guide_label(kind: str, value: float, unit: Unit) -> str:
    return figure(value, unit) if kind == "overall" else _tick_label(value, unit)
