"""What the summary says of controls and strata: the raw and the adjusted gap together, and the limits of the second.

It never calls a gap justified, since a control can itself stand in for the group.
"""

from collections.abc import Iterator

import numpy as np

from biascheck.analysis.missing import LARGE_SHARE
from biascheck.arrays import Floats
from biascheck.display import bare_figure, counted, figure, level_text, p_text
from biascheck.metrics.adjusted import ADJUSTED_GAP
from biascheck.results import Highlight
from biascheck.results.controls import STANDS_IN
from biascheck.results.voice import capitalised
from biascheck.summary.adjusted_gaps import AdjustedGap
from biascheck.summary.naming import Named, in_words, joined
from biascheck.summary.situation import Situation
from biascheck.tallies.sums import Sums

MOST_COLUMNS_NAMED = 4
MOST_HIGHLIGHTS = 2
# A control drives a gap if it accounts for this part of it.
DRIVES = 0.2
# Chance alone leaves a few rows past the ends of the reference's numbers.
LEAST_UNMATCHED_TOLD = 0.01
# A raw gap under this part of the adjusted one tells another story.
MUCH_SMALLER = 0.8
ROUNDING = 1e-12


def _columns(situation: Situation, named: Named) -> list[str]:
    if "fit" in named.facet.method.inputs:
        from biascheck.analysis.controls import columns_in_effect

        return columns_in_effect(named.facet.comparison)
    return [situation.plan.columns.keys[role].column for role in situation.plan.columns.stratum_roles]


def _alike(situation: Situation, named: Named) -> str:
    columns, people = _columns(situation, named), named.facet.method.voice.words.people
    if len(columns) > MOST_COLUMNS_NAMED:
        columns[MOST_COLUMNS_NAMED - 1 :] = [counted(len(columns) - MOST_COLUMNS_NAMED + 1, "other control")]
    if not columns:
        return "with no control that had any effect"
    return f"among {people} {'alike in' if situation.plan.columns.controls else 'with the same'} {joined(columns)}"


def _number(named: Named, value: float) -> str:
    return bare_figure(value, named.facet.measured(ADJUSTED_GAP).metric.side_unit)


def _size(named: Named, value: float) -> str:
    return _number(named, abs(value)) + " points" * ("yes or no" in named.facet.method.inputs)


def _interval(gap: AdjustedGap) -> str:
    """In the direction of the gap."""
    finding, named = gap.finding, gap.named
    low, high = sorted(end if finding.value >= 0 else -end for end in finding.interval or (np.nan, np.nan))
    return f"{level_text(named.facet.method.confidence)} interval {_number(named, low)} to {_number(named, high)}"


def _raw_gap(situation: Situation, named: Named) -> float:
    return float(named.facet.measured(situation.similar.adjusted_quantity.gap).value[named.group])


def masked_gap(situation: Situation) -> Iterator[str]:
    """Two sentences, for a gap that the raw rates mask: it shows only after adjustment."""
    gap = situation.similar.leading_adjusted
    assert gap
    named, raw = gap.named, _raw_gap(situation, gap.named)
    _, _, claim = gap.statement().partition(", ")
    other_way = " the other way" if raw * gap.finding.value < -ROUNDING else ""
    is_contrast = bool(other_way) or abs(raw) < MUCH_SMALLER * abs(gap.finding.value)
    yield (
        f"{capitalised(_alike(situation, named))}, {claim}, a gap of {_size(named, gap.finding.value)} "
        f"({_interval(gap)}), {'though' if is_contrast else 'and'} the raw gap is {_size(named, raw)}{other_way}."
    )
    if limits := "; ".join(_limits(situation, named, with_proxies=False)):
        yield f"{capitalised(limits)}."


