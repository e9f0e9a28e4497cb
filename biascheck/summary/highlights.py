"""The few gaps with the most evidence, each with that evidence in words."""

from collections.abc import Sequence

from biascheck.display import bare_figure, counted, level_text, p_text
from biascheck.messages import listing
from biascheck.results import Highlight
from biascheck.summary.clear import ClearGap

MOST_HIGHLIGHTS = 5
MOST_SEGMENTS_NAMED = 6


def highlights(
    overall: Sequence[ClearGap], in_segments: Sequence[ClearGap], adjusted: Sequence[Highlight]
) -> tuple[Highlight, ...]:
    """The strongest gap of each kind comes before a second one of any, and one place is kept for a segment."""
    overall, in_segments = _without_mirror_images(overall), _without_mirror_images(in_segments)
    of_a_segment = list(in_segments[:1])
    chosen = sorted(overall, key=lambda clear: clear.rank)[: MOST_HIGHLIGHTS - len(of_a_segment) - len(adjusted)]
    chosen.sort(key=lambda clear: (clear.gaps.is_lenient, -clear.strength))
    return (*(_highlight(clear, in_segments) for clear in chosen + of_a_segment), *adjusted)


def _without_mirror_images(gaps: Sequence[ClearGap]) -> list[ClearGap]:
    """Of two groups, a second look at the reference only repeats the other's gap."""

    def place(clear: ClearGap) -> tuple[object, ...]:
        return clear.facet.counts.facet, clear.segment, clear.subject

    told = {place(clear) for clear in gaps if not clear.is_second_look}
    return [
        clear
        for clear in gaps
        if not (clear.is_second_look and clear.facet.comparison.is_mirrored[clear.group] and place(clear) in told)
    ]


def _highlight(clear: ClearGap, in_segments: Sequence[ClearGap]) -> Highlight:
    gaps, group = clear.gaps, clear.group
    reading, evidence = f"{clear.statement()}.", _evidence(clear)
    if clear.segment is not None:
        reading = f"In {clear.segment}: {reading}"
        evidence += f" {_other_segments(clear, in_segments)}"
    low, high = gaps.bounds[:, group].tolist()
    return Highlight(
        segment=clear.segment,
        facet=clear.facet.counts.facet,
        group=clear.name,
        metric=gaps.quantity.id,
        reading=reading,
        gap=float(gaps.value[group]),
        interval=(low, high),
        p_value=clear.p_value,
        evidence=evidence,
        favours=gaps.measured.finding(group).favours,
        unit=gaps.quantity.unit,
        class_name=clear.facet.method.class_name,
        individuals=clear.named.fewest_people(gaps.quantity.id),
    )


def _evidence(clear: ClearGap) -> str:
    gaps, group, unit = clear.gaps, clear.group, clear.quantity.unit
    size = bare_figure(abs(gaps.value[group]), unit) + (" points" if unit == "share" else "")
    least, most = (bare_figure(end, unit) for end in sorted(abs(gaps.bounds[:, group])))
    level, rows = level_text(clear.facet.method.confidence), counted(clear.facet.comparison.people[group], "row")
    return (
        f"A gap of {size} ({level} interval {least} to {most}; adjusted {p_text(clear.p_value)}), in a group of {rows}."
    )


def _other_segments(clear: ClearGap, in_segments: Sequence[ClearGap]) -> str:
    def kind(gap: ClearGap) -> tuple[object, ...]:
        return gap.facet.counts.facet, gap.name, gap.subject, bool(gap.gaps.value[gap.group] > 0)

    alike = [other for other in in_segments if other is not clear and kind(other) == kind(clear)]
    if not alike:
        return "It is clear in no other segment."
    scopes = clear.facet.counts.scopes
    in_order = sorted(scopes.of_group[other.group] for other in alike)
    return f"It is also clear in {listing([scopes.names[scope] or '' for scope in in_order], MOST_SEGMENTS_NAMED)}."
