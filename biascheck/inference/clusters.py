"""How much less, or more, rows say when they share ids: the design effect, by which a variance is multiplied.

It is the variance with each id's rows summed before squaring, over that of single rows (Kish, 1965).
"""

from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, distinct
from biascheck.inference.design import doubt
from biascheck.inference.slopes import CellSlopes, SlopeRows, with_stratum
from biascheck.tallies.id_sums import IdTable
from biascheck.tallies.scopes import Scopes

# Keeps the freedom of a lone id above 0.
LEAST_FREEDOM = 0.5
# Corrected tests look farther into the tail than an interval does, and there Student's t is wider still.
INTO_THE_TAIL = 1.5
# Where each id's rows cancel out, less than this part of their squares is left as rounding.
ROUNDING = 1e-20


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


class DesignEffects:
    """For any values whose slopes have these `rows`. Within strata, the slopes are about each stratum's own mean."""

    def __init__(self, table: IdTable, scopes: Scopes, rows: SlopeRows) -> None:
        # It loads SciPy, which most reports do without.
        from biascheck.inference.id_moves import IdMoves

        self._rows, self._groups = rows, len(scopes.of_group)
        self._correction: Floats | float = 1
        is_used = table.is_known("group")
        for role, size in zip(rows.roles, rows.outcome_shape, strict=True):
            is_used &= table.codes[role] < size
        if rows.stratum is not None:
            is_used &= table.is_known("stratum")
            pools, pool = np.unique(with_stratum(table.codes["scope"], table.codes["stratum"]), return_inverse=True)
            for_ids, for_rows = _stratum_corrections(table, pool)
            table = table.with_sums(table.sums * np.sqrt(for_ids)[pool])
            self._correction = for_rows[np.searchsorted(pools, rows.keys(scopes.of_group[rows.group]))]
        self._moves = IdMoves(table.where(is_used), scopes, rows)

    def of(self, slopes: CellSlopes, level: float) -> Floats:
        by_id, fourth_powers = self._moves.summed(slopes.of_group, slopes.of_references, squarings=2)
        unsigned = np.abs(slopes.of_group), list(map(np.abs, slopes.of_references))
        (if_all_agree,) = self._moves.summed(*unsigned, squarings=1)
        if_independent = np.bincount(self._rows.group, slopes.if_independent * self._correction, self._groups)
        telling_ids = np.where(by_id > ROUNDING * if_all_agree, np.nan_to_num(by_id**2 / fourth_powers), 0)
        return Variances(by_id, if_independent.astype(float), if_all_agree).design_effect(
            telling_ids, telling_ids, level
        )


def _stratum_corrections(cells: IdTable, stratum: Ints) -> tuple[Floats, Floats]:
    """n / (n − 1) for each stratum, by its ids and by its rows. A stratum within one id loses nothing."""
    id, copies = cells.codes["id"], cells.copies
    stratum_of_pair, id_of_pair = np.divmod(distinct(stratum * len(copies) + id), len(copies))
    counts = np.bincount(stratum_of_pair, copies[id_of_pair]), np.bincount(stratum, cells.sums.people * copies[id])
    for_ids, for_rows = (np.where(count >= 2, count / (count - 1), 1) for count in counts)
    return for_ids, for_rows
