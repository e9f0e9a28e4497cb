"""A value's slopes: how far it moves when the weight of a cell of the outcomes grows by 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.tallies.group_table import GroupTable

# More than any table has.
STRATUM_CODES = 2**31


class SlopeRows(NamedTuple):
    """How slopes are laid out: a row for each group, or for each group and stratum, and then an axis for each role.

    `partners` is None if the reference is the rest. Otherwise it has, for each of a value's references, every group's.
    """

    group: Ints
    stratum: Ints | None
    roles: tuple[str, ...]
    outcome_shape: tuple[int, ...]
    partners: Sequence[Ints] | None

    @property
    def key(self) -> object:
        """It tells apart the layouts of one table."""
        return self.stratum is None, self.roles, tuple(each.tobytes() for each in self.partners or ())

    def keys(self, owner_of_row: Ints) -> Ints:
        """A number for each row's owner, such as a group or a scope, together with its stratum."""
        return owner_of_row if self.stratum is None else with_stratum(owner_of_row, self.stratum)

    def of_cells(self, cells: GroupTable) -> Ints:
        group = cells.codes["group"]
        keys = group if self.stratum is None else with_stratum(group, cells.codes["stratum"])
        return np.searchsorted(self.keys(self.group), keys)


class CellSlopes(NamedTuple):
    """How each group's value moves with the weight of its own cells, and of its references' cells.

    A reference's slope must be 0 where it has nobody, or the rounding of that slope could swamp the others.
    `if_independent` is each row's part of the variance that the value would have if no rows shared an id.
    """

    rows: SlopeRows
    of_group: Floats
    of_references: Sequence[Floats]
    if_independent: Floats


def finite(slopes: Floats) -> Floats:
    """With 0 where a slope is not defined."""
    return np.nan_to_num(slopes, posinf=0, neginf=0)


def with_stratum(owner: Ints, stratum: Ints) -> Ints:
    """One number for the two, in the order of the owners."""
    return owner.astype(np.int64) * STRATUM_CODES + stratum
