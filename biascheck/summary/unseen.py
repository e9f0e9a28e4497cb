"""Whom the summary's comparisons left out, so that it claims no more than was tested."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import LARGE_SHARE, Excess, MissingDecisions
from biascheck.analysis.views import with_unknown_group
from biascheck.arrays import Floats
from biascheck.display import counted, figure
from biascheck.inference.corrections import holm
from biascheck.messages import listing
from biascheck.metrics.metric import Metric
from biascheck.metrics.scores import score_table
from biascheck.results import FEW_ROWS
from biascheck.summary.naming import Named
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.id_sums import IdCounts, IdTable
from biascheck.tallies.weightless_rows import Weightless, weight_noun

MOST_NAMED = 5


class Unseen(NamedTuple):
    """`sentences` are for the summary's verdict. `clause` is for the conclusion, and is set if a gap may be hidden."""

    sentences: str
    clause: str = ""
    # The group that the clause names.
    named: Named | None = None


def is_too_fine(facet: FacetAnalysis) -> bool:
    """Whether most people are in groups with too few rows to show anything but an enormous gap."""
    people = facet.comparison.people
    return len(people) > 1 and bool(people[people < FEW_ROWS].sum() > people.sum() / 2)


def too_fine(facet: FacetAnalysis) -> str:
    return (
        f"The {len(facet.comparison):,} groups of {facet.counts.facet} are too small to compare: most people are in "
        f"one of under {FEW_ROWS} rows."
    )


def unseen(facet: FacetAnalysis, rate: Metric, looks: int, hide_under: int) -> Iterator[Unseen]:
    """`rate` is one of the summary's main rates, of which the facet has so many `looks`."""
    yield from _small_groups(facet, rate, looks, hide_under)
    yield from unknown_rows(facet, rate, looks, hide_under)
    yield from _missing_decisions(facet, hide_under)
    yield from _missing_labels(facet, hide_under)
    yield from _missing_scores(facet, hide_under)
    yield from _missing_amounts(facet, rate, hide_under)
    yield from _heavy_id(facet)


def _small_groups(facet: FacetAnalysis, rate: Metric, looks: int, hide_under: int) -> Iterator[Unseen]:
    small = np.flatnonzero(facet.comparison.is_small).tolist()
    if not small:
        return
    names = listing([facet.counts.names[group] for group in small], MOST_NAMED)
    yield Unseen(f"That leaves out the groups of {facet.counts.facet} under the minimum size: {names}.")
    for favours, direction in (("reference", "against"), ("group", "in favour of")):
        if named := _clearest_gap(facet, rate, looks, small, favours):
            if named.fewest_people(rate.id) < hide_under:
                yield Unseen("One of them has a clear gap.", "a group under the minimum size has a clear gap", named)
            else:
                clause = f"there is a clear gap {direction} {named.text}, under the minimum size"
                yield Unseen(f"{facet.measured(rate).statement(named.group)}.", clause, named)
            return


def unknown_rows(facet: FacetAnalysis, rate: Metric, looks: int, hide_under: int) -> Iterator[Unseen]:
    if not facet.unknown_people:
        return
    if harmed := _clearest_gap(with_unknown_group(facet), rate, looks, [len(facet.comparison)], favours="reference"):
        rows = f"{counted(facet.unknown_people, 'row')} of unknown {facet.counts.facet}"
        reading = (
            ""
            if harmed.fewest_people(rate.id) < hide_under
            else f" {harmed.facet.measured(rate).statement(harmed.group)}."
        )
        yield Unseen(
            f"The {rows} may hide a group.{reading}", f"the {rows} are clearly worse off, and may hide a group"
        )


def _missing_decisions(facet: FacetAnalysis, hide_under: int) -> Iterator[Unseen]:
    decision = facet.method.decision
    if "decision" not in facet.method.inputs or not (facet.weightless or facet.lacks_any([decision])):
        return
    missing = MissingDecisions(facet, (decision,))
    noun = f"{decision} or {weight_noun(facet.weightless)}" if facet.weightless else decision
    yield from _excess_of_missing(missing.counts, missing.excess, noun, facet.method.alpha, hide_under)


