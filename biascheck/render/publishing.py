"""What a page may say. HTML and Markdown draw `for_page(results)`, and never the results themselves."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from biascheck.display import counted, p_text
from biascheck.render.folders import results_without_folders
from biascheck.render.hidden_groups import FacetCover, without_own_few
from biascheck.render.option_names import lines_without_option_names, notes_without_option_names
from biascheck.results import Check, Frozen, Gate, Highlight, Results, Search, Segment, Summary
from biascheck.results.headcounts import Telling

# By segment, which is None for the whole data set, and by facet.
Covers = Mapping[tuple[str | None, str | None], FacetCover]
SENTENCE_LEFT_OUT = "A finding that involves a hidden group is left out here. The JSON report has it."
FIGURES_LEFT_OUT = "The figures are hidden, because they would tell of too few people. The JSON report has them."
CAVEAT_LEFT_OUT = "Known or waived gaps remain, some of them in a hidden group. The JSON report names them."
# Measured values are written with decimals or as percentages. Head counts and dates are not.
_MEASURED_FIGURE = re.compile(r"\d\.\d|\d%")


def for_page(results: Results) -> Results:
    """The results with no folder of this machine, no option in a note, and no result of under `hide_under` people."""
    results = results_without_folders(results)
    inputs = results.inputs._replace(lines=lines_without_option_names(results.inputs.lines))
    return with_small_groups_hidden(replace(results, inputs=inputs, notes=notes_without_option_names(results.notes)))


def with_small_groups_hidden(results: Results) -> Results:
    if results.hide_under <= 1:
        return results
    covers: Covers = {
        (scope.name, facet.name): FacetCover(facet, results) for scope in results.scopes() for facet in scope.facets
    }
    search = results.search and _covered_search(results.search, results)
    # By class, which is None for the metrics that are over all classes or have none.
    covers_by_class: dict[str | None, Covers] = {None: covers}
    for place, of_class in enumerate(results.classes):
        covers_by_class[of_class.name] = {
            (scope.name, facet.name): FacetCover(facet, results)
            for scope in results.scopes()
            for facet in scope.classes[place].facets
        }
    every_cover = (cover for of_class in covers_by_class.values() for cover in of_class.values())
    totals = (total.headcounts for scope in results.scopes() for total in (scope, *scope.classes))
    hides_a_total = any(headcounts.fewest_of_all() < results.hide_under for headcounts in totals)
    if search == results.search and not hides_a_total and not any(cover.hides_anything for cover in every_cover):
        return results
    whole, *segments = (_with_covered_classes(scope, covers_by_class, results.hide_under) for scope in results.scopes())
    whole_covers = [covers[None, facet.name] for facet in results.facets]
    return replace(
        results,
        notes=(*_covered_sentences(results.notes, whole_covers), explanation_of_hiding(results.hide_under)),
        summary=_covered_summary(results.summary, covers, whole_covers, results.hide_under),
        overall=whole.overall,
        facets=whole.facets,
        classes=whole.classes,
        segments=tuple(segments),
        search=search,
        gate=results.gate and _covered_gate(results.gate, covers_by_class, results),
    )


def explanation_of_hiding(hide_under: int) -> str:
    return (
        f"Results of fewer than {hide_under:,} people are hidden on this page, and so are comparisons with them. "
        "If one of a group's error rates rests on so few, its others are hidden too, as they would give it away. "
        "These people still count in the totals, in the rest and in the gate, so a reader can often work out their "
        "results by subtraction. A hidden impact ratio can mean that a hidden group is the best off."
    )


def _with_covered_classes(scope: Segment, covers_by_class: Mapping[str | None, Covers], hide_under: int) -> Segment:
    classes = (
        _covered_scope(one._replace(name=scope.name), covers_by_class[one.name], hide_under)._replace(name=one.name)
        for one in scope.classes
    )
    return _covered_scope(scope, covers_by_class[None], hide_under)._replace(classes=tuple(classes))


def _covered_scope(scope: Segment, covers: Covers, hide_under: int) -> Segment:
    overall = scope.overall
    if scope.headcounts.fewest_of_all() < hide_under:
        overall = Frozen({id: without_own_few(overall[id], id, scope.headcounts, 0, hide_under) for id in overall})
    facets = tuple(covers[scope.name, facet.name].covered_facet() for facet in scope.facets)
    return scope._replace(overall=overall, facets=facets)


def _has_word(text: str, word: str) -> bool:
    """Whether the word stands on its own: 25 is not in 25.3 or in 125."""
    return word in text and bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(word)}(?!\w|[.,]\d)", text))


def _names_group(text: str, cover: FacetCover, name: str) -> bool:
    """A sentence gives the column with a value such as 25, which would otherwise match any number."""
    return all(
        _has_word(text, part) and (part[:1].isalpha() or column in text)
        for column, part in zip(cover.facet.columns, cover.parts(name), strict=False)
    )


def _covered_sentences(sentences: Iterable[str], covers: Iterable[FacetCover]) -> tuple[str, ...]:
    """Free text does not say whom it is about, so a sentence goes if it has both such a name and a figure."""
    guarded = [(cover, name) for cover in covers for name in cover.hidden_names | cover.names_with_tiny_rest]

    def is_revealing(sentence: str) -> bool:
        has_figure = bool(_MEASURED_FIGURE.search(sentence))
        return has_figure and any(_names_group(sentence, cover, name) for cover, name in guarded)

    return tuple(dict.fromkeys(SENTENCE_LEFT_OUT if is_revealing(sentence) else sentence for sentence in sentences))


def _covered_summary(summary: Summary, covers: Covers, whole_covers: Iterable[FacetCover], hide_under: int) -> Summary:
    highlights = tuple(
        _with_covered_evidence(highlight, covers)
        for highlight in summary.highlights
        if highlight.individuals >= hide_under
    )
    verdict = summary.verdict
    if left_out := len(summary.highlights) - len(highlights):
        # Leaving a gap out must never read as finding none.
        gaps = counted(left_out, "clear gap")
        warning = f"Not shown: {gaps} whose figures would tell of too few people. The JSON report has all."
        verdict = f"{verdict} {warning}" if highlights else warning
    changes = _covered_sentences(summary.changes, whole_covers)
    quotes_hidden = any(gap.reading in summary.conclusion for gap in summary.highlights if gap not in highlights)
    conclusion = verdict if left_out and quotes_hidden else summary.conclusion
    return summary._replace(highlights=highlights, verdict=verdict, changes=changes, conclusion=conclusion)


def _with_covered_evidence(highlight: Highlight, covers: Covers) -> Highlight:
    """A segment's highlight lists the other segments with the same gap, where the group may be hidden."""
    for (segment, facet), cover in covers.items():
        if highlight.segment is None or segment is None or facet != highlight.facet:
            continue
        is_covered = highlight.group in cover.hidden_names or cover.is_against_hidden(highlight.group)
        if is_covered and _has_word(highlight.evidence, segment):
            return highlight._replace(evidence=f"Adjusted {p_text(highlight.p_value)}.")
    return highlight


