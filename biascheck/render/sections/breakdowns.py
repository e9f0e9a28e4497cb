"""A facet's groups within each segment and within each stratum."""

from collections.abc import Iterator

from biascheck.display import counted
from biascheck.render.blanks import stratum_rate_text
from biascheck.render.blocks import Block, Cell, Column, Paragraph, Table
from biascheck.render.choosing import SegmentChoice, groups_with_strata, strata_to_show
from biascheck.render.sections.many_groups import rates_table
from biascheck.render.sections.section import Section, View
from biascheck.results import Facet

MOST_ON_SCREEN = 12
MOST = 60


def _most(view: View) -> int:
    return MOST if view.has_room else MOST_ON_SCREEN


def segments(view: View, facet_index: int) -> Iterator[Section]:
    results = view.results
    if results.segments and view.main_metrics:
        yield Section(
            kind="trends",
            title=f"{results.facets[facet_index].name} by {results.inputs.by}",
            blocks=_segment_blocks(view, facet_index),
            facet_index=facet_index,
            is_subsection=True,
        )


def _segment_blocks(view: View, facet_index: int) -> Iterator[Block]:
    results = view.results
    facet = results.facets[facet_index]
    choice = SegmentChoice(results, facet_index=facet_index, most=_most(view))
    names = choice.group_names(most=max(2 * _most(view) // len(choice.segments), 2))
    if len(choice.segments) < len(results.segments) or len(names) < len(facet.names):
        yield Paragraph(
            f"{len(choice.segments)} of {counted(len(results.segments), 'segment')} and {len(names)} of "
            f"{counted(len(facet.names), 'group')}, with the worst among them. The JSON and CSV reports have all.",
            is_minor=True,
        )
    rows = [
        (f"{name}, {segment.name}", segment.facets[facet_index].group(name))
        for name in names
        for segment in choice.segments
        if name in segment.facets[facet_index].names
    ]
    yield rates_table("", [name for name, _ in rows], [group for _, group in rows], view.main_metrics, view)


def strata(view: View, facet_index: int) -> Iterator[Section]:
    results = view.results
    if results.inputs.strata and results.inputs.task == "binary":
        yield Section(
            kind="strata",
            title=f"Does the gap hold within each {results.inputs.strata}?",
            blocks=_stratum_blocks(results.facets[facet_index], view),
            facet_index=facet_index,
            is_subsection=True,
        )


def _stratum_blocks(facet: Facet, view: View) -> Iterator[Block]:
    results, most = view.results, _most(view)
    rows = [(group.name, stratum) for group in groups_with_strata(results, facet, most) for stratum in group.strata]
    if not rows:
        return
    if len(rows) > most:
        yield Paragraph(
            f"Of {len(rows):,}, these {most} have the clearest gaps or the most rows. The JSON report has all.",
            is_minor=True,
        )
        rows = [rows[position] for position in strata_to_show([stratum for _, stratum in rows], most)]

    def rate_cell(rate: float, people: int) -> Cell:
        return Cell(stratum_rate_text(rate), aside=f"of {people:,}")

    columns = [
        Column("The group", [rate_cell(stratum.rate, stratum.rows) for _, stratum in rows]),
        Column("Its reference", [rate_cell(stratum.reference_rate, stratum.reference_rows) for _, stratum in rows]),
    ]
    counted_as = results.words.positive if results.inputs.prediction else "with a positive label"
    yield Table(f"Share {counted_as}", [f"{name} in {stratum.name}" for name, stratum in rows], columns)
