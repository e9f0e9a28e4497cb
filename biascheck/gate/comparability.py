"""Refuses a baseline whose values meant something else than today's, and notes how its groups differ."""

from collections.abc import Iterator, Sequence

from biascheck.analysis.facets import Analysis
from biascheck.errors import InputError
from biascheck.gate.baseline import Baseline
from biascheck.messages import listing, quoted
from biascheck.metrics.metric import Metric
from biascheck.results import Inputs, Outcome
from biascheck.settings.values import Threshold
from biascheck.spelling import NO, YES, canonical, name_key


def check_comparable(baseline: Baseline, inputs: Inputs, whole: Analysis, metrics: Sequence[Metric]) -> None:
    """`metrics` are those that worse() rules compare."""
    if difference := next(_differences(baseline, inputs, whole, metrics), None):
        raise InputError(f"The baseline {baseline.path} {difference}, so its values are not comparable. Make it anew.")
    if lacking := _not_stored(baseline, metrics):
        raise InputError(
            f"The baseline {baseline.path} has no {' or '.join(lacking)}, as a report holds only the metrics that were "
            f"asked for. Make it anew from the earlier data, with --metrics {','.join(['default', *lacking])}."
        )


def _not_stored(baseline: Baseline, metrics: Sequence[Metric]) -> list[str]:
    groups = [group for facet in baseline.scopes[None].values() for group in facet.groups.values()]
    stored_ids = {id for group in groups for id in group.values}
    has_rates = any(group.decisions for group in groups)
    needed = dict.fromkeys(metric.id for metric in metrics if not (has_rates and metric.to_best_group))
    return [id for id in needed if id not in stored_ids]


def _differences(baseline: Baseline, inputs: Inputs, whole: Analysis, metrics: Sequence[Metric]) -> Iterator[str]:
    if baseline.task != inputs.task:
        yield f"was of the task {baseline.task}, not {inputs.task}"
    if baseline.adverse != inputs.adverse:
        yield f"took the positive outcome as {'adverse' if baseline.adverse else 'good'} (--adverse)"
    if baseline.definitions != inputs.definitions:
        yield f"used --definitions {baseline.definitions}"
    for role, then in baseline.outcomes.items():
        if (now := getattr(inputs, role)) and not _means_the_same(then, now, role):
            yield f"had another positive {role}, {then.threshold or listing(then.positive)}"
    uses_decisions = any("decision" in metric.needs for metric in metrics)
    if uses_decisions and ("prediction" in baseline.outcomes) != bool(inputs.prediction):
        yield "counted favourable decisions on another column"
    for facet in whole.facets:
        stored, reference = baseline.facet(facet.counts.facet), facet.reference_name()
        if stored.groups and name_key(stored.reference) != name_key(reference):
            yield (
                f"had the reference {quoted(stored.reference)} for {facet.counts.facet}, not {quoted(reference)} "
                "(--reference FACET=VALUE keeps it fixed)"
            )
    if any("controls" in metric.needs for metric in metrics):
        controls, strata = baseline.adjusted_for
        if _as_set([*controls, strata]) != _as_set([*inputs.controls, inputs.strata]):
            yield f"was adjusted for {listing(filter(None, [*controls, strata]))} (--control, --strata)"
        if baseline.adjusted_outcome != inputs.adjusted:
            yield f"adjusted the {baseline.adjusted_outcome}, not the {inputs.adjusted}"


def _as_set(names: Sequence[str | None]) -> set[str]:
    return {canonical(part) for name in names if name for part in name.split("+")}


def _means_the_same(then: Outcome, now: Outcome, role: str) -> bool:
    meanings = [_what_is_positive(outcome, role) for outcome in (then, now)]
    # A score's threshold and a yes/no column can both stand for the same decision.
    return meanings[0] == meanings[1] or (">" in meanings and {"yes"} in meanings)


def _what_is_positive(outcome: Outcome, role: str) -> object:
    """What must stay the same for a metric to keep its meaning. A model may well move its own threshold."""
    if outcome.threshold:
        return outcome.threshold if role == "label" else Threshold.parse(outcome.threshold).operator[0]
    return {"yes" if value in YES else "no" if value in NO else value for value in map(canonical, outcome.positive)}


def notes_on_groups(baseline: Baseline, whole: Analysis) -> Iterator[str]:
    for counts in (facet.counts for facet in whole.facets):
        then = {key: group.name for key, group in baseline.facet(counts.facet).groups.items()}
        now = {name_key(name): name for name in counts.names}
        for event, names, others in (("appeared", now, then), ("vanished", then, now)):
            if changed := [name for key, name in names.items() if key not in others]:
                yield f"Since the baseline, these groups of {counts.facet} {event}: {listing(changed)}."
