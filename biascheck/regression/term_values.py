"""What each term is in each row of a block, and the products that a fit takes of that.

It stands for a matrix by term and row. A control of many categories would fill that with zeros, so such a control is
kept as one number for each row.
"""

from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints


class Categories(NamedTuple):
    """One control. In each row, the term of its category is 1 and the others are 0. Category 0 has no term."""

    terms: slice
    of_row: Ints

    @property
    def size(self) -> int:
        return int(self.terms.stop - self.terms.start + 1)

    def sums(self, values: Floats) -> Floats:
        """For each of its terms."""
        return np.bincount(self.of_row, values, self.size)[1:].astype(float)

    def sums_with(self, other: "Categories", values: Floats) -> Floats:
        """By its terms, and then by the other's."""
        sums = np.bincount(self.of_row * other.size + other.of_row, values, self.size * other.size)
        return sums.reshape(self.size, other.size)[1:, 1:].astype(float)


class TermValues(NamedTuple):
    """`listed` has a row for each of the `listed_terms`. The other terms are those of the `categories`."""

    terms: int
    listed_terms: Ints
    listed: Floats
    categories: list[Categories]

    def followed_by(self, more_terms: list[Floats]) -> "TermValues":
        terms = self.terms + len(more_terms)
        listed_terms = np.append(self.listed_terms, np.arange(self.terms, terms))
        return TermValues(terms, listed_terms, np.vstack([self.listed, *more_terms]), self.categories)

    def combined(self, factors: Floats) -> Floats:
        """`factors @ matrix`: for each row, the sum of its terms, each times a factor. Terms are their last axis."""
        totals = factors[..., self.listed_terms] @ self.listed
        for control in self.categories:
            by_category = np.insert(factors[..., control.terms], 0, 0, axis=-1)
            totals += by_category.take(control.of_row, axis=-1)
        return totals

    def sums(self, weights: Floats) -> Floats:
        """`weights @ matrix.T`: for each term, its weighted sum over the rows. Rows are the weights' last axis."""
        sums = np.empty((*weights.shape[:-1], self.terms))
        sums[..., self.listed_terms] = weights @ self.listed.T
        for control in self.categories:
            sums[..., control.terms] = np.apply_along_axis(control.sums, -1, weights)
        return sums

    def products(self, weight: Floats) -> Floats:
        """For each pair of terms, the weighted sum of their product."""
        products, scaled = np.empty((self.terms, self.terms)), self.listed * np.sqrt(weight)
        products[np.ix_(self.listed_terms, self.listed_terms)] = scaled @ scaled.T
        for place, control in enumerate(self.categories):
            for term, values in zip(self.listed_terms, self.listed, strict=True):
                products[term, control.terms] = products[control.terms, term] = control.sums(values * weight)
            for other in self.categories[: place + 1]:
                products[control.terms, other.terms] = control.sums_with(other, weight)
                products[other.terms, control.terms] = products[control.terms, other.terms].T
        return products
