"""The sections that compare a facet's groups, and the one for all rows together."""

from collections.abc import Iterator

from biascheck.display import counted
from biascheck.render.blocks import Block, Column, Paragraph, Table, word_column
from biascheck.render.choosing import groups_to_show
from biascheck.render.sections import every_value, many_groups, two_groups
from biascheck.render.sections.cells import cell, reasons, size_only
from biascheck.render.sections.section import Importance, Section, View
from biascheck.results import Facet, Group

MOST_GROUPS = 60
MOST_GROUPS_IN_MATRIX = 12
# Where the terminal cannot show every group anyway, it keeps to the very worst.
FEWER_GROUPS = 20
FEWER_GROUPS_IN_MATRIX = 5
WHY_THESE = "that fail a rule or have the most evidence of being treated worse"


def main_rates(view: View, facet_index: int) -> Iterator[Section]:
    facet = view.results.facets[facet_index]
    yield Section(
        kind="facet",
        title=f"By {facet.name}{_comparison(facet, view)}",
        blocks=_main_rate_blocks(facet, view),
        importance=Importance.EVIDENCE,
        facet_index=facet_index,
    )


def _comparison(facet: Facet, view: View) -> str:
    if view.medium == "html":
        return ""
    if view.is_pair(facet):
        return f": {two_groups.comparison(two_groups.pair_of(facet), view)}"
    is_rest = facet.reference == "rest" and "rest" not in facet.names
    return f": {counted(len(facet.names), 'group')}, each against {'the rest' if is_rest else facet.reference}"


def _main_rate_blocks(facet: Facet, view: View) -> Iterator[Block]:
    if view.is_pair(facet):
        yield from two_groups.rates(two_groups.pair_of(facet), view)
        return
    most = MOST_GROUPS if view.has_room or len(facet.names) <= MOST_GROUPS else FEWER_GROUPS
    groups = groups_to_show(view.results, facet, most)
    if len(groups) < len(facet.names):
        yield Paragraph(f"These are the {len(groups)} {WHY_THESE}. The JSON and CSV reports have all.", is_minor=True)
    yield many_groups.rates_table("", [group.name for group in groups], groups, view.main_rates, view)


def all_metrics(view: View, facet_index: int) -> Iterator[Section]:
    blocks = _metric_blocks(view.results.facets[facet_index], view)
    yield Section(kind="metrics", title="", blocks=blocks, facet_index=facet_index, is_subsection=True)


def groups_with_all_metrics(facet: Facet, view: View) -> list[Group]:
    if view.is_full:
        return groups_to_show(view.results, facet, MOST_GROUPS)
    has_room = view.has_room or len(facet.names) <= MOST_GROUPS_IN_MATRIX
    return groups_to_show(view.results, facet, MOST_GROUPS_IN_MATRIX if has_room else FEWER_GROUPS_IN_MATRIX)


def _metric_blocks(facet: Facet, view: View) -> Iterator[Block]:
    groups = groups_with_all_metrics(facet, view)
    if not groups:
        return
    if view.is_full:
        names, findings = [group.name for group in groups], [group.metrics for group in groups]
        yield from every_value.by_question(facet.name, names, findings, view)
        yield from every_value.confusion_counts(facet, groups)
    elif view.is_pair(facet):
        yield from two_groups.gaps(two_groups.pair_of(facet), view)
    else:
        yield from many_groups.matrix(facet, groups, view)
        if len(groups) < len(facet.names):
            yield Paragraph(f"These are the {len(groups)} groups {WHY_THESE}.", is_minor=True)
    if view.has_room:
        yield from every_value.unknown_ranges(facet, groups, view)


def all_rows(view: View) -> Iterator[Section]:
    if view.results.overall:
        yield Section(
            kind="overall", title="All rows together", blocks=_overall_blocks(view), importance=Importance.EVIDENCE
        )


def _overall_blocks(view: View) -> Iterator[Block]:
    overall = view.results.overall
    definitions = view.definitions_of(overall)
    if not view.has_room:
        # Each group's rates are on the screen already.
        definitions = [definition for definition in definitions if definition.parity is not None]
    if not definitions:
        return
    findings = [(overall[definition.id], definition) for definition in definitions]
    meanings = ["" if entry.parity is None else size_only(entry.parity) for entry in definitions]
    columns = [
        word_column("", [definition.id for definition in definitions]),
        Column("", [cell(finding, definition, view) for finding, definition in findings]),
        word_column("", meanings),
    ]
    if view.is_full and any(finding.change for finding, _ in findings):
        columns.append(Column("Change", [every_value.change_cell(*pair) for pair in findings]))
    yield Table("", [definition.plain_name for definition in definitions], columns)
    yield reasons([overall], definitions, view)
