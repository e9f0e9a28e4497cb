"""An analysis as results: plain arrays for each facet, and each scope's view of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from biascheck.analysis.classes import classes_together
from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import harms
from biascheck.analysis.profiles import (
    confusion_counts,
    group_decisions,
    score_profiles,
    stratum_rates,
    unknown_decisions,
)
from biascheck.analysis.task_profiles import amount_profiles, class_counts
from biascheck.metrics import CATALOGUE, amounts
from biascheck.metrics.headcounts import headcounts_in
from biascheck.metrics.medians import quarters
from biascheck.metrics.method import Method
from biascheck.metrics.metric import Metric
from biascheck.metrics.rates import ACCURACY_RATE, LEVELS
from biascheck.results import Decisions, Facet, Segment
from biascheck.results.rows import Findings, GroupRows
from biascheck.results.values import ControlValues, FacetValues
from biascheck.tallies.control_rows import ControlRows


def overall_metrics(metrics: Sequence[Metric], method: Method) -> list[Metric]:
    """Those that a report gives for all rows together."""
    wanted = {metric for metric in metrics if metric.is_overall or metric in (*LEVELS, *amounts.LEVELS)}
    if method.has_second_model and "label" in method.inputs and method.class_name is None:
        # A narrower gap is worth little without what it cost.
        wanted.add(ACCURACY_RATE.level)
    return [metric for metric in CATALOGUE.values() if metric in wanted]


def as_segments(analysis: Analysis, metrics: Sequence[Metric]) -> list[Segment]:
    if not analysis.classes:
        return _as_segments(analysis, metrics)
    of_a_class, of_all_classes = _split_for_classes(metrics)
    over_classes = _as_segments(analysis, of_all_classes)
    # Each class has every scope in turn.
    by_class = [segment for batch in classes_together(analysis.classes) for segment in _as_segments(batch, of_a_class)]
    names = [one.overall.method.class_name for one in analysis.classes]

    def classes_in(scope: int) -> tuple[Segment, ...]:
        in_scope = by_class[scope :: len(over_classes)]
        return tuple(segment._replace(name=name) for segment, name in zip(in_scope, names, strict=True))

    return [segment._replace(classes=classes_in(scope)) for scope, segment in enumerate(over_classes)]


def values_per_group(metrics: Sequence[Metric], classes: int) -> int:
    """`classes` is 0 unless the outcome has several."""
    by_group = [metric for metric in metrics if not metric.is_overall]
    of_a_class, of_all_classes = _split_for_classes(by_group)
    return classes * len(of_a_class) + len(of_all_classes) if classes else len(by_group)


def _split_for_classes(metrics: Sequence[Metric]) -> tuple[list[Metric], list[Metric]]:
    """Those that each class has, and those over all classes. The sizes of the groups are among both."""
    of_a_class = [metric for metric in metrics if not (metric.is_over_classes and metric.needs)]
    return of_a_class, [metric for metric in metrics if metric.is_over_classes]


def _as_segments(analysis: Analysis, metrics: Sequence[Metric]) -> list[Segment]:
    overall = analysis.overall
    overall_values = {
        metric.id: overall.measured(metric).as_results for metric in overall_metrics(metrics, overall.method)
    }
    by_group = [metric for metric in metrics if not metric.is_overall]
    facets_by_scope = zip(*(_in_each_scope(facet, by_group) for facet in analysis.facets), strict=True)
    return [
        Segment(
            name=analysis.scope_names[scope],
            rows=round(overall.comparison.people[scope]),
            overall=Findings(overall_values, scope),
            facets=facets,
            headcounts=headcounts_in(overall.comparison, scope),
        )
        for scope, facets in enumerate(facets_by_scope)
    ]


def _in_each_scope(facet: FacetAnalysis, metrics: Sequence[Metric]) -> Iterator[Facet]:
    comparison, counts, values = facet.comparison, facet.counts, _values(facet, metrics)
    harm, sizes = harms(facet), comparison.people.round().astype(int)
    worst_first = np.lexsort((-sizes, -harm, comparison.is_small, counts.scopes.of_group))
    unknown_rows, of_unknown = comparison.unknown.total(1).people.round().astype(int), unknown_decisions(comparison)
    for scope in range(len(counts.scopes.names)):
        groups, reference = counts.scopes.groups_in(scope), facet.reference_name(scope)
        unknown = Decisions(*of_unknown.item(scope)) if of_unknown is not None and unknown_rows[scope] else None
        yield Facet(
            name=counts.facet,
            columns=counts.columns,
            rows=int(sizes[groups].sum()),
            unknown_rows=int(unknown_rows[scope]),
            reference=reference,
            names=tuple(counts.names[groups]),
            groups=GroupRows(values, range(groups.start, groups.stop), reference),
            worst_first=tuple((worst_first[groups] - groups.start).tolist()),
            unknown_decisions=unknown,
            sizes=tuple(sizes[groups].tolist()),
            individuals=tuple(comparison.fewest_people[groups].round().astype(int).tolist()),
            individuals_in_rest=tuple(comparison.fewest_in_rest[groups].round().astype(int).tolist()),
            headcounts=headcounts_in(comparison, scope),
            parts=tuple(counts.parts[groups]),
            small=tuple(comparison.is_small[groups].tolist()),
            harms=tuple(harm[groups].tolist()),
            proxies=values.controls.proxies if values.controls else (),
        )


def _values(facet: FacetAnalysis, metrics: Sequence[Metric]) -> FacetValues:
    comparison = facet.comparison
    return FacetValues(
        names=comparison.names,
        is_reference=comparison.is_reference,
        is_small=comparison.is_small,
        metrics={metric.id: facet.measured(metric).as_results for metric in metrics},
        confusion=confusion_counts(comparison),
        decisions=group_decisions(comparison),
        strata=stratum_rates(comparison),
        scores=score_profiles(comparison),
        amounts=amount_profiles(comparison),
        quarters=quarters(comparison),
        class_counts=class_counts(comparison),
        controls=_control_values(facet),
    )


def _control_values(facet: FacetAnalysis) -> ControlValues | None:
    if "controls" not in facet.method.inputs and ControlRows not in facet.counts.tables:
        return None
    from biascheck.analysis.controls import control_values

    return control_values(facet.comparison)
