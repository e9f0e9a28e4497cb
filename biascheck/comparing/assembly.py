"""From the candidates' counts to the results of a comparison."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from biascheck.analysis.facets import analyse, check_reference_exists
from biascheck.assembly import hide_under_for, short_name
from biascheck.comparing import remarks
from biascheck.comparing.choice import choose
from biascheck.comparing.harms import worse_off
from biascheck.comparing.lineup import Lineup
from biascheck.comparing.planning import ComparisonPlan
from biascheck.comparing.standings import Standings
from biascheck.comparing.totals import change_in, level_of, totals_of
from biascheck.errors import InputError
from biascheck.metrics.amounts import UNSIGNED
from biascheck.metrics.catalogue import require_inputs
from biascheck.metrics.readings import definition
from biascheck.plan import Plan
from biascheck.results import Frozen
from biascheck.results.candidates import Candidate, ComparisonResults, Gain, Quality, Worst
from biascheck.tallies.amount_sums import AmountTable
from biascheck.tallies.candidate_amounts import CandidateAmounts
from biascheck.tallies.candidate_counts import CandidateCounts
from biascheck.tallies.scan import Tally
from biascheck.version import VERSION

# Memory grows with the number of groups times that of candidates.
MOST_GROUPS_OF_ALL_CANDIDATES = 200_000
QUALITIES: dict[str, Quality] = {"binary": "accuracy", "multiclass": "accuracy", "numeric": "mae"}


def assemble(
    plan: ComparisonPlan, tally: Tally, swept: Sequence[Candidate], source_name: str, source_notes: Sequence[str]
) -> ComparisonResults:
    """`swept` has the cut-offs of a sweep, as yet with only their names."""
    audit, criteria = plan.audit.narrowed(tally), plan.criteria
    for gap in criteria.gaps:
        require_inputs(gap, _inputs_of_all(tally, audit))
    method, shown = audit.method, audit.presentation
    lineups = [_lineup(facet, tally, audit) for facet in tally.facets]
    rows = round(lineups[0].on_shared_rows.table.total("candidate").people[0])
    if not rows:
        raise InputError("No row has a prediction from every model, so they cannot be compared.")
    if criteria.quality and math.isnan(level_of(lineups[0].on_shared_rows, criteria.quality)[0]):
        raise InputError("No row has both a label and a prediction from every model. To do without, add --no-label.")
    candidates, best = _judged([*(Candidate(name, None) for name in plan.names), *swept], lineups, plan)
    of_model_in_use, _ = analyse(tally, replace(audit, method=replace(method, has_second_model=False)))
    return ComparisonResults(
        title=shown.title or f"Models compared: {short_name(source_name)}",
        about=Frozen(shown.about),
        version=VERSION,
        source=source_name,
        lines=remarks.input_lines(tally, audit, of_model_in_use, source_name),
        settings=Frozen(shown.settings),
        command=shown.invocation.command,
        rows=rows,
        gaps=tuple(definition(gap, method.adverse, False, method.voice) for gap in criteria.gaps),
        quality=QUALITIES[audit.columns.task] if criteria.quality else None,
        tolerance=criteria.tolerance,
        confidence=method.confidence,
        candidates=candidates,
        best=best,
        caveats=tuple(remarks.caveats(tally, of_model_in_use, lineups, criteria)),
        notes=tuple(dict.fromkeys([*remarks.notes(tally, of_model_in_use, lineups, rows), *source_notes])),
        hide_under=hide_under_for(shown.hide_under, tally.values.rows),
        words=method.voice.words,
        detail=shown.detail,
    )


def _inputs_of_all(tally: Tally, audit: Plan) -> frozenset[str]:
    """A ratio of amounts has no meaning if any candidate's are negative."""
    amounts = next(iter(tally.facets.values())).tables.get(CandidateAmounts)
    if not isinstance(amounts, AmountTable):
        return audit.method.inputs
    return audit.method.inputs - {need for need, measure in UNSIGNED.items() if amounts.has_negative(measure)}


def _lineup(facet: str, tally: Tally, audit: Plan) -> Lineup:
    counts = tally.facets[facet].whole()
    table = counts.tables[CandidateAmounts if audit.columns.amounts else CandidateCounts]
    method = audit.method.over_classes() if audit.method.is_over_classes else audit.method
    lineup = Lineup(table, counts, method, audit.references[facet])
    check_reference_exists(facet, lineup.reference, list(lineup.counts.names))
    if lineup.candidates * len(lineup.counts.names) > MOST_GROUPS_OF_ALL_CANDIDATES:
        raise InputError(
            f"{len(lineup.counts.names):,} groups of {facet} are too many for {lineup.candidates} candidates. "
            "Join some with --bins or --pool, or compare fewer candidates."
        )
    return lineup


def _worst_on_own_rows(lineups: Sequence[Lineup], plan: ComparisonPlan, on_shared_rows: Worst | None) -> Worst | None:
    """That of the model in use, if it is worse. A rival's blanks may be the very rows that the model in use harms."""
    if lineups[0].is_complete:
        return None
    worst = Standings([lineup.in_pairs for lineup in lineups], plan.criteria.gaps).worst(0)
    return worst if worst and (on_shared_rows is None or worst.distance > on_shared_rows.distance) else None


def _judged(
    named: Sequence[Candidate], lineups: Sequence[Lineup], plan: ComparisonPlan
) -> tuple[tuple[Candidate, ...], str | None]:
    """The candidates with their figures, and the name of the best."""
    criteria, shared = plan.criteria, [lineup.on_shared_rows for lineup in lineups]
    levels = [metric for metric in (criteria.selection, criteria.quality) if metric]
    standings = Standings(shared, criteria.gaps)
    harms = worse_off(lineups, criteria.gaps, levels, worst_distance=float(standings.worst_distance[0]))
    harms_gravely = np.array([any(harm.rules_out for harm in of_candidate) for of_candidate in harms])
    choice = choose(lineups, standings, totals_of(shared[0], criteria), criteria, harms_gravely)
    gains = standings.gain.tolist()
    candidates = []
    for number, candidate in enumerate(named):
        values = {metric.id: float(level_of(shared[0], metric)[number]) for metric in levels}
        candidate = candidate._replace(
            worst=standings.worst(number),
            on_frontier=bool(choice.on_frontier[number]),
            selection_rate=values.get("selection_rate", math.nan),
            accuracy=values.get("accuracy", math.nan),
            mae=values.get("mae", math.nan),
        )
        if number:
            p_value = float(choice.p_values[number])
            gain = Gain(gains[number], p_value, significant=p_value < plan.audit.method.alpha)
            candidate = candidate._replace(
                changes=Frozen({metric.id: change_in(shared[0], metric, number) for metric in levels}),
                gain=None if math.isnan(gain.value) else gain,
                worse_off=harms[number],
                obstacle=choice.obstacles[number],
            )
        else:
            candidate = candidate._replace(worst_on_own_rows=_worst_on_own_rows(lineups, plan, candidate.worst))
        candidates.append(candidate)
    return tuple(candidates), None if choice.best is None else candidates[choice.best].name
