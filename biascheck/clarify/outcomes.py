"""What counts as a positive label and a positive prediction, as settings."""

from typing import NamedTuple

from biascheck.clarify.config import Config
from biascheck.clarify.selection import Selection, ValueOrThreshold, selects_nothing
from biascheck.clarify.survey import Survey
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.settings.values import Threshold
from biascheck.spelling import is_yes_no

DEFAULT_PROBABILITY_THRESHOLD = 0.5
Layer = dict[str, object]


class ModelOutput(NamedTuple):
    """The model's column, and what the user has said about it."""

    column: Survey
    is_score: bool
    # Whether --prediction-positive names its positive values.
    is_worded: bool
    forced: ValueOrThreshold | None
    # The value of --probability-threshold.
    threshold_option: float | None
    must_know_threshold: bool


def outcome_settings(config: Config, label: Survey, positive: Selection, output: ModelOutput | None) -> Layer:
    if output and output.threshold_option is not None and not _is_probability(output, label, positive):
        raise InputError(
            f"--probability-threshold cuts scores, but {quoted(output.column.column)} is read as predicted labels. "
            "Name the scores with --score alone, or leave the threshold out."
        )
    if positive.threshold is None:
        return {"label": label.column} | _by_values(config, label, positive, output)
    if label.numbers[-1] <= positive.threshold:
        raise selects_nothing("label_values_or_threshold", label, config.label_values_or_threshold, positive)
    layer: Layer = {"label": label.column, "label_threshold": Threshold(">", positive.threshold)}
    if output is None:
        return layer
    if _is_probability(output, label, positive):
        return layer | _scores(config, output, ">")
    return layer | _by_threshold(output, positive.threshold)


def _by_values(config: Config, label: Survey, positive: Selection, output: ModelOutput | None) -> Layer:
    values = config.label_values_or_threshold
    layer: Layer = {"positive": positive.spellings}
    predicted: tuple[str, ...] = ()
    if output and _is_probability(output, label, positive):
        # Clarify turns a high score into the label 1, and only then asks which label is positive.
        is_zero_or_one = len(label.numbers) > 0 and set(label.numbers) <= {0, 1}
        zero_is_positive = is_zero_or_one and list(positive.spellings) == label.spellings(0)
        layer |= _scores(config, output, "<=" if zero_is_positive else ">")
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


def _is_probability(output: ModelOutput, label: Survey, positive: Selection) -> bool:
    """Whether the probability threshold applies: to --score, and to fractions beside listed label values."""
    if output.is_score:
        return True
    if output.is_worded or positive.threshold is not None:
        return False
    return output.column.has_fractions and not output.column.values <= label.values


def _scores(config: Config, output: ModelOutput, operator: str) -> Layer:
    cutoff = config.probability_threshold if output.threshold_option is None else output.threshold_option
    if cutoff is None:
        _check_default_threshold(output)
        cutoff = DEFAULT_PROBABILITY_THRESHOLD
    return {"score": output.column.column, "threshold": Threshold(operator, cutoff)}


def _check_default_threshold(output: ModelOutput) -> None:
    scores = output.column
    if output.must_know_threshold:
        raise InputError(
            f"The scores in {quoted(scores.column)} must be cut where the baseline's were, and the config has no "
            "probability_threshold. Give it with --probability-threshold. Model Monitor keeps it in the schedule, as "
            f"ProbabilityThresholdAttribute. If the baseline had none, give {DEFAULT_PROBABILITY_THRESHOLD}."
        )
    if len(scores.numbers) and (scores.numbers[0] < 0 or scores.numbers[-1] > 1):
        raise InputError(
            f"The scores in {quoted(scores.column)} are not probabilities, so the default threshold of "
            f"{DEFAULT_PROBABILITY_THRESHOLD} does not fit. {scores.description()} "
            "Set probability_threshold in the config, or give --probability-threshold."
        )


def _by_threshold(output: ModelOutput, threshold: float) -> Layer:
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
            f"{column.description()} Name the positive ones with --prediction-positive, or stray words with --missing."
        )
    return {"score": column.column, "threshold": Threshold(">", threshold)}
