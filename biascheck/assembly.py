"""From the counts to the results: measures, judges, summarises, and puts it all together."""

from pathlib import Path

from biascheck.analysis.facets import analyse
from biascheck.analysis.segments import as_segments, overall_metrics
from biascheck.gate import judge
from biascheck.gate.baseline import Baseline
from biascheck.metrics import CATALOGUE
from biascheck.metrics.readings import definition
from biascheck.notes import notes
from biascheck.notes.inputs import describe
from biascheck.plan import Plan
from biascheck.reading import Reading
from biascheck.results import Definition, Frozen, Results
from biascheck.summary import summarise
from biascheck.summary.caveat import caveat
from biascheck.summary.like_with_like import reversal_notes
from biascheck.summary.situation import Situation
from biascheck.version import VERSION

USUAL_HIDE_UNDER = 3
# A smaller data set is most likely an example, of which hiding would leave nothing to see.
SMALLEST_REAL_DATA_SET = 20


def assemble(reading: Reading, baseline: Baseline | None) -> Results:
    plan, tally, shown = reading.plan, reading.tally, reading.plan.presentation
    whole, segments = analyse(tally, plan)
    inputs = describe(tally, plan, whole, reading.source_name)
    hide_under = hide_under_for(shown.hide_under, tally.values.rows)
    gate, gate_notes = judge(plan.gate, baseline, whole, segments, inputs)
    situation = Situation(plan, whole, segments, gate, reading.search, hide_under, inputs.rows_without_count)
    reversals = [note for facet in whole.facets for note in reversal_notes(facet)]
    (all_rows,) = as_segments(whole, plan.metrics.shown)
    return Results(
        title=shown.title or f"Bias report: {short_name(reading.source_name)}",
        about=Frozen(shown.about),
        version=VERSION,
        inputs=inputs,
        settings=Frozen(shown.settings),
        command=shown.invocation.command,
        short_command=shown.invocation.short_command,
        notes=tuple(dict.fromkeys([*reversals, *notes(tally, plan, whole), *reading.notes, *gate_notes])),
        definitions=_definitions(plan),
        rows=all_rows.rows,
        summary=summarise(situation, tally, reading.outcome_options),
        overall=all_rows.overall,
        facets=all_rows.facets,
        classes=all_rows.classes,
        segments=tuple(as_segments(segments, plan.metrics.shown)) if segments else (),
        search=reading.search,
        gate=gate and gate._replace(caveat=caveat(gate, situation)),
        hide_under=hide_under,
        headcounts=all_rows.headcounts,
        words=plan.method.voice.words,
        detail=shown.detail,
        layout=shown.layout,
    )


def short_name(source: str) -> str:
    """A name that ends in a bracket, as in "a.csv (and 2 more)", is no path."""
    return source if source.endswith(")") else Path(source).name


def hide_under_for(given: int | None, people: int) -> int:
    if given is not None:
        return given
    return USUAL_HIDE_UNDER if people >= SMALLEST_REAL_DATA_SET else 0


def _definitions(plan: Plan) -> Frozen[Definition]:
    method = plan.method
    used = {*plan.metrics.shown, *overall_metrics(plan.metrics.shown, method)}
    return Frozen(
        {
            metric.id: definition(
                metric.given(method.inputs), method.adverse, method.low_scores_are_positive, method.voice
            )
            for metric in CATALOGUE.values()
            if metric in used
        }
    )
