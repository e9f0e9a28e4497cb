"""How many different people stand behind each figure. Whether a page may give a figure goes by this alone."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.results.findings import Party

EVERY_GROUP = slice(None)


class Telling(IntEnum):
    """How much of a metric is to be told. Each takes in those before it."""

    # That there is a gap, or that a rule fails.
    VERDICT = 1
    FIGURES = 2
    # The figures under the `--versus` model too.
    CHANGE = 3


class Basis(NamedTuple):
    """Some of a group's people, such as those with a positive label, of whom these `metrics` tell.

    For each group, it has their number there and in the group's reference. That is infinite where there is nobody to
    protect. The metrics tell of them from the level `told_by` on.
    """

    metrics: frozenset[str]
    told_by: Telling
    in_group: Floats
    in_reference: Floats


class StratumHeadcounts(NamedTuple):
    """An entry for each stratum of each group, in the order of `Group.strata`."""

    group: Ints
    in_group: Floats
    in_reference: Floats


class Headcounts(NamedTuple):
    """Of one facet's groups, or of all rows as one group. One who has many rows under `--id` counts once.

    The arrays are those of all scopes together, and `groups` picks this scope's from them.
    """

    bases: tuple[Basis, ...] = ()
    strata: StratumHeadcounts | None = None
    groups: slice = EVERY_GROUP
    # The fewest behind any outcome of the rows whose facet is unknown.
    unknown: float = 0

    def fewest(self, metric: str, party: Party, telling: Telling, group: int | slice = EVERY_GROUP) -> Floats:
        """The fewest people on one side of whom the metric would tell."""
        bases = (basis for basis in self.bases if basis.told_by <= telling and metric in basis.metrics)
        sides = (basis.in_group if party == "group" else basis.in_reference for basis in bases)
        return np.asarray(np.min([side[self.groups][group] for side in sides], axis=0, initial=np.inf))

    def fewest_on_either_side(self, metric: str, telling: Telling, group: int) -> float:
        return float(
            min(self.fewest(metric, "group", telling, group), self.fewest(metric, "reference", telling, group))
        )

    def in_strata(self, groups: range) -> tuple[Floats, Floats]:
        """For each stratum of these groups: the people in the group, and those in its reference."""
        if self.strata is None:
            return np.empty(0), np.empty(0)
        first = self.groups.start or 0
        rows = slice(*np.searchsorted(self.strata.group, [first + groups.start, first + groups.stop]))
        return self.strata.in_group[rows], self.strata.in_reference[rows]

    def fewest_of_all(self) -> float:
        """Behind any figure of any group."""
        sides = [side[self.groups] for basis in self.bases for side in (basis.in_group, basis.in_reference)]
        in_strata = self.in_strata(range(len(sides[0]))) if sides else ()
        return float(np.concatenate([[self.unknown or np.inf], *sides, *in_strata]).min())
