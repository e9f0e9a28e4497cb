"""The options that choose the rows, and say what each stands for."""

from pathlib import Path

from biascheck.settings import values
from biascheck.settings.option import OptionSection, TableForm, option, switch
from biascheck.settings.values import Filter


class RowOptions(OptionSection):
    heading = "Rows"

    where: tuple[Filter, ...] = option(
        name="where",
        metavar="COL=VALUE",
        help='Keep only the rows that match, such as region=North or "age>=18". You can use =, !=, <, <=, > and >=.',
        parse=Filter.parse,
        repeatable=True,
        needs_quotes=True,
    )
    count: str | None = option(
        name="count",
        metavar="COL",
        help="For a table of counts: the column that says how many people each row stands for.",
    )
    out_of: str | None = option(
        name="out-of",
        metavar="COL",
        help="For a table of applicants and selected: the column that says how many people each row stands for. "
        "The outcome column then says how many of them are positive.",
    )
    weight: str | None = option(
        name="weight",
        metavar="COL",
        help="For a survey: the column that holds each row's sampling weight.",
    )
    id: str | None = option(
        name="id",
        metavar="COL",
        help="Rows with the same value in this column are one person, pair or list, and not independent witnesses. "
        "Default: a column with a name such as id or user_id, if it repeats within groups.",
    )
    no_id: bool = switch(
        name="no-id",
        help="Take all rows as independent, whatever the columns are named and however alike the segments are.",
        has_opposite=False,
    )
    join: Path | str | None = option(
        name="join",
        metavar="FILE",
        help="Take more columns from this file, such as the predictions.",
        parse=values.location,
        is_path=True,
    )
    key: str | None = option(
        name="key",
        metavar="COL",
        help="The column on which the rows of a joined file, or of a model's own, are matched. "
        "Default: they are matched in order.",
    )
    missing: tuple[str, ...] = option(
        name="missing",
        metavar="[COL=]VALUE",
        help='A value that means "not known", such as -999. With COL=, it means that in one column only.',
        parse=values.missing,
        repeatable=True,
        table_form=TableForm.LISTS,
    )