def after_adjustment(situation: Situation, named: Named, is_told: bool) -> Iterator[str]:
    """What becomes of a group's raw gap, as clauses. Unless that gap `is_told` already, they say whose it is."""
    if not _columns(situation, named):
        yield f"no control had any effect for {named.facet.counts.facet}"
        return
    gap, alike = AdjustedGap(named), _alike(situation, named)
    finding, raw = gap.finding, _raw_gap(situation, named)
    if not np.isfinite(finding.value):
        yield f"the groups cannot be compared {alike}, as {finding.reason}"
        return
    is_reversed = raw * finding.value < -ROUNDING
    if is_told and (is_reversed or not finding.significant) and (lacking := _share_lacking(named)) > LARGE_SHARE:
        what = "a control" if situation.plan.columns.controls else situation.plan.columns.strata_name
        yield (
            f"{what} is unknown in up to {figure(lacking, 'share')} of their rows, so it cannot explain the gap, "
            f"which in the other rows is {_size(named, finding.value)}{' the other way' * is_reversed} {alike}"
        )
        return
    if finding.significant and (is_told or situation.similar.is_clear_when_adjusted(named)):
        outcome = "the gap points the other way" if is_reversed else "a clear gap remains"
    else:
        outcome = f"the gap {'points the other way, though that ' * is_reversed}could be chance"
        outcome += ", given the number of comparisons" * finding.significant
    noun = situation.similar.adjusted_quantity.noun.replace("label", named.facet.method.voice.amount)
    whose = "" if is_told else f" in the {noun} of {named.text}"
    yield (
        f"{alike}, {outcome}: {_size(named, finding.value)}{whose} ({_interval(gap)}), "
        f"against a raw {_size(named, raw)}"
    )
    yield from _limits(situation, named, with_proxies=is_told)


def _share_lacking(named: Named) -> float:
    """The share of the group or of its reference, whichever is more, that lacks a control or a stratum."""
    comparison = named.facet.comparison
    sums = Sums.of({"people": comparison.people, "lacking": _missing_rows(named)})
    sides = [side.pick(sums).at(named.group) for side in (comparison.group, comparison.reference)]
    return max(float(side["lacking"] / side.people) for side in sides)


def _missing_rows(named: Named) -> Floats:
    from biascheck.analysis.controls import control_values

    overlaps = named.facet.comparison.once(control_values).overlaps
    return np.array([overlap.missing_rows if overlap else 0 for overlap in overlaps], float)


def _limits(situation: Situation, named: Named, with_proxies: bool) -> Iterator[str]:
    # A plain report must not wait for the code of the fits.
    from biascheck.analysis.controls import control_values, proxy_aucs

    comparison = named.facet.comparison
    values = comparison.once(control_values)
    missing = _missing_rows(named)
    if missing.any():
        lacked = "a control" if situation.plan.columns.controls else "a stratum"
        share = missing[named.group] / comparison.people[named.group]
        theirs = f" ({figure(share, 'share')} of the group, which may hide a gap)" if share > LARGE_SHARE else ""
        yield f"that leaves out {counted(missing.sum(), 'row')} for lack of {lacked}{theirs}"
    if (overlap := values.overlaps[named.group]) and overlap.unmatched_share >= LEAST_UNMATCHED_TOLD:
        share_text = figure(overlap.unmatched_share, "share")
        yield f"{share_text} of the group have nobody like them among {named.reference_text}"
    drivers = values.drivers[named.group]
    if not with_proxies or not drivers or abs(drivers.raw_gap) < ROUNDING:
        return
    aucs = {column: by_group[named.group] for column, by_group in comparison.once(proxy_aucs).items()}
    stand_ins = [
        f"{driver.column} (AUC {figure(aucs[driver.column], extra=-1)})"
        for driver in drivers.columns
        if driver.explained / drivers.raw_gap >= DRIVES and aucs.get(driver.column, 0) >= STANDS_IN
    ]
    if stand_ins:
        verbs = "each drive the gap and tell" if len(stand_ins) > 1 else "both drives the gap and tells"
        yield f"{joined(stand_ins)} {verbs} the groups apart, and may stand in for the group"


