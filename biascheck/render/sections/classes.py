"""Each class against the others. Where room is short, only the classes that stand out."""

from collections.abc import Iterator, Sequence

from biascheck.display import counted
from biascheck.render.blocks import Block, Heading, Paragraph
from biascheck.render.choosing import groups_to_show
from biascheck.render.sections import every_value
from biascheck.render.sections.many_groups import rates_table
from biascheck.render.sections.section import Importance, Section, View
from biascheck.results import Definition, Group, Segment

MOST_ROWS_ON_SCREEN, MOST_ROWS = 12, 120
MOST_GROUPS_ON_SCREEN, MOST_GROUPS = 4, 12
MOST_CLASSES_IN_FULL = 12
MOST_METRICS = 4


def classes(view: View, facet_index: int) -> Iterator[Section]:
    results = view.results
    if results.classes and results.classes[0].facets[facet_index].groups[0].metrics:
        yield Section(
            kind="classes",
            title=f"Each class against the others, by {results.facets[facet_index].name}",
            blocks=_blocks(view, facet_index),
            importance=Importance.EVIDENCE,
            facet_index=facet_index,
            is_subsection=True,
        )


def _blocks(view: View, facet_index: int) -> Iterator[Block]:
    results = view.results
    most_groups, most_rows = (MOST_GROUPS, MOST_ROWS) if view.has_room else (MOST_GROUPS_ON_SCREEN, MOST_ROWS_ON_SCREEN)
    groups = {one.name: groups_to_show(results, one.facets[facet_index], most_groups) for one in results.classes}
    any_groups = groups[results.classes[0].name]
    room = most_rows // len(any_groups)
    shown = list(results.classes)
    if len(shown) > room:
        shown = sorted(shown, key=lambda one: _standing(one, view, facet_index), reverse=True)[:room]
    definitions = _main_metrics(any_groups[0], view)
    rows = [(f"{one.name}: {group.name}", group) for one in shown for group in groups[one.name]]
    yield rates_table("", [name for name, _ in rows], [group for _, group in rows], definitions, view)
    all_groups = len(results.facets[facet_index].names)
    if len(shown) < len(results.classes) or len(any_groups) < all_groups:
        yield Paragraph(
            f"{len(shown)} of {counted(len(results.classes), 'class', 'classes')} and {len(any_groups)} of "
            f"{counted(all_groups, 'group')}, with those that stand out first. The JSON and CSV reports have all.",
            is_minor=True,
        )
    if view.is_full:
        for one in shown[:MOST_CLASSES_IN_FULL]:
            yield from _in_full(one, groups[one.name], view)


def _main_metrics(group: Group, view: View) -> list[Definition]:
    results = view.results
    ruled = {check.metric for check in results.gate.checks} if results.gate and view.has_room else set()
    definitions = view.definitions_of(group.metrics)
    main = [definition for definition in definitions if definition.is_main or definition.id in ruled]
    return main or definitions[:MOST_METRICS]


def _standing(of_class: Segment, view: View, facet_index: int) -> tuple[bool, bool, float]:
    """Whether it fails a rule, whether it is among the main gaps, and how clearly some group is worse off in it."""
    results, facet = view.results, of_class.facets[facet_index]
    subject = of_class.name, facet.name
    checks = results.gate.checks if results.gate else ()
    fails = any(check.verdict == "fail" and (check.class_name, check.facet) == subject for check in checks)
    is_highlighted = any((gap.class_name, gap.facet) == subject for gap in results.summary.highlights)
    return fails, is_highlighted, max(facet.harms)


def _in_full(of_class: Segment, groups: Sequence[Group], view: View) -> Iterator[Block]:
    names, findings = [group.name for group in groups], [group.metrics for group in groups]
    for block in every_value.by_question("", names, findings, view):
        yield block._replace(text=f"Class {of_class.name}: {block.text}") if isinstance(block, Heading) else block
