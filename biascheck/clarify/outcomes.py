"""What counts as a positive label and a positive prediction, as settings."""

from typing import NamedTuple

from biascheck.clarify.config import Config
from biascheck.clarify.selection import Reading, Selection, selects_nothing
from biascheck.clarify.survey import Survey
from biascheck.display import plain_number
from biascheck.errors import InputError, quoted
from biascheck.settings.values import Threshold
from biascheck.spelling import is_yes_no

DEFAULT_PROBABILITY_THRESHOLD = 0.5
Layer = dict[str, object]


class Output(NamedTuple):
    """The model's column. `is_worded` says that the user has named its positive values."""

    column: Survey
    is_score: bool
    is_worded: bool
    forced: Reading | None


def outcome_settings(config: Config, label: Survey, positive: Selection, output: Output | None) -> Layer:
    if positive.threshold is None:
        return {"label": label.column} | _by_values(config, label, positive, output)
    if label.numbers[-1] <= positive.threshold:
        raise selects_nothing("label_values_or_threshold", label, config.label_values_or_threshold, positive)
    layer: Layer = {"label": label.column, "label_threshold": Threshold(">", positive.threshold)}
    if output is None:
        return layer
    if output.is_score:
        return layer | _scores(config, output.column, ">")
    return layer | _by_threshold(output, positive.threshold)


def _by_values(config: Config, label: Survey, positive: Selection, output: Output | None) -> Layer:
    values = config.label_values_or_threshold
    layer: Layer = {"positive": positive.spellings}
    predicted: tuple[str, ...] = ()
    if output and (output.is_score or _holds_scores(output, label)):
        # Clarify turns a high score into the label 1, and only then asks which label is positive.
        zero_is_positive = set(label.numbers) <= {0, 1} and list(positive.spellings) == label.spellings(0)
        layer |= _scores(config, output.column, "<=" if zero_is_positive and len(label.numbers) else ">")
    elif output:
        layer["prediction"] = output.column.column
        if not output.is_worded:
            predicted = tuple(spelling for value in values for spelling in output.column.spellings(value))
            layer["positive"] = tuple(dict.fromkeys(positive.spellings + predicted))
        if predicted and positive.spellings and len(label.values & output.column.values) > 1:
            # The two share their words, though each may have a class that the other lacks.
            layer |= {"positive": positive.spellings, "prediction_positive": predicted}
    if not positive.spellings and not predicted:
        raise selects_nothing("label_values_or_threshold", label, values, positive)
    return layer


def _holds_scores(output: Output, label: Survey) -> bool:
    return not output.is_worded and output.column.has_fractions and not output.column.values <= label.values


def _scores(config: Config, scores: Survey, operator: str) -> Layer:
    cutoff = config.probability_threshold
    if cutoff is None and len(scores.numbers) and not 0 <= scores.numbers[0] <= scores.numbers[-1] <= 1:
        raise InputError(
            f"The scores in {quoted(scores.column)} are not probabilities, so the default threshold of "
            f"{DEFAULT_PROBABILITY_THRESHOLD} does not fit. {scores.found()} Set probability_threshold in the config."
        )
    threshold = Threshold(operator, DEFAULT_PROBABILITY_THRESHOLD if cutoff is None else cutoff)
    return {"score": scores.column, "threshold": threshold}


def _by_threshold(output: Output, threshold: float) -> Layer:
    """The label's threshold serves the predictions too, unless they are decisions already."""
    column = output.column
    if output.is_worded or (is_yes_no(column.values) and not len(column.numbers)):
        return {"prediction": column.column}
    if list(column.numbers) == [0, 1] and not 0 <= threshold < 1 and output.forced != "threshold":
        raise InputError(
            f"Labels are positive above {plain_number(threshold)}, but {quoted(column.column)} holds only 0 and 1. "
            "If those are decisions, add --prediction-positive 1. If they are on the label's scale, add "
            f"--as-threshold {quoted(column.column)}."
        )
    if not len(column.numbers):
        raise InputError(
            f"Labels are positive above {plain_number(threshold)}, but {quoted(column.column)} holds text. "
            f"{column.found()} Name the positive ones with --prediction-positive, or stray words with --missing."
        )
    return {"score": column.column, "threshold": Threshold(">", threshold)}
