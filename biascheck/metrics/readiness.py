"""Whether a group gets as many of a decision as its labels warrant: the quantities behind Clarify's DCA and DCR."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from biascheck.arrays import Floats
from biascheck.inference.design import typical_weight
from biascheck.inference.estimate import Estimate, Level
from biascheck.inference.intervals import wilson
from biascheck.metrics.comparison import Side, heaviness
from biascheck.metrics.metric import LABEL_AND_PREDICTION, LIKE_NEGATIVES, LIKE_POSITIVES, SELECTION
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import noun_for
from biascheck.metrics.regions import FN, FP, TN, TP, Region, without
from biascheck.results import FEW_ROWS
from biascheck.tallies.sums import HEAD_COUNTS, Sums

ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class LabelsPerPrediction:
    """(agreed + only_labelled) / (agreed + only_predicted), with Bonett and Price's (2006) paired interval."""

    agreed: Region
    only_labelled: Region
    only_predicted: Region

    @property
    def either(self) -> Region:
        return self.agreed + self.only_labelled + self.only_predicted

    def __call__(self, side: Side) -> Estimate:
        either, predicted = side.rows(self.either), self.agreed + self.only_predicted
        top, bottom = (
            side.weight(self.agreed + self.only_labelled) / either.weight,
            side.weight(predicted) / either.weight,
        )

        over_top, over_bottom = 1 / (top * either.weight), 1 / (bottom * either.weight)
        effect = side.effect(
            {self.agreed: over_top - over_bottom, self.only_labelled: over_top, self.only_predicted: -over_bottom}
        )

        @cache
        def size_and_narrowing() -> tuple[Floats, Floats]:
            """The two counts share rows, so their intervals are taken at a lower level than the ratio's."""
            size = self._size(side) / effect.on_variance
            top_count, bottom_count = top * size + 1, bottom * size + 1
            paired_error = np.sqrt(((2 - top - bottom) * size + 2) / (top_count * bottom_count))
            separate_errors = sum(np.sqrt((1 - count / (size + 2)) / count) for count in (top_count, bottom_count))
            return size, paired_error / separate_errors

        def interval_at(level: Level) -> tuple[Floats, Floats]:
            size, narrowing = size_and_narrowing()
            (top_low, bottom_low), (top_high, bottom_high) = wilson(np.array([top, bottom]), size, level * narrowing)
            return top_low / bottom_high, top_high / bottom_low

        return Estimate(
            top / bottom,
            interval_at,
            causes=(side.lacks(~(bottom > 0), noun_for(side, predicted)),),
            rests_on_few=np.minimum(bottom * side.design.effective_rows(either), effect.ids) < FEW_ROWS - ROUNDING,
            influence=effect.influence,
        )

    def _size(self, side: Side) -> Floats:
        """The rows that, unweighted, would give the ratio's logarithm the same variance."""
        regions = self.agreed, self.only_labelled, self.only_predicted
        cells = Sums(HEAD_COUNTS, np.stack([self._with_one_more_row(side, cell).stacked for cell in regions], axis=-1))
        agreed, only_labelled, only_predicted = cells.weight.T
        top, bottom = agreed + only_labelled, agreed + only_predicted
        slopes = np.column_stack([1 / top - 1 / bottom, 1 / top, -1 / bottom])
        return np.asarray(
            side.design.linearised_size(cells, slopes**2) * side.weight(self.either) / cells.weight.sum(axis=1)
        )

    def _with_one_more_row(self, side: Side, cell: Region) -> Sums:
        """A cell that happens to be empty still has rows of some weight in the population."""
        sums = side.rows(cell).head_counts()
        elsewhere = typical_weight(side.rows(self.either)) * side.comparison.once(
            heaviness, cell, without(self.either, cell)
        )
        weight = np.where(sums.weight > 0, typical_weight(sums), elsewhere)
        return sums + Sums.of({"people": np.ones(len(weight)), "weight": weight, "squared_weight": weight**2})


ACCEPTANCE = Quantity(
    id="acceptance",
    noun="conditional acceptance",
    plain_noun="labels per positive",
    question=SELECTION,
    use="Does each group get as many positive decisions as its labels warrant?",
    needs=LABEL_AND_PREDICTION,
    formula="(TP + FN) / (TP + FP)",
    of_side=LabelsPerPrediction(agreed=TP, only_labelled=FN, only_predicted=FP),
    unit="number",
    range=(0, math.inf),
    claim="for their labels, {group} {is} {selected} {less} readily {than} {reference}",
    figures="{a} against {b} positive labels for each positive prediction",
    favours=LIKE_NEGATIVES,
    both_infinite="neither {group} nor {reference_has} a positive prediction on a row with a label",
)
REJECTION = Quantity(
    id="rejection",
    noun="conditional rejection",
    plain_noun="labels per negative",
    question=SELECTION,
    use="Does each group get more negative decisions than its labels warrant?",
    needs=LABEL_AND_PREDICTION,
    formula="(TN + FP) / (TN + FN)",
    of_side=LabelsPerPrediction(agreed=TN, only_labelled=FP, only_predicted=FN),
    unit="number",
    range=(0, math.inf),
    claim="for their labels, {group} {is} {rejected} {less} readily {than} {reference}",
    figures="{a} against {b} negative labels for each negative prediction",
    favours=LIKE_POSITIVES,
    both_infinite="neither {group} nor {reference_has} a negative prediction on a row with a label",
)
