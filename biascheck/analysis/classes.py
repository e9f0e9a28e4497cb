"""Measures many classes at once, by treating each class's groups as those of another scope.

On a few groups, a formula's time is nearly all NumPy's overhead for each call. So many classes cost little more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.scopes import Scopes

# Longer arrays than this gain nothing more, and take memory.
MOST_GROUPS_AT_ONCE = 10_000


def classes_together(classes: Sequence[Analysis]) -> Iterator[Analysis]:
    """Analyses whose scopes, taken in order, are those of the first class, then those of the second, and so on."""
    size = _classes_at_once(classes[0])
    for start in range(0, len(classes), size):
        batch = classes[start : start + size]
        if len(batch) == 1:
            yield batch[0]
            continue
        by_facet = zip(*(analysis.facets for analysis in batch), strict=True)
        yield Analysis(list(map(_joined, by_facet)), overall=_joined([analysis.overall for analysis in batch]))


def _classes_at_once(one_class: Analysis) -> int:
    all_counts = [facet.counts for facet in one_class.facets]
    # Any other table, such as that of the ids, grows with the rows, and is too large to repeat.
    if any(counts.tables.keys() != {OutcomeCounts} for counts in all_counts):
        return 1
    return max(MOST_GROUPS_AT_ONCE // max(len(counts.names) or 1 for counts in all_counts), 1)


def _joined(by_class: Sequence[FacetAnalysis]) -> FacetAnalysis:
    first = by_class[0]
    voices = tuple(facet.method.voice for facet in by_class for _ in facet.counts.scopes.names)
    counts = _joined_counts([facet.counts for facet in by_class])
    return replace(first, counts=counts, method=replace(first.method, voices_by_scope=voices))


def _joined_counts(by_class: Sequence[FacetCounts]) -> FacetCounts:
    first, classes = by_class[0], len(by_class)
    groups, scopes = len(first.names), len(first.scopes.names)
    tables = [counts.outcomes for counts in by_class]
    cells = GroupTable.followed_by(*tables)
    class_of_cell = np.repeat(np.arange(classes), list(map(len, tables)))
    group = np.where(cells.is_known("group"), class_of_cell * groups + cells.codes["group"], classes * groups)
    cells = cells.with_axis("group", group, classes * groups)
    cells = cells.with_axis("scope", class_of_cell * scopes + cells.codes["scope"], classes * scopes)
    scope_of_group = np.add.outer(np.arange(classes) * scopes, first.scopes.of_group).ravel()
    return replace(
        first,
        names=list(first.names) * classes,
        parts=list(first.parts) * classes,
        scopes=Scopes(first.scopes.names * classes, scope_of_group),
        tables={OutcomeCounts: cells},
    )
