"""Sums, over ids, of the products of what each id contributes to two sides. A clustered covariance is made of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask
from biascheck.tallies.id_sums import IdTable
from biascheck.tallies.scopes import ABSENT, Scopes
from biascheck.tallies.sums import Sums


class Members(NamedTuple):
    """Whose rows a side holds, for each group: those of `group`, or of the others in its scope that `pool` marks."""

    group: Ints | None = None
    pool: Mask | None = None

    @property
    def key(self) -> bytes:
        return b"|".join(b"" if array is None else array.tobytes() for array in self)

    def pick(self, by_group: Sums, scopes: Scopes) -> Sums:
        """From a sum for each group to the side's."""
        if self.group is not None:
            is_present: Mask = self.group != ABSENT
            return by_group.at(self.group) * is_present
        return scopes.of_others(by_group * self.pool)


class _Contributions(NamedTuple):
    """A row for each unit (a group, or a scope's pool) and id, in that order. `amounts` is by feature and row."""

    keys: Ints
    starts: Ints
    amounts: Floats


class _Term(NamedTuple):
    """For each group: one unit's contributions, times a factor."""

    contributions: _Contributions
    unit: Ints
    factor: Floats

    @property
    def key(self) -> object:
        return id(self.contributions), self.unit.tobytes()


class CrossProducts:
    """Each of the `features` has an amount for each cell of the table, such as its weight if it is a true positive."""

    def __init__(self, table: IdTable, scopes: Scopes, features: Iterable[Floats]) -> None:
        self._scopes, self._copies, self._ids = scopes, table.copies, len(table.copies)
        is_known = table.is_known("group")
        group, id = table.codes["group"][is_known], table.codes["id"][is_known]
        amounts = [feature[is_known] if feature.any() else None for feature in features]
        self._features, self._used = len(amounts), np.flatnonzero([feature is not None for feature in amounts])
        self._of_groups = self._summed(group, len(scopes.of_group), id, [used for used in amounts if used is not None])
        self._of_pools: dict[bytes, _Contributions] = {}
        self._products: dict[tuple[bytes, bytes], Floats] = {}
        self._products_of_terms: dict[tuple[object, object], Floats] = {}

    def between(self, first: Members, second: Members) -> Floats:
        """By group, feature of the first side and feature of the second."""
        if (first.key, second.key) not in self._products:
            products = np.zeros((len(self._scopes.of_group), self._features, self._features))
            for one in self._terms(first):
                for other in self._terms(second):
                    factor = (one.factor * other.factor)[:, None, None]
                    products[:, self._used[:, None], self._used] += factor * self._of_terms(one, other)
            self._products[first.key, second.key] = products
        return self._products[first.key, second.key]

    def _summed(self, unit: Ints, units: int, id: Ints, amounts: Iterable[Floats]) -> _Contributions:
        keys, row = np.unique(unit.astype(np.int64) * self._ids + id, return_inverse=True)
        sums = np.array([np.bincount(row, feature, len(keys)) for feature in amounts], float)
        starts = np.searchsorted(keys, np.arange(units + 1) * self._ids)
        return _Contributions(keys, starts, sums.reshape(len(self._used), len(keys)))

    def _terms(self, members: Members) -> list[_Term]:
        if members.group is not None:
            return [_Term(self._of_groups, np.maximum(members.group, 0), (members.group != ABSENT).astype(float))]
        assert members.pool is not None
        scope, pool = self._scopes.of_group, members.pool
        if members.key not in self._of_pools:
            group, id = np.divmod(self._of_groups.keys, self._ids)
            amounts = self._of_groups.amounts * pool[group]
            self._of_pools[members.key] = self._summed(scope[group], len(self._scopes.names), id, amounts)
        everyone = _Term(self._of_pools[members.key], scope, np.ones(len(scope)))
        return [everyone, _Term(self._of_groups, np.arange(len(scope)), -pool.astype(float))]

    def _of_terms(self, first: _Term, second: _Term) -> Floats:
        """Without their factors. The sides of all metrics are made of the same few terms."""
        known = self._products_of_terms
        if (first.key, second.key) not in known:
            # It is quicker to walk the shorter lists of ids, and to search the longer ones.
            walked, sought = sorted((first, second), key=_rows_listed)
            known[walked.key, sought.key] = self._by_walking(walked, sought)
            known[sought.key, walked.key] = known[walked.key, sought.key].transpose(0, 2, 1)
        return known[first.key, second.key]

    def _by_walking(self, first: _Term, second: _Term) -> Floats:
        """Many groups share one pair of units, so each pair is worked out once."""
        walked, sought = first.contributions, second.contributions
        units = len(sought.starts)
        pairs, pair_of_group = np.unique(first.unit.astype(np.int64) * units + second.unit, return_inverse=True)
        first_unit, second_unit = np.divmod(pairs, units)
        lengths = np.diff(walked.starts)[first_unit]
        pair = np.repeat(np.arange(len(pairs)), lengths)
        row = np.arange(len(pair)) + (walked.starts[first_unit] - np.cumsum(lengths) + lengths)[pair]
        id = walked.keys[row] % self._ids
        key = second_unit[pair] * self._ids + id
        match = np.minimum(np.searchsorted(sought.keys, key), len(sought.keys) - 1)
        in_both = np.flatnonzero(sought.keys[match] == key)
        ones = walked.amounts.take(row[in_both], axis=1)
        ones *= self._copies[id[in_both]]
        others = sought.amounts.take(match[in_both], axis=1)
        products = np.zeros((len(pairs), len(ones), len(others)))
        starts = np.flatnonzero(np.diff(pair[in_both], prepend=-1))
        listed_pairs = pair[in_both[starts]]
        for one, other in np.ndindex(len(ones), len(others)):
            products[listed_pairs, one, other] = np.add.reduceat(ones[one] * others[other], starts)
        return products[pair_of_group]


def _rows_listed(term: _Term) -> int:
    return int(np.diff(term.contributions.starts)[term.unit].sum())
