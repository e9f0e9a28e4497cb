"""The statistic behind exact medians and quarters: how many people of each group have each amount.

That is too much to keep of a large data set. So there a first pass counts rounded amounts, which shows where each
median and quartile lies, and a second one counts the exact amounts near those.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask, numbered, quietly
from biascheck.columns.cells import Cells, Coded
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import Columns
from biascheck.columns.rows import Rows
from biascheck.sources.source import Batch, Source
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.ranks import NOBODY, People, Ranking, RankTable, RunningSums
from biascheck.tallies.statistic import Statistic, sums_of
from biascheck.tallies.sums import Sums

MOST_ROWS_KEPT_EXACT = 200_000
MOST_UNMERGED_CELLS = 100_000
# Rounding keeps this many of the 52 binary digits of an amount's distance from the centre.
DIGITS_KEPT = 7
_KEPT_DIGITS_MASK = np.int64(-1 << (52 - DIGITS_KEPT))
# The amounts within this many standard errors of a median are kept exact, so that its interval is too.
ERRORS_KEPT_EXACT = 3
QUARTILES = (0.25, 0.5, 0.75)


class Counted(NamedTuple):
    """Cells of one facet. An `owner` stands for one group in one segment. Without weights, `sums` has only people."""

    owners: Ints
    amounts: Floats
    sums: Sums

    def where(self, cells: Mask) -> "Counted":
        return Counted(self.owners[cells], self.amounts[cells], self.sums.at(cells))


# From a facet's name and a cell for each row, to the cells to count.
Choose = Callable[[str, Counted], Counted]
Pieces = dict[str, list[Counted]]


class LabelRanks(Statistic[None]):
    """It takes passes of its own, once the groups are known."""

    has_overall = True

    def state(self, rows: Rows) -> None:
        return None

    def merge(self, first: None, second: None) -> None:
        return None

    def tables(self, state: None, values: ResolvedValues) -> Mapping[str, GroupTable]:
        return {}

    def tables_from_more_passes(self, source: Source, values: ResolvedValues) -> Mapping[str, GroupTable]:
        count, centre = partial(_count, source, self.columns, values), self.columns.amounts["label"].centre
        if values.rows <= MOST_ROWS_KEPT_EXACT:
            return {facet: _table(cells, facet, values) for facet, cells in count(_every_row).items()}
        rounded = count(partial(_rounded_rows, centre))
        is_needed = {facet: _is_needed(_table(cells, facet, values)) for facet, cells in rounded.items()}
        needed = {facet: _CellIndex(cells.where(is_needed[facet])) for facet, cells in rounded.items()}
        exact = count(partial(_rows_within, needed, centre))
        return {
            facet: _table(_summed([cells.where(~is_needed[facet]), exact[facet]]), facet, values)
            for facet, cells in rounded.items()
        }


def _every_row(_facet: str, rows: Counted) -> Counted:
    return rows


def _rounded(amounts: Floats, centre: float) -> Floats:
    """Rounding never changes the order of two amounts, though it may make them equal."""
    return np.asarray(((amounts - centre).view(np.int64) & _KEPT_DIGITS_MASK).view(np.float64) + centre)


def _rounded_rows(centre: float, _facet: str, rows: Counted) -> Counted:
    return rows._replace(amounts=_rounded(rows.amounts, centre))


class _CellIndex:
    """Tells which rows fall into some cells. Each list ends in a value that no row has, so that a search finds one."""

    def __init__(self, cells: Counted) -> None:
        amounts, ranks = np.unique(cells.amounts, return_inverse=True)
        self._amounts = np.append(amounts, np.inf)
        self._keys = np.append(np.sort(cells.owners * len(self._amounts) + ranks), np.iinfo(np.int64).max)

    def holds(self, rows: Counted) -> Mask:
        ranks = np.searchsorted(self._amounts, rows.amounts)
        keys = rows.owners * len(self._amounts) + ranks
        return np.asarray(
            (self._amounts[ranks] == rows.amounts) & (self._keys[np.searchsorted(self._keys, keys)] == keys)
        )


def _rows_within(needed: Mapping[str, _CellIndex], centre: float, facet: str, rows: Counted) -> Counted:
    """The rows that were counted in these rounded cells."""
    return rows.where(needed[facet].holds(_rounded_rows(centre, facet, rows)))


def _count(source: Source, columns: Columns, values: ResolvedValues, choose: Choose) -> dict[str, Counted]:
    wanted = columns.wanted(columns.keys, [columns.amounts["label"].column])
    pieces = source.fold(wanted, partial(_of_batch, columns, values, choose), _merged) or {}
    return {facet: _summed(parts) for facet, parts in pieces.items()}


def _of_batch(columns: Columns, values: ResolvedValues, choose: Choose, batch: Batch) -> Pieces:
    rows = Rows(columns, batch)
    if not len(rows):
        return {}
    cells, amounts = rows.cells(columns.keys), rows.numbers(columns.amounts["label"].column)
    pieces, sums = {}, _gathered(cells)
    for facet in columns.facets:
        codes, sizes = values.axes(facet, ["segment"], cells.keys)
        owners = codes["segment"].astype(np.int64) * (sizes["group"] + 1) + codes["group"]
        pieces[facet] = [_summed([choose(facet, Counted(owners, amounts, sums).where(~np.isnan(amounts)))])]
    return pieces


def _merged(first: Pieces, second: Pieces) -> Pieces:
    for facet, added in second.items():
        parts = first.get(facet, []) + added
        unmerged = sum(len(part.owners) for part in parts[1:])
        first[facet] = [_summed(parts)] if unmerged > len(parts[0].owners) + MOST_UNMERGED_CELLS else parts
    return first


def _summed(parts: Sequence[Counted]) -> Counted:
    """One cell for each owner and amount."""
    owners = np.concatenate([part.owners for part in parts])
    if not len(owners):
        return parts[0]
    amounts, ranks = np.unique(np.concatenate([part.amounts for part in parts]), return_inverse=True)
    keys = {"owner": Coded(owners, range(int(owners.max()) + 1)), "rank": Coded(ranks, range(len(amounts)))}
    sums = {name: np.concatenate([part.sums[name] for part in parts]) for name in parts[0].sums.names}
    cells = Cells(keys, sums, len(owners)).grouped(keys)
    return Counted(cells.keys["owner"].codes.astype(np.int64), amounts[cells.keys["rank"].codes], _gathered(cells))


def _gathered(cells: Cells) -> Sums:
    return Sums.of({name: cells.sum(name) for name in cells.sums})


def _table(cells: Counted, facet: str, values: ResolvedValues) -> RankTable:
    groups = len(values.groups[facet].names)
    segment, group = np.divmod(cells.owners, groups + 1)
    amounts, ranks = np.unique(cells.amounts, return_inverse=True)
    sizes = {"group": groups, "segment": values.size("segment"), "rank": len(amounts)}
    codes = {"group": group.astype(np.int32), "segment": segment.astype(np.int32), "rank": ranks.astype(np.int32)}
    sums = sums_of(Cells({}, {name: cells.sums[name] for name in cells.sums.names}, len(ranks)))
    return RankTable(codes, sizes, sums, amounts=amounts)


@quietly
def _is_needed(table: RankTable) -> Mask:
    """The cells near a median or a quartile, of the whole data set or of a segment."""
    if not table.sizes["segment"]:
        return _is_needed_in(table)
    # The whole data set has far fewer cells than its segments together.
    cell_of_whole, examples = numbered(table.codes["group"].astype(np.int64) * len(table.amounts) + table.codes["rank"])
    whole = table.where(examples).with_sums(
        table.sums.mapped(lambda values: np.bincount(cell_of_whole, values).astype(float))
    )
    whole = whole.with_codes(segment=np.zeros(len(whole), np.int64))
    return _is_needed_in(whole)[cell_of_whole] | _is_needed_in(table)


def _is_needed_in(table: RankTable) -> Mask:
    """Each segment is a scope."""
    places, scope_of_cell = table.sizes["group"] + 1, table.codes["segment"].astype(np.int64)
    pairs, owner_of_cell = np.unique(scope_of_cell * places + table.codes["group"], return_inverse=True)
    owners, scopes, is_known = np.arange(len(pairs)), pairs // places, table.is_known("group")
    by_owner, by_scope = RunningSums(table, owner_of_cell), RunningSums(table, scope_of_cell)
    known_by_scope = by_scope if is_known.all() else RunningSums(table.where(is_known), scope_of_cell[is_known])
    groups = People(by_owner, np.where(pairs % places < places - 1, owners, NOBODY))

    def is_near(ranking: Ranking, share: float, of_set: Ints, of_cell: Ints) -> Mask:
        """The cells that are near this quantile of a set of people who have the same owner or scope."""
        reach = np.nan_to_num(ERRORS_KEPT_EXACT / 2 / np.sqrt(ranking.total.people), posinf=0)
        firsts = of_set * len(table.amounts) + ranking.rank_at(share - reach)
        lasts = of_set * len(table.amounts) + ranking.rank_at(share + reach, must_pass=True)
        keys = of_cell * len(table.amounts) + table.codes["rank"]
        return np.asarray(np.searchsorted(np.sort(firsts), keys, side="right") > np.searchsorted(np.sort(lasts), keys))

    everyone = Ranking(table, People(by_scope, scopes))
    near = [
        is_near(Ranking(table, People(by_owner, owners)), 0.5, owners, owner_of_cell),
        is_near(Ranking(table, People(known_by_scope, scopes), without=groups), 0.5, scopes, scope_of_cell),
        *(is_near(everyone, share, scopes, scope_of_cell) for share in QUARTILES),
    ]
    return np.asarray(np.logical_or.reduce(near))
