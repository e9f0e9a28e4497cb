"""Decisions that one group lacks more often than the others, and its counts had those gone against it."""

from typing import Literal, NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import Floats, Ints, Mask, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN
from biascheck.inference.significance import two_rates
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.sums import Sums
from biascheck.tallies.weightless_rows import Weightless
from biascheck.tallies.witnesses import rows_per_witness

# What goes against a person: the unfavourable decision, or the one that contradicts their label.
Against = Literal["unfavourable", "wrong"]
# A difference in who is missing, as a share of the rows, that is too large to pass over.
LARGE_SHARE = 0.1


class Excess(NamedTuple):
    """For each group: its people, those who lack something, and how far that share is above the other groups'.

    The arrays may have a second axis, such as the decision, within whose values the groups are then compared.
    """

    people: Floats
    lacking: Floats
    share: Floats
    p_values: Floats

    @classmethod
    @quietly
    def of(cls, people: Floats, lacking: Floats, rows_per_witness: Floats) -> "Excess":
        other_people, other_lacking = people.sum(axis=0) - people, lacking.sum(axis=0) - lacking
        share = np.maximum(np.nan_to_num(lacking / people - other_lacking / other_people), 0)
        of_others = ((people * rows_per_witness).sum(axis=0) - people * rows_per_witness) / other_people
        p_values = two_rates(
            lacking / rows_per_witness, people / rows_per_witness, other_lacking / of_others, other_people / of_others
        )
        return cls(people, lacking, share, np.where(share > 0, p_values, np.nan))


class MissingDecisions:
    """`roles` are the outcome columns that must be known. Rows of blank weight or weight 0 lack them all."""

    def __init__(self, facet: FacetAnalysis, roles: tuple[str, ...]) -> None:
        self._facet, self._roles = facet, roles
        self.counts = _with_weightless_rows(facet)
        cells = self.counts.outcomes
        self._is_lacking: Mask = ~np.all([cells.is_known(role) for role in roles], axis=0)
        everyone, lacking = cells.by_group(), cells.where(self._is_lacking).by_group()
        # Those of weight 0 are now in the counts twice: as they were, and as undecided.
        people = everyone.people - Weightless.of(facet.weightless, self.counts.parts).zero
        self.excess = Excess.of(people, np.minimum(lacking.people, people), rows_per_witness(everyone))

    @quietly
    def counted_against(self, excess_share: Floats, against: Against) -> FacetAnalysis:
        """The facet, had this share of each group's people been decided against where the decision is missing."""
        cells, comparison = self.counts.outcomes, self._facet.comparison
        fraction = np.minimum(np.nan_to_num(excess_share * self.excess.people / self.excess.lacking), 1)
        moved = cells.sums * (np.append(fraction, 0)[cells.codes["group"]] * self._is_lacking)
        filled = cells.with_codes(**self._decided_against(against)).with_sums(moved)
        is_benchmark = np.zeros(len(self.counts.names), bool)
        is_benchmark[: len(comparison)] = comparison.is_benchmark
        outcomes = cells.with_sums(cells.sums - moved).followed_by(filled)
        return self._facet.recounted(self.counts.with_outcomes(outcomes), is_benchmark)

    def _decided_against(self, against: Against) -> dict[str, Ints]:
        """The cells' codes, with each missing decision filled in."""
        cells = self.counts.outcomes
        bad = np.full(len(cells), POSITIVE if self._facet.method.adverse else NEGATIVE)
        if against == "wrong":
            bad = np.where(cells.is_known("label"), 1 - cells.codes["label"], bad)
        # It goes against a person if the earlier model had decided for them.
        fills = {role: 1 - bad if role == "versus" else bad for role in self._roles}
        if against == "wrong":
            # A row that lacks its label too would otherwise be in no error rate.
            fills["label"] = 1 - bad
        codes = {role: np.where(cells.is_known(role), cells.codes[role], fill) for role, fill in fills.items()}
        if "label" in codes and len(self.counts.classes) == 2:
            codes["label_class"] = codes["label"]
        return codes


def _with_weightless_rows(facet: FacetAnalysis) -> FacetCounts:
    """The counts, with the rows that lack a weight as undecided ones of their group's average weight."""
    weightless = {parts: people for parts, people in facet.weightless.items() if all(parts)}
    if not weightless:
        return facet.counts
    present = set(facet.counts.parts)
    counts = _with_groups(facet.counts, [parts for parts in weightless if parts not in present])
    group_of = {parts: group for group, parts in enumerate(counts.parts)}
    groups = np.array([group_of[parts] for parts in weightless])
    cells = counts.outcomes
    blank, zero = Weightless.of(weightless, list(weightless))
    of_group, everyone = cells.by_group().at(groups), cells.sums.total(0, keepdims=True)
    typical = Sums(of_group.names, np.where(of_group.weight > 0, of_group.stacked, everyone.stacked))
    weighted_people = np.where(of_group.weight > 0, of_group.people - zero, everyone.people - zero.sum())
    sums = (typical * ((blank + zero) / np.maximum(weighted_people, 1))).having(people=blank + zero)
    # Error rates need labels. Where the label is not itself the decision, these rows get those of all rows.
    label_shares = {UNKNOWN: 1.0}
    if facet.method.decision != "label":
        label_shares = dict(enumerate(cells.total("label").people / everyone.people))
    for label, share in label_shares.items():
        if share:
            cells = cells.followed_by(_undecided(cells, groups, label, sums * share))
    return counts.with_outcomes(cells)


def _with_groups(counts: FacetCounts, added: list[tuple[str, ...]]) -> FacetCounts:
    """With more groups, which have no rows yet."""
    names, parts = [*counts.names, *map(" + ".join, added)], [*counts.parts, *added]
    return counts.regrouped(np.append(np.arange(len(counts.names)), len(names)), names, parts)


def _undecided(like: GroupTable, groups: Ints, label: int, sums: Sums) -> GroupTable:
    unknown = {axis: np.full(len(groups), size) for axis, size in like.sizes.items()}
    known = {"group": groups, "label": np.full(len(groups), label), "scope": np.zeros(len(groups), int)}
    return GroupTable(unknown | known, like.sizes, sums)
