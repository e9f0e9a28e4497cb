"""The options that say what happened to each person, and what the model decided."""

from biascheck.settings.option import OptionSection, option, switch
from biascheck.settings.values import Threshold, choice

TASKS = ("binary", "multiclass", "numeric")


class OutcomeOptions(OptionSection):
    heading = "Outcomes"

    label: str | None = option(
        name="label",
        metavar="COL",
        help="The column that says what really happened, such as whether a loan was repaid. Default: a column "
        "with a name such as label, y_true or target.",
        for_first_run=True,
    )
    prediction: str | None = option(
        name="prediction",
        metavar="COL",
        help="The column that holds the model's decision, such as whether a loan was approved. Default: a column "
        "with a name such as prediction or y_pred.",
        for_first_run=True,
    )
    no_label: bool = switch(
        name="no-label",
        help="Use no label, whatever the columns are named.",
        has_opposite=False,
    )
    no_prediction: bool = switch(
        name="no-prediction",
        help="Use no prediction, whatever the columns are named.",
        has_opposite=False,
    )
    positive: tuple[str, ...] = option(
        name="positive",
        metavar="VALUE",
        help="The value that means yes in the label and the prediction, such as approved. Default: 1, true or yes.",
        repeatable=True,
        for_first_run=True,
    )
    prediction_positive: tuple[str, ...] = option(
        name="prediction-positive",
        metavar="VALUE",
        help="The value that means yes in the prediction, if it uses other words than the label.",
        repeatable=True,
    )
    score: str | None = option(
        name="score",
        metavar="COL",
        help="The column that holds the model's score or probability.",
        for_first_run=True,
    )
    threshold: Threshold | None = option(
        name="threshold",
        metavar="RULE",
        help='Which scores count as a yes: 0.5 (which means ">=0.5"), ">5", "<=median", a percentile as in ">=p97", '
        'or the highest, as in "top 100" and "top 10%".',
        parse=Threshold.parse,
        needs_quotes=True,
        for_first_run=True,
    )
    label_threshold: Threshold | None = option(
        name="label-threshold",
        metavar="RULE",
        help='Which labels count as a yes, if the label is a number, such as ">50000".',
        parse=Threshold.parse,
        needs_quotes=True,
    )
    task: str | None = option(
        name="task",
        metavar="KIND",
        help="What the label and the prediction hold: binary (yes or no), multiclass (one of several classes) or "
        "numeric (an amount). Default: what their values show.",
        parse=choice(*TASKS),
        completions=TASKS,
    )
    adverse: bool = switch(
        name="adverse",
        help="A yes harms the person, as a fraud flag does. Without this, a yes is taken as good for them.",
        for_first_run=True,
    )
