"""What rows that belong together do to a metric's uncertainty. A metric asks, and never knows whether there are ids.

`Dependence` is the answer for independent rows. It also serves where each id's own sums are not at hand: the squared
weights then count each id as one witness (`tallies/witnesses.py`), which is safe but wide.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats
from biascheck.inference.clusters import DesignEffects, Variances
from biascheck.inference.cross_products import CrossProducts, Members
from biascheck.inference.influence import Influence, Part
from biascheck.inference.slopes import CellSlopes, finite
from biascheck.metrics.regions import CELLS, Region, cell_of, in_region
from biascheck.tallies.facet_counts import FacetCounts
from biascheck.tallies.id_sums import IdAmounts, IdCounts, IdTable, weight_behind
from biascheck.tallies.sums import Sums
from biascheck.tallies.witnesses import as_single_rows


class Effect(NamedTuple):
    """The design effect, and the number of ids that it rests on."""

    on_variance: Floats | float = 1
    ids: Floats | float = np.inf
    influence: Influence | None = None


NO_EFFECT = Effect()


class MeanError(NamedTuple):
    """The variance of a mean, and its degrees of freedom."""

    variance: Floats
    freedom: Floats
    influence: Influence | None = None


class Flips(NamedTuple):
    """The matched pairs, and those in which only the first side, or only the second, has the outcome."""

    pairs: Floats
    first_only: Floats
    second_only: Floats


class Dependence:
    def rows(self, sums: Sums) -> Sums:
        """The outcomes' sums from which to work out a variance that will then be multiplied by a design effect."""
        return sums

    def of_regions(self, members: Members, cells: Sums, slopes: Mapping[Region, Floats]) -> Effect:
        """For a value of one side, which moves with the weight of these regions of its `cells` at these slopes."""
        return NO_EFFECT

    def of_cells(self, slopes: Callable[[], CellSlopes]) -> Floats | float:
        """The design effect of any value of the outcomes. Its slopes are asked for only if there are ids."""
        return 1

    def of_mean(self, members: Members, amount: str, error: MeanError) -> MeanError:
        """`error` is what the side's own sums give. `amount` is one of a statistic's `amounts`."""
        return error

    def flips(self, first: Members, second: Members, hit: Region, miss: Region) -> Flips | None:
        """None unless some group and its reference are matched pairs."""
        return None


def dependence_in(counts: FacetCounts, level: float) -> Dependence:
    return _ByIds(counts, level) if IdCounts in counts.tables else Dependence()


