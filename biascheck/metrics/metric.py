"""What a catalogue entry holds: a metric's id, what it needs, its formula, its range and its wording."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from biascheck.arrays import Floats
from biascheck.display import Unit
from biascheck.inference.estimate import Estimate
from biascheck.inference.paired import Covariances
from biascheck.metrics.comparison import Comparison
from biascheck.results import Party
from biascheck.tallies.statistic import StatisticType

# The questions under which a report lists the metrics.
REPRESENTATION = "Is each group represented?"
LABELS = "Do the labels favour one group?"
SELECTION = "Are the groups {selected} equally often?"
SIMILAR_PEOPLE = "Does a gap remain among similar {people}?"
ACCURACY = "Is the model equally accurate, on positives and on negatives?"
ERRORS = "Which errors does it make?"
SCORES = "Do the scores mean the same for each group?"
AMOUNTS = "Do the groups get equal amounts?"
AMOUNT_ERRORS = "Is the model off by equal amounts?"
QUESTIONS = (REPRESENTATION, LABELS, SELECTION, AMOUNTS, AMOUNT_ERRORS, SIMILAR_PEOPLE, ACCURACY, ERRORS, SCORES)

# Each input that a metric may need, and what supplies it.
SUPPLIES = {
    "label": "a label (--label)",
    "prediction": "a prediction (--prediction, or --score with --threshold)",
    "decision": "a prediction or a label (--prediction, --label)",
    "adverse": "a positive outcome that harms (--adverse)",
    "strata": "strata (--strata)",
    "controls": "an outcome, and controls or strata (--control, --strata)",
    "yes or no": "a yes/no outcome, not an amount or a bare score (--prediction, --threshold)",
    "features": "features (--feature)",
    "score": "a score (--score)",
    "probability": "a score from 0 to 1 that rises with the chance of a positive (--score)",
    "amount": "a label that is an amount (--label, --task numeric)",
    "predicted amount": "a prediction that is an amount (--prediction, --task numeric)",
    "unsigned amount": "labels that are never negative",
    "unsigned prediction": "predictions that are never negative",
    "unsigned error": "errors that are never negative",
}
AMOUNT_INPUTS = frozenset({"amount", "predicted amount"})
YES_OR_NO_INPUTS = frozenset({"label", "prediction", "decision", "score", "yes or no"})
LABEL_AND_PREDICTION = ("label", "prediction")


class Favours(NamedTuple):
    """Whom it favours when the group's side is the higher. None: that depends on what each error costs."""

    if_positive_is_good: Party | None
    if_adverse: Party | None


LIKE_POSITIVES = Favours(if_positive_is_good="group", if_adverse="reference")
LIKE_NEGATIVES = Favours(if_positive_is_good="reference", if_adverse="group")
ALWAYS_GOOD = Favours(if_positive_is_good="group", if_adverse="group")
ALWAYS_BAD = Favours(if_positive_is_good="reference", if_adverse="reference")
DEPENDS_ON_COSTS = Favours(if_positive_is_good=None, if_adverse=None)


class Signs(NamedTuple):
    """What a value means, for a metric whose range ends at parity."""

    off_parity: str
    at_parity: str


class RowNeed(NamedTuple):
    """What a row must have to count in a metric, such as "a label", and each group's people who have it."""

    noun: str
    people: Callable[[Comparison], Floats]


Formula = Callable[[Comparison], Estimate]
# From the comparisons under the new model and under the old one.
CovariancesOf = Callable[[Comparison, Comparison], Covariances]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Metric:
    id: str
    title: str
    # At most 26 characters, for a reader who knows no statistics.
    plain_name: str
    # One of QUESTIONS.
    question: str
    # When to reach for it, as a question.
    use: str
    # Keys of SUPPLIES.
    needs: tuple[str, ...]
    # What the scan must gather for it, beyond the counts of outcomes.
    statistics: tuple[StatisticType, ...] = ()
    # The gate and the summary ask whose rows lack this.
    row_need: RowNeed | None = None
    # The names under which `--metrics` includes it. A report shows "default" unasked.
    sets: tuple[str, ...] = ()

    # In words, and in code.
    formula: str
    measure: Formula
    range: tuple[float, float]
    # The value of no gap. None for a group's own value, such as a rate.
    parity: float | None
    unit: Unit = "number"
    # -1 if the value rises as the group's side falls.
    orientation: int = 1

    # A reading is the claim, a colon and the figures. `results/voice.py` has the placeholders.
    claim: str
    figures: str = "{a} against {b}"
    # What {a} and {b} are values of, and their unit.
    compared: str = ""
    side_unit: Unit = "share"
    # None for a size of gap, which has no direction.
    favours: Favours | None = None
    # Without these, the claim also says what each sign means.
    signs: Signs | None = None
    # What the report's notes should say about how it was computed for a facet, if anything.
    note: Callable[[Comparison], str | None] | None = None
    # A table of groups or segments shows it first.
    is_main: bool = False

    # It has one value for all rows, and no facet.
    is_overall: bool = False
    # With several classes, it is given over all of them, and not for each against the others.
    is_over_classes: bool = False
    # Without a test, the gate judges the value alone: it describes the data set, not a sample.
    has_test: bool = True
    # It compares the rates of positive outcomes, so under --adverse the harmed group is the higher.
    compares_positives: bool = False
    # It is a ratio of these decisions' rates to the best-off group's, whatever the reference is.
    to_best_group: Literal["favourable", "adverse"] | None = None
    # Under --adverse, a rule on this metric is also checked on that one.
    twin_for_harms: "Metric | None" = None
    # For a size of gap: the rates whose gaps show which side it is on.
    signed_by: "tuple[Metric, ...]" = ()
    # For the change from --versus, where the slope of `measure` over the confusion matrix will not do.
    covariances: CovariancesOf | None = None
    # The same metric in the range and the words of an outcome that is not yes or no.
    on_amounts: "Metric | None" = None

    def given(self, inputs: frozenset[str]) -> "Metric":
        """The form of the metric that fits these inputs."""
        return self.on_amounts if self.on_amounts and "yes or no" not in inputs else self

    def statistics_given(self, inputs: frozenset[str]) -> list[StatisticType]:
        return [kind for kind in self.statistics if kind.only_with is None or kind.only_with in inputs]

    @property
    def is_ratio(self) -> bool:
        return self.parity == 1

    @property
    def farthest_from_parity(self) -> float:
        """A ratio's distance from parity is 1 − min(x, 1/x); any other metric's is its absolute value."""
        return 1 if self.is_ratio else max(-self.range[0], self.range[1])

    @property
    def uses_prediction(self) -> bool:
        return not {"prediction", "decision", "controls", "predicted amount"}.isdisjoint(self.needs)

    def suits(self, inputs: frozenset[str]) -> bool:
        """Whether it is for the kind of outcome that the data has: amounts, or else decisions and classes."""
        return (YES_OR_NO_INPUTS if inputs & AMOUNT_INPUTS else AMOUNT_INPUTS).isdisjoint(self.needs)

    @property
    def takes_positives_as_good(self) -> bool:
        """Whether whom it favours rests on the positive outcome being good or bad, which no class is taken to be."""
        return self.favours in (LIKE_POSITIVES, LIKE_NEGATIVES) or "decision" in self.needs

    @property
    def uses_reference(self) -> bool:
        """Whether the reference group itself has no value."""
        return self.parity is not None and not self.to_best_group
