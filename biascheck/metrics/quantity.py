"""Something that each side has, such as a rate. One entry gives three metrics: its level, its gap and its ratio."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from biascheck.arrays import Floats
from biascheck.display import Unit
from biascheck.inference.combining import difference, negated, ratio
from biascheck.inference.estimate import Cause, Estimate
from biascheck.inference.paired import Covariances
from biascheck.metrics.comparison import Comparison, Side
from biascheck.metrics.metric import CovariancesOf, Favours, Formula, Metric, RowNeed
from biascheck.metrics.two_models import by_confusion_cells
from biascheck.results.values import Choice
from biascheck.results.voice import capitalised
from biascheck.tallies.statistic import StatisticType

# From the values of the two sides to how a metric moves with each.
Slopes = Callable[[Floats, Floats], tuple[Floats | float, Floats | float]]


def _slopes_of_ratio(group: Floats, reference: Floats) -> tuple[Floats, Floats]:
    return 1 / reference, -group / reference**2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Quantity:
    """The fields mean what those of a `Metric` do. `sets` and `is_main` are for its level."""

    id: str
    noun: str
    # If the noun is too long or too technical for a plain name.
    plain_noun: str = ""
    question: str
    use: str
    needs: tuple[str, ...]
    statistics: tuple[StatisticType, ...] = ()
    row_need: RowNeed | None = None
    sets: tuple[str, ...] = ()
    formula: str
    of_side: Callable[[Side], Estimate]
    # The two sides for comparing, if their intervals then differ from each side's own.
    of_sides: Callable[[Comparison], tuple[Estimate, Estimate]] | None = None
    # How a side's values under the new model and the old one vary together. None: as the confusion matrix shows.
    side_covariances: Callable[[Side, Side], Covariances | None] | None = None
    unit: Unit = "share"
    range: tuple[float, float] = (0, 1)
    claim: str
    figures: str = "{a} against {b}"
    favours: Favours
    is_main: bool = False
    is_over_classes: bool = False
    counts_positives: bool = False
    # Why its gap is undefined where it is infinite on both sides.
    both_infinite: str = ""
    # Words for the readings of its level, gap and ratio, which differ from group to group.
    words: Callable[[Comparison], Mapping[str, Choice]] | None = None

    def sides(self, comparison: Comparison) -> tuple[Estimate, Estimate]:
        if self.of_sides:
            return self.of_sides(comparison)
        return self.of_side(comparison.group), self.of_side(comparison.reference)

    def difference(self, comparison: Comparison) -> Estimate:
        """The group's less its reference's."""
        return comparison.once(self._difference)

    def _difference(self, comparison: Comparison) -> Estimate:
        group, reference = comparison.once(self.sides)
        both_infinite = Cause(np.isinf(group.value) & np.isinf(reference.value), self.both_infinite)
        return self._worded(difference(group, reference, both_infinite), comparison)

    def _worded(self, estimate: Estimate, comparison: Comparison) -> Estimate:
        return estimate._replace(words=comparison.once(self.words)) if self.words else estimate

    @cached_property
    def level(self) -> Metric:
        """The group's own value. Its test is against the reference's."""
        return Metric(
            id=self.id,
            title=capitalised(self.noun),
            plain_name=capitalised(self.plain_noun or self.noun),
            question=self.question,
            use=self.use,
            needs=self.needs,
            statistics=self.statistics,
            row_need=self.row_need,
            sets=self.sets,
            formula=self.formula,
            measure=self._level,
            range=self.range,
            parity=None,
            unit=self.unit,
            claim=self.claim,
            figures=self.figures,
            compared=self.plain_noun or self.noun,
            side_unit=self.unit,
            favours=self.favours,
            is_main=self.is_main,
            is_over_classes=self.is_over_classes,
            covariances=self._covariances(self._level, lambda group, reference: (1, 0)),
        )

    @cached_property
    def gap(self) -> Metric:
        """The group's less its reference's."""
        reach = self.range[1] - self.range[0]
        entry = self._comparing("gap", formula=f"g − r of {self.formula}")
        return replace(
            entry,
            measure=self.difference,
            range=(-reach, reach),
            parity=0,
            covariances=self._covariances(self.difference, lambda group, reference: (1, -1)),
        )

    @cached_property
    def reversed_gap(self) -> Metric:
        """The reference's less the group's, as Clarify and Vertex AI mostly have it."""
        return replace(self.gap, formula=f"r − g of {self.formula}", measure=self._reversed_difference, orientation=-1)

    @cached_property
    def ratio(self) -> Metric:
        entry = self._comparing("ratio", formula=f"g / r of {self.formula}")
        return replace(
            entry,
            measure=self._ratio,
            range=(0, math.inf),
            parity=1,
            covariances=self._covariances(self._ratio, _slopes_of_ratio),
        )

    def _comparing(self, kind: str, formula: str) -> Metric:
        level = self.level
        return replace(
            level,
            id=f"{level.id}_{kind}",
            title=f"{level.title} {kind}",
            plain_name=f"{level.plain_name} {kind}",
            formula=formula,
            unit="number",
            sets=(),
            is_main=False,
            compares_positives=self.counts_positives,
        )

    def _level(self, comparison: Comparison) -> Estimate:
        group, gap = comparison.once(self.sides)[0], self.difference(comparison)
        group = self.of_side(comparison.group) if self.of_sides else group
        return self._worded(group._replace(sides=gap.sides, test_parity=lambda: gap.p_values(0)), comparison)

    def _reversed_difference(self, comparison: Comparison) -> Estimate:
        return negated(self.difference(comparison))

    def _ratio(self, comparison: Comparison) -> Estimate:
        group, reference = comparison.once(self.sides)
        if self.unit == "amount":
            # A ratio is given only where no amount is negative, but a mean's interval may still reach below 0.
            group, reference = (side.mapped(lambda value: np.maximum(value, 0)) for side in (group, reference))
        estimate = ratio(
            group,
            reference,
            Cause(
                (group.value == 0) & (reference.value == 0),
                f"the {self.noun} is 0 for both {{group}} and {{reference}}",
            ),
            Cause(reference.value == 0, f"the {self.noun} of {{reference}} is 0"),
        )
        return self._worded(estimate, comparison)

    def _covariances(self, formula: Formula, slopes: Slopes) -> CovariancesOf | None:
        """The two sides have no row in common, so their covariances add (the delta method)."""
        of_side = self.side_covariances
        if of_side is None:
            return None

        def covariances(new: Comparison, old: Comparison) -> Covariances:
            sides = of_side(new.group, old.group), of_side(new.reference, old.reference)
            if sides[0] is None or sides[1] is None:
                return by_confusion_cells(formula, new, old)
            afters, befores = (slopes(*(side.value for side in model.once(self.sides))) for model in (new, old))
            terms = [
                (after**2 * side.after, before**2 * side.before, after * before * side.shared)
                for side, after, before in zip((sides[0], sides[1]), afters, befores, strict=True)
                if np.any(after) or np.any(before)
            ]
            return Covariances(*(np.zeros((3, len(new))) + sum(map(np.array, terms))))

        return covariances
