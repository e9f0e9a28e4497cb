"""A facet of any number of groups: the main rates with bars, and a matrix of all metrics."""

import math
from collections.abc import Iterator, Sequence

from biascheck.render.blocks import Block, Cell, Column, Table
from biascheck.render.sections.cells import BEFORE, before_cell, cell, reasons, shows_before
from biascheck.render.sections.section import View
from biascheck.results import Definition, Facet, Group


def rates_table(
    corner: str, names: Sequence[str], groups: Sequence[Group], definitions: Sequence[Definition], view: View
) -> Table:
    sizes = Column(view.results.words.people.capitalize(), [Cell(f"{group.rows:,}") for group in groups])
    return Table(corner, names, [sizes, *(_column(definition, groups, view) for definition in definitions)])


def _column(definition: Definition, groups: Sequence[Group], view: View) -> Column:
    findings = [group.metrics[definition.id] for group in groups]
    cells = [_cell(group, definition, view) for group in groups]
    largest = max((finding.value for finding in findings if math.isfinite(finding.value)), default=0)
    if definition.unit == "share" and definition.parity is None and largest > 0:
        cells = [
            plain._replace(bar=finding.value / largest) if math.isfinite(finding.value) else plain
            for plain, finding in zip(cells, findings, strict=True)
        ]
    return Column(definition.plain_name, cells)


def _cell(group: Group, definition: Definition, view: View) -> Cell:
    if _is_against_itself(group, definition):
        return Cell("-")
    return cell(group.metrics[definition.id], definition, view)


def _is_against_itself(group: Group, definition: Definition) -> bool:
    return group.is_reference and definition.parity is not None and not definition.is_to_best_group


def matrix(facet: Facet, groups: Sequence[Group], view: View) -> Iterator[Block]:
    definitions = view.definitions_of(groups[0].metrics)
    names: list[str] = []
    rows: list[list[Cell]] = []
    for definition in definitions:
        findings = [group.metrics[definition.id] for group in groups]
        has_before = shows_before(findings[0], definition, view)
        if definition in view.main_rates and view.has_pair and not (has_before or view.has_room):
            # The table above has these values, and the pair's lines have the id.
            continue
        names.append(definition.id if view.medium == "terminal" else f"{definition.plain_name} ({definition.id})")
        rows.append([_cell(group, definition, view) for group in groups])
        if has_before:
            names.append(BEFORE)
            rows.append([before_cell(finding, definition) for finding in findings])
    if rows:
        columns = [Column(group.name, [row[index] for row in rows]) for index, group in enumerate(groups)]
        yield Table(facet.name, names, columns)
        yield reasons((group.metrics for group in groups if not group.is_reference), definitions, view)
