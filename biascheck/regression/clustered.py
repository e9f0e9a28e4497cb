"""Robust errors where rows share ids: each id's influence is summed before it is squared (Liang and Zeger, 1986)."""

from collections.abc import Callable, Iterable
from threading import Event

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.regression.robust import Errors, Influence
from biascheck.sources.threads import map_ahead
from biascheck.tallies.control_table import NO_ID, IdNumbers

# The sums that are held at once. More ids than fit take further passes.
MOST_SUMS = 12_000_000


def clustered_errors(parts: Callable[[], Iterable[Influence]], id_numbers: IdNumbers) -> Errors:
    """The degrees of freedom count the ids by their say in each contrast, were each id's rows to agree."""
    outcomes, contrasts, _ = next(iter(parts())).moves.shape
    width = (outcomes + 1) * contrasts
    # Of the moves and of the say: the sums of squares, and of fourth powers.
    squares, fourth_powers = np.zeros(width), np.zeros(width)

    def add(sums: Floats, copies: Floats) -> None:
        for place, squared in enumerate(map(np.square, sums)):
            squares[place] += squared @ copies
            fourth_powers[place] += squared**2 @ copies

    def with_ids(part: Influence) -> tuple[Ints, Floats, Floats]:
        assert part.block.hashed_id is not None
        return id_numbers.of(part.block.hashed_id), part.block.people, np.vstack([*part.moves, np.sqrt(part.expected)])

    ids, step = len(id_numbers), max(MOST_SUMS // width, 1)
    for first in range(0, max(ids, 1), step):
        by_id = np.zeros((width, min(step, ids - first)))
        for id, people, values in map_ahead(with_ids, iter(parts()), abandoned=Event()):
            if first == 0 and (is_blank := id == NO_ID).any():
                add(values[:, is_blank], people[is_blank])
            rows = np.flatnonzero((id >= first) & (id < first + step))
            places = id[rows] - first
            for sums, of_rows in zip(by_id, values.take(rows, axis=1) * people[rows], strict=True):
                np.add.at(sums, places, of_rows)
        add(by_id, np.ones(by_id.shape[1]))
    telling_ids = squares[-contrasts:] ** 2 / fourth_powers[-contrasts:]
    bessel = np.where(telling_ids > 1, telling_ids / (telling_ids - 1), 1)
    return Errors(squares[:-contrasts].reshape(outcomes, contrasts) * bessel, freedom=telling_ids - 1)