def without_a_clear_gap(situation: Situation) -> Iterator[str]:
    """Where no gap leads, the group that is nearest to showing one speaks for all."""
    candidates = [
        (p_value, AdjustedGap(Named(facet, group)))
        for facet in situation.whole.facets
        for group, p_value in enumerate(facet.measured(ADJUSTED_GAP).p_values.tolist())
        if not np.isnan(p_value) and not Named(facet, group).is_hidden(situation.hide_under)
    ]
    if candidates:
        _, nearest = min(candidates, key=lambda entry: (round(entry[0], 6), not entry[1].is_harm))
        yield from after_adjustment(situation, nearest.named, is_told=False)


def other_adjusted_gaps(situation: Situation, leader: Named | None) -> Iterator[str]:
    """Every sign of an adjusted gap but the leader's, and whose gap could not be adjusted."""

    def is_other(named: Named) -> bool:
        return leader is None or named.key != leader.key

    def is_news(named: Named) -> bool:
        """Of two groups that mirror each other, the leader's gap tells both."""
        if leader and leader.facet.comparison.is_mirrored.all():
            return named.facet.counts.facet != leader.facet.counts.facet
        return is_other(named)

    clear = [gap for gap in situation.similar.adjusted.clear if is_news(gap.named)]
    shown = [gap for gap in clear if not gap.named.is_hidden(situation.hide_under)]
    harmed = [gap.named for gap in shown if gap.is_harm]
    if harmed and {named.text for named in harmed} == {named.text for named in situation.raw.harmed if is_other(named)}:
        yield "that holds among similar people too"
    elif harmed:
        yield f"among similar people, there is a clear gap against {in_words(harmed)}"
    elif shown:
        yield f"among similar people, there is a clear gap in favour of {in_words([gap.named for gap in shown])}"
    if len(shown) < len(clear):
        yield "among similar people there is a clear gap, for a group that is too small to show"
    known = {gap.named.text for gap in situation.similar.adjusted.clear}
    for gap in [gap for gap in situation.similar.adjusted_in_segments.clear if gap.named.text not in known][:1]:
        if gap.named.is_hidden(situation.hide_under):
            yield f"in {gap.segment} there is a clear gap among similar people, for a group that is too small to show"
        else:
            yield f"in {gap.segment}, {gap.named.in_running_text(gap.statement())}"
    yield from _not_adjusted(situation, [named for named in situation.similar.unadjusted if is_news(named)])


def _not_adjusted(situation: Situation, groups: list[Named]) -> Iterator[str]:
    # The reason can tell a group's outcome, so it is given only where both sides are shown.
    shown = [named for named in groups if not named.is_hidden(situation.hide_under)]
    reasons = {AdjustedGap(named).finding.reason for named in shown}
    is_one_reason = len(reasons) == 1 or (len(shown) == 2 and shown[0].facet.comparison.is_mirrored.all())
    if shown:
        because = f", as {AdjustedGap(shown[0]).finding.reason}" if is_one_reason else ""
        yield f"no gap among similar people could be measured for {in_words(shown)}{because}"


def adjusted_highlights(situation: Situation) -> Iterator[Highlight]:
    for gap in situation.similar.adjusted.clear[:MOST_HIGHLIGHTS] or situation.similar.adjusted_in_segments.clear[:1]:
        finding, named = gap.finding, gap.named
        rows = counted(named.facet.comparison.people[named.group], "row")
        evidence = f"{_size(named, finding.value)} ({_interval(gap)}; adjusted {p_text(gap.p_value)})"
        yield Highlight(
            segment=gap.segment,
            facet=named.facet.counts.facet,
            group=named.facet.counts.names[named.group],
            metric=ADJUSTED_GAP.id,
            reading=f"{f'In {gap.segment}: ' * bool(gap.segment)}{gap.statement()}.",
            gap=finding.value,
            interval=finding.interval or (np.nan, np.nan),
            p_value=gap.p_value,
            evidence=f"A gap of {evidence}, in a group of {rows}.",
            favours=finding.favours,
            unit=named.facet.measured(ADJUSTED_GAP).metric.side_unit,
            individuals=named.fewest_people(ADJUSTED_GAP.id),
        )
