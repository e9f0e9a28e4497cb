"""A report, and a batch of them, as blocks of text: the findings first."""

from collections.abc import Iterator

from biascheck.display import counted, p_text, span
from biascheck.render.blocks import Block, Heading, Item, Items, Paragraph
from biascheck.render.details import details
from biascheck.results import Batch, Gate, Results, Search

MOST_CHECKS = 20


def outline(results: Results) -> Iterator[Block]:
    yield Heading(1, results.title)
    yield Items([Item(heading, text) for heading, text in (*results.inputs.lines, *results.about.items())])
    yield Heading(2, "Main gaps")
    yield Items(
        [
            Item(
                f"{rank}.",
                found.reading,
                f"By {found.facet}{f', in {found.segment}' * bool(found.segment)}. {found.evidence}",
            )
            for rank, found in enumerate(results.summary.highlights, 1)
        ]
    )
    yield Paragraph(results.summary.verdict)
    if results.gate:
        yield from _gate(results.gate)
    if results.search:
        yield from _search(results.search)
    if results.notes:
        yield Heading(2, "Notes")
        yield Items([Item("-", note) for note in results.notes])
    yield from details(results)


def _gate(gate: Gate) -> Iterator[Block]:
    yield Heading(2, f"Gate: {gate.verdict}", gate.verdict)
    yield Paragraph(gate.headline)
    checks = gate.needing_attention()
    yield Items([Item("-", f"{c.verdict.upper()} {c.rule} for {c.subject}", c.message) for c in checks[:MOST_CHECKS]])
    if len(checks) > MOST_CHECKS:
        yield Paragraph(f"The other {len(checks) - MOST_CHECKS:,} are in the JSON, CSV and JUnit formats.", True)
    if close := [check for check in gate.checks if check.verdict == "pass" and check.crosses_limit]:
        named = "; ".join(f"{check.rule} for {check.subject}" for check in close[:5])
        yield Paragraph(f"Passed, but the interval crosses the limit: {named}{'; and more' * (len(close) > 5)}.", True)


def _search(search: Search) -> Iterator[Block]:
    yield Heading(2, "Subgroups served worst")
    yield Items(
        [
            Item(
                f"{rank}.",
                found.reading,
                f"{found.rows:,} rows; interval {span(found.interval, 'share')}; {p_text(found.p_value)}.",
            )
            for rank, found in enumerate(search.subgroups, 1)
        ]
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
