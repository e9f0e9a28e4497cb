"""The options that say what is shown, in which words, and where it goes."""

from pathlib import Path

from biascheck.settings import values
from biascheck.settings.option import OptionSection, option, switch
from biascheck.settings.values import Statement, Word

# Each format, with the ending of its files.
FORMATS = {"table": None, "json": ".json", "html": ".html", "markdown": ".md", "csv": ".csv", "junit": ".xml"}
LAYOUTS = ("report", "hiring")


class OutputOptions(OptionSection):
    heading = "Output"

    format: str = option(
        name="format",
        metavar="NAME",
        help=f"What to print: {', '.join(FORMATS)}. Default: table.",
        parse=values.choice(*FORMATS),
        default="table",
        completions=tuple(FORMATS),
    )
    output: tuple[Path, ...] = option(
        name="output",
        metavar="FILE",
        help="Also write the report to this file. Its ending gives the format: .html, .json, .md, .csv or .xml.",
        parse=values.path,
        repeatable=True,
        short="o",
        is_path=True,
        for_first_run=True,
    )
    out: Path | None = option(
        name="out",
        metavar="DIR",
        help="The folder for the reports.",
        parse=values.path,
        is_path=True,
        for_first_run=True,
    )
    title: str | None = option(
        name="title",
        metavar="TEXT",
        help="The report's heading.",
    )
    about: tuple[Statement, ...] = option(
        name="about",
        metavar="KEY=TEXT",
        help='A statement to show in the report, such as "Source=Applications in 2026".',
        parse=Statement.parse,
        repeatable=True,
    )
    brief: bool = switch(
        name="brief",
        help="Show only the conclusion and the verdict, in the terminal and in Markdown.",
    )
    full: bool = switch(
        name="full",
        help="Show every value with its interval, in the terminal and in Markdown.",
    )
    words: tuple[Word, ...] = option(
        name="words",
        metavar="KEY=TEXT",
        help="The words for the report's sentences: people=applicants, positive=denied and negative=approved for "
        "the decisions, and label=repaid for a positive label.",
        parse=Word.parse,
        repeatable=True,
    )
    layout: str = option(
        name="layout",
        metavar="NAME",
        help="The layout of HTML and Markdown: report (the default), or hiring for a summary under New York "
        "City's Local Law 144.",
        parse=values.choice(*LAYOUTS),
        default="report",
        completions=LAYOUTS,
    )
    hide_under: int | None = option(
        name="hide-under",
        metavar="N",
        help="For privacy, HTML and Markdown give only the name and size of a group of fewer people than this. "
        "Default: 3, or 0 for a data set of under 20 people.",
        parse=values.whole_number("a number of people, such as 10"),
    )
