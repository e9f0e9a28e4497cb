"""The options of `biascheck compare`."""

from biascheck.settings import values
from biascheck.settings.option import OptionSection, option
from biascheck.settings.values.models import ModelName

USUAL_TOLERANCE = 0.01


def _tolerance(value: object) -> float:
    tolerance = values.number(value)
    if not 0 <= tolerance < 1:
        raise ValueError("expected a share from 0 to below 1, such as 0.01 for one point")
    return tolerance


class CandidateOptions(OptionSection):
    heading = "Comparing models"

    models: tuple[ModelName, ...] = option(
        name="model",
        metavar="MODEL",
        help='A candidate: a column of decisions, a score with its cut-off such as "score>=0.5", or either in a '
        "file of its own, as in new.csv:approved. The first is the model in use.",
        parse=ModelName.parse,
        repeatable=True,
        needs_quotes=True,
        for_first_run=True,
    )
    sweep: ModelName | None = option(
        name="sweep",
        metavar="COL",
        help='Also try about 100 cut-offs of this score. If low scores mean yes, write "score<=".',
        parse=ModelName.parse,
        needs_quotes=True,
        for_first_run=True,
    )
    gap: str | None = option(
        name="gap",
        metavar="METRIC",
        help="The metric by which the worst group is found, such as fpr_gap. Default: impact_ratio, and under "
        "--adverse the lower of that and adverse_ratio. For amounts it is the wider of mean_error_gap and mae_gap, and "
        "for classes accuracy_gap.",
    )
    tolerance: float = option(
        name="tolerance",
        metavar="SHARE",
        help=f"How much accuracy an alternative may lose. Default: {USUAL_TOLERANCE}, which is one point. For "
        "amounts, it is the share by which the mean absolute error may grow.",
        parse=_tolerance,
        default=USUAL_TOLERANCE,
    )