def _missing_labels(facet: FacetAnalysis, hide_under: int) -> Iterator[Unseen]:
    if not {"label", "prediction"} <= facet.method.inputs or not facet.lacks_any(["label"]):
        return
    from biascheck.analysis.missing_labels import MissingLabels

    missing = MissingLabels(facet)
    least_share = missing.excess.share - missing.margin
    is_large = (least_share > LARGE_SHARE) & (missing.excess.people >= max(FEW_ROWS, hide_under))
    is_clear = is_large.any(axis=1) & (holm(missing.p_values) < facet.method.alpha)
    if is_clear.any():
        group = int(np.argmax((missing.excess.share * is_large).max(axis=1) * is_clear))
        rows = f"rows where {facet.counts.facet} is {facet.counts.names[group]}"
        clause = f"{rows} lack a label far more often than others with the same decision, which may hide a gap"
        yield Unseen(f"The {clause}.", f"the {clause}")


def _missing_scores(facet: FacetAnalysis, hide_under: int) -> Iterator[Unseen]:
    if "score" in facet.method.inputs and "prediction" not in facet.method.inputs:
        yield from _unusable_rows(facet, score_table(facet.comparison).by_group().people, "score", hide_under)


def _missing_amounts(facet: FacetAnalysis, rate: Metric, hide_under: int) -> Iterator[Unseen]:
    if need := rate.row_need:
        yield from _unusable_rows(facet, need.people(facet.comparison), need.noun.removeprefix("a "), hide_under)


def _unusable_rows(facet: FacetAnalysis, having: Floats, noun: str, hide_under: int) -> Iterator[Unseen]:
    """`having` is each group's people who have what `noun` names."""
    people = facet.comparison.people
    if facet.weightless:
        blank, zero = Weightless.of(facet.weightless, facet.counts.parts)
        people, having = people + blank, np.maximum(having - zero, 0)
        noun += f" or {weight_noun(facet.weightless)}"
    excess = Excess.of(people, people - having, facet.comparison.rows_per_witness)
    yield from _excess_of_missing(facet.counts, excess, noun, facet.method.alpha, hide_under)


def _excess_of_missing(
    counts: FacetCounts, excess: Excess, noun: str, alpha: float, hide_under: int
) -> Iterator[Unseen]:
    is_clear = (excess.share > LARGE_SHARE) & (holm(excess.p_values) < alpha)
    if not is_clear.any():
        return
    group = int(np.argmax(excess.share * is_clear))
    share = figure(excess.lacking[group] / excess.people[group], "share")
    where = f"{counts.facet} is {counts.names[group]}"
    if excess.people[group] < hide_under:
        share, where = "many", f"{counts.facet} has a rare value"
    yield Unseen(
        f"Where {where}, {share} of the rows lack a {noun}, far more than in the other groups, which may hide a gap.",
        f"{share} of the rows where {where} lack a {noun}, which may hide a gap",
    )


def _heavy_id(facet: FacetAnalysis) -> Iterator[Unseen]:
    ids = facet.counts.tables.get(IdCounts)
    if not isinstance(ids, IdTable):
        return
    from biascheck.summary.heavy_ids import group_with_a_heavy_id

    if (group := group_with_a_heavy_id(facet, ids)) is not None:
        rows = f"many rows where {facet.counts.facet} is {facet.counts.names[group]} have the same id"
        yield Unseen(
            f"As {rows}, they count as one person. If that id means 'not known', name it with --missing COL=VALUE.",
            f"{rows} and count as one person, which may hide a gap",
        )


def _clearest_gap(facet: FacetAnalysis, rate: Metric, looks: int, groups: list[int], favours: str) -> Named | None:
    measured = facet.measured(rate)
    corrected = holm(measured.p_values[groups]) * looks
    for place in np.argsort(corrected)[: np.count_nonzero(corrected < measured.alpha)]:
        if measured.finding(groups[place]).favours == favours:
            return Named(facet, groups[place])
    return None
