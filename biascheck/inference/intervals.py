"""The basic estimates: a rate, and a value with a normal or a Student error."""

from functools import partial

import numpy as np

from biascheck.arrays import Floats, Mask
from biascheck.inference.estimate import Estimate, Level, Trials
from biascheck.inference.significance import one_rate, p_of

JUST_PAST = 1e-6
# Beyond this quantile, its tail is too small to turn into Student's.
HIGHEST_LEVEL = 20


def wilson(rate: Floats, size: Floats, level: Level) -> tuple[Floats, Floats]:
    """The score interval of a rate (Wilson, 1927)."""
    shrink = level * level / size
    centre, half_width = rate + shrink / 2, level * np.sqrt((rate * (1 - rate) + shrink / 4) / size)
    scale = 1 + shrink
    low, high = (centre - half_width) / scale, (centre + half_width) / scale
    return np.where(rate == 0, 0, np.maximum(low, 0)), np.where(rate == 1, 1, np.minimum(high, 1))


def proportion(rate: Floats, size: Floats) -> Estimate:
    """A rate that is worth `size` independent, unweighted rows."""
    rate = np.clip(rate, 0, 1)
    trials = Trials(hits=rate * size, size=size)
    return Estimate(rate, interval_at=partial(wilson, rate, size), test_limit=partial(one_rate, *trials), trials=trials)


def normal(value: Floats, error: Floats) -> Estimate:
    """Its parity is 0."""
    return Estimate(
        value,
        interval_at=lambda level: (value - level * error, value + level * error),
        test_parity=lambda: p_of(_in_errors(value, error)),
    )


def student(value: Floats, error: Floats, freedom: Floats) -> Estimate:
    """As `normal`, for an error that was itself estimated with so many degrees of freedom."""
    from scipy.special import ndtr, stdtr, stdtrit

    def interval_at(level: Level) -> tuple[Floats, Floats]:
        return normal(value, error).interval(-stdtrit(freedom, ndtr(-np.minimum(level, HIGHEST_LEVEL))))

    return Estimate(value, interval_at, test_parity=lambda: 2 * stdtr(freedom, -np.abs(_in_errors(value, error))))


def _in_errors(value: Floats, error: Floats) -> Floats:
    return np.where(value == 0, 0, value / error)


def agreeing(bounds: Floats, value: Floats, parity: float, is_significant: Mask) -> Floats:
    """The interval, leaving parity out exactly where the test is significant. If they disagree, the test decides."""
    low, high = bounds
    just_past = parity + np.clip(value - parity, -JUST_PAST, JUST_PAST)
    new_low = np.where(is_significant, np.maximum(low, just_past), np.minimum(low, parity))
    new_high = np.where(is_significant, np.minimum(high, just_past), np.maximum(high, parity))
    return np.array([np.where(value > parity, new_low, low), np.where(value < parity, new_high, high)])
