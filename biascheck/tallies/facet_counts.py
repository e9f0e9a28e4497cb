"""One facet's tables, with its groups laid out for comparing: all that the metrics see of the data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from biascheck.arrays import Floats, Ints, distinct
from biascheck.columns.resolved import TWO_CLASSES, ResolvedValues
from biascheck.columns.roles import OUTCOMES
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.id_sums import IdAmounts, IdCounts, IdTable
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.scopes import Scopes
from biascheck.tallies.statistic import StatisticType
from biascheck.tallies.weightless_rows import PeopleByValues
from biascheck.tallies.witnesses import as_witnesses, id_sizes

ALL_ROWS_NAME = "all rows"


@dataclass(frozen=True, eq=False, repr=False)
class FacetCounts:
    """`names` and `parts` have an entry for each group of each scope. `parts` holds the values of its `columns`.

    Each table has the axes `group` and `scope`, and its cells are in the order of their scopes. In the table of
    `IdCounts`, each id lies in one scope.
    """

    facet: str
    columns: tuple[str, ...]
    names: Sequence[str]
    parts: Sequence[tuple[str, ...]]
    scopes: Scopes
    tables: Mapping[StatisticType, GroupTable]
    strata: Sequence[str] = ()
    classes: Sequence[str] = TWO_CLASSES
    # By the name of the scope.
    weightless: Mapping[str | None, PeopleByValues] = field(default_factory=dict)

    @property
    def outcomes(self) -> GroupTable:
        return self.tables[OutcomeCounts]

    def with_outcomes(self, outcomes: GroupTable) -> "FacetCounts":
        """Each id's own counts no longer fit these outcomes, and are dropped."""
        return replace(self, tables={**self._without(IdCounts), OutcomeCounts: outcomes})

    def _without(self, dropped: StatisticType) -> dict[StatisticType, GroupTable]:
        return {kind: table for kind, table in self.tables.items() if kind is not dropped}

    def ids_by_group(self) -> Floats:
        return people_by_group(self.tables.get(IdCounts, self.outcomes))

    def with_ids_as_witnesses(self) -> "FacetCounts":
        """With squared weights that count each id once. The ids' own tables stay as they are."""
        ids = self.tables.get(IdCounts)
        if not isinstance(ids, IdTable):
            return self
        sizes = id_sizes(ids)
        return self.with_tables(
            lambda table: table if isinstance(table, IdTable) else as_witnesses(table, sizes[table.codes["group"]])
        )

    def with_tables(self, change: Callable[[GroupTable], GroupTable]) -> "FacetCounts":
        return replace(self, tables={kind: change(table) for kind, table in self.tables.items()})

    def regrouped(self, new_group: Ints, names: Sequence[str], parts: Sequence[tuple[str, ...]]) -> "FacetCounts":
        """For one scope. `new_group` has each group's new number, and last that of the rows of unknown facet."""
        changed = self.with_tables(lambda table: table.with_axis("group", new_group[table.codes["group"]], len(names)))
        return replace(changed, names=names, parts=parts, scopes=Scopes.single(self.scopes.names[0], len(names)))

    def as_one_group(self) -> "FacetCounts":
        """Each scope's rows, those of unknown facet included, as its only group."""
        scopes = len(self.scopes.names)
        return replace(
            self,
            names=[ALL_ROWS_NAME] * scopes,
            parts=[()] * scopes,
            scopes=Scopes(self.scopes.names, np.arange(scopes)),
            tables={
                kind: table.with_axis("group", table.codes["scope"], scopes)
                for kind, table in self.tables.items()
                if kind.has_overall
            },
            weightless={},
        )

    def in_scope(self, scope: int) -> "FacetCounts":
        groups = self.scopes.groups_in(scope)
        size = groups.stop - groups.start

        def narrowed(table: GroupTable) -> GroupTable:
            table = table.where(slice(*np.searchsorted(table.codes["scope"], [scope, scope + 1])))
            table = table.with_axis("group", np.minimum(table.codes["group"] - groups.start, size), size)
            return table.with_axis("scope", np.zeros(len(table), np.int8), 1)

        scopes = Scopes.single(self.scopes.names[scope], size)
        return replace(self.with_tables(narrowed), names=self.names[groups], parts=self.parts[groups], scopes=scopes)

    def for_each_model(self) -> "tuple[FacetCounts, FacetCounts]":
        """For the model, and with the `--versus` one in its place. Each counts only the rows that both predict."""
        # Each id's amounts were summed over all of its rows, shared or not.
        shared = replace(self, tables=self._without(IdAmounts)).with_tables(lambda table: table.on_shared_rows())
        return shared, shared.with_tables(lambda table: table.with_models_swapped())

    def for_class(self, code: int) -> "FacetCounts":
        """With one of several classes as positive, and the others as negative."""

        def relabelled(cells: GroupTable) -> GroupTable:
            if "prediction_class" not in cells.codes:
                return cells
            sides = {}
            for role in OUTCOMES:
                # A row whose class is not known has the last code.
                side_of_class = np.full(cells.sizes[f"{role}_class"] + 1, NEGATIVE, np.int8)
                side_of_class[code], side_of_class[-1] = POSITIVE, UNKNOWN
                sides[role] = side_of_class[cells.codes[f"{role}_class"]]
            return cells.with_codes(**sides)

        counts = self.with_tables(relabelled)
        # Most cells now differ only in which other class they have, and every metric would add them up again.
        outcomes = counts.outcomes.merged("scope", "group", "stratum", *OUTCOMES)
        outcomes = outcomes.with_axis("label_class", outcomes.codes["label"], len(TWO_CLASSES))
        tables: dict[StatisticType, GroupTable] = {**counts.tables, OutcomeCounts: outcomes}
        if isinstance(ids := tables.get(IdCounts), IdTable):
            tables[IdCounts] = ids.condensed(within="scope", axes=("group", "stratum", *OUTCOMES))
        return replace(counts, tables=tables, classes=TWO_CLASSES)


