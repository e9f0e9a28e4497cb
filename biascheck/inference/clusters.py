"""How much less, or more, rows say when they share ids: the design effect, by which a variance is multiplied.

It is the variance with each id's rows summed before squaring, over that of single rows (Kish, 1965).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, distinct
from biascheck.inference.design import doubt
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.id_sums import IdTable
from biascheck.tallies.scopes import Scopes

# Keeps the freedom of a lone id above 0.
LEAST_FREEDOM = 0.5
# Corrected tests look farther into the tail than an interval does, and there Student's t is wider still.
INTO_THE_TAIL = 1.5


class Variances(NamedTuple):
    """Of one estimate: as the ids show it, if all rows were independent, and if each id's rows all agreed."""

    by_id: Floats
    if_independent: Floats
    if_all_agree: Floats

    def design_effect(self, ids: Floats, telling_ids: Floats, level: float) -> Floats:
        """`telling_ids` are those that show how far rows agree, such as the ids that have the rarer outcome.

        While they are few, one more id is supposed whose rows all agree. Student's t then allows for few `ids`, as
        Korn and Graubard (1998) do, but never makes an id count for less than one witness.
        """
        at_most, supposed = self.if_all_agree / self.if_independent, doubt(telling_ids)
        seen = np.where(telling_ids > 0, self.by_id / self.if_independent, 0)
        effect = (telling_ids * seen + supposed * at_most) / (telling_ids + supposed)
        return np.nan_to_num(
            np.minimum(effect * _for_few_ids(ids, INTO_THE_TAIL * level), np.maximum(effect, at_most)), nan=1
        )


def _for_few_ids(ids: Floats, level: float) -> Floats:
    """The square of Student's quantile over the normal one (Abramowitz and Stegun, 26.7.5), with Bessel's factor."""
    freedom = np.maximum(ids - 1, LEAST_FREEDOM)
    widening = 1 + (level**2 + 1) / (4 * freedom) + (5 * level**4 + 16 * level**2 + 3) / (96 * freedom**2)
    return np.asarray(widening**2 * (freedom + 1) / freedom)


# From a group's number and the cells of its scope, to how that group's value moves with each cell's weight.
SlopesOf = Callable[[int, GroupTable], Floats]


def design_effects(table: IdTable, scopes: Scopes, slopes_of: SlopesOf, level: float, within_strata: bool) -> Floats:
    """For any value, one group at a time. With `within_strata`, the slopes are about each stratum's own mean."""
    figures = np.zeros((len(scopes.of_group), len(Variances._fields) + 1))
    starts = np.searchsorted(table.codes["scope"], np.arange(len(scopes.names) + 1))
    for scope in range(len(scopes.names)):
        cells, groups = table.where(slice(starts[scope], starts[scope + 1])), scopes.groups_in(scope)
        ids, id = np.unique(cells.codes["id"], return_inverse=True)
        copies = table.copies[ids]
        for_ids, for_rows = _stratum_corrections(cells, id, copies) if within_strata else (1.0, 1.0)
        for group in range(groups.start, groups.stop):
            slopes = np.nan_to_num(slopes_of(group, cells), posinf=0, neginf=0)
            moves = slopes * cells.sums.weight * np.sqrt(for_ids)
            squares = np.bincount(id, moves) ** 2
            figures[group] = (
                copies @ squares,
                copies[id] @ (cells.sums.squared_weight * slopes**2 * for_rows),
                copies @ np.bincount(id, np.abs(moves)) ** 2,
                copies @ squares**2,
            )
    by_id, if_independent, if_all_agree, fourth_powers = figures.T
    telling_ids = np.nan_to_num(by_id**2 / fourth_powers)
    return Variances(by_id, if_independent, if_all_agree).design_effect(telling_ids, telling_ids, level)


def _stratum_corrections(cells: GroupTable, id: Ints, copies: Floats) -> tuple[Floats, Floats]:
    """n / (n − 1) for each cell's stratum, by its ids and by its rows. A stratum within one id loses nothing."""
    stratum = cells.codes["stratum"].astype(np.int64)
    stratum_of_pair, id_of_pair = np.divmod(distinct(stratum * len(copies) + id), len(copies))
    counts = np.bincount(stratum_of_pair, copies[id_of_pair]), np.bincount(stratum, cells.sums.people * copies[id])
    for_ids, for_rows = (np.where(count >= 2, count / (count - 1), 1)[stratum] for count in counts)
    return for_ids, for_rows
