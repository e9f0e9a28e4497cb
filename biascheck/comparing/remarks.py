"""What a comparison says beside its figures: what was read, and whom it could not see."""

from collections.abc import Iterator, Sequence

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import leading_quantities
from biascheck.analysis.missing import LARGE_SHARE, Excess
from biascheck.analysis.one_sided_labels import decision_without_labels
from biascheck.comparing.lineup import Lineup
from biascheck.comparing.planning import Criteria
from biascheck.display import counted
from biascheck.messages import listing
from biascheck.notes.groups import on_groups
from biascheck.notes.ids import on_ids
from biascheck.notes.inputs import describe
from biascheck.notes.reading import on_merges, on_missing_values, on_pooled_values, on_rows_left_out
from biascheck.plan import Plan
from biascheck.results import FEW_ROWS
from biascheck.summary.unseen import unknown_rows
from biascheck.tallies.scan import Tally
from biascheck.tallies.weightless_rows import Weightless

MOST_GROUPS_NAMED = 5


def input_lines(tally: Tally, plan: Plan, whole: Analysis, source: str) -> tuple[tuple[str, str], ...]:
    """Those of a report, less its one prediction."""
    return tuple(line for line in describe(tally, plan, whole, source).lines if line[0] != "Prediction")


def caveats(tally: Tally, whole: Analysis, lineups: Sequence[Lineup], criteria: Criteria) -> Iterator[str]:
    """What could make the conclusion mislead."""
    shared = lineups[0].on_shared_rows.table
    people = shared.total("candidate", "label").people[0]
    if criteria.quality is None:
        yield "With no label, it is not known how accurate any of them is."
    elif decision := decision_without_labels(whole.overall):
        yield (
            f"Accuracy cannot settle this: nobody who is {decision} by the model in use has a label, so a candidate "
            "gets no credit or blame for deciding otherwise about them."
        )
    elif people[-1] > LARGE_SHARE * people.sum():
        yield f"Only {counted(people[:-1].sum(), 'row')} of {people.sum():,.0f} have a label by which to judge errors."
    names = [name for lineup in lineups for name in _often_left_out(lineup)]
    if names:
        lacking = "a prediction or a weight above 0" if tally.columns.weight else "a prediction"
        yield f"Rows that lack {lacking} are not compared, and are commoner in {listing(names, MOST_GROUPS_NAMED)}."
    yield from _harmed_rows_of_unknown_group(whole)


def _harmed_rows_of_unknown_group(whole: Analysis) -> Iterator[str]:
    """They can never be the worst group, so the worst gap of the model in use may look better than it is."""
    for facet in whole.facets:
        rates = [quantity.level for quantity in leading_quantities(facet.method)]
        doubts = (
            unseen.clause
            for rate in rates
            if set(rate.statistics) <= facet.counts.tables.keys()
            for unseen in unknown_rows(facet, rate, looks=len(rates), hide_under=0)
        )
        if clause := next(doubts, None):
            yield f"Under the model in use, {clause}."


def _often_left_out(lineup: Lineup) -> list[str]:
    counts = lineup.counts
    weightless = {parts: people for parts, people in counts.weightless.get(None, {}).items() if all(parts)}
    unseen = [parts for parts in weightless if parts not in set(counts.parts)]
    nobody = np.zeros(len(unseen))
    blank, zero = Weightless.of(weightless, [*counts.parts, *unseen])
    people = np.append(lineup.people[0], nobody) + blank
    lacking = np.minimum(people - np.append(lineup.on_shared_rows.people[0], nobody) + zero, people)
    excess = Excess.of(people, lacking, np.append(lineup.rows_per_witness, np.ones(len(unseen))))
    names = [*counts.names, *map(" + ".join, unseen)]
    return [names[group] for group in np.flatnonzero(excess.p_values * len(names) < lineup.method.alpha).tolist()]


def notes(tally: Tally, whole: Analysis, lineups: Sequence[Lineup], shared_rows: int) -> Iterator[str]:
    yield from on_rows_left_out(tally)
    yield from on_missing_values(tally)
    yield from on_pooled_values(tally)
    yield from on_ids(tally, whole)
    for outcome in tally.values.outcomes.values():
        yield from on_merges(outcome.column, outcome.vocabulary)
    if left_out := tally.values.rows - shared_rows:
        yield f"Left out, as not every candidate has a prediction for them: {counted(left_out, 'row')}."
    for lineup in lineups:
        # No benchmarks are ruled out here, since the next note says who is too small.
        everyone = np.ones(len(lineup.counts.names), bool)
        yield from on_groups(tally, FacetAnalysis(lineup.counts, lineup.method, benchmarks=everyone))
        is_small = ~lineup.on_shared_rows.is_large[0]
        if small := [lineup.counts.names[group] for group in np.flatnonzero(is_small).tolist()]:
            least, noun = lineup.method.min_group_size, "ids" if tally.columns.id else "rows"
            size = f"{FEW_ROWS} {noun}{f' or under the minimum size of {least}' if least else ''}"
            yield f"Under {size} in {lineup.counts.facet}, so never the worst or the best-off group: {listing(small)}."
    yield from tally.notes
