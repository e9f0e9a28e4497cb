"""A facet of two groups, with one line for each metric. The second group's gaps would only mirror the first's."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from biascheck.display import same
from biascheck.render.blocks import Block, Cell, Column, Table, word_column
from biascheck.render.marks import mark_of
from biascheck.render.sections.cells import BEFORE, CHANCE, before_cell, cell, reasons, shows_before, size_only
from biascheck.render.sections.section import View
from biascheck.results import Definition, Facet, Finding, Group

# In a terminal, a longer name would take each line onto a second one.
LONGEST_NAME_BESIDE_RATES = 8
LONGEST_NAME_BESIDE_GAPS = 20
STAND_INS = ("the 1st", "the 2nd")


class Pair(NamedTuple):
    group: Group
    reference: Group


class Line(NamedTuple):
    name: str
    metric: str
    cells: Sequence[Cell]
    words: str


def pair_of(facet: Facet) -> Pair:
    """The worse-off group comes first, unless it is the reference."""
    first, second = (facet.groups[position] for position in facet.worst_first)
    return Pair(second, first) if first.is_reference else Pair(first, second)


def has_value_for_each(definition: Definition) -> bool:
    """A rate is each group's own. So is a ratio to the best-off group, which may be either."""
    return definition.parity is None or definition.is_to_best_group


def comparison(pair: Pair, view: View) -> str:
    first, second = (group.name for group in pair)
    if _short_names(pair, view, LONGEST_NAME_BESIDE_RATES) == STAND_INS:
        return f"{first} ({STAND_INS[0]}) against {second} ({STAND_INS[1]})"
    return f"{first} against {second}"


def rates(pair: Pair, view: View) -> Iterator[Block]:
    definitions = [
        definition for definition in view.definitions_of(pair.group.metrics) if has_value_for_each(definition)
    ]
    sizes = Line(view.results.words.people.capitalize(), "", [Cell(f"{group.rows:,}") for group in pair], "")
    names = _short_names(pair, view, LONGEST_NAME_BESIDE_RATES)
    lines = [line for definition in definitions for line in _lines(definition, pair, names, view)]
    headers = names if names == STAND_INS else [group.name for group in pair]
    yield _table("", headers, [sizes, *lines])


def gaps(pair: Pair, view: View) -> Iterator[Block]:
    all_definitions = view.definitions_of(pair.group.metrics)
    definitions = [definition for definition in all_definitions if not has_value_for_each(definition)]
    names = _short_names(pair, view, LONGEST_NAME_BESIDE_GAPS)
    if lines := [line for definition in definitions for line in _lines(definition, [pair.group], names, view)]:
        yield _table(f"Gaps for {names[0]}", ["Value"], lines)
    of_each_group = [definition for definition in all_definitions if has_value_for_each(definition)]
    explained = {definition.id: pair.reference.metrics[definition.id] for definition in of_each_group}
    yield reasons([pair.group.metrics, {**pair.group.metrics, **explained}], all_definitions, view)


def _short_names(pair: Pair, view: View, longest: int) -> tuple[str, str]:
    first, second = (group.name if group.name[:1].isalpha() else f"group {group.name}" for group in pair)
    if view.medium == "terminal" and max(cell_len(first), cell_len(second)) > longest:
        return STAND_INS
    return first, second


def _lines(definition: Definition, groups: Sequence[Group], names: tuple[str, str], view: View) -> Iterator[Line]:
    findings = [group.metrics[definition.id] for group in groups]
    words = _words(findings[0], definition, names)
    if definition.is_to_best_group and findings[1].favours:
        # The best-off group is at parity, so only the other one's ratio shows the gap.
        words = _words(findings[1], definition, names=(names[1], names[0]))
    if definition.parity is None and same(findings[0].value, findings[1].value):
        words = "no gap"
    yield Line(definition.plain_name, definition.id, [cell(finding, definition, view) for finding in findings], words)
    if shows_before(findings[0], definition, view):
        yield Line(BEFORE, "", [before_cell(finding, definition) for finding in findings], "")


def _words(finding: Finding, definition: Definition, names: tuple[str, str]) -> str:
    """Whom the value favours or, where that depends on what errors cost, which side is higher."""
    if math.isnan(finding.value):
        return ""
    name_of = dict(zip(("group", "reference"), names, strict=True))
    doubt = CHANCE if mark_of(finding) == "chance" else ""
    if finding.favours:
        return f"favours {name_of[finding.favours]}{doubt}"
    if definition.parity is not None and same(finding.value, definition.parity):
        return "not behind" if finding.higher else "no gap"
    if finding.higher and has_value_for_each(definition):
        return f"higher for {name_of[finding.higher]}{doubt}"
    if finding.higher and definition.compared:
        return f"{definition.compared} higher for {name_of[finding.higher]}{doubt}"
    return "" if definition.parity is None else size_only(definition.parity)


def _table(corner: str, headers: Sequence[str], lines: Sequence[Line]) -> Table:
    values = [Column(header, [line.cells[index] for line in lines]) for index, header in enumerate(headers)]
    metrics = word_column("", [line.metric for line in lines])
    words = word_column("", [line.words for line in lines])
    return Table(corner, [line.name for line in lines], [metrics, *values, words])
