"""Notes on the metrics: how some were computed, and which were not."""

from collections.abc import Iterator

from biascheck.analysis.facets import Analysis
from biascheck.analysis.one_sided_labels import decision_without_labels
from biascheck.display import counted
from biascheck.metrics import SUPPLIES
from biascheck.plan import Plan

MOST_IDS_NAMED = 4


def on_methods(plan: Plan, whole: Analysis) -> Iterator[str]:
    metrics = [metric for metric in plan.metrics.shown if not metric.is_overall]
    for metric in metrics:
        if metric.note:
            facets = (facet for analysis in whole.giving(metric) for facet in analysis.facets)
            yield from filter(None, (metric.note(facet.comparison) for facet in facets))
    if decision := decision_without_labels(whole.overall):
        yield (
            f"Nobody who is {decision} has a label. So recall, specificity and the false positive and negative rates "
            "are 0% or 100% for any model, and say nothing about this one."
        )
    if plan.method.low_scores_are_positive and any("score" in metric.needs for metric in metrics):
        yield "The threshold makes low scores the positive ones, so AUC and the readings of scores turn with it."


def on_metrics_not_computed(plan: Plan) -> Iterator[str]:
    ids_by_need: dict[str, list[str]] = {}
    for metric in plan.metrics.from_sets:
        lacking = [need for need in metric.needs if need not in plan.method.inputs]
        # A lack of decisions is told under the label and the prediction, and a good outcome is no lack.
        # The next step suggests controls where they would help.
        if lacking and lacking[0] not in ("decision", "adverse", "controls", "yes or no"):
            ids_by_need.setdefault(lacking[0], []).append(metric.id)
    parts = [
        f"{', '.join(ids) if len(ids) <= MOST_IDS_NAMED else counted(len(ids), 'metric')} without {SUPPLIES[need]}"
        for need, ids in ids_by_need.items()
    ]
    if parts:
        yield f"Not computed: {'; '.join(parts)}."
