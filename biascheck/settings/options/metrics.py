"""The options that choose the metrics, and what they need."""

from biascheck.settings import values
from biascheck.settings.option import OptionSection, option

DEFINITIONS = ("biascheck", "clarify")


class MetricOptions(OptionSection):
    heading = "Metrics"

    metrics: tuple[str, ...] = option(
        name="metrics",
        metavar="LIST",
        help="The metrics to report: ids, or the sets default, clarify, vertex, scores, amounts and all. `biascheck "
        "metrics` lists them.",
        listed=True,
    )
    controls: tuple[str, ...] = option(
        name="control",
        metavar="COL",
        help="Also compare people who are alike in this column, such as income. This adds the adjusted gap, ratio "
        "and odds ratio, and what drives the gap. Repeat it, or list columns with commas.",
        repeatable=True,
    )
    proxies: tuple[str, ...] = option(
        name="proxy",
        metavar="COL,...",
        help="Measure how well each of these columns tells the groups apart. Controls are measured unasked.",
        repeatable=True,
    )
    strata: tuple[str, ...] = option(
        name="strata",
        metavar="COL",
        help="Also compare people who have the same value in this column, such as a department. With several, the "
        "strata are their combinations. This adds the adjusted metrics, CDDL, CDDPL and the Mantel-Haenszel "
        "odds ratio.",
        repeatable=True,
        is_usually_one=True,
    )
    features: tuple[str, ...] = option(
        name="feature",
        metavar="COL",
        help="A column by which the flip test finds similar people in other groups, to see if they got the same "
        "decision.",
        repeatable=True,
    )
    definitions: str = option(
        name="definitions",
        metavar="NAME",
        help="Whose formulas to use: biascheck (the default), or clarify to match SageMaker Clarify's service.",
        parse=values.choice(*DEFINITIONS),
        default="biascheck",
        completions=DEFINITIONS,
    )
    confidence: float = option(
        name="confidence",
        metavar="LEVEL",
        help="How sure intervals and tests must be. Default: 0.95.",
        parse=values.confidence,
        default=0.95,
    )
