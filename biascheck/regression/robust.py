"""Robust errors of contrasts, which are sums of coefficients times given numbers.

The variance is the sandwich, with each residual scaled for its leverage (HC2; MacKinnon and White, 1985). Its degrees
of freedom are Satterthwaite's, so that a contrast which rests on a few rows gets a wide interval.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats
from biascheck.regression.sample import Block

# A row whose leverage is this near 1 is fitted exactly, and shows nothing of its variance.
EXACT = 1e-8


class Residuals(NamedTuple):
    """`values` is by outcome and row. `variance` is what the model expects of each row, up to a constant.

    `combined` is as in `TermValues`, for the terms as the fit sees them.
    """

    block: Block
    combined: Callable[[Floats], Floats]
    values: Floats
    variance: Floats
    stratum_leverage: Floats | float


class Influence(NamedTuple):
    """`moves` is how far one person of each row moves each contrast, by outcome, contrast and row.

    `expected` is the square of that as the model expects it, by contrast and row.
    """

    block: Block
    moves: Floats
    expected: Floats


class Errors(NamedTuple):
    """`variance` is by outcome and contrast. `freedom` is by contrast."""

    variance: Floats
    freedom: Floats


def influences(residuals: Iterable[Residuals], root: Floats, contrasts: Floats) -> Iterator[Influence]:
    """`root @ root.T` is the inverse of the fit's curvature. `contrasts` is by contrast and term."""
    reach = contrasts @ root @ root.T
    for part in residuals:
        each_weight, whitened = part.block.weight / part.block.people, part.combined(root.T)
        leverage = each_weight * part.variance * (np.einsum("ij,ij->j", whitened, whitened) + part.stratum_leverage)
        pull = part.combined(reach) * each_weight
        scaled = np.where(leverage < 1 - EXACT, part.values / np.sqrt(1 - leverage), 0)
        yield Influence(part.block, scaled[:, None] * pull, pull**2 * part.variance)


def errors(parts: Iterable[Influence]) -> Errors:
    variance, expected, squared_expected = np.zeros(()), np.zeros(()), np.zeros(())
    for part in parts:
        people = part.block.people
        variance = variance + part.moves**2 @ people
        expected = expected + part.expected @ people
        squared_expected = squared_expected + part.expected**2 @ people
    return Errors(variance, freedom=expected**2 / squared_expected - 1)


def change(after: Iterable[Influence], before: Iterable[Influence]) -> Iterator[Influence]:
    """The influence on the difference of two fits to the same rows."""
    return (new._replace(moves=new.moves - old.moves) for new, old in zip(after, before, strict=True))
