"""Makes one estimate of two, or of one.

Two estimates combine by MOVER, the method of variance estimates recovery (Zou and Donner, 2008): each
end of the new interval comes from the ends of the two that lie on that side. For two rates it is Newcombe's method.
Estimates that share ids are correlated, and that narrows or widens the interval.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from biascheck.arrays import Floats
from biascheck.inference.estimate import Cause, Estimate, IntervalAt, Level, Trials
from biascheck.inference.influence import correlation
from biascheck.inference.significance import two_rates


def difference(first: Estimate, second: Estimate, *causes: Cause) -> Estimate:
    value, together = first.value - second.value, correlation(first.influence, second.influence)
    is_infinite = np.isinf(value)

    def interval_at(level: Level) -> tuple[Floats, Floats]:
        (first_low, first_high), (second_low, second_high) = first.interval(level), second.interval(level)
        low = value - _reach(first.value - first_low, second_high - second.value, together)
        high = value + _reach(first_high - first.value, second.value - second_low, together)
        if not is_infinite.any():
            return low, high
        return np.where(is_infinite, first_low - second_high, low), np.where(is_infinite, first_high - second_low, high)

    influence = first.influence - second.influence if first.influence and second.influence else None
    return _of_two(first, second, value, interval_at, causes)._replace(influence=influence)


def _reach(first: Floats, second: Floats, together: Floats | float) -> Floats:
    if not np.count_nonzero(together):
        return np.hypot(first, second)
    return np.sqrt(np.maximum(first**2 + second**2 - 2 * _shared(first, second, together), 0))


def _shared(first: Floats, second: Floats, together: Floats | float) -> Floats | float:
    """The covariance that two reaches imply. An endless reach shares nothing."""
    return np.nan_to_num(together * first * second, posinf=0, neginf=0) if np.count_nonzero(together) else 0


def ratio(top: Estimate, bottom: Estimate, *causes: Cause) -> Estimate:
    """For values that are never negative."""
    together = correlation(top.influence, bottom.influence)

    def interval_at(level: Level) -> tuple[Floats, Floats]:
        (top_low, top_high), (bottom_low, bottom_high) = top.interval(level), bottom.interval(level)
        low = _lowest_ratio(top.value, top_low, bottom.value, bottom_high, together)
        return low, 1 / _lowest_ratio(bottom.value, bottom_low, top.value, top_high, together)

    return _of_two(top, bottom, top.value / bottom.value, interval_at, causes)


def _lowest_ratio(
    top: Floats, top_low: Floats, bottom: Floats, bottom_high: Floats, together: Floats | float
) -> Floats:
    """Donner and Zou's (2012) lower limit, in a form that is stable at 0."""
    product = top * bottom - _shared(top - top_low, bottom_high - bottom, together)
    reach = top_low * (2 * top - top_low)
    root = np.sqrt(np.maximum(product**2 - reach * bottom_high * (2 * bottom - bottom_high), 0))
    return np.where(top == 0, 0, reach / (product + root))


def _of_two(
    first: Estimate, second: Estimate, value: Floats, interval_at: IntervalAt, causes: tuple[Cause, ...]
) -> Estimate:
    # A side's cause explains an undefined result only if that side is undefined, not merely infinite.
    of_undefined_sides = [
        Cause(cause.applies & np.isnan(side.value), cause.text) for side in (first, second) for cause in side.causes
    ]
    return Estimate(
        value,
        interval_at,
        causes=(*of_undefined_sides, *causes, *first.causes, *second.causes),
        rests_on_few=first.rests_on_few | second.rests_on_few,
        sides=(first.value, second.value),
        test_parity=cache(partial(rates_differ, first, second)) if first.trials and second.trials else None,
    )


def as_independent(first: Estimate, second: Estimate) -> tuple[Trials, Trials]:
    """Two rates as the independent samples that would tell them apart as surely."""
    assert first.trials and second.trials
    together = correlation(first.influence, second.influence)
    if not np.count_nonzero(together):
        return first.trials, second.trials
    errors = [np.sqrt(hits * (size - hits) / size**3) for hits, size in (first.trials, second.trials)]
    gain = np.where(together == 0, 1, (np.hypot(*errors) / _reach(errors[0], errors[1], together)) ** 2)
    of_first, of_second = (Trials(hits * gain, size * gain) for hits, size in (first.trials, second.trials))
    return of_first, of_second


def rates_differ(first: Estimate, second: Estimate) -> Floats:
    """The p-values of the test of two rates."""
    of_first, of_second = as_independent(first, second)
    return two_rates(*of_first, *of_second)


def negated(estimate: Estimate) -> Estimate:
    def interval_at(level: Level) -> tuple[Floats, Floats]:
        low, high = estimate.interval(level)
        return -high, -low

    # Subtracting from 0 gives 0 where a minus sign would give -0.
    return estimate._replace(
        value=0 - estimate.value,
        interval_at=interval_at,
        trials=None,
        test_limit=None,
        influence=estimate.influence and -estimate.influence,
    )


def distance(estimate: Estimate, origin: float, how_far: Callable[[Floats], Floats] | None = None) -> Estimate:
    """How far the value is from `origin`: by their difference, or by a measure that grows to either side."""

    def far(value: Floats) -> Floats:
        return how_far(value) if how_far else np.abs(value - origin)

    def interval_at(level: Level) -> tuple[Floats, Floats]:
        low, high = estimate.interval(level)
        holds_origin = (low <= origin) & (origin <= high)
        return np.where(holds_origin, 0, np.minimum(far(low), far(high))), np.maximum(far(low), far(high))

    return estimate._replace(
        value=far(estimate.value),
        interval_at=estimate.interval_at and interval_at,
        trials=None,
        test_limit=None,
        influence=None,
    )
