"""A logit by Newton's method.

Where some terms predict the outcome perfectly, their coefficients grow without end. Such a direction is followed until
its rows are as good as certain, and is then counted as free. The other coefficients still have their proper values.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Mask
from biascheck.regression.least_squares import Directions, LeastSquares
from biascheck.regression.robust import Residuals
from biascheck.regression.sample import Block

MOST_PASSES = 100
# A large sample first takes a few steps on one row in so many. It is prime, so that pairs of rows do not defeat it.
WARM_UP_EVERY, WARM_UP_PASSES = 13, 5
# The fit has converged when the next step would gain less than this, in twice the log-likelihood.
LEAST_GAIN = 1e-8
# A direction's curvature is the mean p (1 − p) of its rows. Under the first, they are certain; under the second, the
# curvature is lost in rounding.
CERTAIN, FLAT = 1e-7, 1e-13
LOSS_ROUNDING = 1e-10


class _Slope(NamedTuple):
    """Minus the log-likelihood, the gradient of the log-likelihood, and minus its Hessian."""

    loss: float
    gradient: Floats
    curvature: Floats


class Levels(NamedTuple):
    """For each group: the mean fitted rate, had the rows been in it; and that mean's slope in each coefficient."""

    rates: Floats
    slopes: Floats


def expit(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


class Logit:
    """Only the rows of the groups in `is_fitted` count: one whose outcomes are all alike has no finite coefficient."""

    def __init__(self, linear: LeastSquares, is_fitted: Mask) -> None:
        self._sample, self._terms, self._is_fitted = linear.sample, linear.terms, is_fitted
        self._basis = linear.directions_of(linear.products)
        self.coefficients = np.zeros(self._terms.count)
        if self._sample.is_large:
            self._climb(WARM_UP_EVERY, WARM_UP_PASSES)
        self.has_converged = self._climb(every=1, passes=MOST_PASSES)

    def _climb(self, every: int, passes: int) -> bool:
        best, step, least_loss = np.zeros(self._terms.count), self.coefficients, np.inf
        for _ in range(passes):
            slope = self._slope(best + step, every)
            if not slope.loss <= least_loss * (1 + LOSS_ROUNDING):
                step = step / 2
                continue
            best, least_loss = best + step, slope.loss
            curvatures, vectors = np.linalg.eigh(self._basis.root.T @ slope.curvature @ self._basis.root)
            vectors = self._basis.root @ vectors
            root = vectors / np.sqrt(np.maximum(curvatures, FLAT))
            step = root @ (root.T @ slope.gradient)
            is_free = curvatures < CERTAIN
            self.directions = Directions(root[:, ~is_free], np.hstack([self._basis.free, vectors[:, is_free]]))
            self.coefficients = best
            if every == 1 and is_free.any() and self._has_no_comparison():
                return True
            if step @ slope.gradient < LEAST_GAIN:
                self.coefficients = best + self.directions.root @ (self.directions.root.T @ slope.gradient)
                return True
        return False

    def _has_no_comparison(self) -> bool:
        """Whether separation has left no two groups to compare, so that further steps are of no use."""
        comparable = self.directions.comparable(self._terms.groups)
        return bool(np.count_nonzero(comparable[self._is_fitted][:, self._is_fitted]) <= self._is_fitted.sum())

    def _slope(self, coefficients: Floats, every: int) -> _Slope:
        count = self._terms.count
        loss, gradient, curvature = 0.0, np.zeros(count), np.zeros((count, count))
        for block in self._sample.blocks(every):
            terms, weight = self._terms.values(block), block.weight * self._is_fitted[block.group]
            sign = 2 * block.outcome - 1
            margin = sign * terms.combined(coefficients)
            # The chance of the outcome that did not occur keeps its digits when it is tiny.
            miss = expit(-margin)
            loss += float(weight @ (np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)))
            gradient += terms.sums(weight * sign * miss)
            curvature += terms.products(weight * miss * (1 - miss))
        return _Slope(loss, gradient, curvature)

    def levels(self, is_averaged: Mask) -> Levels:
        """`is_averaged[g, h]` says whether the rows of h are among those that the level of g is a mean of."""
        groups = self._terms.groups
        totals, weights, slopes = np.zeros(groups), np.zeros(groups), np.zeros((groups, self._terms.count))
        of_controls = np.append(np.zeros(groups), self.coefficients[groups:])
        for block in self._sample.blocks():
            terms = self._terms.values(block)
            rates = expit(self.coefficients[:groups, None] + terms.combined(of_controls))
            weight = is_averaged.take(block.group, axis=1) * block.weight
            weights += weight.sum(axis=1)
            weight *= rates
            totals += weight.sum(axis=1)
            weight *= 1 - rates
            slopes[:, :groups] += np.diag(weight.sum(axis=1))
            slopes[:, groups:] += terms.sums(weight)[:, groups:]
        return Levels(np.nan_to_num(totals / weights), np.nan_to_num(slopes / weights[:, None]))

    def residuals(self) -> Iterator[Residuals]:
        return map(self._residuals, self._sample.blocks())

    def _residuals(self, block: Block) -> Residuals:
        terms, is_fitted = self._terms.values(block), self._is_fitted[block.group]
        rate = expit(terms.combined(self.coefficients))
        return Residuals(
            block=block,
            combined=terms.combined,
            values=((block.outcome - rate) * is_fitted)[None],
            variance=rate * (1 - rate) * is_fitted,
            stratum_leverage=0,
        )
