"""A report, and a batch of them, as blocks of text: the findings first."""

from collections.abc import Iterable, Iterator

from biascheck.display import counted, p_text, span
from biascheck.render.blocks import Block, Heading, Item, Items, Paragraph
from biascheck.render.details import details
from biascheck.results import Batch, Gate, Highlight, Results, Search

MOST_CHECKS = 20
MOST_CLOSE_PASSES = 5


def outline(results: Results) -> Iterator[Block]:
    yield Heading(1, results.title)
    yield Items([Item(heading, text) for heading, text in (*results.inputs.lines, *results.about.items())])
    yield Heading(2, "Main gaps")
    yield _numbered((found.reading, _evidence(found)) for found in results.summary.highlights)
    yield Paragraph(results.summary.verdict)
    if results.gate:
        yield from _gate(results.gate)
    if results.search:
        yield from _search(results.search)
    if results.notes:
        yield Heading(2, "Notes")
        yield Items([Item("-", note) for note in results.notes])
    yield from details(results)


def _numbered(entries: Iterable[tuple[str, str]]) -> Items:
    return Items([Item(f"{rank}.", text, detail) for rank, (text, detail) in enumerate(entries, 1)])


def _evidence(highlight: Highlight) -> str:
    segment = f", in {highlight.segment}" if highlight.segment else ""
    return f"By {highlight.facet}{segment}. {highlight.evidence}"


def _gate(gate: Gate) -> Iterator[Block]:
    yield Heading(2, f"Gate: {gate.verdict}", gate.verdict)
    yield Paragraph(gate.headline)
    checks = gate.needing_attention()
    yield Items([Item("-", f"{c.verdict.upper()} {c.rule} for {c.subject}", c.message) for c in checks[:MOST_CHECKS]])
    if len(checks) > MOST_CHECKS:
        yield Paragraph(
            f"The other {len(checks) - MOST_CHECKS:,} are in the JSON, CSV and JUnit formats.", is_minor=True
        )
    if close := [check for check in gate.checks if check.is_close_pass]:
        named = "; ".join(f"{check.rule} for {check.subject}" for check in close[:MOST_CLOSE_PASSES])
        more = "; and more" if len(close) > MOST_CLOSE_PASSES else ""
        yield Paragraph(f"Passed, but the interval crosses the limit: {named}{more}.", is_minor=True)


def _search(search: Search) -> Iterator[Block]:
    yield Heading(2, "Subgroups served worst")
    yield _numbered(
        (found.reading, f"{found.rows:,} rows; interval {span(found.interval, 'share')}; {p_text(found.p_value)}.")
        for found in search.subgroups
    )
    yield Paragraph(search.verdict)


def batch_outline(batch: Batch, folder: str) -> Iterator[Block]:
    yield Heading(1, batch.title)
    for entry in batch.entries:
        state = "error" if entry.error else entry.verdict or "done"
        found = entry.summary.highlights[0].reading if entry.summary and entry.summary.highlights else ""
        rows = "" if entry.error else f": {counted(entry.rows, 'row')}"
        yield Items([Item(state.ljust(len("inconclusive")), entry.source + rows, found)])
    yield Paragraph(f"The reports are in {folder}; start at index.html.")
