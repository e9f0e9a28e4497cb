"""The options that say how the data's files are written."""

from biascheck.settings import values
from biascheck.settings.option import OptionSection, option


class ReadingOptions(OptionSection):
    heading = "Reading files"

    delimiter: str | None = option(
        name="delimiter",
        metavar="CHAR",
        help="The character between values. Default: comma, semicolon, tab or pipe, as the header shows.",
        parse=values.delimiter,
    )
    encoding: str | None = option(
        name="encoding",
        metavar="NAME",
        help="The encoding of a text file that is not UTF-8, such as cp1252.",
        parse=values.encoding,
    )
    columns: tuple[str, ...] = option(
        name="columns",
        metavar="A,B,...",
        help="The names of the columns, for a file with no header.",
        listed=True,
    )
    skip_lines: int | None = option(
        name="skip-lines",
        metavar="N",
        help="How many lines to skip, above a table that has no header.",
        parse=values.whole_number("a number of lines, such as 2"),
    )
    escape: str | None = option(
        name="escape",
        metavar="CHAR",
        help="The character that stands before a quote inside a value, such as the backslash that Spark writes.",
        parse=values.escape,
    )
    sheet: str | None = option(
        name="sheet",
        metavar="NAME",
        help="The sheet to read, in a workbook.",
    )
    decimal: str | None = option(
        name="decimal",
        metavar=".|,",
        help="The decimal mark, if a number such as 1,234 could be read in two ways.",
        parse=values.choice(".", ","),
    )
    date_format: str | None = option(
        name="date-format",
        metavar="FORMAT",
        help='How dates are written, if one such as 03/04/2026 could be read in two ways: "%d/%m/%Y".',
        needs_quotes=True,
    )
    spark: str | None = option(
        name="spark",
        metavar="URL",
        help="Count the rows on the Spark cluster at this address.",
        secret_after=";",
    )
