"""The statistic behind the means of amounts: sums of the label, the prediction and the error, and of their powers.

A measure is a number that each row has, such as its absolute error. Its first three powers give a mean, a variance
and a skew.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from biascheck.arrays import Floats, Ints, quietly
from biascheck.columns.cells import Cells
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import Columns
from biascheck.columns.rows import Rows
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.summed import SummedStatistic
from biascheck.tallies.sums import Sums

# A row's code on each axis.
NOT_NEGATIVE, BELOW_ZERO, NO_AMOUNT = range(3)
# In front of a measure's name: the same for the `--versus` model, and this model's less that one's.
VERSUS, CHANGE = "versus ", "change in "


class Measure(NamedTuple):
    """`axis` says whether a row has it, and with which sign. It is summed about the origin of the column `role`."""

    name: str
    axis: str
    role: str | None = None

    def power(self, exponent: int) -> str:
        """The name of a sum."""
        return f"{self.name}^{exponent}"

    def power_by_weight(self, exponent: int) -> str:
        """As `power`, with each row's weight taken once more. Only weighted rows have these."""
        return f"{self.name}^{exponent} by weight"

    @property
    def versus(self) -> "Measure":
        return Measure(VERSUS + self.name, VERSUS + self.axis, self.role)

    @property
    def change(self) -> "Measure":
        return Measure(CHANGE + self.name, self.axis)


LABEL = Measure("label", axis="label_sign", role="label")
PREDICTION = Measure("prediction", axis="prediction_sign", role="prediction")
ERROR = Measure("error", axis="error_sign")
ABSOLUTE_ERROR = Measure("absolute error", axis=ERROR.axis)
SQUARED_ERROR = Measure("squared error", axis=ERROR.axis)
_MODEL_AXES = (PREDICTION.axis, ERROR.axis)


@dataclass(frozen=True, eq=False, repr=False)
class AmountTable(GroupTable):
    """`origins` has, by role, the amount about which that column was summed."""

    origins: Mapping[str, float]

    def origin_of(self, measure: Measure) -> float:
        return self.origins[measure.role] if measure.role else 0

    def has_negative(self, measure: Measure) -> bool:
        axes = [axis for axis in (measure.axis, VERSUS + measure.axis) if axis in self.codes]
        return any((self.codes[axis] == BELOW_ZERO).any() for axis in axes)

    def on_shared_rows(self) -> Self:
        is_shared = self.is_known(PREDICTION.axis) & self.is_known(VERSUS + PREDICTION.axis)
        axes = [axis for axis in self.codes if axis.removeprefix(VERSUS) in _MODEL_AXES]
        return self.with_codes(**{axis: np.where(is_shared, self.codes[axis], NO_AMOUNT) for axis in axes})

    def with_models_swapped(self) -> Self:
        """For a table of the shared rows."""
        names = self.sums.names
        swapped = (VERSUS + name if VERSUS + name in names else name.removeprefix(VERSUS) for name in names)
        return self.with_sums(Sums(tuple(swapped), self.sums.stacked))


def measures_of(rows: Rows) -> dict[Measure, Floats]:
    """Each measure that the columns give, for each row. NaN where the row lacks it."""
    numbers = {role: rows.numbers(amount.column) for role, amount in rows.columns.amounts.items()}
    measures = {LABEL: numbers["label"]} if "label" in numbers else {}
    if "prediction" in numbers:
        measures |= of_a_model(numbers["prediction"], numbers.get("label"))
    if "versus" in numbers:
        for measure, values in of_a_model(numbers["versus"], numbers.get("label")).items():
            measures[measure.versus] = values
            measures[measure.change] = measures[measure] - values
    return measures


def of_a_model(predictions: Floats, labels: Floats | None) -> dict[Measure, Floats]:
    if labels is None:
        return {PREDICTION: predictions}
    errors = predictions - labels
    return {PREDICTION: predictions, ERROR: errors, ABSOLUTE_ERROR: np.abs(errors), SQUARED_ERROR: errors * errors}


def signs_of(measures: Mapping[Measure, Floats]) -> dict[str, Ints]:
    """The codes on each of the measures' axes."""
    codes: dict[str, Ints] = {}
    for measure, values in measures.items():
        # The first measure on an axis is the signed one.
        if measure.axis not in codes:
            codes[measure.axis] = (values < 0).astype(np.int8)
            codes[measure.axis][np.isnan(values)] = NO_AMOUNT
    return codes


def powers_of(measure: Measure, offsets: Floats, weights: Floats | None) -> dict[str, Floats]:
    """What each row adds to each of the measure's sums, before it is weighted. `offsets` are from the origin."""
    squares = offsets * offsets
    powers = {measure.power(1): offsets, measure.power(2): squares, measure.power(3): squares * offsets}
    if weights is not None:
        powers |= {measure.power_by_weight(1): offsets * weights, measure.power_by_weight(2): squares * weights}
    return powers


class AmountSums(SummedStatistic):
    own_axes = dict.fromkeys([LABEL.axis, *_MODEL_AXES, *(VERSUS + axis for axis in _MODEL_AXES)], NO_AMOUNT)
    has_overall = True

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._origins = {role: amount.origin for role, amount in columns.amounts.items()}

    def number_columns(self) -> Iterable[str | None]:
        return [amount.column for amount in self.columns.amounts.values()]

    def amounts(self) -> Sequence[str]:
        roles = self.columns.amounts.keys()
        of_errors = (ERROR, ABSOLUTE_ERROR, SQUARED_ERROR) if {"label", "prediction"} <= roles else ()
        return [measure.name for measure in (LABEL, PREDICTION, *of_errors) if measure.role in (None, *roles)]

    def row_amounts(self, rows: Rows) -> Mapping[str, Floats]:
        amounts = self.amounts()
        return {measure.name: values for measure, values in measures_of(rows).items() if measure.name in amounts}

    @quietly
    def row_codes(self, rows: Rows) -> Mapping[str, Ints]:
        return signs_of(measures_of(rows))

    @quietly
    def row_values(self, rows: Rows) -> Mapping[str, Floats]:
        sums: dict[str, Floats] = {}
        weights = rows.numbers(self.columns.weight) if self.columns.weight else None
        for measure, values in measures_of(rows).items():
            offsets = values - (self._origins[measure.role] if measure.role else 0)
            offsets[np.isnan(offsets)] = 0
            sums |= powers_of(measure, offsets, weights)
        return sums

    def table(self, cells: Cells, facet: str, values: ResolvedValues) -> GroupTable:
        table = super().table(cells, facet, values)
        return AmountTable(table.codes, table.sizes, table.sums, origins=self._origins)
