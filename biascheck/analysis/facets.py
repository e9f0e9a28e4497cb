"""A facet's groups measured against their reference, in the whole data set and in each segment."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from biascheck.analysis.measured import Measured, quietly
from biascheck.analysis.profiles import score_profiles, stratum_tables
from biascheck.counting.census import Census
from biascheck.counting.counts import PEOPLE, Counts
from biascheck.errors import InputError, listing, quoted, suggestion
from biascheck.metrics import CATALOGUE
from biascheck.metrics.comparison import ABSENT, FN, FP, TN, TP, Comparison
from biascheck.metrics.impact import eligible_rates
from biascheck.metrics.metric import Metric
from biascheck.metrics.rates import RATES
from biascheck.results import FEW_ROWS, Confusion, Facet, Finding, Frozen, Group
from biascheck.settings import Settings
from biascheck.settings.values import Reference
from biascheck.spelling import name_key


class FacetAnalysis:
    @quietly
    def __init__(self, counts: Counts, settings: Settings, inputs: frozenset[str], reference: Reference) -> None:
        self.counts, self._is_to_highest = counts, reference == Reference(None, "highest")
        self.comparison = Comparison(counts, settings, inputs)
        self.reference = reference.value
        if reference.facet is not None or (reference.value != "rest" and counts.groups):
            partner = self._partner(reference)
            self.comparison = self.comparison.against(np.full(len(counts.groups), partner))
            self.reference = reference.value if partner == ABSENT else counts.groups[partner]
        self._models = None
        if settings.versus:
            new, old = (Comparison(own, settings, inputs, self.comparison.partner) for own in counts.on_shared_rows())
            self._models = new, old
        self._measured: dict[str, Measured] = {}

    def _partner(self, reference: Reference) -> int:
        if reference.facet is not None:
            return {name_key(name): at for at, name in enumerate(self.counts.groups)}.get(
                name_key(reference.value), ABSENT
            )
        ranking = self.comparison.people if reference.value == "largest" else eligible_rates(self.comparison)
        return ABSENT if np.isnan(ranking).all() else int(np.nanargmax(ranking))

    def measured(self, id: str) -> Measured:
        if id not in self._measured:
            self._measured[id] = Measured(CATALOGUE[id], self.comparison, self._models)
        return self._measured[id]

    @cached_property
    def for_summary(self) -> "FacetAnalysis":
        """No gap to a handful of rows is ever clear, so a tiny highest group would hide every other gap."""
        own = self.comparison
        if self._is_to_highest and not (own.people[own.is_reference] >= FEW_ROWS).any():
            return FacetAnalysis(self.counts, own.settings, own.inputs, Reference(None, "rest"))
        return self

    @cached_property
    def _confusions(self) -> list[list[int]]:
        cells = [self.comparison.group.sums(cell)[PEOPLE] for cell in (TP, FN, FP, TN)]
        return list(np.array(cells, np.int64).T.tolist())

    def result(self, metrics: Sequence[Metric], worst_first: Sequence[int]) -> Facet:
        counts, comparison = self.counts, self.comparison
        strata, scores = stratum_tables(comparison), score_profiles(comparison)
        is_reference = comparison.is_reference

        def group(at: int) -> Group:
            return Group(
                counts.groups[at],
                counts.parts[at],
                round(comparison.people[at]),
                self.reference,
                bool(is_reference[at]),
                bool(comparison.is_small[at]),
                Confusion(*self._confusions[at]) if {"label", "prediction"} <= comparison.inputs else None,
                Frozen(
                    {metric.id: self.measured(metric.id).finding(at) for metric in metrics if not metric.is_overall}
                ),
                strata(at),
                scores(at),
            )

        rows, unknown = round(comparison.people.sum()), round(comparison.unknown[PEOPLE].sum())
        groups = OnDemand(len(counts.groups), group)
        return Facet(
            name=counts.facet,
            columns=counts.columns,
            rows=rows,
            unknown_rows=unknown,
            reference=self.reference,
            names=tuple(counts.groups),
            groups=groups,
            worst_first=tuple(worst_first),
        )


class OnDemand(Sequence[Group]):
    def __init__(self, size: int, make: Callable[[int], Group]) -> None:
        self._places, self._make = range(size), lru_cache(256)(make)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        return tuple(map(self._make, self._places[at])) if isinstance(at, slice) else self._make(self._places[at])

    def __iter__(self) -> Iterator[Group]:
        return map(self._make, self._places)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)


class Scope(NamedTuple):
    """The whole data set, named None, or one segment. `overall` takes all its rows as one group."""

    name: str | None
    facets: list[FacetAnalysis]
    overall: FacetAnalysis

    @property
    def rows(self) -> int:
        return int(self.overall.comparison.people.sum())

    def overall_findings(self, metrics: Sequence[Metric]) -> Frozen[Finding]:
        wanted = {metric.id for metric in metrics}
        if self.overall.comparison.settings.versus and "label" in self.overall.comparison.inputs:
            # A narrower gap is worth little without what it cost.
            wanted.add("accuracy")
        shown = {rate.id for rate in RATES} | {metric.id for metric in metrics if metric.is_overall}
        return Frozen({id: self.overall.measured(id).finding(0) for id in CATALOGUE if id in wanted & shown})


def analyse(census: Census, inputs: frozenset[str]) -> list[Scope]:
    settings, rest = census.plan.settings, Reference(None, "rest")
    references = _references(census, inputs)
    by_facet = [
        [FacetAnalysis(counts, settings, inputs, references[facet]) for counts in census.counts(facet)]
        for facet in census.plan.facets
    ]
    return [
        Scope(name, facets, FacetAnalysis(facets[0].counts.as_one_group(), settings, inputs, rest))
        for name, *facets in zip([None, *census.segments], *by_facet, strict=True)
    ]


def _references(census: Census, inputs: frozenset[str]) -> dict[str, Reference]:
    given, facets = census.plan.settings.reference, {name_key(facet): facet for facet in census.plan.facets}
    general = next((reference for reference in given if reference.facet is None), Reference(None, "rest"))
    if general.value == "highest" and "decision" not in inputs:
        raise InputError("--reference highest needs a prediction or a label.")
    named: dict[str, Reference] = {}
    for reference in given:
        if reference.facet is None:
            continue
        facet = facets.get(name_key(reference.facet))
        if facet is None:
            raise InputError(
                f"--reference names {quoted(reference.facet)}, which is not a facet."
                f"{suggestion(reference.facet, facets.values())} The facets are {listing(facets.values())}."
            )
        names = census.groups[facet].names
        if name_key(reference.value) not in map(name_key, names):
            raise InputError(
                f"The facet {quoted(facet)} has no group {quoted(reference.value)}."
                f"{suggestion(reference.value, names)} Its groups are {listing(names)}."
            )
        if name_key(named.setdefault(facet, reference).value) != name_key(reference.value):
            raise InputError(f"--reference names two groups of {quoted(facet)}. To join them, use --pool.")
    return {facet: named.get(facet, general) for facet in census.plan.facets}
