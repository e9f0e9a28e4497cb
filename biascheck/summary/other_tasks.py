"""What the conclusion adds for amounts and for several classes."""

from collections.abc import Iterator

import numpy as np

from biascheck.display import figure, told_apart
from biascheck.messages import quoted
from biascheck.metrics.amounts import MEAN_LABEL, MEAN_PREDICTION, MEDIAN_LABEL
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import ACCURACY_RATE, RECALL
from biascheck.summary.clear import ClearGap
from biascheck.summary.naming import Named
from biascheck.summary.situation import Situation


def as_percentage(named: Named, quantity: Quantity) -> str:
    """A gap between two positive amounts as a part of the reference's, to follow the two. Otherwise empty."""
    group, reference = named.sides(quantity)
    is_an_amount = quantity.unit == "amount" and quantity.counts_positives
    if not (is_an_amount and group >= 0 and reference > 0 and group != reference):
        return ""
    return f", or {figure(abs(group / reference - 1), 'share')} {'less' if group < reference else 'more'}"


def beside_an_amount(situation: Situation, worst: ClearGap) -> Iterator[str]:
    """The same group's other amounts, as clauses."""
    named, voice = worst.named, situation.plan.method.voice
    nouns = {
        MEAN_PREDICTION: "mean prediction",
        MEAN_LABEL: f"mean {voice.amount}",
        MEDIAN_LABEL: f"median {voice.amount}",
    }
    for quantity, noun in nouns.items():
        if quantity in situation.raw.quantities and quantity is not worst.quantity:
            group, reference = named.sides(quantity)
            if not np.isnan(group + reference):
                figures = " against ".join(told_apart(group, reference, "amount"))
                yield f"their {noun} is {figures}{as_percentage(named, quantity)}"


def beside_a_class(situation: Situation, worst: ClearGap) -> Iterator[str]:
    """The class that the model misses most clearly in the same group, what it takes that for, and its accuracy."""
    if not {"label", "prediction"} <= situation.plan.method.inputs:
        return
    facet = next(facet for facet in situation.whole.facets if facet.counts.facet == worst.facet.counts.facet)
    over_classes = Named(facet.against_rest if worst.facet.reference != facet.reference else facet, worst.group)
    misses = (
        clear
        for clear in (worst, *situation.raw.overall.clear)
        if clear.quantity is RECALL and clear.is_harm
        if clear.named.key == worst.named.key
        if not clear.is_hidden(situation.hide_under)
    )
    if (missed := next(misses, None)) and (class_name := missed.facet.method.class_name):
        other_class = _mistaken_for(over_classes, class_name)
        yield f"for them, the model most often mistakes {quoted(class_name)} for {other_class}"
    if worst.quantity is not ACCURACY_RATE and not np.isnan(sum(sides := over_classes.sides(ACCURACY_RATE))):
        yield f"over all classes it is right for {' against '.join(told_apart(*sides, 'share'))}"


def _mistaken_for(named: Named, class_name: str) -> str:
    counts = named.facet.counts
    cells, code = counts.outcomes, counts.classes.index(class_name)
    cells = cells.where((cells.codes["group"] == named.group) & (cells.codes["label_class"] == code))
    predicted = cells.total("prediction_class").weight[:-1]
    return quoted(counts.classes[int(np.argmax(np.where(np.arange(len(predicted)) == code, -1, predicted)))])
