"""A value for every group, with its uncertainty. It is what a metric's formula returns."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, Mask
from biascheck.inference.influence import Influence
from biascheck.inference.significance import p_of
from biascheck.results.values import Choice

# An interval's level, as a normal quantile such as 1.96: one for all groups, or one for each.
Level = float | Floats
IntervalAt = Callable[[Level], tuple[Floats, Floats]]

# The level at which an interval reaches a value is found by halving. That runs over the root of the quantile, for
# more precision where p is near the usual levels.
LOWEST_ROOT, HIGHEST_ROOT, HALVINGS = 1e-3, 6.0, 9


class Cause(NamedTuple):
    """Why a value is undefined or infinite, for the groups where it `applies`. `text` is a template."""

    applies: Mask
    text: str


class Trials(NamedTuple):
    """A rate as so many hits in so many independent, unweighted rows."""

    hits: Floats
    size: Floats


class Estimate(NamedTuple):
    """Intervals and tests are functions, so that they cost nothing until they are asked for."""

    value: Floats
    interval_at: IntervalAt | None = None
    # The first that applies is the one that is told.
    causes: tuple[Cause, ...] = ()
    rests_on_few: Mask | bool = False
    # The two numbers behind the value, the group's first.
    sides: tuple[Floats, Floats] | None = None
    # Each gives p-values: against parity, and against a rule's limit. Without them, a test comes from the interval.
    test_parity: Callable[[], Floats] | None = None
    test_limit: Callable[[float], Floats] | None = None
    # Set if equal values on two sides mean equal rates, so that the two can be tested as rates.
    trials: Trials | None = None
    # Set if rows share ids, so that this estimate may move together with another.
    influence: Influence | None = None
    # For a group's own value: the people whom it rests on.
    people: Floats | None = None
    # For each group, the other group that it was set against, if the metric chose that itself.
    against: Ints | None = None
    # Words of the reading that differ from group to group. "claim" and "figures" replace the metric's own.
    words: Mapping[str, Choice] = {}
    # Where the value favours nobody, whatever its sign.
    is_neutral: Mask | bool = False

    def interval(self, level: Level) -> tuple[Floats, Floats]:
        assert self.interval_at
        return self.interval_at(level)

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Estimate":
        """Through a function that never falls, so that the interval's ends map to ends."""

        def interval_at(level: Level) -> tuple[Floats, Floats]:
            low, high = self.interval(level)
            return rising(low), rising(high)

        return self._replace(value=rising(self.value), interval_at=interval_at, test_limit=None)

    def p_values(self, parity: float) -> Floats:
        return self.test_parity() if self.test_parity else self.p_from_interval(parity)

    def p_from_interval(self, null: float) -> Floats:
        """One less the confidence at which the interval just reaches `null`."""

        def distance_to_null(root: Floats) -> Floats:
            low, high = self.interval(root**2)
            return np.where(self.value > null, low - null, null - high)

        too_narrow, wide_enough = np.full(len(self.value), LOWEST_ROOT), np.full(len(self.value), HIGHEST_ROOT)
        for _ in range(HALVINGS):
            middle = (too_narrow + wide_enough) / 2
            falls_short = distance_to_null(middle) > 0
            too_narrow, wide_enough = (
                np.where(falls_short, middle, too_narrow),
                np.where(falls_short, wide_enough, middle),
            )
        shortfall, overshoot = distance_to_null(too_narrow), distance_to_null(wide_enough)
        fraction = np.clip(np.nan_to_num(shortfall / (shortfall - overshoot), nan=1), 0, 1)
        p_values = np.where(shortfall > 0, p_of(too_narrow**2 + fraction * (wide_enough**2 - too_narrow**2)), 1)
        return np.where(np.isnan(self.value) | np.isnan(shortfall), np.nan, p_values)
