"""The report as headings, lists and tables of plain text, which the terminal and Markdown each lay out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from biascheck.display import counted, figure, p_text, plain_number, signed, span
from biascheck.results import Batch, Definition, Facet, Finding, Gate, Group, Results, Search

MOST_GROUPS = 60
MOST_CHECKS = 20
MOST_DETAIL_ROWS = 60
CLEAR, FEW = "*", "~"


class Heading(NamedTuple):
    level: int
    text: str
    verdict: str | None = None


class Paragraph(NamedTuple):
    text: str
    is_minor: bool = False


class Item(NamedTuple):
    marker: str
    text: str
    detail: str = ""


class Items(NamedTuple):
    items: Sequence[Item]
    is_minor: bool = False


class Cell(NamedTuple):
    value: str
    marks: str = ""
    interval: str = ""


class Table(NamedTuple):
    corner: str
    names: Sequence[str]
    columns: Mapping[str, Sequence[Cell]]


Block = Heading | Paragraph | Items | Table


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


def details(results: Results) -> Iterator[Block]:
    level = plain_number(results.inputs.confidence * 100)
    yield Heading(2, "Tables")
    yield Paragraph(
        f"Brackets hold the {level}% interval. {CLEAR} marks a gap from the reference with p < "
        f"{plain_number(round(1 - results.inputs.confidence, 9))}, each test taken alone; {FEW} marks a rate that "
        "rests on under 30 rows. `biascheck metrics ID` explains any metric.",
        True,
    )
    for facet in results.facets:
        yield from _facet(results, facet)
    if results.overall:
        yield Heading(2, "All rows together")
        yield from _questions(results, "", ["all rows"], [results.overall], is_overall=True)
    for at, facet in enumerate(results.facets if results.segments else ()):
        yield from _segments(results, at, facet)


def _facet(results: Results, facet: Facet) -> Iterator[Block]:
    groups = facet.leading(MOST_GROUPS)
    against = (
        "the rest" if not any(group.is_reference for group in groups) and facet.reference == "rest" else facet.reference
    )
    yield Heading(2, f"{facet.name}: {counted(len(facet.names), 'group')}, each against {against}")
    if len(groups) < len(facet.names):
        yield Paragraph(
            f"These {len(groups)} have the most evidence of being treated worse. JSON and CSV have all.", True
        )
    names = [group.name for group in groups]
    columns = {"rows": [Cell(f"{group.rows:,}") for group in groups]}
    if groups[0].counts:
        for at, name in enumerate(("true pos", "false neg", "false pos", "true neg")):
            columns[name] = [Cell(f"{group.counts[at]:,}") for group in groups if group.counts]
    yield Table(facet.name, names, columns)
    yield from _questions(results, facet.name, names, [group.metrics for group in groups])
    yield from _unknown_ranges(results, facet, groups)
    yield from _strata(results, facet, groups)


def _cell(finding: Finding | None, definition: Definition) -> Cell:
    if finding is None:
        return Cell("")
    marks = CLEAR * finding.significant + FEW * (finding.few_rows and not math.isnan(finding.value))
    return Cell(figure(finding.value, definition.unit), marks, _brackets(finding.interval, definition))


def _brackets(interval: tuple[float, float] | None, definition: Definition) -> str:
    return f"[{', '.join(figure(end, definition.unit).rstrip('%') for end in interval)}]" if interval else ""


def _questions(
    results: Results, corner: str, names: Sequence[str], rows: Sequence[Mapping[str, Finding]], is_overall: bool = False
) -> Iterator[Block]:
    questions = results.by_question(rows[0])
    if is_overall:
        questions = {"": [definition for found in questions.values() for definition in found]}
    for question, definitions in questions.items():
        if question:
            yield Heading(3, question)
        yield Table(corner, names, {own.id: [_cell(row[own.id], own) for row in rows] for own in definitions})
        yield Items(list(_legend([own for own in definitions if own.parity is not None or not is_overall])), True)
        if changed := [own for own in definitions if rows[0][own.id].change and results.inputs.versus]:
            yield Table(corner, names, dict(column for own in changed for column in _changes(rows, own)))


def _changes(rows: Sequence[Mapping[str, Finding]], definition: Definition) -> Iterator[tuple[str, list[Cell]]]:
    changes = [change for row in rows if (change := row[definition.id].change)]
    yield f"{definition.id} before", [Cell(figure(change.before, definition.unit)) for change in changes]
    yield (
        f"{definition.id} change",
        [
            Cell(signed(c.value, definition.unit), CLEAR * c.significant, _brackets(c.interval, definition))
            for c in changes
        ],
    )


def _legend(definitions: Sequence[Definition]) -> Iterator[Item]:
    """What each column is, and what its sign means. Columns that mean the same share a line."""
    meanings: dict[str, list[str]] = {}
    for own in definitions:
        if own.parity is None:
            text = f"{own.title}: {own.formula}."
        else:
            side, meaning = ("Above", own.above) if own.above else ("Below", own.below or "")
            text = f"{side} {plain_number(own.parity)}: {meaning[0].lower()}{meaning[1:]}"
        meanings.setdefault(text, []).append(own.id)
    return (Item("-", f"{', '.join(ids)}. {text}") for text, ids in meanings.items())


def _unknown_ranges(results: Results, facet: Facet, groups: Sequence[Group]) -> Iterator[Block]:
    columns = {}
    for id, definition in results.definitions.items():
        ranges = [group.metrics[id].unknown_range if id in group.metrics else None for group in groups]
        for end, word in enumerate(("best", "worst")) if any(ranges) else ():
            columns[f"{id} at {word}"] = [
                Cell(figure(found[end], definition.unit) if found else "") for found in ranges
            ]
    if columns:
        yield Heading(3, f"Had the {counted(facet.unknown_rows, 'row')} of unknown {facet.name} been on either side")
        yield Table(facet.name, [group.name for group in groups], columns)


def _strata(results: Results, facet: Facet, groups: Sequence[Group]) -> Iterator[Block]:
    # Of two groups, the second's table is the first's mirror.
    shown = groups[-1:] if len(facet.names) == 2 and facet.reference == "rest" else groups
    rows = [(group.name, stratum) for group in shown for stratum in group.strata]
    if not rows:
        return
    yield Heading(
        3, f"Positive {'predictions' if results.inputs.prediction else 'labels'} within each {results.inputs.strata}"
    )
    if len(rows) > MOST_DETAIL_ROWS:
        yield Paragraph(f"The largest {MOST_DETAIL_ROWS} of {len(rows):,}. JSON has all.", True)
        rows = sorted(rows, key=lambda row: -row[1].rows)[:MOST_DETAIL_ROWS]
    columns = {
        "rows": [Cell(f"{stratum.rows:,}") for _, stratum in rows],
        "rate": [Cell(figure(stratum.rate, "share")) for _, stratum in rows],
        "reference rows": [Cell(f"{stratum.reference_rows:,}") for _, stratum in rows],
        "reference rate": [Cell(figure(stratum.reference_rate, "share")) for _, stratum in rows],
    }
    yield Table(facet.name, [f"{name} in {stratum.name}" for name, stratum in rows], columns)


def _segments(results: Results, at: int, facet: Facet) -> Iterator[Block]:
    definitions = results.trend_metrics()
    segments = results.segments[-MOST_DETAIL_ROWS:]
    names = [facet.names[place] for place in facet.worst_first[: max(2 * MOST_DETAIL_ROWS // len(segments), 2)]]
    yield Heading(2, f"{facet.name} by {results.inputs.by}")
    if len(segments) < len(results.segments) or len(names) < len(facet.names):
        yield Paragraph(
            f"{counted(len(segments), 'segment')} of the worst {counted(len(names), 'group')}. JSON and CSV have all.",
            True,
        )
    rows = [
        (f"{name}, {segment.name}", segment.facets[at].group(name))
        for name in names
        for segment in segments
        if name in segment.facets[at].names
    ]
    columns = {"rows": [Cell(f"{group.rows:,}") for _, group in rows]}
    columns |= {own.id: [_cell(group.metrics.get(own.id), own) for _, group in rows] for own in definitions}
    yield Table(facet.name, [name for name, _ in rows], columns)


def batch_outline(batch: Batch, folder: str) -> Iterator[Block]:
    yield Heading(1, batch.title)
    for entry in batch.entries:
        state = "error" if entry.error else entry.verdict or "done"
        found = entry.summary.highlights[0].reading if entry.summary and entry.summary.highlights else ""
        rows = "" if entry.error else f": {counted(entry.rows, 'row')}"
        yield Items([Item(state.ljust(len("inconclusive")), entry.source + rows, found)])
    yield Paragraph(f"The reports are in {folder}; start at index.html.")
