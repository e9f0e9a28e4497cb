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


class Tick(NamedTuple):
    at: float
    label: str


class Guide(NamedTuple):
    """A line across a chart, such as parity or a rule's limit."""

    kind: str
    at: float
    label: str


class Strip(NamedTuple):
    """A value and its interval on one line. `exits` are the edges, 0 or 100, past which the interval runs on."""

    at: float
    reach: Interval | None
    exits: tuple[int, ...]


class Axis(NamedTuple):
    low: float
    high: float
    ticks: tuple[Tick, ...] = ()
    guides: tuple[Guide, ...] = ()

    def at(self, value: float) -> float:
        return round(min(max((value - self.low) / (self.high - self.low), 0.0), 1.0) * 100, 1)

    def stretch(self, ends: Interval | None) -> Interval | None:
        if ends is None or math.isnan(ends[0]) or math.isnan(ends[1]):
            return None
        return self.at(ends[0]), self.at(ends[1])

    def strip(self, value: float, interval: Interval | None = None) -> Strip | None:
        """None for a value that is undefined or infinite: it is written, never drawn."""
        if not math.isfinite(value):
            return None
        exits: tuple[int, ...] = ()
        if interval and interval[0] < self.low:
            exits += (0,)
        if interval and interval[1] > self.high:
            exits += (100,)
        return Strip(self.at(value), self.stretch(interval), exits)


def axis_for(
    values: Iterable[float],
    unit: Unit,
    intervals: Iterable[Interval | None] = (),
    guides: Sequence[tuple[str, float]] = (),
    bounds: Interval = ANY_NUMBER,
) -> Axis:
    """A round scale that holds every value and guide, and as much of the intervals as leaves the values apart."""
    guides = [guide for guide in guides if math.isfinite(guide[1])]
    held = [value for value in values if abs(value) < FARTHEST] + [value for _, value in guides]
    if bounds[0] == 0 or not held:
        held.append(0)
    low, high = min(held), max(held)
    room = 1 if unit == "share" else max(high - low, 0.25)
    ends = [end for interval in intervals if interval for end in interval if math.isfinite(end)]
    low, high = max(min([low, *ends]), low - room), min(max([high, *ends]), high + room)
    if high - low <= abs(high) * 1e-9 + 1e-12:
        margin = max(abs(high) / 10, 1)
        low, high = max(low - margin, bounds[0]), min(high + margin, bounds[1])
    step, first, last = _round_steps(low, high)
    stride = 2 if last - first == MOST_STEPS and first % 2 == 0 else 1
    return _marked(Axis(first * step, last * step), [at * step for at in range(first, last + 1, stride)], guides, unit)


def axis_between(low: float, high: float, guides: Sequence[tuple[str, float]]) -> Axis:
    """A scale that ends where the data does, with round ticks inside it."""
    step, first, last = _round_steps(low, high)
    inside = [at * step for at in range(first, last + 1) if low <= at * step <= high]
    shown = [guide for guide in guides if low <= guide[1] <= high]
    return _marked(Axis(low, high), inside if inside[1:] else [low, high], shown, "number")


def _marked(scale: Axis, values: Sequence[float], guides: Sequence[tuple[str, float]], unit: Unit) -> Axis:
    ticks = (Tick(scale.at(value), _short(value, unit)) for value in values)
    lines = (Guide(kind, scale.at(value), _guide_label(kind, value, unit)) for kind, value in guides)
    return Axis(scale.low, scale.high, tuple(ticks), tuple(lines))


def _round_steps(low: float, high: float) -> tuple[float, int, int]:
    """The smallest round step that covers the range in few steps, and its first and last multiple."""
    power = 10.0 ** math.floor(math.log10((high - low) / MOST_STEPS))
    steps = (factor * power for factor in (1, 2, 2.5, 5, 10, 20))
    covers = ((step, math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)) for step in steps)
    return next(cover for cover in covers if cover[2] - cover[1] <= MOST_STEPS)


def _short(value: float, unit: Unit) -> str:
    return f"{value * 100:z.6g}%" if unit == "share" else f"{value:z,.9g}"


def _guide_label(kind: str, value: float, unit: Unit) -> str:
    return figure(value, unit) if kind == "overall" else _short(value, unit)