def _covered_search(search: Search, results: Results) -> Search:
    subgroups = tuple(
        subgroup
        for subgroup in search.subgroups
        if min(subgroup.individuals, results.rows - subgroup.rows) >= results.hide_under
    )
    if left_out := len(search.subgroups) - len(subgroups):
        verdict = f"{search.verdict} Not shown: {counted(left_out, 'subgroup')} involving too few people."
        return search._replace(subgroups=subgroups, verdict=verdict)
    return search


def _covered_gate(gate: Gate, covers_by_class: Mapping[str | None, Covers], results: Results) -> Gate:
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
        _names_group(gate.caveat, cover, name) for cover in covers.values() for name in cover.hidden_names
    )
    return gate._replace(
        headline=headline, checks=tuple(checks), caveat=CAVEAT_LEFT_OUT if names_hidden else gate.caveat
    )


def _names_rival(check: Check, cover: FacetCover) -> bool:
    """A check that goes through pairs of groups names the pair that decided it."""
    goes_through_pairs = check.added_for or "worse(" in check.rule
    return bool(goes_through_pairs and check.message) and any(
        _has_word(check.message, name) for name in cover.hidden_rivals
    )


def _without_figures(check: Check) -> Check:
    return check._replace(
        value=math.nan,
        interval=None,
        p_value=None,
        rows_to_decide=None,
        message="" if check.verdict == "pass" else FIGURES_LEFT_OUT,
    )
