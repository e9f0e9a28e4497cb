"""What stays when there are too many groups, segments, strata or checks to show: the worst and the failing.

Every layout chooses here, and says only how many it has room for.
"""

import math
from collections.abc import Iterable, Sequence

from biascheck.results import Check, Facet, Gate, Group, Results, Segment, Stratum

GRAVEST_FIRST = ("fail", "inconclusive", "waived")


def urgent_checks(gate: Gate) -> list[Check]:
    """Those that need attention, gravest first. Each rule's worst leads, so that no rule crowds out another."""
    checks = gate.needing_attention()
    worst_of_kind: dict[object, Check] = {}
    for check in sorted(checks, key=lambda check: -_distance_past_limit(check, gate)):
        worst_of_kind.setdefault((check.verdict, check.rule, check.facet, check.segment is None), check)
    leaders = {(check.rule, check.subject) for check in worst_of_kind.values()}
    return sorted(
        checks, key=lambda check: (GRAVEST_FIRST.index(check.verdict), (check.rule, check.subject) not in leaders)
    )


def _distance_past_limit(check: Check, gate: Gate) -> float:
    if math.isnan(check.value):
        return -math.inf
    distances = [abs(check.value - limit.value) for limit in gate.limits if limit.metric == check.metric]
    return min(distances, default=abs(check.value))


def ranked_checks(gate: Gate) -> list[Check]:
    """All checks: the urgent ones, then close passes, other passes, and the skipped."""
    calm = [check for check in gate.checks if check.verdict not in GRAVEST_FIRST]
    calm.sort(key=lambda check: (check.verdict == "skipped", not check.crosses_limit))
    return urgent_checks(gate) + calm


def _failures(results: Results, facet: Facet) -> list[Check]:
    checks = urgent_checks(results.gate) if results.gate else []
    return [check for check in checks if check.verdict == "fail" and check.facet in (facet.name, None)]


def _positions(facet: Facet, names_first: Iterable[str | None]) -> list[int]:
    """The positions of the named groups, then of all others, worst first."""
    position_of = {name: position for position, name in enumerate(facet.names)}
    first = [position_of[name] for name in names_first if name in position_of]
    return list(dict.fromkeys([*first, *facet.worst_first]))


def ranked_groups(results: Results, facet: Facet) -> list[int]:
    """The positions of all groups: the worst, those among the main gaps, the failing, and then the others."""
    worst = [facet.names[position] for position in facet.worst_first[:1]]
    highlighted = [highlight.group for highlight in results.summary.highlights if highlight.facet == facet.name]
    failing = [check.group for check in _failures(results, facet)]
    return _positions(facet, [*worst, *highlighted, *failing])


def groups_to_show(results: Results, facet: Facet, most: int) -> list[Group]:
    """All groups in their own order or, of more than `most`, the first in rank."""
    if len(facet.names) <= most:
        return list(facet.groups)
    return [facet.groups[position] for position in ranked_groups(results, facet)[:most]]


def groups_with_strata(results: Results, facet: Facet, most: int) -> list[Group]:
    groups = (facet.groups[position] for position in ranked_groups(results, facet)[:most])
    return without_mirror_image(facet, [group for group in groups if group.strata])


def without_mirror_image(facet: Facet, groups: list[Group]) -> list[Group]:
    """Of two groups that are each other's reference, one's table mirrors the other's, so the first is enough."""
    is_mirrored = len(facet.names) == 2 and not any(group.is_reference for group in facet.groups)
    return groups[:1] if is_mirrored else groups


def strata_to_show(strata: Sequence[Stratum], most: int) -> list[int]:
    """The positions of all or, of too many, half for the clearest gaps and the others for their size."""
    positions = range(len(strata))
    clearest = sorted(positions, key=lambda position: (-_clarity(strata[position]), -strata[position].rows))
    largest = sorted(positions, key=lambda position: -strata[position].rows)
    return sorted(list(dict.fromkeys([*clearest[: math.ceil(most / 2)], *largest]))[:most])


def _clarity(stratum: Stratum) -> float:
    """The gap, scaled as in a test of two rates, so that noise in a handful of rows does not lead."""
    gap = abs(stratum.rate - stratum.reference_rate)
    if math.isnan(gap) or not (stratum.rows and stratum.reference_rows):
        return 0
    return gap / math.sqrt(1 / stratum.rows + 1 / stratum.reference_rows)


class SegmentChoice:
    """The segments to show for one facet, in their own order, and the groups to follow through them."""

    def __init__(self, results: Results, facet_index: int, most: int) -> None:
        self._results = results
        self._facet_index = facet_index
        self._facet = results.facets[facet_index]
        self._failures = [check for check in _failures(results, self._facet) if check.segment is not None]
        self._highlights = [
            highlight
            for highlight in results.summary.highlights
            if highlight.segment is not None and highlight.facet == self._facet.name
        ]
        self._worst_first = sorted(results.segments, key=self._harm, reverse=True)
        kept = set(self._ranked_names(most)[:most])
        self.segments = [segment for segment in results.segments if segment.name in kept]

    def _ranked_names(self, most: int) -> list[str | None]:
        worst_first = [segment.name for segment in self._worst_first]
        latest_first = [segment.name for segment in reversed(self._results.segments) if self._results.inputs.period]
        highlighted = [highlight.segment for highlight in self._highlights]
        failing = [check.segment for check in self._failures]
        # Periods are read as a run up to today, so only clear harm earns an old one a place.
        clearly_harmed = [segment.name for segment in self._worst_first[: most // 2] if self._harm(segment) > 0]
        ranked = [*highlighted, *worst_first[:1], *latest_first[:1], *failing, *clearly_harmed]
        return list(dict.fromkeys([*ranked, *latest_first, *worst_first]))

    def group_names(self, most: int) -> list[str]:
        """A group may do well over all rows and badly in one segment, so the worst of both kinds lead."""
        facet = self._facet
        ranked = [facet.names[position] for position in ranked_groups(self._results, facet)]
        highlighted = [highlight.group for highlight in self._highlights]
        in_worst_segment = filter(None, map(self._worst_group_name, self._worst_first[:1]))
        always = dict.fromkeys([*ranked[:1], *highlighted, *in_worst_segment])
        failing = [check.group for check in self._failures if check.group is not None]
        return list(dict.fromkeys([*always, *failing, *ranked]))[: max(most, len(always))]

    def _worst_group_name(self, segment: Segment) -> str | None:
        facet = segment.facets[self._facet_index]
        return facet.names[facet.worst_first[0]] if facet.worst_first else None

    def _harm(self, segment: Segment) -> float:
        """The least that the segment's worst-off group is behind by. Above 0, the gap is clear."""
        facet = segment.facets[self._facet_index]
        return facet.harms[facet.worst_first[0]] if facet.worst_first else -math.inf
