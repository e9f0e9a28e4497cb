"""The sections that answer the reader's question: the verdict, the conclusion and the main findings."""

from collections.abc import Iterable, Iterator

from biascheck.display import counted, p_text, span
from biascheck.render.blocks import Block, Command, Item, Items, Paragraph, Tone, bullets
from biascheck.render.choosing import urgent_checks
from biascheck.render.sections.section import Importance, Place, Section, View
from biascheck.results import Gate, Results, Search, Verdict

PASS_WITH_GAPS = "pass, but gaps remain"


def verdict_words(verdict: Verdict, caveat: str) -> tuple[str, Tone]:
    """A pass above known gaps must not look like an all-clear."""
    if verdict == "pass" and caveat:
        return PASS_WITH_GAPS, "caution"
    return verdict, verdict


def verdict(view: View) -> Iterator[Section]:
    if gate := view.results.gate:
        words, tone = verdict_words(gate.verdict, gate.caveat)
        yield Section(
            kind="gate",
            title=f"Gate: {words}",
            blocks=_verdict_blocks(gate, names_a_check=view.is_brief),
            place=Place.ANSWER,
            importance=Importance.ESSENTIAL,
            tone=tone,
        )


def _verdict_blocks(gate: Gate, names_a_check: bool) -> Iterator[Block]:
    sentences = [gate.caveat, gate.headline]
    if names_a_check and gate.verdict != "pass":
        sentences += [f"Start with {check.subject}, under {check.rule}." for check in urgent_checks(gate)[:1]]
    yield Paragraph(" ".join(filter(None, sentences)))


def conclusion(view: View) -> Iterator[Section]:
    yield Section(
        kind="conclusion",
        title="Conclusion",
        blocks=_conclusion_blocks(view.results),
        place=Place.ANSWER,
        importance=Importance.ESSENTIAL,
    )


def _conclusion_blocks(results: Results) -> Iterator[Block]:
    summary = results.summary
    yield Paragraph(summary.conclusion)
    if summary.next_step:
        yield Items([Item("Next step", summary.next_step)])
    if summary.next_options:
        yield Command(start=results.short_command or results.command, options=summary.next_options)


def _finding(kind: str, title: str, blocks: Iterable[Block]) -> Section:
    return Section(kind=kind, title=title, blocks=blocks, place=Place.ANSWER, importance=Importance.FINDING)


def _numbered(entries: Iterable[tuple[str, str]]) -> Items:
    return Items([Item(f"{rank}.", text, detail) for rank, (text, detail) in enumerate(entries, 1)])


def main_gaps(view: View) -> Iterator[Section]:
    if view.has_room:
        summary = view.results.summary
        gaps = _numbered((gap.reading, f"By {gap.facet}. {gap.evidence}") for gap in summary.highlights)
        yield _finding("gaps", "Main gaps", [gaps, Paragraph(summary.verdict)])


def changes(view: View) -> Iterator[Section]:
    if versus := view.results.inputs.versus:
        yield _finding("versus", f"Change from {versus.column}", [bullets(view.results.summary.changes)])


def subgroups(view: View) -> Iterator[Section]:
    if search := view.results.search:
        yield _finding("search", "Subgroups served worst", _subgroup_blocks(search, view))


def _subgroup_blocks(search: Search, view: View) -> Iterator[Block]:
    entries = []
    for subgroup in search.subgroups:
        interval = span(subgroup.interval, "share")
        evidence = f"{counted(subgroup.rows, 'row')}; interval {interval}; {p_text(subgroup.p_value)}."
        entries.append((subgroup.reading, evidence if view.has_room else ""))
    yield _numbered(entries)
    yield Paragraph(search.verdict)
