"""The report, a batch's index and the notebook view, each as one self-contained page."""

from collections.abc import Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from biascheck.display import printable
from biascheck.results import Batch, Results


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("biascheck_templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )


def render(results: Results) -> Iterable[str]:
    return [_environment().get_template("report.html.j2").render(results=results)]


def render_index(batch: Batch) -> Iterable[str]:
    return [_environment().get_template("index.html.j2").render(batch=batch)]


def notebook_view(results: Results) -> str:
    return _environment().get_template("notebook.html.j2").render(page="".join(render(results)))
