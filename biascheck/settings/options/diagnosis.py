"""The options that look for where a gap comes from."""

from biascheck.settings.option import OptionSection, option
from biascheck.settings.values import Split
from biascheck.settings.values.models import ModelName


class DiagnosisOptions(OptionSection):
    heading = "Diagnosis"

    by: Split | None = option(
        name="by",
        metavar="COL[:PERIOD]",
        help="Repeat the audit for each value of this column. For dates, add :day, :week, :month, :quarter or :year.",
        parse=Split.parse,
    )
    search: tuple[str, ...] = option(
        name="search",
        metavar="COL,COL,...",
        help="Try combinations of these columns' values, to find the people whom the model serves worst.",
        listed=True,
    )
    search_metric: str | None = option(
        name="search-metric",
        metavar="RATE",
        help="The rate by which --search judges, such as fpr. Default: error_rate.",
    )
    versus: ModelName | None = option(
        name="versus",
        metavar="[FILE:]COL",
        help="The column that holds another model's decisions, here or in a file of its own. The report shows what "
        "changed from that model.",
        parse=ModelName.parse,
    )
