"""The HTML page of a comparison, with the frontier of accuracy against the gap."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from biascheck.display import Unit, figure
from biascheck.render.axes import Axis, axis_for
from biascheck.render.candidates.publishing import for_page
from biascheck.render.candidates.sections import QUALITY_TITLES, sections
from biascheck.render.html import template
from biascheck.render.plots import path_through
from biascheck.results.candidate_wording import gap_noun, standing
from biascheck.results.candidates import Candidate, ComparisonResults
from biascheck.results.voice import capitalised

# A name takes about this much of the plot, in percent. One that would cover another is left to the dot's tooltip.
LABEL_WIDTH, LABEL_HEIGHT = 24, 6
LONGEST_LABEL = 32
# Where names would overlap, the first of these keeps its own.
KINDS = ("in-use", "best", "named", "swept")


class CandidateDot(NamedTuple):
    """`kind` is in-use, best, named or swept. `across` and `down` are from 0 to 100."""

    across: float
    down: float
    kind: str
    tooltip: str
    label: str

    @property
    def is_named_above(self) -> bool:
        """The best is often near the model in use, so their names go to opposite sides."""
        return self.kind != "best"

    @property
    def is_named_before(self) -> bool:
        return self.across > (LABEL_WIDTH if self.kind == "in-use" else 100 - LABEL_WIDTH)


class Frontier(NamedTuple):
    x: Axis
    y: Axis
    x_title: str
    y_title: str
    paths: dict[str, str]
    dots: Sequence[CandidateDot]


def page(results: ComparisonResults, is_embedded: bool) -> str:
    results = for_page(results)
    return template("comparison.html.j2").render(
        results=results, sections=list(sections(results, "html")), frontier=_frontier(results), is_embedded=is_embedded
    )


def _frontier(results: ComparisonResults) -> Frontier | None:
    """With no label, the selection rate stands in for the accuracy, and no line is drawn."""
    level = results.quality or "selection_rate"
    unit: Unit = "number" if level == "mae" else "share"
    is_ratio = results.gaps[0].parity == 1
    places = {
        one.name: (1 - one.worst.distance if is_ratio else one.worst.distance, getattr(one, level))
        for one in results.candidates
        if one.worst and math.isfinite(one.worst.distance + getattr(one, level))
    }
    if not places:
        return None
    gaps, heights = zip(*places.values(), strict=True)
    x = axis_for(gaps, "number", guides=[("parity", float(is_ratio))])
    least = [("limit", results.in_use.accuracy - results.tolerance)] if level == "accuracy" else []
    y = axis_for(heights, unit, guides=least)
    drawn = [candidate for candidate in results.candidates if candidate.name in places]
    corners = sorted(places[candidate.name] for candidate in drawn if candidate.on_frontier and results.quality)
    dots: list[CandidateDot] = []
    for candidate in sorted(drawn, key=lambda one: KINDS.index(_kind(results, one))):
        gap, height = places[candidate.name]
        tooltip = f"{candidate.name}: {figure(gap)}, {figure(height, unit)} ({standing(results, candidate)})"
        dot = CandidateDot(
            x.position_of(gap), round(100 - y.position_of(height), 1), _kind(results, candidate), tooltip, label=""
        )
        has_label = dot.kind != "swept" and not any(other.label and _overlap(dot, other) for other in dots)
        dots.append(dot._replace(label=_shortened(candidate.name)) if has_label else dot)
    return Frontier(
        x=x,
        y=y,
        x_title=f"Worst {gap_noun(results)}" + (": higher is more equal" if is_ratio else ", as a size: 0 is equal"),
        y_title=QUALITY_TITLES.get(level) or capitalised(results.words.positive),
        paths={"trail": path_through((x.position_of(gap), y.position_of(height)) for gap, height in corners)},
        # What is drawn last lies on top.
        dots=dots[::-1],
    )


def _kind(results: ComparisonResults, candidate: Candidate) -> str:
    if candidate.name == results.in_use.name:
        return "in-use"
    if candidate.name == results.best:
        return "best"
    return "swept" if candidate.is_swept else "named"


def _overlap(one: CandidateDot, other: CandidateDot) -> bool:
    """Whether their names would."""
    one_start, other_start = (dot.across - LABEL_WIDTH * dot.is_named_before for dot in (one, other))
    is_level = one.is_named_above == other.is_named_above and abs(one.down - other.down) < LABEL_HEIGHT
    return is_level and abs(one_start - other_start) < LABEL_WIDTH


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else f"…{name[-LONGEST_LABEL:]}"
