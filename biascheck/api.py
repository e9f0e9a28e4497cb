"""One audit: plan, read, measure, judge."""

import os
from collections.abc import Collection, Iterable
from typing import Any

from biascheck.assembly import assemble
from biascheck.gate import read_baseline
from biascheck.plan import Invocation
from biascheck.planning import check_settings, make_plan, protected_files
from biascheck.reading import read
from biascheck.report import Report
from biascheck.settings import Settings
from biascheck.settings.config import python_settings
from biascheck.sources import as_paths, open_source
from biascheck.sources.source import Progress


def audit(
    data: Any,
    facets: str | Iterable[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Report:
    """Shows whether a data set or a model treats groups of people differently.

    Args:
        data: A path, several paths, a pandas or Spark DataFrame, or anything that exports an Arrow stream.
        facets: The column or columns that hold the groups, such as "sex" or ["sex", "race"].
        config: A config file. None is read unless this names one.
        **options: Those of `biascheck report`, with underscores: `label="repaid"`, `fail_if=["DI<0.8"]`.

    Returns:
        The report, with every metric for every group, the conclusion and the gate's verdict.

    Raises:
        InputError: If the data or an option cannot be used. The message says why, and what to do.

    Example:
        >>> report = audit("sample_data/lending.csv", facets="sex", prediction="approved")
        >>> round(report.facet("sex").group("Female").metrics["impact_ratio"].value, 2)
        0.81
    """
    return run_audit(data, python_settings(facets, config, options))


def run_audit(
    data: Any,
    settings: Settings,
    progress: Progress | None = None,
    on_matched: Progress | None = None,
    formats: Collection[str] = (),
) -> Report:
    """`progress` hears of rows that are read, and `on_matched` of those that the flip test matches.

    `formats` are those that the caller will render, besides the ones that the settings name.
    """
    if not settings.facets:
        _ask_for_a_facet(data, settings)
    check_settings(settings)
    with open_source(data, settings) as source:
        source.progress = progress
        protected = protected_files(source, settings)
        plan = make_plan(source, settings, Invocation.of("report", data, settings), on_matched)
        baseline = read_baseline(plan.gate)
        reading = read(source, plan, settings, formats)
    report = Report(**vars(assemble(reading, baseline)), input_paths=protected)
    report.save(*settings.output)
    return report


def _ask_for_a_facet(data: Any, settings: Settings) -> None:
    from biascheck.first_run import require_facet

    with open_source(data, settings) as source:
        require_facet(source, settings, as_paths(data) or ())
