"""The one pass over the rows, which runs every statistic that the metrics need."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from biascheck.columns.first_rows import first_spellings
from biascheck.columns.misreadings import check_misreadings
from biascheck.columns.resolved import ResolvedValues, resolve
from biascheck.columns.roles import Columns, compares_dates
from biascheck.columns.rows import Rows
from biascheck.columns.sightings import Sightings, columns_to_watch
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.sources.source import Batch, Source
from biascheck.tallies.facet_counts import FacetTables
from biascheck.tallies.id_sums import id_statistics
from biascheck.tallies.outcome_counts import OutcomeCounts
from biascheck.tallies.score_histogram import ScoreHistogram, ScoreTable
from biascheck.tallies.statistic import Statistic
from biascheck.tallies.summed import Pieces
from biascheck.tallies.weightless_rows import WeightlessRows
from biascheck.tallies.witnesses import are_copies

MOST_SUGGESTED_FROM = 1_000


@dataclass(frozen=True, eq=False, repr=False)
class Tally:
    """All that was learnt from the rows. `columns` now has its cutoffs and dates settled.

    `events` counts the rows that were left out, and each filter's matches.
    """

    columns: Columns
    values: ResolvedValues
    facets: Mapping[str, FacetTables]
    events: Counter[object]
    sightings: Sightings
    notes: tuple[str, ...]

    @property
    def copies(self) -> int:
        """Above 1 if the segments are so many copies of one set of people."""
        return next(iter(self.facets.values())).copies

    @property
    def has_repeats(self) -> bool:
        """Whether several rows may be one witness."""
        return bool(self.columns.id) or self.copies > 1

    @property
    def scores(self) -> ScoreTable | None:
        """Any one facet's histogram, for the range of the scores. None if no row has a score."""
        table = next(iter(self.facets.values())).tables.get(ScoreHistogram)
        return table if isinstance(table, ScoreTable) else None


class _Progress(NamedTuple):
    """What some batches gave. `states` is empty if none of their rows counted."""

    events: Counter[object]
    sightings: Sightings
    weightless: Pieces
    states: list[Any]


def tally(source: Source, columns: Columns, needed: Iterable[Callable[[Columns], Statistic[Any]]]) -> Tally:
    columns = _settled(source, columns)
    with ExitStack() as cleanup:
        outcomes, weightless = OutcomeCounts(columns), WeightlessRows(columns)
        others = [cleanup.enter_context(closing(kind(columns))) for kind in needed if kind is not OutcomeCounts]
        statistics = [outcomes, *others, *id_statistics(columns, others)]
        scanned = _scan(source, columns, statistics, weightless)
        counted = {facet: outcomes.cells(scanned.states[0], facet) for facet in columns.facets}
        values = resolve(columns, counted)
        gathered = list(zip(statistics, scanned.states, strict=True))
        tables = {
            type(statistic): statistic.tables(state, values) or statistic.tables_from_more_passes(source, values)
            for statistic, state in gathered
        }
        notes = tuple(note for statistic, state in gathered for note in statistic.notes(state))
    may_be_copies = not (columns.id or columns.no_id)
    copies = values.size("segment") if may_be_copies and all(map(are_copies, tables[OutcomeCounts].values())) else 1
    facets = {
        facet: FacetTables(
            facet=facet,
            values=values,
            tables={kind: by_facet[facet] for kind, by_facet in tables.items() if by_facet},
            weightless=weightless.by_segment(scanned.weightless, facet, counted[facet]),
            copies=copies,
        )
        for facet in columns.facets
    }
    return Tally(columns, values, facets, scanned.events, scanned.sightings, notes)


def _settled(source: Source, columns: Columns) -> Columns:
    """The order of a date's parts, and a median, each take a pass of their own. Few audits need them."""
    if any(map(compares_dates, columns.filters)):
        from biascheck.columns.date_filters import with_days

        columns = with_days(source, columns)
    if columns.has_positions:
        from biascheck.tallies.positions import with_cutoffs

        columns = with_cutoffs(source, columns)
    return columns


def _scan(
    source: Source, columns: Columns, statistics: Sequence[Statistic[Any]], weightless: WeightlessRows
) -> _Progress:
    numbers = [column for statistic in statistics for column in statistic.number_columns()]
    wanted = {**columns_to_watch(columns), **columns.wanted(columns.keys, numbers)}
    of_batch, merged = partial(_of_batch, statistics, weightless), partial(_merged, statistics, weightless)
    scanned: _Progress | None = source.fold(wanted, of_batch, merged)
    if scanned is None:
        raise InputError(f"{source.name} has no rows.")
    check_misreadings(columns, scanned.sightings)
    if not scanned.states:
        raise InputError(f"No rows of {source.name} are left. {_why_none(source, columns, scanned.events)}")
    return scanned


def _of_batch(statistics: Sequence[Statistic[Any]], weightless: WeightlessRows, batch: Batch) -> _Progress:
    rows = Rows(weightless.columns, batch)
    states = [statistic.state(rows) for statistic in statistics] if len(rows) else []
    return _Progress(rows.events, Sightings(batch, rows), weightless.state(rows), states)


def _merged(
    statistics: Sequence[Statistic[Any]], weightless: WeightlessRows, first: _Progress, second: _Progress
) -> _Progress:
    first.events.update(second.events)
    first.sightings.add(second.sightings)
    states = first.states or second.states
    if first.states and second.states:
        states = [
            statistic.merge(*pair) for statistic, *pair in zip(statistics, first.states, second.states, strict=True)
        ]
    return _Progress(first.events, first.sightings, weightless.merge(first.weightless, second.weightless), states)


def _why_none(source: Source, columns: Columns, events: Counter[object]) -> str:
    for rule in columns.filters:
        if rule.operator == "=" and not events[rule]:
            seen = first_spellings(source, rule.column)
            hint = suggestion(rule.value, seen[:MOST_SUGGESTED_FROM])
            return f"No row has {quoted(str(rule))}.{hint} Values include {listing(seen)}."
    return "Check --where." if events["filtered"] else "Every count or weight is missing or 0."
