"""Least squares from cross-products, and what those show of the terms: which repeat others, and which groups differ
in nothing but what the controls say."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Mask
from biascheck.columns.ids import BLANK
from biascheck.regression.robust import Residuals
from biascheck.regression.sample import Block, Profile, Sample
from biascheck.regression.terms import Terms

# A term repeats others if they leave less than this part of its sum of squares.
ROUNDING = 1e-11
# Two groups' coefficients move together in a direction if they differ by less than this.
SAME_MOVE = 1e-4
# The outcomes that are fitted.
AS_IT_IS, LOGARITHM = range(2)


class Directions(NamedTuple):
    """Ways to move the coefficients, as columns. The rows settle those of `root`, and say nothing of the `free` ones.

    `root @ root.T` is the inverse of the cross-products.
    """

    root: Floats
    free: Floats

    def comparable(self, groups: int) -> Mask:
        """For each pair of groups: whether the rows settle the difference of their coefficients."""
        if not self.free.size:
            return np.ones((groups, groups), bool)
        moves = np.linalg.qr(self.free)[0][:groups]
        return np.array([np.abs(moves - move).max(axis=1) < SAME_MOVE for move in moves])


class LeastSquares:
    """One pass fits the outcome and, if it is an amount that is always positive, its logarithm."""

    def __init__(self, sample: Sample, profile: Profile, terms: Terms) -> None:
        self.sample, self.terms = sample, terms
        self.has_logarithm = not sample.is_yes_no and bool(profile.outcome.low.min() > 0)
        self._centre = profile.mean(profile.outcome)
        products, stratum_sums = self._cross_products()
        count, groups = terms.count, terms.groups
        self._stratum_weight = stratum_sums[:groups].sum(axis=0)
        self._stratum_means = np.nan_to_num(stratum_sums / self._stratum_weight)
        self.strata = int(np.count_nonzero(self._stratum_weight))
        self.products = products[:count, :count]
        within = products - self._stratum_means @ stratum_sums.T
        self.is_kept = self._unrepeated(within[:count, :count])
        self.directions = self.directions_of(within[:count, :count])
        root = self.directions.root
        # Both are by outcome first.
        self.coefficients = (root @ (root.T @ within[:count, count:])).T
        means = np.nan_to_num(products[:groups] / profile.weight[:, None])
        origins = [self._centre, np.log(self._centre)] if self.has_logarithm else [self._centre]
        self.outcome_means = (means[:, count:] + origins).T
        self.term_means = means[:, :count]
        self.outcome_spread = np.sqrt(products.diagonal()[count:] / profile.weight.sum())

    def _outcomes(self, block: Block) -> list[Floats]:
        centred = block.outcome - self._centre
        return [centred, np.log(block.outcome / self._centre)] if self.has_logarithm else [centred]

    def _cross_products(self) -> tuple[Floats, Floats]:
        """Of the terms and then the outcomes; and their sums in each stratum."""
        absorbed, size = self.sample.absorbed, self.terms.count + 1 + self.has_logarithm
        products, stratum_sums = np.zeros((size, size)), np.zeros((size, absorbed.size if absorbed else 1))
        for block in self.sample.blocks():
            terms = self.terms.values(block).followed_by(self._outcomes(block))
            products += terms.products(block.weight)
            if absorbed:
                for sums, values in zip(stratum_sums, terms.listed, strict=True):
                    np.add.at(sums, block.stratum, values * block.weight)
        if not absorbed:
            stratum_sums[:, 0] = products[: self.terms.groups].sum(axis=0)
        return products, stratum_sums

    def _unrepeated(self, within: Floats) -> Mask:
        """Sweeps the controls' terms out of each other, in their order. The groups play no part in that."""
        left, is_kept = within.copy(), np.ones(self.terms.count, bool)
        for term in range(self.terms.groups, self.terms.count):
            is_kept[term] = left[term, term] > ROUNDING * self.products[term, term]
            if is_kept[term]:
                left -= np.outer(left[term], left[term] / left[term, term])
        return is_kept

    def directions_of(self, products: Floats) -> Directions:
        sizes = np.sqrt(self.products.diagonal())
        scaling = np.diag(1 / np.where(sizes > 0, sizes, 1))[:, self.is_kept]
        strengths, vectors = np.linalg.eigh(scaling.T @ products @ scaling)
        is_settled, vectors = strengths > ROUNDING, scaling @ vectors
        return Directions(vectors[:, is_settled] / np.sqrt(strengths[is_settled]), vectors[:, ~is_settled])

    @cached_property
    def _stratum_leverage(self) -> Floats:
        """Taking out a stratum's mean shrinks its residuals. It takes nothing from the sum of an id that holds it."""
        leverage: Floats = 1 / self._stratum_weight
        if self.sample.ids is None or not self.sample.absorbed:
            return leverage
        lowest, highest = np.full(len(leverage), ~BLANK), np.full(len(leverage), BLANK)
        for block in self.sample.blocks():
            assert block.hashed_id is not None
            np.minimum.at(lowest, block.stratum, block.hashed_id)
            np.maximum.at(highest, block.stratum, block.hashed_id)
        return np.where((lowest == highest) & (lowest != BLANK), 0, leverage)

    def residuals(self) -> Iterator[Residuals]:
        return map(self._residuals, self.sample.blocks())

    def _residuals(self, block: Block) -> Residuals:
        terms, count = self.terms.values(block), self.terms.count
        means = self._stratum_means[:, block.stratum] if self.sample.absorbed else self._stratum_means
        # The listed terms are centred at once, and the others' means are taken out of each result.
        np.subtract(terms.listed, means[terms.listed_terms], out=terms.listed)

        def combined(factors: Floats) -> Floats:
            totals = terms.combined(factors)
            for control in terms.categories:
                totals -= factors[:, control.terms] @ means[control.terms]
            return totals

        return Residuals(
            block=block,
            combined=combined,
            values=self._outcomes(block) - means[count:] - combined(self.coefficients),
            variance=np.ones(len(block.group)),
            stratum_leverage=self._stratum_leverage[block.stratum],
        )
