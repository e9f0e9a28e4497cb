"""One metric for all groups of a facet: its values, intervals and tests, and its change from a second model."""

from functools import cached_property

import numpy as np

from biascheck.arrays import Floats, Ints, quietly
from biascheck.inference.estimate import Cause, Estimate
from biascheck.inference.intervals import agreeing, normal
from biascheck.inference.paired import Paired
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.metric import Metric
from biascheck.metrics.readings import definition, phrasing
from biascheck.metrics.regions import in_region
from biascheck.metrics.two_models import by_confusion_cells
from biascheck.results import Finding
from biascheck.results.readings import finding, statement
from biascheck.results.values import Choice, MetricValues, Records, records
from biascheck.tallies.scopes import ABSENT


class Measured:
    """`models` is the comparison for this model and for the `--versus` one, on the rows that they share."""

    @quietly
    def __init__(self, metric: Metric, comparison: Comparison, models: tuple[Comparison, Comparison] | None) -> None:
        self.metric, self.comparison = metric.given(comparison.method.inputs), comparison
        self.alpha, self.level = comparison.method.alpha, comparison.method.level
        self._models = models if metric.uses_prediction else None
        self.estimate = metric.measure(comparison)
        # The reference has no gap to itself.
        self.is_exempt = comparison.is_reference & metric.uses_reference
        # Adding 0 turns -0 into 0.
        self.value = np.where(self.is_exempt, np.nan, self.estimate.value) + 0.0

    @property
    def against(self) -> Ints:
        """Whom each group is set against: its reference, unless the metric chose another group itself."""
        return self.comparison.against if self.estimate.against is None else self.estimate.against

    @cached_property
    @quietly
    def bounds(self) -> Floats:
        """The intervals' low ends, and their high ends."""
        if not self.estimate.interval_at:
            return np.full((2, len(self.value)), np.nan)
        low, high = self.estimate.interval(self.level)
        bounds = np.asarray(np.clip([np.minimum(low, self.value), np.maximum(high, self.value)], *self.metric.range))
        if self.metric.parity is None:
            return bounds
        agreed = agreeing(bounds, self.value, self.metric.parity, self.p_values < self.alpha)
        return np.where(np.isnan(self.p_values), bounds, agreed)

    @cached_property
    @quietly
    def p_values(self) -> Floats:
        """Against parity or, for a group's own rate, against the reference's."""
        if not self.metric.has_test:
            return np.full(len(self.value), np.nan)
        is_against_itself = self.comparison.is_reference & (not self.metric.to_best_group)
        p_values = self.estimate.p_values(self.metric.parity or 0)
        return np.where(np.isnan(self.value) | is_against_itself, np.nan, p_values)

    @cached_property
    @quietly
    def paired(self) -> Paired | None:
        if not self._models:
            return None
        metric, models = self.metric, self._models
        after, before = (np.where(self.is_exempt, np.nan, metric.measure(model).value) for model in models)
        covariances = metric.covariances(*models) if metric.covariances else by_confusion_cells(metric.measure, *models)
        return Paired(after, before, covariances).without_rounding()

    @cached_property
    @quietly
    def change(self) -> Estimate | None:
        """The move from the `--versus` model."""
        if not self.paired:
            return None
        reach = self.metric.range[1] - self.metric.range[0]
        change = normal(self.paired.after - self.paired.before, self.paired.error())
        return change.mapped(lambda moved: np.clip(moved, -reach, reach))

    def finding(self, group: int) -> Finding:
        return finding(self.as_results, group)

    def statement(self, group: int) -> str:
        """The finding's facts alone, with no full stop."""
        return statement(self.as_results, group)

    @cached_property
    @quietly
    def as_results(self) -> MetricValues:
        """All of it, as plain data."""
        metric, estimate, method = self.metric, self.estimate, self.comparison.method
        group_side, reference_side = estimate.sides or (np.nan, np.nan)
        figures = records(
            len(self.value),
            value=self.value,
            group_side=group_side,
            reference_side=reference_side,
            against=self.against,
            low=self.bounds[0],
            high=self.bounds[1],
            p_value=self.p_values,
            people=estimate.people if metric.parity is None and estimate.people is not None else np.nan,
            few_rows=estimate.rests_on_few,
            is_neutral=estimate.is_neutral | (method.class_name is not None and metric.takes_positives_as_good),
        )
        return MetricValues(
            definition=definition(metric, method.adverse, method.low_scores_are_positive, method.voice),
            phrasing=phrasing(metric, method.adverse, method.low_scores_are_positive),
            names=self.comparison.names,
            alpha=self.alpha,
            figures=figures,
            reasons=None if np.isfinite(self.value).all() else self._reasons(),
            words=estimate.words,
            changes=self._changes(),
            unknown_ranges=self._unknown_ranges(),
        )

    def _reasons(self) -> Choice:
        comparison, everywhere = self.comparison, np.ones(len(self.value), bool)
        remark = "" if comparison.counts.outcomes.sums.weight.all() else " (rows of weight 0 do not count)"
        lacks_reference = (comparison.against == ABSENT) & self.metric.uses_reference
        causes = [
            Cause(lacks_reference, "the reference is absent here, or no group is large enough to be it"),
            Cause(self.is_exempt, "{group} {is} the reference"),
            *(Cause(cause.applies, cause.text + remark) for cause in self.estimate.causes),
            Cause(everywhere, f"there are too few rows{remark}"),
        ]
        first_that_applies = np.argmax([cause.applies for cause in causes], axis=0)
        return Choice([cause.text for cause in causes], first_that_applies.astype(np.int8))

    def _changes(self) -> Records | None:
        if not (self.paired and self.change):
            return None
        change = self.change
        low, high = change.interval(self.level)
        return records(
            len(low), before=self.paired.before, value=change.value, low=low, high=high, p_value=change.p_values(0)
        )

    def _unknown_ranges(self) -> Records | None:
        """The value, had the unknown rows' favourable decisions all been on one side and the others on the other."""
        comparison = self.comparison
        if not (self.metric.compares_positives and comparison.method.decision in self.metric.needs):
            return None
        if not comparison.unknown.people.any():
            return None
        unknown = comparison.unknown.at(comparison.scopes.of_group)
        good, bad = (unknown * in_region(region) for region in comparison.outcomes)
        group, reference = comparison.group.cells, comparison.reference.cells
        best = comparison.value_if(self.metric.measure, group + good, reference + bad)
        worst = comparison.value_if(self.metric.measure, group + bad, reference + good)
        return records(len(self.value), best=best, worst=worst, applies=(good + bad).people.any(axis=1))
