"""The tables of the full report: each value with its interval, under the question that it answers."""

import math
from collections.abc import Iterator, Mapping, Sequence

from biascheck.display import counted, figure, signed, span, told_apart
from biascheck.render.blanks import HIDDEN_CHANGE, HIDDEN_WORD
from biascheck.render.blocks import Block, Cell, Column, Heading, Table
from biascheck.render.sections.cells import CLEAR, cell, reasons
from biascheck.render.sections.section import View
from biascheck.results import Definition, Facet, Finding, Group

CONFUSION_HEADERS = ("True positives", "False negatives", "False positives", "True negatives")


def by_question(
    corner: str, names: Sequence[str], rows: Sequence[Mapping[str, Finding]], view: View
) -> Iterator[Block]:
    for question, definitions in view.results.by_question(rows[0]).items():
        yield Heading(3, question)
        columns = [
            Column(definition.id, [cell(row[definition.id], definition, view) for row in rows])
            for definition in definitions
        ]
        columns += [
            Column(f"{definition.id} change", [change_cell(row[definition.id], definition) for row in rows])
            for definition in definitions
            if rows[0][definition.id].change
        ]
        yield Table(corner, names, columns)
        yield reasons(rows, definitions, view)


def change_cell(finding: Finding, definition: Definition) -> Cell:
    change, unit = finding.change, definition.unit
    if change is None:
        return Cell("")
    if change is HIDDEN_CHANGE:
        return Cell(HIDDEN_WORD)
    if not math.isfinite(change.value):
        return Cell("undefined")
    before, after = told_apart(change.before, change.before + change.value, unit)
    move = signed(change.value, unit)
    if change.interval:
        move += f" ({span(change.interval, unit).replace('%', '')})"
    return Cell(f"{before} to {after}", marks=CLEAR if change.significant else "", aside=move)


def confusion_counts(facet: Facet, groups: Sequence[Group]) -> Iterator[Block]:
    if any(group.counts for group in groups):
        yield Heading(3, "What lies behind the rates?")
        columns = [
            Column(header, [Cell(f"{group.counts[index]:,}" if group.counts else HIDDEN_WORD) for group in groups])
            for index, header in enumerate(CONFUSION_HEADERS)
        ]
        yield Table(facet.name, [group.name for group in groups], columns)


def unknown_ranges(facet: Facet, groups: Sequence[Group], view: View) -> Iterator[Block]:
    groups = [group for group in groups if any(finding.unknown_range for finding in group.metrics.values())]
    columns = []
    for metric, definition in view.results.definitions.items():
        ranges = [group.metrics[metric].unknown_range if metric in group.metrics else None for group in groups]
        if any(ranges):
            best = [Cell(figure(ends.best, definition.unit) if ends else "") for ends in ranges]
            worst = [Cell(figure(ends.worst, definition.unit) if ends else "") for ends in ranges]
            columns += [Column(f"{metric} at best", best), Column(f"{metric} at worst", worst)]
    if columns:
        yield Heading(3, f"Had the {counted(facet.unknown_rows, 'row')} of unknown {facet.name} been on either side")
        yield Table(facet.name, [group.name for group in groups], columns)
