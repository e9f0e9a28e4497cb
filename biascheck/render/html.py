"""The report, a batch's index and the notebook view, each as one page that needs no script and no network."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import zip_longest

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from biascheck import display
from biascheck.render import blanks, charts, choosing, facet_charts, heat, plots, task_charts
from biascheck.render.publishing import for_page
from biascheck.render.sections import sections
from biascheck.render.sections.answer import verdict_words
from biascheck.render.waterfalls import waterfalls
from biascheck.results import FEW_ROWS, Results
from biascheck.results.batch import BatchResults

# Hebrew, Arabic and the other scripts that run from right to left.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
# A run of such letters, with the spaces, joiners and punctuation inside it.
_RIGHT_TO_LEFT = re.compile(f"({_LETTER}(?:[ \u200c\u200d'\"/-]*{_LETTER})*)")
_DISPLAY_FILTERS = (
    display.counted,
    display.figure,
    display.p_text,
    display.plain_number,
    display.range_text,
    display.signed,
    display.span,
)


def render(results: Results) -> Iterable[str]:
    return [_report(results, is_embedded=False)]


def render_index(batch: BatchResults) -> Iterable[str]:
    return [template("index.html.j2").render(batch=batch, is_embedded=False)]


def notebook_view(results: Results) -> str:
    return in_notebook_frame(_report(results, is_embedded=True))


def in_notebook_frame(page: str) -> str:
    """The frame keeps the page's styles from the notebook, and the notebook's from the page."""
    return template("notebook.html.j2").render(page=page)


def template(name: str) -> Template:
    return _environment().get_template(name)


def _report(results: Results, is_embedded: bool) -> str:
    results = for_page(results)
    page = {"results": results, "sections": sections(results, "html"), "is_embedded": is_embedded}
    if results.layout == "hiring":
        return template("hiring.html.j2").render(page)
    facets = [facet_charts.FacetCharts(results, facet_index) for facet_index in range(len(results.facets))]
    return template("report.html.j2").render(page, facets=facets)


def _by_direction(text: str) -> Iterable[tuple[str, str]]:
    """Each stretch of a sentence with the right-to-left words after it, which would reorder nearby numbers."""
    if text.isascii():
        return [(text, "")]
    pieces = _RIGHT_TO_LEFT.split(text)
    # `split` puts what the pattern matched at the odd positions.
    left_to_right, right_to_left = pieces[::2], pieces[1::2]
    return zip_longest(left_to_right, right_to_left, fillvalue="")


def _printable(value: object) -> object:
    """Every value that a template writes passes through here. Markup is a kind of str, and is ours to trust."""
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return display.printable(str(value)) if is_plain_text else value


@cache
def _environment() -> Environment:
    loader = PackageLoader("biascheck_templates", "")
    # Optimising a template costs more than it saves on one page.
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )

    @cache
    def stylesheet(name: str) -> Markup:
        return Markup(loader.get_source(environment, f"{name}.css")[0])

    environment.filters |= {function.__name__: function for function in _DISPLAY_FILTERS}
    environment.filters |= {"by_direction": _by_direction, "thousands": "{:,}".format}
    environment.globals = {
        "charts": charts,
        "heat": heat,
        "plots": plots,
        "task_charts": task_charts,
        "waterfalls": waterfalls,
        "overall_charts": facet_charts.overall_charts,
        "ranked_checks": choosing.ranked_checks,
        "urgent_checks": choosing.urgent_checks,
        "is_hidden": blanks.is_hidden,
        "HIDDEN_CHANGE": blanks.HIDDEN_CHANGE,
        "stratum_rate_text": blanks.stratum_rate_text,
        "MOST_CHECKS": facet_charts.MOST_CHECKS,
        "stylesheet": stylesheet,
        "FEW_ROWS": FEW_ROWS,
        "UNFOLDED": facet_charts.UNFOLDED_GROUPS,
        "verdict_words": verdict_words,
        "kind_of": lambda block: type(block).__name__,
        "zip": zip,
    }
    return environment
