"""Counts the different people behind each outcome. A large group may have a label or a prediction for very few."""

from collections.abc import Iterable

import numpy as np

from biascheck.arrays import Floats
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.tallies.amount_sums import ERROR, LABEL, PREDICTION, VERSUS, AmountSums
from biascheck.tallies.facet_counts import FacetCounts, people_by_group
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.id_sums import IdAmounts, IdCounts, weight_behind
from biascheck.tallies.score_histogram import ScoreHistogram

# What a row must have to count in some figure, in the words of a metric's `needs`.
Needs = tuple[str, ...]

_DECISIONS: tuple[Needs, ...] = (("label",), ("prediction",), ("label", "prediction"), ("prediction", "versus"))
_AMOUNTS = {("amount",): LABEL, ("predicted amount",): PREDICTION, ("amount", "predicted amount"): ERROR}


def table_of_people(counts: FacetCounts) -> GroupTable:
    """The outcomes, for each id if there are ids."""
    return counts.tables.get(IdCounts, counts.outcomes)


def people_with(counts: FacetCounts) -> dict[Needs, Floats]:
    """For each group. Under no needs at all, it has all of the group's people."""
    decisions, tables = table_of_people(counts), counts.tables
    people: dict[Needs, Floats] = {(): counts.ids_by_group()}
    for needs in _DECISIONS:
        if decisions.codes.keys() >= set(needs):
            people[needs] = people_by_group(_having(decisions, needs))
    if (amounts := tables.get(AmountSums)) is not None:
        for needs, measure in _AMOUNTS.items():
            if measure.axis in amounts.codes:
                people[needs] = _with_amount(counts, measure.name, _having(amounts, [measure.axis]))
        if amounts.codes.keys() >= (of_both_models := {PREDICTION.axis, VERSUS + PREDICTION.axis}):
            people["predicted amount", "versus"] = people_by_group(_having(amounts, of_both_models))
    if (scores := tables.get(ScoreHistogram)) is not None:
        people["score",] = _with_amount(counts, "score", scores)
    return people


def people_by_outcome(counts: FacetCounts, role: str, needs: Needs) -> Floats:
    """A row for each group: of its people who have these, the negatives and the positives in one role."""
    return _negatives_and_positives(_having(table_of_people(counts), needs), role)


def people_with_scores_by_label(counts: FacetCounts) -> Floats:
    """As `people_by_outcome`. No table has the ids by both score and label, so the fewer of the two is taken."""
    scores = counts.tables[ScoreHistogram]
    most_ids = np.minimum(people_by_outcome(counts, "label", ()), _with_amount(counts, "score", scores)[:, None])
    return np.asarray(np.minimum(_negatives_and_positives(scores, "label"), most_ids))


def fewest_behind_a_figure(people: Floats) -> Floats:
    """The least in each row, whose first entry is everyone. An outcome that nobody has gives no figure."""
    return np.asarray(np.where(people > 0, people, people[:, :1]).min(axis=1))


def _having(table: GroupTable, axes: Iterable[str]) -> GroupTable:
    return table.where(np.all([np.ones(len(table), bool), *map(table.is_known, axes)], axis=0))


def _negatives_and_positives(table: GroupTable, role: str) -> Floats:
    return np.column_stack([people_by_group(table.where(table.codes[role] == code)) for code in (NEGATIVE, POSITIVE)])


def _with_amount(counts: FacetCounts, amount: str, rows_with_it: GroupTable) -> Floats:
    by_id = counts.tables.get(IdAmounts)
    if by_id is None or weight_behind(amount) not in by_id.sums.names:
        return people_by_group(rows_with_it)
    return people_by_group(by_id.where(by_id.sums[weight_behind(amount)] > 0))
