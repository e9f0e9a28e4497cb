"""The page's charts for amounts and for several classes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from biascheck.render.axes import axis_between, axis_for
from biascheck.render.plots import Plot, curve, histogram
from biascheck.results import Group, Results

MOST_CLASSES_MAPPED = 15


class AmountPlots(NamedTuple):
    group: Group
    spread: Plot
    errors: Plot | None


class ClassTile(NamedTuple):
    """`share` is of the people with that label."""

    people: int
    share: float


class ClassMap(NamedTuple):
    """`rows` has a label's tiles, one for each predicted class. A tile that is hidden is None."""

    group: Group
    rows: Sequence[tuple[str, Sequence[ClassTile | None]]]


def amount_plots(groups: Sequence[Group]) -> Iterator[AmountPlots]:
    """All groups share their scales, so that their shapes can be compared."""
    profiles = [(group, group.amounts) for group in groups if group.amounts]
    if not profiles:
        return
    edges = profiles[0][1].edges
    amounts = axis_between(low=edges[0], high=edges[-1], guides=[])
    heights = axis_for((share for _, profile in profiles for share in profile.shares), "share", bounds=(0, 1))
    all_errors = [error for _, profile in profiles for error in profile.mean_errors if math.isfinite(error)]
    errors = axis_for(all_errors, "amount", guides=[("parity", 0)])
    middles = [(start + end) / 2 for start, end in pairwise(edges)]
    for group, profile in profiles:
        line = curve(amounts, errors, zip(middles, profile.mean_errors, strict=False))
        yield AmountPlots(
            group=group,
            spread=Plot(x=amounts, y=heights, paths={"area": histogram(amounts, heights, profile)}),
            errors=Plot(x=amounts, y=errors, paths={"line": line}) if all_errors else None,
        )


def class_maps(results: Results, facet_index: int, groups: Sequence[Group]) -> Iterator[ClassMap]:
    """Of too many classes, those that the model gets wrong most often."""
    names = [one.name or "" for one in results.classes]
    matrices = [(group, group.class_counts) for group in groups if group.class_counts]
    mistakes = [sum(sum(matrix[code]) - matrix[code][code] for _, matrix in matrices) for code in range(len(names))]
    kept = sorted(sorted(range(len(names)), key=lambda code: -mistakes[code])[:MOST_CLASSES_MAPPED])
    for group, matrix in matrices:
        # A class's own counts are hidden where too few have it as their label or as their prediction.
        shown = {code for code in kept if results.classes[code].facets[facet_index].group(group.name).counts}
        rows = [
            (names[label], [_tile(matrix[label], code) if {label, code} <= shown else None for code in kept])
            for label in kept
        ]
        yield ClassMap(group, rows)


def _tile(people_by_prediction: Sequence[int], prediction: int) -> ClassTile:
    people = people_by_prediction[prediction]
    return ClassTile(people, share=people / (sum(people_by_prediction) or 1))