class _ByIds(Dependence):
    def __init__(self, counts: FacetCounts, level: float) -> None:
        self._counts, self._level = counts, level
        self._of_amounts: dict[str, CrossProducts] = {}
        self._effects: dict[object, DesignEffects] = {}

    def _table(self, kind: type[IdCounts]) -> IdTable:
        table = self._counts.tables[kind]
        assert isinstance(table, IdTable)
        return table

    @cached_property
    def _of_confusion_cells(self) -> CrossProducts:
        return self._by_confusion_cell("weight")

    @cached_property
    def _of_people(self) -> CrossProducts:
        sums = self._table(IdCounts).sums
        return self._of_confusion_cells if (sums.people == sums.weight).all() else self._by_confusion_cell("people")

    def _by_confusion_cell(self, name: str) -> CrossProducts:
        table = self._table(IdCounts)
        cell = cell_of(table.codes["label"], table.codes["prediction"])
        return CrossProducts(table, self._counts.scopes, (table.sums[name] * (cell == each) for each in range(CELLS)))

    def rows(self, sums: Sums) -> Sums:
        return as_single_rows(sums)

    def of_regions(self, members: Members, cells: Sums, slopes: Mapping[Region, Floats]) -> Effect:
        cells, products = as_single_rows(cells), self._of_confusion_cells.between(members, members)
        by_region = [np.outer(slopes[region], in_region(region)) for region in slopes]
        by_cell = finite(np.sum(by_region, axis=0))
        influence = Influence(self._of_confusion_cells, (Part(members, by_cell),))

        def summed_by_id(region: Region) -> Floats:
            return _total(products, region, region)

        def ids_in(region: Region) -> Floats:
            return np.nan_to_num((cells.weight @ in_region(region)) ** 2 / summed_by_id(region), posinf=0)

        whole = tuple(cell for region in slopes for cell in region)
        by_id, single = np.maximum(influence.covariance(influence), 0), (cells.squared_weight * by_cell**2).sum(axis=1)
        variances = Variances(
            by_id=by_id / single,
            if_independent=np.ones(len(single)),
            if_all_agree=summed_by_id(whole) / (cells.squared_weight @ in_region(whole)),
        )
        telling_ids = np.min([ids_in(region) for region in slopes], axis=0) * (single > 0)
        effect = variances.design_effect(ids_in(whole), telling_ids, self._level)
        graininess = np.sqrt(np.sum([1 / ids_in(region) for region in slopes], axis=0))
        return Effect(effect, ids_in(whole), replace(influence, graininess=graininess))

    def of_cells(self, slopes: Callable[[], CellSlopes]) -> Floats | float:
        by_cell = slopes()
        if by_cell.rows.key not in self._effects:
            self._effects[by_cell.rows.key] = DesignEffects(self._table(IdCounts), self._counts.scopes, by_cell.rows)
        return self._effects[by_cell.rows.key].of(by_cell, self._level)

    def of_mean(self, members: Members, amount: str, error: MeanError) -> MeanError:
        if IdAmounts not in self._counts.tables:
            return error
        table = self._table(IdAmounts)
        copies, weight = table.copies[table.codes["id"]], table.sums[weight_behind(amount)]
        # Products of raw amounts would lose a narrow spread.
        offset = table.sums[amount] - weight * np.nan_to_num(copies @ table.sums[amount] / (copies @ weight))
        if amount not in self._of_amounts:
            self._of_amounts[amount] = CrossProducts(table, self._counts.scopes, [offset, weight])
        products = self._of_amounts[amount]
        squared_weight = table.sums.squared_weight * np.nan_to_num(weight / table.sums.weight)
        sums = Sums.of({"offset": offset, "weight": weight, "squared_weight": squared_weight})
        by_group = table.with_sums(sums * copies).by_group()
        side = members.pick(by_group, self._counts.scopes)
        slopes = np.column_stack([1 / side.weight, -side["offset"] / side.weight**2])
        influence = Influence(products, (Part(members, finite(slopes)),))
        ids = np.round(side.weight**2 / products.between(members, members)[:, 1, 1], 9)
        # An id with many rows pulls the mean toward itself, and so hides part of its own distance from it.
        for_leverage = 1 + 2 * np.maximum(1 / ids - side.squared_weight / side.weight**2, 0)
        variance = influence.covariance(influence) * ids / (ids - 1) * for_leverage
        # A few ids' means may be equal by chance, and then the cautious error stands.
        is_shown = (ids > 1) & (variance > 1e-9 * error.variance)
        return MeanError(np.where(is_shown, variance, error.variance), np.where(ids > 1, ids - 1, np.nan), influence)

    def flips(self, first: Members, second: Members, hit: Region, miss: Region) -> Flips | None:
        """They are matched if no id has two rows on one side, so that its rows there are as many as their square."""
        table, whole, products = self._table(IdCounts), hit + miss, self._of_people
        is_counted = in_region(whole)[cell_of(table.codes["label"], table.codes["prediction"])]
        rows = table.with_sums(table.sums * (table.copies[table.codes["id"]] * is_counted)).by_group()
        has_one_row_each = [
            np.isclose(
                _total(products.between(side, side), whole, whole),
                side.pick(rows, self._counts.scopes).people,
                rtol=1e-12,
            )
            for side in (first, second)
        ]
        across = products.between(first, second) * np.all(has_one_row_each, axis=0)[:, None, None]
        pairs = _total(across, whole, whole)
        return Flips(pairs, _total(across, hit, miss), _total(across, miss, hit)) if pairs.any() else None


def _total(products: Floats, first: Region, second: Region) -> Floats:
    return np.asarray(products[:, in_region(first)][:, :, in_region(second)].sum(axis=(1, 2)))
