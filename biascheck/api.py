"""One audit: plan, read, measure, judge."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from biascheck.analysis.segments import values_per_group
from biascheck.assembly import Reading, assemble
from biascheck.columns.tasks import task_in_all_rows
from biascheck.errors import NotYesOrNo
from biascheck.files import check_outputs
from biascheck.gate import read_baseline
from biascheck.messages import command_line
from biascheck.plan import Plan
from biascheck.planning import check_settings, make_plan
from biascheck.render import format_for
from biascheck.report import Report
from biascheck.results import Search
from biascheck.results.size import check_size
from biascheck.settings import Settings
from biascheck.settings.config import python_settings
from biascheck.sources import as_paths, open_source
from biascheck.sources.source import Progress, Source
from biascheck.tallies.scan import Tally, tally

__all__ = ["audit", "check_settings", "protected_files", "run_audit"]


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
    command_start = command_line(["biascheck", "report", *(as_paths(data) or ["DATA"])])
    command = f"{command_start} {settings.arguments()}"
    with open_source(data, settings) as source:
        source.progress = progress
        protected = protected_files(source, settings)
        plan = make_plan(source, settings, command)
        plan = replace(plan, method=replace(plan.method, on_matched=on_matched))
        baseline = read_baseline(plan.gate)
        all_formats = {settings.format, *map(format_for, settings.output), *formats}
        try:
            plan, reading = _read(source, plan, settings, all_formats)
        except NotYesOrNo:
            if (task := task_in_all_rows(source, plan.columns, settings)) == "binary":
                raise
            plan = make_plan(source, settings.changed(task=task), command)
            plan, reading = _read(source, plan, settings, all_formats)
    results = assemble(plan, reading, baseline)
    if settings.config:
        results = replace(results, short_command=f"{command_start} {settings.short_arguments()}")
    report = Report(**vars(results), input_paths=protected)
    report.save(*settings.output)
    return report


def _ask_for_a_facet(data: Any, settings: Settings) -> None:
    from biascheck.first_run import require_facet

    with open_source(data, settings) as source:
        require_facet(source, settings, as_paths(data) or ())


def protected_files(source: Source, settings: Settings) -> tuple[Path, ...]:
    """The files that no output may replace. Refuses an output that would."""
    protected = tuple(path.absolute() for path in (*source.paths, settings.baseline) if path)
    check_outputs(settings.output, protected)
    return protected


def _read(source: Source, plan: Plan, settings: Settings, formats: Collection[str]) -> tuple[Plan, Reading]:
    """The plan, narrowed to what the rows hold, and all that was learnt from them."""
    counted = tally(source, plan.columns, plan.statistics)
    plan = plan.narrowed(counted)
    _check_size(plan, counted, formats)
    search = _search(source, plan, counted)
    if "decision" not in plan.method.inputs and not plan.columns.amounts:
        from biascheck.first_run import suggest_outcomes

        if suggestion := suggest_outcomes(source, settings):
            return plan, Reading(source.name, counted, search, [*suggestion.notes, *source.notes], suggestion.options)
    return plan, Reading(source.name, counted, search, source.notes, outcome_options="")


def _check_size(plan: Plan, counted: Tally, formats: Collection[str]) -> None:
    """Only the scan shows how many groups there are. It is quick beside the measuring and the writing."""
    classes = len(counted.values.label_classes) if plan.method.is_over_classes else 0
    check_size(
        groups=sum(tables.groups_in_all_scopes() for tables in counted.facets.values()),
        metrics=values_per_group(plan.metrics.shown, classes),
        formats=formats,
    )


def _search(source: Source, plan: Plan, counted: Tally) -> Search | None:
    if not plan.columns.search:
        return None
    from biascheck.diagnostics.search import search

    return search(source, plan, counted)
