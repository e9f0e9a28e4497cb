"""Says which of a group's people each metric tells of, and counts them. They may be too few to publish."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.metrics import rates
from biascheck.metrics.catalogue import CATALOGUE
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.metric import LABEL_AND_PREDICTION
from biascheck.metrics.strata import stratify
from biascheck.results.headcounts import Basis, Headcounts, StratumHeadcounts, Telling
from biascheck.tallies.facet_counts import people_by_group
from biascheck.tallies.people_with_outcomes import people_by_outcome, people_with_scores_by_label, table_of_people
from biascheck.tallies.sums import Sums

# The four margins of the confusion matrix: the rates over each, and the other metrics that restate them.
_MARGINS = {
    ("label", POSITIVE): ((rates.RECALL, rates.FNR), ("RD", "vertex.recall_difference", "equalized_odds")),
    ("label", NEGATIVE): ((rates.SPECIFICITY, rates.FPR), ("SD", "vertex.specificity_difference", "equalized_odds")),
    ("prediction", POSITIVE): ((rates.PRECISION, rates.FDR), ("DAR",)),
    ("prediction", NEGATIVE): ((rates.NPV, rates.FALSE_OMISSION_RATE), ("DRR",)),
}


class _Part(NamedTuple):
    """As a `Basis`. `people` has a row for each group, and of its columns the one with the fewest counts."""

    metrics: frozenset[str]
    told_by: Telling
    people: Floats


def headcounts(comparison: Comparison) -> Headcounts:
    """Of the groups of all scopes."""
    return comparison.once(_headcounts)


def headcounts_in(comparison: Comparison, scope: int) -> Headcounts:
    unknown = float(comparison.fewest_unknown[scope])
    return headcounts(comparison)._replace(groups=comparison.scopes.groups_in(scope), unknown=unknown)


@quietly
def _headcounts(comparison: Comparison) -> Headcounts:
    parts = [*_of_columns(comparison), *_of_errors(comparison), *_of_scores_by_label(comparison)]
    people = Sums.of({"people": np.hstack([part.people for part in parts])})
    starts = np.cumsum([0, *(part.people.shape[1] for part in parts[:-1])])
    in_group, in_reference = (
        np.minimum.reduceat(_unless_nobody(side.people), starts, axis=1).T
        for side in (people, comparison.of_reference(people))
    )
    bases = (
        Basis(part.metrics, part.told_by, *sides) for part, *sides in zip(parts, in_group, in_reference, strict=True)
    )
    return Headcounts(tuple(bases), _of_strata(comparison))


@cache
def _needing(*needs: str) -> frozenset[str]:
    """The ids of the metrics that need all of these."""
    return frozenset(
        metric.id
        for metric in CATALOGUE.values()
        if all(need in metric.needs or (need == "score" and "probability" in metric.needs) for need in needs)
    )


def _unless_nobody(people: Floats) -> Floats:
    # Rounded, since the rest is found by a subtraction.
    return np.where(people.round() > 0, people.round(), np.inf)


def _of_columns(comparison: Comparison) -> Iterator[_Part]:
    """A metric rests on the people who have all that it needs."""
    for needs, people in comparison.people_with.items():
        told_by = Telling.CHANGE if "versus" in needs else Telling.VERDICT
        yield _Part(_needing(*(need for need in needs if need != "versus")), told_by, people[:, None])


def _of_errors(comparison: Comparison) -> Iterator[_Part]:
    """Beside the base rate and the selection rate, any one figure on errors gives the whole confusion matrix."""
    method = comparison.method
    if method.is_over_classes or not method.inputs.issuperset(LABEL_AND_PREDICTION):
        return
    margins = {role: people_by_outcome(comparison.counts, role, LABEL_AND_PREDICTION) for role in LABEL_AND_PREDICTION}
    for (role, outcome), (quantities, restating) in _MARGINS.items():
        ids = [metric.id for rate in quantities for metric in (rate.level, rate.gap, rate.ratio)]
        yield _Part(frozenset([*ids, *restating]), Telling.VERDICT, margins[role][:, [outcome]])
    on_errors = _needing(*LABEL_AND_PREDICTION)
    yield _Part(on_errors, Telling.FIGURES, np.hstack(list(margins.values())))
    if method.has_second_model:
        shared = (*LABEL_AND_PREDICTION, "versus")
        on_shared_rows = [people_by_outcome(comparison.counts, role, shared) for role in shared]
        yield _Part(on_errors, Telling.CHANGE, np.hstack(on_shared_rows))


def _of_scores_by_label(comparison: Comparison) -> Iterator[_Part]:
    """The AUC of a group with one positive label is that person's rank."""
    if "label" in comparison.method.inputs and ("score",) in comparison.people_with:
        people = people_with_scores_by_label(comparison.counts)
        yield _Part(_needing("label", "score"), Telling.VERDICT, people)


def _of_strata(comparison: Comparison) -> StratumHeadcounts | None:
    method = comparison.method
    if not {"strata", "decision"} <= method.inputs:
        return None
    strata, cells = comparison.once(stratify, method.decision), table_of_people(comparison.counts)
    cells = cells.where(cells.is_known("group") & cells.is_known("stratum") & cells.is_known(method.decision))
    stratum_count = max(cells.sizes["stratum"], 1)
    rows = strata.group_of_row.astype(np.int64) * stratum_count + strata.stratum_of_row
    row_of_cell = np.searchsorted(rows, cells.codes["group"].astype(np.int64) * stratum_count + cells.codes["stratum"])
    in_group = people_by_group(cells.with_axis("group", row_of_cell, len(rows)))
    by_pool = np.bincount(strata.pool_of_row, in_group * comparison.is_in_a_reference[strata.group_of_row])
    in_pool = by_pool[strata.pool_of_row].astype(float)
    in_reference = in_pool - in_group if comparison.partner is None else in_pool
    return StratumHeadcounts(strata.group_of_row, _unless_nobody(in_group), _unless_nobody(in_reference))
