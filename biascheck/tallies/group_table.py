"""Named sums over named axes. Every statistic hands its result to the metrics in this form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from biascheck.arrays import Ints, Mask
from biascheck.columns.cells import Cells, Coded
from biascheck.tallies.sums import Sums


@dataclass(frozen=True, eq=False, repr=False)
class GroupTable:
    """A list of cells. A cell has a code on each axis, such as group or label, and a value of each sum.

    An axis has `sizes[axis]` known values, with codes from 0. The code after the last stands for "not known".
    Cells with the same codes add up.
    """

    codes: Mapping[str, Ints]
    sizes: Mapping[str, int]
    sums: Sums

    def __len__(self) -> int:
        return len(self.codes["group"])

    def total(self, *axes: str) -> Sums:
        """Dense sums over these axes, each with one more place at its end for the unknown."""
        shape = [self.sizes[axis] + 1 for axis in axes]
        place = np.ravel_multi_index([self.codes[axis] for axis in axes], shape)
        return self.sums.mapped(lambda values: np.bincount(place, values, math.prod(shape)).astype(float)).reshaped(
            *shape
        )

    def by_group(self, *axes: str) -> Sums:
        """As `total`, with a first axis of the known groups."""
        return self.total("group", *axes).at(slice(-1))

    def merged(self, *axes: str) -> "GroupTable":
        """With only these axes, and one cell for each combination of their codes, in that order."""
        keys = {axis: Coded(self.codes[axis], range(self.sizes[axis] + 1)) for axis in axes}
        cells = Cells(keys, {name: self.sums[name] for name in self.sums.names}, len(self)).grouped(axes)
        return GroupTable(
            codes={axis: cells.keys[axis].codes for axis in axes},
            sizes={axis: self.sizes[axis] for axis in axes},
            sums=Sums.of({name: cells.sum(name) for name in self.sums.names}),
        )

    def is_known(self, axis: str) -> Mask:
        return self.codes[axis] < self.sizes[axis]

    def where(self, cells: Mask | Ints | slice) -> Self:
        if isinstance(cells, np.ndarray) and cells.dtype == bool:
            # Positions are found once, and not anew for each axis.
            return self if cells.all() else self.where(np.flatnonzero(cells))
        return replace(self, codes={axis: codes[cells] for axis, codes in self.codes.items()}, sums=self.sums.at(cells))

    def with_axis(self, axis: str, codes: Ints, size: int) -> Self:
        return replace(self, codes={**self.codes, axis: codes}, sizes={**self.sizes, axis: size})

    def with_codes(self, **codes: Ints) -> Self:
        return replace(self, codes={**self.codes, **codes})

    def with_sums(self, sums: Sums) -> Self:
        return replace(self, sums=sums)

    def on_shared_rows(self) -> Self:
        """With the predictions of a row unknown, unless both models predict it."""
        if "versus" not in self.codes:
            return self
        is_shared = self.is_known("prediction") & self.is_known("versus")
        axes = "prediction", "versus"
        return self.with_codes(**{axis: np.where(is_shared, self.codes[axis], self.sizes[axis]) for axis in axes})

    def with_models_swapped(self) -> Self:
        if "versus" not in self.codes:
            return self
        return self.with_codes(prediction=self.codes["versus"], versus=self.codes["prediction"])

    def followed_by(self, *others: "GroupTable") -> Self:
        tables: list[GroupTable] = [self, *others]
        codes = {axis: np.concatenate([table.codes[axis] for table in tables]) for axis in self.codes}
        return replace(self, codes=codes, sums=self.sums.followed_by(*(table.sums for table in others)))