@dataclass(frozen=True, eq=False, repr=False)
class FacetTables:
    """A facet's tables as the statistics gave them, with the axes `group` and `segment`."""

    facet: str
    values: ResolvedValues
    tables: Mapping[StatisticType, GroupTable]
    weightless: Mapping[str | None, PeopleByValues]
    # Above 1 if the segments are so many copies of one set of people.
    copies: int = 1

    def whole(self) -> FacetCounts:
        groups = self._group_count
        tables = {}
        for kind, table in self.tables.items():
            table = _cells_for(table, by_segment=False)
            table = as_witnesses(table, self.copies) if self.copies > 1 else table
            table = table.with_axis("scope", np.zeros(len(table), np.int8), 1)
            tables[kind] = _condensed(table, within="scope") if kind is IdCounts else table
        return self._counts(np.arange(groups), Scopes.single(None, groups), tables)

    def by_segment(self) -> FacetCounts:
        """Each segment has only the groups that occur in it."""
        pairs = self._pairs
        tables = {}
        for kind, table in self.tables.items():
            table = _condensed(table, within="segment") if kind is IdCounts else _cells_for(table, by_segment=True)
            in_order = np.argsort(table.codes["segment"], kind="stable")[: np.count_nonzero(table.is_known("segment"))]
            table = table.where(in_order)
            group = np.where(table.is_known("group"), np.searchsorted(pairs, self._pair_code(table)), len(pairs))
            table = table.with_axis("group", group, len(pairs))
            tables[kind] = table.with_axis("scope", table.codes["segment"], table.sizes["segment"])
        segment, group = np.divmod(pairs, self._group_count)
        return self._counts(group, Scopes(tuple(self.values.segments.names), segment), tables)

    def groups_in_all_scopes(self) -> int:
        return self._group_count + (len(self._pairs) if self.values.segments.names else 0)

    @property
    def _group_count(self) -> int:
        return len(self.values.groups[self.facet].names)

    @cached_property
    def _pairs(self) -> Ints:
        """The codes of the pairs of a segment and a group that occur, in order."""
        outcomes = self.tables[OutcomeCounts]
        return distinct(self._pair_code(outcomes)[outcomes.is_known("segment") & outcomes.is_known("group")])

    def _pair_code(self, table: GroupTable) -> Ints:
        return table.codes["segment"].astype(np.int64) * self._group_count + table.codes["group"]

    def _counts(self, chosen: Ints, scopes: Scopes, tables: Mapping[StatisticType, GroupTable]) -> FacetCounts:
        groups = self.values.groups[self.facet]
        return FacetCounts(
            facet=self.facet,
            columns=groups.columns,
            names=[groups.names[group] for group in chosen.tolist()],
            parts=[groups.parts[group] for group in chosen.tolist()],
            scopes=scopes,
            tables=tables,
            strata=self.values.strata.names,
            classes=self.values.label_classes,
            weightless=self.weightless,
        ).with_ids_as_witnesses()


def _cells_for(table: GroupTable, by_segment: bool) -> GroupTable:
    """A statistic that does not add up over segments has cells for the whole beside those for the segments."""
    return table.where(table.codes["is_for_segment"] == by_segment) if "is_for_segment" in table.codes else table


def _condensed(ids: GroupTable, within: str) -> IdTable:
    """No figure follows an id from one scope to another, or asks for its segment within the whole data set."""
    assert isinstance(ids, IdTable)
    return ids.condensed(within, axes=[axis for axis in ids.codes if axis not in ("id", "scope", "segment")])


def people_by_group(table: GroupTable) -> Floats:
    """Each id counts once. Without ids, each row is somebody else's."""
    if not isinstance(table, IdTable):
        return table.by_group().people
    ids = len(table.copies)
    group, id = np.divmod(distinct(table.codes["group"].astype(np.int64) * ids + table.codes["id"]), ids)
    return np.bincount(group, table.copies[id], table.sizes["group"] + 1)[:-1].astype(float)
