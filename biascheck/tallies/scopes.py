"""Groups are compared only within their scope: the whole data set, or one segment.

The groups of all segments stand in one list, segment after segment, so that a metric is one NumPy expression however
many segments there are. This file has the few operations that must not reach across a scope's edge.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biascheck.arrays import Floats, Ints
from biascheck.tallies.sums import Sums

# In place of a group's number, where there is no such group.
ABSENT = -1


@dataclass(frozen=True, eq=False, repr=False)
class Scopes:
    """`names` has None for the whole data set. `of_group` has each group's scope, and never falls."""

    names: tuple[str | None, ...]
    of_group: Ints

    @classmethod
    def single(cls, name: str | None, groups: int) -> "Scopes":
        return cls((name,), np.zeros(groups, np.intp))

    @cached_property
    def starts(self) -> Ints:
        """The first group of each scope, and last the number of groups."""
        return np.searchsorted(self.of_group, np.arange(len(self.names) + 1))

    @cached_property
    def group_counts(self) -> Ints:
        """For each group: how many groups its scope has."""
        return np.diff(self.starts)[self.of_group]

    def name_of(self, group: int) -> str | None:
        """That of the group's scope."""
        return self.names[int(self.of_group[group])]

    def groups_in(self, scope: int) -> slice:
        return slice(int(self.starts[scope]), int(self.starts[scope + 1]))

    def total(self, values: NDArray[Any], axis: int = 0) -> Floats:
        """For each group: the sum over its scope."""
        sizes = np.diff(self.starts)
        if not len(self.of_group):
            return values.astype(float)
        by_scope = np.add.reduceat(values, self.starts[:-1][sizes > 0], axis=axis, dtype=float)
        return np.repeat(by_scope, sizes[sizes > 0], axis=axis)

    def highest(self, values: Floats) -> Floats:
        """For each group: the highest value in its scope. NaN is passed over."""
        sizes = np.diff(self.starts)
        if not len(self.of_group):
            return values
        return np.repeat(np.fmax.reduceat(values, self.starts[:-1][sizes > 0]), sizes[sizes > 0], axis=0)

    def of_everyone(self, sums: Sums) -> Sums:
        """For each group: the sums of its whole scope."""
        return Sums(sums.names, self.total(sums.stacked, axis=1))

    def of_others(self, sums: Sums) -> Sums:
        """For each group: the sums of the other groups in its scope."""
        values = sums.stacked
        # Subtracting a group that is most of the total would lose a small rest, so there the others are added up.
        is_most = 2 * np.abs(values) > self.total(np.abs(values), axis=1)
        added_up = self.total(np.where(is_most, 0, values), axis=1)
        return Sums(sums.names, np.where(is_most, added_up, self.total(values, axis=1) - values))

    def ranking(self, scores: Floats) -> Ints:
        """All groups, scope by scope, from the highest score down. Those with NaN come last."""
        return np.lexsort((-scores, self.of_group))

    def best(self, scores: Floats, rank: int = 0) -> Ints:
        """For each group: the group of its scope that has the highest score or, with a `rank` of 1, the next."""
        place = self.starts[self.of_group] + rank
        candidate = self.ranking(scores)[np.minimum(place, len(scores) - 1)]
        return np.where((rank < self.group_counts) & ~np.isnan(scores[candidate]), candidate, ABSENT)

    def best_other(self, scores: Floats) -> Ints:
        """For each group: the other group with the highest score. NaN rules a group out."""
        best = self.best(scores)
        return np.where(best == np.arange(len(scores)), self.best(scores, rank=1), best)
