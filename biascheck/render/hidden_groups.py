"""Blanks the groups of one facet that are too small to publish, and other figures that would give them away."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

from biascheck.display import figure
from biascheck.render.blanks import AGAINST_HIDDEN, HIDDEN_CHANGE, HIDDEN_RATE, TOO_FEW_PEOPLE, blanked, is_hidden
from biascheck.results import (
    Check,
    Definition,
    Facet,
    Finding,
    Frozen,
    Group,
    Party,
    Results,
    ScoreProfile,
    Stratum,
)
from biascheck.results.headcounts import Headcounts, Telling
from biascheck.results.voice import HIDDEN_GROUP, SMALL_GROUPS, UNKNOWN_GROUP

# A table or a plot is hidden with a metric that tells of the same people.
ON_ERRORS, ON_SCORES, ON_SCORES_BY_LABEL = "accuracy", "mean_score", "auc"


def covered_for_group(finding: Finding, metric: str, headcounts: Headcounts, group: int, hide_under: int) -> Finding:
    """Blanks the finding, or only its change, where that would tell of too few in the group itself."""
    if headcounts.fewest(metric, "group", Telling.FIGURES, group) < hide_under:
        return blanked(finding, TOO_FEW_PEOPLE)
    if finding.change and headcounts.fewest(metric, "group", Telling.CHANGE, group) < hide_under:
        return finding._replace(change=HIDDEN_CHANGE)
    return finding


class Leaders(NamedTuple):
    """The best-off group, against which all others are set, and the runner-up, against which it is set itself."""

    best: str | None = None
    runner_up: str | None = None


class FacetCover:
    """Knows what to hide of one facet, in the whole data set or in one segment.

    It goes by the facet's sizes, because a `Group` is costly to make and a page shows few of many.
    """

    def __init__(self, facet: Facet, results: Results) -> None:
        self.facet = facet
        self._hide_under = results.hide_under
        self._definitions = results.definitions
        self._positions = {name: position for position, name in enumerate(facet.names)}
        sizes = dict(zip(facet.names, facet.individuals, strict=True))
        rests = zip(facet.names, facet.individuals_in_rest, strict=True)
        self.hidden_names = {name for name, size in sizes.items() if size < self._hide_under}
        self.names_with_tiny_rest = {name for name, size in rests if self._is_tiny(size)}
        self.names_with_tiny_rest -= self.hidden_names
        # A group under the minimum size is never taken for the best-off one.
        self.hidden_rivals = {name for name in self.hidden_names if not facet.small[self._positions[name]]}
        self._has_named_reference = facet.reference in sizes and facet.group(facet.reference).is_reference
        self.has_hidden_reference = self._has_named_reference and facet.reference in self.hidden_names
        self._leaders = cache(self._find_leaders)
        self._hidden_led_before = cache(self._find_whether_hidden_led_before)

    def _is_tiny(self, people: float) -> bool:
        return 0 < people < self._hide_under

    def parts(self, name: str) -> tuple[str, ...]:
        return self.facet.parts[self._positions[name]]

    def _finding(self, name: str, metric: str) -> Finding:
        return self.facet.groups[self._positions[name]].metrics[metric]

    def _rivals_best_first(self) -> Iterator[str]:
        facet = self.facet
        return (facet.names[position] for position in reversed(facet.worst_first) if not facet.small[position])

    def _find_leaders(self, metric: str) -> Leaders:
        """Any group's finding names one of the two, and that one's finding names the other."""
        for name in self._rivals_best_first():
            finding = self._finding(name, metric)
            if finding.against is None:
                continue
            rivals_finding = self._finding(finding.against, metric)
            if finding.value > rivals_finding.value:
                return Leaders(best=name, runner_up=finding.against)
            return Leaders(best=finding.against, runner_up=rivals_finding.against)
        return Leaders()

    def _find_whether_hidden_led_before(self, metric: str) -> bool:
        """Whether a hidden group was the best off under the other model: then no shown group was at parity."""
        for name in self._rivals_best_first():
            if name not in self.hidden_names:
                change = self._finding(name, metric).change
                if change is None or change.before == self._definitions[metric].parity:
                    return False
        return True

    @property
    def hides_anything(self) -> bool:
        return bool(self.hidden_names) or self.facet.headcounts.fewest_of_all() < self._hide_under

    def _tells_of_few(self, name: str, metric: str, party: Party, telling: Telling = Telling.FIGURES) -> bool:
        return bool(self.facet.headcounts.fewest(metric, party, telling, self._positions[name]) < self._hide_under)

    def _quotes_a_rate_of_few(self, check: Check) -> bool:
        if check.group not in self._positions:
            return False
        telling = Telling.CHANGE if "worse(" in check.rule else Telling.FIGURES
        # A check is not always against the reference, so `alters` looks into one that is hidden altogether.
        parties: tuple[Party, ...] = ("group",) if self.has_hidden_reference else ("group", "reference")
        return any(self._tells_of_few(check.group, check.metric, party, telling) for party in parties)

    def hides_verdict(self, check: Check) -> bool:
        """Whether the mere verdict of the check would tell the outcome of too few people."""
        if check.group in self._positions and check.group not in self.hidden_names:
            return self._tells_of_few(check.group, check.metric, "group", Telling.VERDICT)
        return bool(check.group and self.hides(check.group))

    def hides(self, name: str) -> bool:
        """Whether a group is too small to show. It may be one that the gate made up for a check."""
        facet = self.facet
        if name in self._positions:
            return name in self.hidden_names
        if name == UNKNOWN_GROUP:
            return self._is_tiny(facet.headcounts.unknown)
        return name == SMALL_GROUPS and self._is_tiny(sum(compress(facet.individuals, facet.small)))

    def covered_facet(self) -> Facet:
        if not self.hides_anything:
            return self.facet
        facet = self.facet
        # A place among the worst would tell the outcome, so the hidden groups come last, in their own order.
        shown = [position for position in facet.worst_first if facet.names[position] not in self.hidden_names]
        hidden = [position for position, name in enumerate(facet.names) if name in self.hidden_names]
        harms = tuple(
            -math.inf if name in self.hidden_names or self.is_against_hidden(name) else harm
            for name, harm in zip(facet.names, facet.harms, strict=True)
        )
        unknown = facet.unknown_decisions
        if unknown and self._is_tiny(facet.headcounts.unknown):
            unknown = unknown._replace(rate=math.nan)
        return facet._replace(
            reference=self._reference,
            groups=_CoveredGroups(self),
            worst_first=(*shown, *hidden),
            harms=harms,
            unknown_decisions=unknown,
            proxies=tuple(
                proxy for proxy in facet.proxies if not (self.hides(proxy.group) or self.is_against_hidden(proxy.group))
            ),
        )

    @property
    def _reference(self) -> str:
        """With `--reference highest`, the name alone would tell the outcome."""
        return HIDDEN_GROUP if self.has_hidden_reference else self.facet.reference

    def is_against_hidden(self, name: str) -> bool:
        if self.has_hidden_reference:
            return True
        return name in self.names_with_tiny_rest and not self._has_named_reference

    def alters(self, check: Check) -> bool:
        """Whether the figures of a shown group's check speak of hidden people."""
        if self._quotes_a_rate_of_few(check):
            return True
        if not self.hidden_names or check.group is None:
            return False
        if check.group not in self._positions:
            # The gate made this group up, and it may hold hidden people or be set against them.
            return True
        definition = self._definitions.get(check.metric)
        if definition is None or not definition.is_to_best_group:
            # A check that the gate added may be against the rest, whatever the reference is.
            is_against_tiny_rest = bool(check.added_for) and check.group in self.names_with_tiny_rest
            return is_against_tiny_rest or self.is_against_hidden(check.group)
        if not self.hidden_rivals:
            return False
        best, runner_up = self._leaders(check.metric)
        rival = runner_up if check.group == best else best
        return rival in self.hidden_names or self._hidden_led_before(check.metric)

    def covered_group(self, group: Group) -> Group:
        if group.name in self.hidden_names:
            return Group(
                name=group.name,
                parts=group.parts,
                rows=group.rows,
                reference=self._reference,
                is_reference=False,
                small=group.small,
                counts=None,
                metrics=Frozen({metric: blanked(finding, TOO_FEW_PEOPLE) for metric, finding in group.metrics.items()}),
            )
        metrics = {metric: self._covered_finding(group, self._definitions[metric]) for metric in group.metrics}
        return group._replace(
            reference=self._reference,
            metrics=Frozen(metrics),
            counts=None if self._tells_of_few(group.name, ON_ERRORS, "group") else group.counts,
            strata=tuple(self._covered_strata(group)),
            scores=group.scores and self._covered_scores(group.name, group.scores),
            quarters=() if group.name in self.names_with_tiny_rest else group.quarters,
            drivers=None if self.is_against_hidden(group.name) else group.drivers,
        )

    def _covered_finding(self, group: Group, definition: Definition) -> Finding:
        finding = group.metrics[definition.id]
        if self._is_tiny(self.facet.headcounts.unknown):
            finding = finding._replace(unknown_range=None)
        if definition.is_to_best_group:
            return self._covered_ratio_to_best(finding, group, definition)
        name, metric = group.name, definition.id
        finding = covered_for_group(finding, metric, self.facet.headcounts, self._positions[name], self._hide_under)
        if is_hidden(finding):
            return finding
        is_gap = definition.parity is not None
        if is_gap and finding.change and self._tells_of_few(name, metric, "reference", Telling.CHANGE):
            finding = finding._replace(change=HIDDEN_CHANGE)
        if not (self.is_against_hidden(name) or self._tells_of_few(name, metric, "reference")):
            return finding
        return blanked(finding, AGAINST_HIDDEN) if is_gap else _without_comparison(finding, group, definition)

    def _covered_ratio_to_best(self, finding: Finding, group: Group, definition: Definition) -> Finding:
        if not self.hidden_rivals or group.small:
            return finding
        if self._hidden_led_before(definition.id):
            finding = finding._replace(change=HIDDEN_CHANGE)
        if finding.against not in self.hidden_names:
            return finding
        if finding.value != definition.parity:
            return blanked(finding, AGAINST_HIDDEN)
        # The group is the best off. Its interval, its test and its reading rest on the hidden runner-up.
        return Finding(value=finding.value, reading=_bare_reading(finding, group, definition), change=finding.change)

    def _covered_strata(self, group: Group) -> Iterator[Stratum]:
        position = self._positions[group.name]
        people = self.facet.headcounts.in_strata(range(position, position + 1))
        # The reference has people in strata, but lists none.
        for stratum, in_group, in_reference in zip(group.strata, *people, strict=False):
            yield stratum._replace(
                rate=HIDDEN_RATE if self._is_tiny(in_group) else stratum.rate,
                reference_rate=HIDDEN_RATE if self._is_tiny(in_reference) else stratum.reference_rate,
            )

    def _covered_scores(self, name: str, scores: ScoreProfile) -> ScoreProfile | None:
        if self._tells_of_few(name, ON_SCORES, "group"):
            return None
        thresholds, calibration = scores.thresholds, scores.calibration
        if self.hidden_rivals or self._has_group_with_few_scores:
            # At some thresholds a hidden group is the highest, and the curve's steps would give its scores.
            thresholds = tuple(point._replace(impact_ratio=math.nan) for point in thresholds)
        if self._tells_of_few(name, ON_ERRORS, "group") or self._tells_of_few(name, ON_SCORES_BY_LABEL, "group"):
            thresholds = tuple(point._replace(fpr=math.nan, fnr=math.nan) for point in thresholds)
            calibration = ()
        return scores._replace(thresholds=thresholds, calibration=calibration)

    @cached_property
    def _has_group_with_few_scores(self) -> bool:
        return bool((self.facet.headcounts.fewest(ON_SCORES, "group", Telling.FIGURES) < self._hide_under).any())


# By segment, which is None for the whole data set, and by facet.
Covers = Mapping[tuple[str | None, str | None], FacetCover]


def _bare_reading(finding: Finding, group: Group, definition: Definition) -> str:
    return f"{definition.title} for {group.name}: {figure(finding.value, definition.unit)}."


def _without_comparison(finding: Finding, group: Group, definition: Definition) -> Finding:
    """A group's own rate may stay, but not its test against the reference, nor the sentence that quotes both."""
    return Finding(
        value=finding.value,
        reading=_bare_reading(finding, group, definition),
        interval=finding.interval,
        few_rows=finding.few_rows,
        change=finding.change,
        rows=finding.rows,
    )


class _CoveredGroups(Sequence[Group]):
    """Covers a group only when it is read, since a page shows few of many."""

    def __init__(self, cover: FacetCover) -> None:
        self._cover = cover

    def __len__(self) -> int:
        return len(self._cover.facet.groups)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self._cover.covered_group(group) for group in self._cover.facet.groups[position]]
        return self._cover.covered_group(self._cover.facet.groups[position])
