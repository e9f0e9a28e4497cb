"""How far each id's rows move each group's value, summed over the ids without a pass over all cells for each group.

An id with no rows in a group moves that group's value only through the reference. Ids whose rows in the references are
alike then make the same move, which is worked out once. Only the ids that have rows in a group are taken one by one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from biascheck.arrays import Floats, Ints, numbered
from biascheck.inference.slopes import SlopeRows
from biascheck.tallies.alike_ids import alike_ids
from biascheck.tallies.id_sums import IdTable
from biascheck.tallies.scopes import ABSENT, Scopes

MOST_MOVES_AT_ONCE = 2**21


class IdMoves:
    """`table` has only cells that belong to one of the `rows`, and each of its ids is in one scope.

    A pool is all who can be one reference in one stratum. A member is an id with rows in a group, once for each group.
    """

    def __init__(self, table: IdTable, scopes: Scopes, rows: SlopeRows) -> None:
        self._scopes, self._rows = scopes, rows
        # Scopes share no ids, so the first groups of all scopes are worked out together, then the second, and so on.
        self._place_of_group = np.arange(len(scopes.of_group)) - scopes.starts[scopes.of_group]
        self._places = int(np.diff(scopes.starts).max(initial=0))
        self._outcomes = math.prod(rows.outcome_shape)
        self._home_pool, self._reference_pools, self._pools = _pools(rows, scopes)

        id, id_examples = numbered(table.codes["id"])
        copies, scope_of_id = table.copies[table.codes["id"][id_examples]], table.codes["scope"][id_examples]
        row, weight = rows.of_cells(table), table.sums.weight
        outcome = np.ravel_multi_index([table.codes[role] for role in rows.roles], rows.outcome_shape)

        is_pooled = self._home_pool[row] != ABSENT
        column = self._home_pool[row] * self._outcomes + outcome
        shape = len(copies), self._pools * self._outcomes
        by_id = csr_array((weight[is_pooled], (id[is_pooled], column[is_pooled])), shape)
        pattern_of_id, examples = alike_ids(len(copies), by_id.tocoo().row, by_id.indices, [by_id.data])
        self._pattern_weights = by_id[examples]
        self._pattern_copies = csr_array((copies, (scope_of_id, pattern_of_id)), (len(scopes.names), len(examples)))

        group = table.codes["group"].astype(np.int64)
        member, first_cells = numbered(group * len(copies) + id)
        shape = len(first_cells), len(rows.group) * self._outcomes
        self._member_weights = csr_array((weight, (member, row * self._outcomes + outcome)), shape)
        self._member_group, self._member_copies = group[first_cells], copies[id[first_cells]]
        self._mixed = _mixed_patterns(
            group=self._member_group,
            place=self._place_of_group[self._member_group],
            pattern=pattern_of_id[id[first_cells]],
            copies=self._member_copies,
            copies_by_pattern=np.bincount(pattern_of_id, copies).astype(float),
        )

    def summed(self, of_group: Floats, of_references: Sequence[Floats], squarings: int) -> Floats:
        """For each group: the sum of the squares of the ids' moves and, with 2 `squarings`, of their fourth powers.

        The slopes are by row and outcome. No cell may have a slope in two of the references.
        """
        sums, through_reference = self._of_patterns(of_references, squarings)
        # A pool also holds the member's rows in the group itself, which move the value at the group's slopes instead.
        as_outsider = np.zeros(of_group.shape)
        for slopes, pool in zip(of_references, self._reference_pools, strict=True):
            is_home = (pool == self._home_pool) & (pool != ABSENT)
            as_outsider[is_home] += slopes[is_home]
        of_members = through_reference[self._mixed.of_member] - self._member_weights @ as_outsider.ravel()
        of_members += self._member_weights @ of_group.ravel()
        for moves, group, copies in (
            (of_members, self._member_group, self._member_copies),
            (through_reference, self._mixed.group, self._mixed.outsiders),
        ):
            for by_group in sums:
                by_group += np.bincount(group, copies * np.square(moves, out=moves), len(by_group))
        return sums

    def _of_patterns(self, of_references: Sequence[Floats], squarings: int) -> tuple[Floats, Floats]:
        """The sums over the patterns that have no member of the group, and the move of each mixed pattern."""
        slopes, mixed = self._by_pool_and_place(of_references), self._mixed
        sums = np.zeros((squarings, len(self._scopes.names), self._places))
        of_mixed = np.zeros(len(mixed.place))
        step = max(MOST_MOVES_AT_ONCE // max(*self._pattern_weights.shape, 1), 1)
        # A group's own value, such as its recall, does not move with the reference.
        for first in range(0, self._places if slopes.nnz else 0, step):
            places = slice(first, first + step)
            moves = self._pattern_weights @ slopes[:, places].toarray(order="C")
            chosen = slice(*np.searchsorted(mixed.place, [first, first + step]))
            mixed_moves = mixed.pattern[chosen], mixed.place[chosen] - first
            of_mixed[chosen], moves[mixed_moves] = moves[mixed_moves], 0
            for by_scope in sums:
                by_scope[:, places] = self._pattern_copies @ np.square(moves, out=moves)
        return sums[:, self._scopes.of_group, self._place_of_group], of_mixed

    def _by_pool_and_place(self, of_references: Sequence[Floats]) -> "csc_array[np.float64]":
        """The references' slopes, with a row for each pool and outcome, and a column for each place in a scope."""
        total = csc_array((self._pools * self._outcomes, self._places))
        for slopes, pool in zip(of_references, self._reference_pools, strict=True):
            by_outcome = slopes.reshape(len(pool), self._outcomes)
            row, outcome = np.nonzero((by_outcome != 0) & (pool != ABSENT)[:, None])
            position = pool[row] * self._outcomes + outcome, self._place_of_group[self._rows.group[row]]
            total = total + csc_array((by_outcome[row, outcome], position), total.shape)
        return total


def _pools(rows: SlopeRows, scopes: Scopes) -> tuple[Ints, list[Ints], int]:
    """For each row: the pool that it is in, and that of each of its references, or ABSENT. Last, how many there are."""
    if rows.partners is None:
        owner, owners_of_references = scopes.of_group, [scopes.of_group]
    else:
        owner, owners_of_references = np.arange(len(scopes.of_group)), list(rows.partners)
    home = rows.keys(owner[rows.group])
    sought = [rows.keys(owners[rows.group]) for owners in owners_of_references]
    pools = np.intersect1d(home, sought)

    def pool_of(keys: Ints) -> Ints:
        return np.where(np.isin(keys, pools), np.searchsorted(pools, keys), ABSENT)

    return pool_of(home), list(map(pool_of, sought)), len(pools)


class _MixedPatterns(NamedTuple):
    """An entry for each group and each pattern that one of its members has, in the order of the groups' places."""

    group: Ints
    place: Ints
    pattern: Ints
    # How many of the pattern's ids are not members of the group.
    outsiders: Floats
    # For each member, its entry.
    of_member: Ints


def _mixed_patterns(
    group: Ints, place: Ints, pattern: Ints, copies: Floats, copies_by_pattern: Floats
) -> _MixedPatterns:
    """All but the last argument have an entry for each member."""
    of_member, examples = numbered(place * len(copies_by_pattern) + pattern)
    outsiders = copies_by_pattern[pattern[examples]] - np.bincount(of_member, copies)
    return _MixedPatterns(group[examples], place[examples], pattern[examples], outsiders, of_member)
