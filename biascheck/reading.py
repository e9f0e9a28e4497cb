"""Carries out a plan's passes over the rows. Every later step works on what those gave, with the source closed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from biascheck.analysis.segments import values_per_group
from biascheck.columns.tasks import task_in_all_rows
from biascheck.errors import NotYesOrNo
from biascheck.plan import Plan
from biascheck.planning import make_plan
from biascheck.render import format_for
from biascheck.results import Search
from biascheck.results.size import check_size
from biascheck.settings import Settings
from biascheck.sources.source import Source
from biascheck.tallies.scan import Tally, tally


class Reading(NamedTuple):
    """`plan` is narrowed to what the rows hold. `outcome_options` would name outcomes that were not found."""

    plan: Plan
    source_name: str
    tally: Tally
    search: Search | None
    notes: Sequence[str]
    outcome_options: str


def read(source: Source, plan: Plan, settings: Settings, formats: Collection[str]) -> Reading:
    """`formats` are those that the caller will render, besides the ones that the settings name."""
    plan, counted = _tallied(source, plan, settings)
    plan = plan.narrowed(counted)
    _check_size(plan, counted, {settings.format, *map(format_for, settings.output), *formats})
    search = _search(source, plan, counted)
    suggested_options, notes = _outcome_advice(source, plan, settings)
    return Reading(plan, source.name, counted, search, [*notes, *source.notes], suggested_options)


def _tallied(source: Source, plan: Plan, settings: Settings) -> tuple[Plan, Tally]:
    """A file that is sorted by class may only start as yes or no. A second plan is cheaper than making sure first."""
    try:
        return plan, tally(source, plan.columns, plan.statistics)
    except NotYesOrNo:
        task = task_in_all_rows(source, plan.columns, settings)
        if task == "binary":
            raise
    plan = make_plan(source, settings.changed(task=task), plan.presentation.invocation)
    return plan, tally(source, plan.columns, plan.statistics)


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


def _outcome_advice(source: Source, plan: Plan, settings: Settings) -> tuple[str, tuple[str, ...]]:
    """For data in which no outcome was found: options that would name one, and notes on the likely columns."""
    if "decision" in plan.method.inputs or plan.columns.amounts:
        return "", ()
    from biascheck.first_run import suggest_outcomes

    return suggest_outcomes(source, settings) or ("", ())
