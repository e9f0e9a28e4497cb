"""The change in a value between two models that decide on the same rows."""

from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats

# A change under this part of the value's standard error is rounding.
ROUNDING = 1e-8


class Covariances(NamedTuple):
    """The variance of the value under the new model and under the old one, and the covariance of the two."""

    after: Floats
    before: Floats
    shared: Floats


class Paired(NamedTuple):
    after: Floats
    before: Floats
    covariances: Covariances

    def without_rounding(self) -> "Paired":
        """A model that only adds a constant changes no gap. That change has no error, so rounding would seem clear."""
        error = np.sqrt(self.covariances.after)
        is_rounding = np.isfinite(error) & (np.abs(self.after - self.before) < ROUNDING * error)
        return self._replace(after=np.where(is_rounding, self.before, self.after))

    def error(self, after_slope: float | Floats = 1, before_slope: float | Floats = 1) -> Floats:
        """The standard error of the change in a function of the value that has these slopes (the delta method)."""
        after, before, shared = self.covariances
        variance = after_slope**2 * after + before_slope**2 * before - 2 * after_slope * before_slope * shared
        return np.sqrt(np.maximum(variance, 0))
