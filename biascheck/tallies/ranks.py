"""Quantiles of many sets of people at once, from cells that each hold the people of one group with one amount."""

from dataclasses import dataclass

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.sums import Sums

# Sums of weights that differ by less than this part of all weight are equal but for rounding.
ROUNDING = 1e-13
# An owner that no cell has.
NOBODY = -1


@dataclass(frozen=True, eq=False, repr=False)
class RankTable(GroupTable):
    """The axis `rank` gives each cell's place among the `amounts`, which rise."""

    amounts: Floats


class RunningSums:
    """The cells' sums, added up by rising amount for each owner, such as a group or a scope."""

    def __init__(self, table: RankTable, owner_of_cell: Ints) -> None:
        self.ranks = len(table.amounts)
        keys = owner_of_cell.astype(np.int64) * self.ranks + table.codes["rank"]
        # The cells come in long sorted stretches, which this kind of sort merges quickly.
        order = np.argsort(keys, kind="stable")
        self.keys = keys[order]
        self.sums = Sums(table.sums.names, np.zeros((len(table.sums.names), len(table) + 1)))
        for values, running in zip(table.sums.stacked, self.sums.stacked, strict=True):
            np.cumsum(values[order], out=running[1:])


class People:
    """Sets of people: those of each of the `owners`."""

    def __init__(self, running: RunningSums, owners: Ints) -> None:
        self.sets, self._keys, self._sums = len(owners), running.keys, running.sums
        self._first_keys = owners.astype(np.int64) * running.ranks
        self._before = running.sums.at(np.searchsorted(running.keys, self._first_keys))

    def up_to(self, ranks: Ints) -> Sums:
        """For each set: the sums of those whose amount is at most the one of this rank."""
        return self._sums.at(self._ends(ranks)) - self._before

    def weight_up_to(self, ranks: Ints) -> Floats:
        return self._sums.weight[self._ends(ranks)] - self._before.weight

    def _ends(self, ranks: Ints) -> Ints:
        return self._keys.searchsorted(self._first_keys + ranks, side="right")


class Ranking:
    """Sets of people, each in the order of their amounts. Those `without` are taken out of each set."""

    def __init__(self, table: RankTable, people: People, without: People | None = None) -> None:
        self._people, self._without, self._amounts = people, without, table.amounts
        self._highest = np.full(people.sets, len(table.amounts) - 1)
        self._rounding = ROUNDING * table.sums.weight.sum()
        self.total = self.up_to(self._highest)
        self.is_empty = self.total.weight <= self._rounding

    def up_to(self, ranks: Ints) -> Sums:
        sums = self._people.up_to(ranks)
        return sums - self._without.up_to(ranks) if self._without else sums

    def _weight_up_to(self, ranks: Ints) -> Floats:
        weight = self._people.weight_up_to(ranks)
        return weight - self._without.weight_up_to(ranks) if self._without else weight

    def rank_at(self, share: Floats | float, must_pass: bool = False) -> Ints:
        """The first rank that reaches, or passes, this share of the weight. It is found by halving."""
        target = share * self.total.weight + (self._rounding if must_pass else -self._rounding)
        low, high = np.zeros_like(self._highest), self._highest
        while (low < high).any():
            middle = (low + high) // 2
            is_reached = self._weight_up_to(middle) >= target
            low, high = np.where(is_reached, low, np.minimum(middle + 1, high)), np.where(is_reached, middle, high)
        return low

    def amount_at(self, share: Floats | float, must_pass: bool = False) -> Floats:
        if not len(self._amounts):
            return np.full(len(self.is_empty), np.nan)
        return np.where(self.is_empty, np.nan, self._amounts[self.rank_at(share, must_pass)])

    def median(self) -> Floats:
        return (self.amount_at(0.5) + self.amount_at(0.5, must_pass=True)) / 2
