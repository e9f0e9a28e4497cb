"""A catalogue entry in words: what its signs mean in general, and how its readings are phrased."""

from functools import lru_cache

from biascheck.metrics.metric import LABELS, Metric
from biascheck.metrics.rates import ACCURACY_RATE, BASE_RATE, PRECISION, RECALL, SELECTION_RATE
from biascheck.results import Definition, Party
from biascheck.results.readings import favoured
from biascheck.results.values import Phrasing
from biascheck.results.voice import EQUAL, HIGHER, LOWER, Subject, Voice

THE_GROUP, THE_REFERENCE = Subject("the group"), Subject("the reference")
MAIN_FOR_CLASSES = tuple(rate.level for rate in (ACCURACY_RATE, SELECTION_RATE, RECALL, PRECISION))


def _favoured_when_higher(metric: Metric, adverse: bool, low_scores_are_positive: bool) -> Party | None:
    if metric.favours is None:
        return None
    turns = adverse != (low_scores_are_positive and "score" in metric.needs)
    return metric.favours.if_adverse if turns else metric.favours.if_positive_is_good


def phrasing(metric: Metric, adverse: bool, low_scores_are_positive: bool) -> Phrasing:
    when_higher = _favoured_when_higher(metric, adverse, low_scores_are_positive)
    return Phrasing(
        claim=metric.claim,
        figures=metric.figures,
        side_unit=metric.side_unit,
        when_higher=when_higher,
        depends_on_costs=metric.favours is not None and when_higher is None,
    )


# Every facet and every segment asks for the same ones.
@lru_cache(256)
def definition(
    metric: Metric, adverse: bool = False, low_scores_are_positive: bool = False, voice: Voice | None = None
) -> Definition:
    voice = voice or Voice(adverse=adverse)

    def said(template: str, direction: int = EQUAL) -> str:
        return voice.sentence(template, THE_GROUP, THE_REFERENCE, direction)

    def meaning(direction: int) -> str:
        party = favoured(_favoured_when_higher(metric, adverse, low_scores_are_positive), direction)
        party = None if voice.class_words and metric.takes_positives_as_good else party
        return said(metric.claim, direction) + (f", which favours the {party}." if party else ".")

    above: str | None
    below: str | None
    if metric.signs is None:
        above, at_parity, below = (meaning(side * metric.orientation) for side in (HIGHER, EQUAL, LOWER))
    else:
        off_parity, at_parity = map(said, metric.signs)
        above, below = (off_parity, None) if metric.parity == metric.range[0] else (None, off_parity)
    # Without a prediction, a metric of decisions speaks of the labels, and the base rate is the main rate.
    is_on_labels = not voice.has_prediction
    is_main = metric in MAIN_FOR_CLASSES if voice.class_words else metric.is_main
    return Definition(
        id=metric.id,
        title=metric.title,
        question=said(LABELS if is_on_labels and "decision" in metric.needs else metric.question),
        formula=metric.formula,
        range=metric.range,
        parity=metric.parity,
        unit=metric.unit,
        above=above,
        at=at_parity,
        below=below,
        use=said(metric.use),
        plain_name=metric.plain_name,
        compared=metric.compared,
        is_to_best_group=metric.to_best_group is not None,
        is_main=is_main or (is_on_labels and metric is BASE_RATE.level),
    )
