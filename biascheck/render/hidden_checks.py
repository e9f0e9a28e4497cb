"""Leaves out the gate's checks, or only their figures, where they would tell of hidden people."""

import math
from collections.abc import Mapping

from biascheck.display import counted
from biascheck.render.hidden_groups import Covers, FacetCover
from biascheck.render.hidden_sentences import has_word, names_group
from biascheck.results import Check, Gate, Results, Segment
from biascheck.results.headcounts import Telling

FIGURES_LEFT_OUT = "The figures are hidden, because they would tell of too few people. The JSON report has them."
CAVEAT_LEFT_OUT = "Known or waived gaps remain, some of them in a hidden group. The JSON report names them."


def covered_gate(gate: Gate, covers_by_class: Mapping[str | None, Covers], results: Results) -> Gate:
    """A check's verdict tells the outcome, so a hidden group's checks are not listed. The gate's verdict stays."""
    checks, covers = [], covers_by_class[None]
    totals: dict[object, Segment] = {(scope.name, None): scope for scope in results.scopes()}
    totals |= {(scope.name, one.name): one for scope in results.scopes() for one in scope.classes}

    def total_tells_of_few(check: Check, telling: Telling) -> bool:
        total = totals.get((check.segment, check.class_name))
        return bool(total and total.headcounts.fewest(check.metric, "group", telling, 0) < results.hide_under)

    for check in gate.checks:
        cover = covers_by_class[check.class_name].get((check.segment, check.facet))
        if cover and check.group:
            is_left_out, is_revealing = cover.hides_verdict(check), cover.alters(check) or _names_rival(check, cover)
        else:
            is_left_out, is_revealing = (total_tells_of_few(check, told) for told in (Telling.VERDICT, Telling.CHANGE))
        if not is_left_out:
            checks.append(_without_figures(check) if is_revealing and check.verdict != "skipped" else check)
    headline = gate.headline
    if left_out := len(gate.checks) - len(checks):
        headline += f" Counted, but not listed: {counted(left_out, 'check')} of hidden groups or rates."
    names_hidden = any(
        names_group(gate.caveat, cover, name) for cover in covers.values() for name in cover.hidden_names
    )
    return gate._replace(
        headline=headline, checks=tuple(checks), caveat=CAVEAT_LEFT_OUT if names_hidden else gate.caveat
    )


def _names_rival(check: Check, cover: FacetCover) -> bool:
    """A check that goes through pairs of groups names the pair that decided it."""
    goes_through_pairs = check.added_for or "worse(" in check.rule
    return bool(goes_through_pairs and check.message) and any(
        has_word(check.message, name) for name in cover.hidden_rivals
    )


def _without_figures(check: Check) -> Check:
    return check._replace(
        value=math.nan,
        interval=None,
        p_value=None,
        rows_to_decide=None,
        message="" if check.verdict == "pass" else FIGURES_LEFT_OUT,
    )
