"""Named sums that share one shape, so that they can be sliced and added together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from biascheck.arrays import Floats

# Every statistic has these three. Without weights they are equal.
HEAD_COUNTS = ("people", "weight", "squared_weight")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Sums:
    """`stacked[i]` is the array of the sum `names[i]`. Axes and indexes given to the methods are those of one array."""

    names: tuple[str, ...]
    stacked: Floats

    @classmethod
    def of(cls, arrays: Mapping[str, Floats]) -> "Sums":
        return cls(tuple(arrays), np.array(list(arrays.values()), float))

    def __getitem__(self, name: str) -> Floats:
        array: Floats = self.stacked[self.names.index(name)]
        return array

    @property
    def people(self) -> Floats:
        return self["people"]

    @property
    def weight(self) -> Floats:
        return self["weight"]

    @property
    def squared_weight(self) -> Floats:
        return self["squared_weight"]

    def at(self, *index: Any) -> "Sums":
        """Each array, indexed. `sums.at(..., POSITIVE)` is the positives of a last axis of outcomes."""
        return Sums(self.names, self.stacked[:, *index])

    def total(self, *axes: int, keepdims: bool = False) -> "Sums":
        stacked_axes = tuple(axis + 1 if axis >= 0 else axis for axis in axes)
        return Sums(self.names, self.stacked.sum(axis=stacked_axes, keepdims=keepdims))

    def reshaped(self, *shape: int) -> "Sums":
        return Sums(self.names, self.stacked.reshape(len(self.names), *shape))

    def mapped(self, change: Callable[[Floats], Floats]) -> "Sums":
        """`change`, applied to each array."""
        return Sums(self.names, np.array([change(array) for array in self.stacked]))

    def having(self, **arrays: Floats) -> "Sums":
        """With these sums added or replaced."""
        return Sums.of(dict(zip(self.names, self.stacked, strict=True)) | arrays)

    def head_counts(self) -> "Sums":
        return Sums.of({name: self[name] for name in HEAD_COUNTS})

    def followed_by(self, *others: "Sums") -> "Sums":
        """All joined along their first axis."""
        return Sums(self.names, np.concatenate([sums.stacked for sums in (self, *others)], axis=1))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.names, self.stacked + other.stacked)

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(self.names, self.stacked - other.stacked)

    def __mul__(self, factor: Any) -> "Sums":
        return Sums(self.names, self.stacked * factor)
