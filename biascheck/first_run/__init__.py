"""Help for a first run: the file's likely columns, and options that would work for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from biascheck.columns.choosing import choose_columns
from biascheck.columns.tasks import task_in_all_rows, with_task
from biascheck.display import printable
from biascheck.errors import InputError
from biascheck.first_run.facets import likely_facets, other_facets, propose_count, propose_facets
from biascheck.first_run.outcomes import likely_outcomes, propose_outcomes
from biascheck.first_run.profiles import ColumnProfile, profiles_of
from biascheck.first_run.proposal import Proposal
from biascheck.messages import command_line, listing
from biascheck.settings import NO_FACET, Settings, parse_layer
from biascheck.sources.source import MOST_COLUMNS_LISTED, Source
from biascheck.spelling import as_number, tidy

MOST_LIKELY_COLUMNS = 6


class Suggestion(NamedTuple):
    """`options`, added to the same command, name the outcomes. `notes` give the likely columns, and then those."""

    options: str
    notes: tuple[str, ...]


def propose(profiles: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    """The options that an audit of this data needs beyond the settings."""
    proposal = propose_facets(profiles, settings).joined(propose_count(profiles, settings))
    if settings.task not in (None, "binary"):
        return proposal
    return proposal.joined(propose_outcomes(profiles, settings.changed(**parse_layer(proposal.options))))


def with_shown_task(source: Source, settings: Settings, reads_all_rows: bool = False) -> Settings:
    """With the task named, if the outcomes are amounts or classes. Those need no options that make them yes or no."""
    try:
        columns = with_task(source, choose_columns(source, settings), settings)
        task = columns.task
        if reads_all_rows and task == "binary":
            task = task_in_all_rows(source, columns, settings)
    except InputError:
        # The options that are still to be proposed may mend that. If not, the audit reports it.
        return settings
    return settings if task == "binary" else settings.changed(task=task)


def require_facet(source: Source, settings: Settings, data: Sequence[str] = (), command: str = "report") -> None:
    """Raises `InputError` if the settings have no facet, with the likely columns and a command that would work.

    `data` is how the user named the data. By default the command names the source's files.
    """
    if settings.facets:
        return
    profiles = profiles_of(source, settings)
    proposal = propose(profiles, with_shown_task(source, settings))
    lines = [NO_FACET]
    if proposal.is_guess and any(as_number(column) is not None for column in source.columns):
        lines.append("The first line seems to hold values. If the file has no header, name the columns with --columns.")
    elif "facet" in proposal.options:
        lines += ["", *advice(profiles, settings, proposal, command, data or list(map(str, source.paths)))]
    else:
        lines.append(f"The columns are {listing(map(tidy, source.columns), MOST_COLUMNS_LISTED)}.")
    raise InputError("\n".join(map(printable, lines)))


def suggest_outcomes(source: Source, settings: Settings) -> Suggestion | None:
    """For an audit that has neither a label nor a prediction. None if none was wanted, or no column could be one."""
    if settings.no_label or settings.no_prediction or settings.score:
        return None
    profiles = profiles_of(source, settings)
    proposal = propose_count(profiles, settings).joined(propose_outcomes(profiles, settings))
    if not proposal.options.keys() & {"label", "prediction", "score"}:
        return None
    columns = [f"{heading}: {', '.join(names)}." for heading, names in _likely_names(profiles, settings)]
    step = f"To compare outcomes, add {proposal.arguments()}"
    return Suggestion(options=proposal.arguments(), notes=(" ".join([*columns, *proposal.cautions]), step))


def advice(
    profiles: Sequence[ColumnProfile], settings: Settings, proposal: Proposal, command: str, data: Sequence[str]
) -> Iterator[str]:
    """Lines that list the likely columns, and end with a whole command."""
    facets = [] if settings.facets else likely_facets(profiles) + other_facets(profiles)
    for heading, columns in [("Could hold the groups", facets), *_outcomes_by_heading(profiles, settings)]:
        if columns:
            yield f"{heading}:"
            yield from (f"  {column.name} ({column.description()})" for column in columns[:MOST_LIKELY_COLUMNS])
    yield ""
    yield from proposal.cautions
    yield "Try:"
    start = command_line(["biascheck", command, *(data or ["DATA"])])
    yield f"  {start} {settings.short_arguments(with_destinations=True, more=proposal.options)}"


def _outcomes_by_heading(
    profiles: Sequence[ColumnProfile], settings: Settings
) -> list[tuple[str, list[ColumnProfile]]]:
    likely = likely_outcomes(profiles, settings)
    has_hints = likely.labels or likely.predictions or likely.scores
    return [
        ("Could be what really happened", likely.labels if has_hints else likely.others[::-1]),
        ("Could be the model's decision", likely.predictions),
        ("Could be the model's score", likely.scores),
    ]


def _likely_names(profiles: Sequence[ColumnProfile], settings: Settings) -> Iterator[tuple[str, list[str]]]:
    for heading, columns in _outcomes_by_heading(profiles, settings):
        if columns:
            yield heading, [column.name for column in columns[:MOST_LIKELY_COLUMNS]]
