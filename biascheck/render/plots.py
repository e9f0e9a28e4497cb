"""Small plots on two axes: a metric over time, and a group's scores."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from biascheck.render.axes import Axis, Tick, axis_between, axis_for
from biascheck.render.charts import Point, Row
from biascheck.results import FEW_ROWS, AmountProfile, Group, Results, ScoreProfile, Segment

SHARES = axis_for((0, 1), "share")
RATES_BY_THRESHOLD = ("selection_rate", "fpr", "fnr")
DIAGONAL = "M0 100 100 0"
# Across and up, each from 0 to 100. A position with no height is a break in a line.
Position = tuple[float, float | None]


class CalibrationDot(NamedTuple):
    across: float
    up: float
    has_few_rows: bool


class Plot(NamedTuple):
    """`paths` holds SVG path data by the name of its series, in a square of 100 with y downward."""

    x: Axis
    y: Axis
    paths: Mapping[str, str]
    dots: Sequence[CalibrationDot] = ()


class ScorePlots(NamedTuple):
    group: Group
    spread: Plot
    rates: Plot
    impact: Plot
    calibration: Plot | None


def path_through(positions: Iterable[Position]) -> str:
    """SVG path data for a line through the positions, broken wherever one has no height."""
    pieces = []
    for _, run in groupby(positions, key=_is_break):
        corners = [f"{across:g} {100 - up:.4g}" for across, up in run if up is not None]
        if corners:
            # The empty step, h0, makes a lone point show as a dot.
            pieces.append(f"M{' '.join(corners)}h0")
    return "".join(pieces)


def _is_break(position: Position) -> bool:
    _, up = position
    return up is None


def curve(x: Axis, y: Axis, points: Iterable[tuple[float, float]]) -> str:
    return path_through(
        (x.position_of(across), y.position_of(up) if math.isfinite(up) else None) for across, up in points
    )


def time_axis(segments: Sequence[Segment]) -> Axis:
    """Period number n is at the value n. Only the first and the last are labelled."""
    first = segments[0].name or ""
    last = segments[-1].name or ""
    ticks = (
        (Tick(position=0, label=first), Tick(position=100, label=last))
        if len(segments) > 1
        else (Tick(position=50, label=first),)
    )
    return Axis(low=-0.5, high=len(segments) - 0.5, ticks=ticks)


def places_in_time(segments: Sequence[Segment], rows: Sequence[Row]) -> list[float]:
    axis, order = time_axis(segments), _period_numbers(segments)
    return [axis.position_of(order[row.segment]) for row in rows]


def _period_numbers(segments: Sequence[Segment]) -> dict[str | None, int]:
    return {segment.name: number for number, segment in enumerate(segments)}


def trail(segments: Sequence[Segment], rows: Sequence[Row], places: Sequence[float], points: Sequence[Point]) -> str:
    """The line through a group's periods. `segments` are all periods: the line breaks where one is not shown."""
    order = _period_numbers(segments)
    positions: list[Position] = []
    previous_index = -1
    for row, place, point in zip(rows, places, points, strict=True):
        if order[row.segment] != previous_index + 1:
            positions.append((place, None))
        positions.append((place, point.strip.position if point.strip else None))
        previous_index = order[row.segment]
    return path_through(positions)


def score_plots(results: Results, groups: Sequence[Group], limits: Sequence[float]) -> Iterator[ScorePlots]:
    """All groups share their scales, so that their shapes can be compared."""
    profiles = [(group, group.scores) for group in groups if group.scores]
    if not profiles:
        return
    _, first_profile = profiles[0]
    cutoff = results.inputs.cutoff
    guides = [] if cutoff is None else [("threshold", cutoff)]
    scores = axis_between(low=first_profile.edges[0], high=first_profile.edges[-1], guides=guides)
    heights = axis_for((share for _, profile in profiles for share in profile.shares), "share", bounds=(0, 1))
    ratios = axis_for((0, 1), "number", guides=[("limit", limit) for limit in limits])
    for group, profile in profiles:
        rates = {
            rate: curve(scores, SHARES, ((point.threshold, getattr(point, rate)) for point in profile.thresholds))
            for rate in RATES_BY_THRESHOLD
        }
        impact = curve(scores, ratios, ((point.threshold, point.impact_ratio) for point in profile.thresholds))
        yield ScorePlots(
            group=group,
            spread=Plot(x=scores, y=heights, paths={"area": histogram(scores, heights, profile)}),
            rates=Plot(x=scores, y=SHARES, paths=rates),
            impact=Plot(x=scores, y=ratios, paths={"line": impact}),
            calibration=_calibration(profile, results.hide_under) if profile.calibration else None,
        )


def histogram(x: Axis, y: Axis, profile: ScoreProfile | AmountProfile) -> str:
    """The outline of the bars: up or down to each bin's share (V), then across to its end (H)."""
    bins = zip(profile.shares, profile.edges[1:], strict=True)
    steps = "".join(f"V{100 - y.position_of(share):.4g}H{x.position_of(end):g}" for share, end in bins)
    return f"M{x.position_of(profile.edges[0]):g} 100{steps}V100z"


def _calibration(profile: ScoreProfile, hide_under: int) -> Plot:
    """The dot of a single row would give that person's score and label."""
    points = [point for point in profile.calibration if math.isfinite(point.mean_score + point.base_rate)]
    points = [point for point in points if point.rows >= hide_under]
    line = curve(SHARES, SHARES, ((point.mean_score, point.base_rate) for point in points))
    dots = [
        CalibrationDot(
            across=SHARES.position_of(point.mean_score),
            up=SHARES.position_of(point.base_rate),
            has_few_rows=point.rows < FEW_ROWS,
        )
        for point in points
    ]
    return Plot(x=SHARES, y=SHARES, paths={"diagonal": DIAGONAL, "line": line}, dots=dots)
