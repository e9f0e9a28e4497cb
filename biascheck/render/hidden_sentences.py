"""Takes out of the notes, the summary and the search whatever would tell of hidden people."""

import re
from collections.abc import Iterable

from biascheck.display import counted, p_text
from biascheck.render.hidden_groups import Covers, FacetCover
from biascheck.results import Highlight, Results, Search, Summary

SENTENCE_LEFT_OUT = "A finding that involves a hidden group is left out here. The JSON report has it."
# Measured values are written with decimals or as percentages. Head counts and dates are not.
_MEASURED_FIGURE = re.compile(r"\d\.\d|\d%")


def has_word(text: str, word: str) -> bool:
    """Whether the word stands on its own: 25 is not in 25.3 or in 125."""
    return word in text and bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(word)}(?!\w|[.,]\d)", text))


def names_group(text: str, cover: FacetCover, name: str) -> bool:
    """A sentence gives the column with a value such as 25, which would otherwise match any number."""
    return all(
        has_word(text, part) and (part[:1].isalpha() or column in text)
        for column, part in zip(cover.facet.columns, cover.parts(name), strict=False)
    )


def covered_sentences(sentences: Iterable[str], covers: Iterable[FacetCover]) -> tuple[str, ...]:
    """Free text does not say whom it is about, so a sentence goes if it has both such a name and a figure."""
    guarded = [(cover, name) for cover in covers for name in cover.hidden_names | cover.names_with_tiny_rest]

    def is_revealing(sentence: str) -> bool:
        has_figure = bool(_MEASURED_FIGURE.search(sentence))
        return has_figure and any(names_group(sentence, cover, name) for cover, name in guarded)

    return tuple(dict.fromkeys(SENTENCE_LEFT_OUT if is_revealing(sentence) else sentence for sentence in sentences))


def covered_summary(summary: Summary, covers: Covers, whole_covers: Iterable[FacetCover], hide_under: int) -> Summary:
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
    changes = covered_sentences(summary.changes, whole_covers)
    quotes_hidden = any(gap.reading in summary.conclusion for gap in summary.highlights if gap not in highlights)
    conclusion = verdict if left_out and quotes_hidden else summary.conclusion
    return summary._replace(highlights=highlights, verdict=verdict, changes=changes, conclusion=conclusion)


def _with_covered_evidence(highlight: Highlight, covers: Covers) -> Highlight:
    """A segment's highlight lists the other segments with the same gap, where the group may be hidden."""
    for (segment, facet), cover in covers.items():
        if highlight.segment is None or segment is None or facet != highlight.facet:
            continue
        is_covered = highlight.group in cover.hidden_names or cover.is_against_hidden(highlight.group)
        if is_covered and has_word(highlight.evidence, segment):
            return highlight._replace(evidence=f"Adjusted {p_text(highlight.p_value)}.")
    return highlight


def covered_search(search: Search, results: Results) -> Search:
    subgroups = tuple(
        subgroup
        for subgroup in search.subgroups
        if min(subgroup.individuals, results.rows - subgroup.rows) >= results.hide_under
    )
    if left_out := len(search.subgroups) - len(subgroups):
        verdict = f"{search.verdict} Not shown: {counted(left_out, 'subgroup')} involving too few people."
        return search._replace(subgroups=subgroups, verdict=verdict)
    return search
