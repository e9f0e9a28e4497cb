"""A summary to publish, with the tables that New York City's rule on hiring tools lists (6 RCNY 5-301 and 5-303)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from biascheck.display import counted, digits_apart, figure, plain_number
from biascheck.errors import InputError
from biascheck.render.blanks import HIDDEN_WORD, is_hidden
from biascheck.render.blocks import Block, Cell, Column, Item, Items, Paragraph, Table, bullets
from biascheck.render.sections.section import Importance, Place, Section
from biascheck.results import Facet, Group, Outcome, Results
from biascheck.spelling import says_unknown

# The rule defines this very ratio, so no other metric could stand in for it.
IMPACT_RATIO = "impact_ratio"
FOUR_FIFTHS = 0.8
# The rule lets an auditor leave a category out of the ratios if it has less than this share of the data.
EXCLUDABLE_SHARE = 0.02
MEDIAN_HEADERS = {">median": "Above the median", ">=median": "At or above the median"}


class Headers(NamedTuple):
    number: str
    rate: str


def hiring_sections(results: Results) -> Iterator[Section]:
    outcome = _checked_outcome(results)
    median_header = None if results.inputs.adverse else MEDIAN_HEADERS.get((outcome.threshold or "").replace(" ", ""))
    headers = Headers(median_header, "Scoring rate") if median_header else Headers("Selected", "Selection rate")
    yield Section(
        kind="statements",
        title="About this audit",
        blocks=[_statements(results, outcome, headers)],
        place=Place.INPUTS,
        importance=Importance.ESSENTIAL,
    )
    for scope_number, scope in enumerate(results.scopes()):
        within = "" if scope.name is None else f", where {results.inputs.by} is {scope.name}"
        for facet_index, facet in enumerate(scope.facets):
            yield Section(
                kind=f"categories-{scope_number}",
                title=f"By {' and '.join(facet.columns)}{within}",
                blocks=_facet_blocks(facet, headers, results),
                place=Place.ANSWER,
                importance=Importance.FINDING if scope.name is None else Importance.DETAIL,
                facet_index=facet_index,
            )
    yield Section(
        kind="method",
        title="How to read the tables",
        blocks=[bullets(list(_method(results, headers)))],
        place=Place.ANSWER,
        importance=Importance.ESSENTIAL,
    )


def _checked_outcome(results: Results) -> Outcome:
    outcome = results.inputs.prediction or results.inputs.label
    if outcome is None or (results.inputs.score and not results.inputs.prediction):
        raise InputError(
            "--layout hiring needs the tool's decisions. Add --prediction COL or, for a tool that scores, "
            '--score COL --threshold ">median".'
        )
    if IMPACT_RATIO not in results.definitions:
        raise InputError(f"--layout hiring needs the metric {IMPACT_RATIO}. Add it to --metrics.")
    if results.settings.get("weight"):
        raise InputError("--layout hiring counts people, so its rates cannot be weighted. Leave out --weight.")
    return outcome


def _statements(results: Results, outcome: Outcome, headers: Headers) -> Items:
    values = outcome.threshold or " or ".join(outcome.positive)
    rule = f"{outcome.column} is {'not ' if results.inputs.adverse else ''}{values}"
    if out_of := results.settings.get("out-of"):
        rule = f"{out_of} less {outcome.column}" if results.inputs.adverse else f"{outcome.column}, out of {out_of}"
    if headers.number in MEDIAN_HEADERS.values() and results.inputs.cutoff is not None:
        rule = f"the median {outcome.column} of everyone assessed is {plain_number(results.inputs.cutoff)}"
    data_line = results.inputs.lines[0]
    return Items([Item(heading, text) for heading, text in (*results.about.items(), data_line, (headers.number, rule))])


def _facet_blocks(facet: Facet, headers: Headers, results: Results) -> Iterator[Block]:
    groups = list(facet.groups)
    rows = [_row(group, results) for group in groups]
    titles = (f"{results.words.people.capitalize()} assessed", headers.number, headers.rate, "Impact ratio")
    columns = [Column(title, [Cell(row[index]) for row in rows]) for index, title in enumerate(titles)]
    yield Table("Category", facet.names, columns)
    yield Paragraph(" ".join(_left_out(facet, groups, results)), is_minor=True)


def _assessed(group: Group) -> int:
    return group.decisions.rows if group.decisions else group.rows


def _row(group: Group, results: Results) -> tuple[str, str, str, str]:
    decisions, ratio = group.decisions, group.metrics[IMPACT_RATIO]
    if decisions is None or 0 < decisions.rows < results.hide_under:
        return f"{_assessed(group):,}", HIDDEN_WORD, HIDDEN_WORD, HIDDEN_WORD
    if not decisions.rows:
        return "0", "0", "undefined", "undefined"
    rate = 1 - decisions.rate if results.inputs.adverse else decisions.rate
    if group.small:
        ratio_text = "left out"
    elif is_hidden(ratio):
        ratio_text = HIDDEN_WORD
    else:
        ratio_text = figure(ratio.value, extra=digits_apart(ratio.value, FOUR_FIFTHS))
    return f"{decisions.rows:,}", f"{round(rate * decisions.rows):,}", figure(rate, "share"), ratio_text


def _left_out(facet: Facet, groups: Sequence[Group], results: Results) -> Iterator[str]:
    unknown = facet.unknown_decisions.rows if facet.unknown_decisions else facet.unknown_rows
    columns = " or ".join(facet.columns)
    spelt_out = sum(_assessed(group) for group in groups if any(map(says_unknown, group.name.split(" + "))))
    if spelt_out:
        yield f"Assessed, and in a category above that stands for unknown {columns}: {spelt_out:,}."
    if unknown or not spelt_out:
        yield f"Assessed, but of unknown {columns}, and so not in this table: {unknown:,}."
    if undecided := sum(group.decisions.missing_rows for group in groups if group.decisions):
        yield f"Not counted, because no result was recorded: {counted(undecided, 'row')}."
    everyone = max(sum(map(_assessed, groups)) + unknown, 1)
    shares = {group.name: _assessed(group) / everyone for group in groups if group.small}
    if shares:
        named = "; ".join(f"{name} ({figure(share, 'share')} of those assessed)" for name, share in shares.items())
        minimum = results.settings.get("min-group-size")
        yield f"Left out of the impact ratios, for being under the minimum size of {minimum}: {named}."
    if any(share >= EXCLUDABLE_SHARE for share in shares.values()):
        yield f"The rule allows that only for a category of under {EXCLUDABLE_SHARE:.0%} of the data."
    reasons = {group.metrics[IMPACT_RATIO].reason: None for group in groups if not group.small}
    yield from (f"A ratio is undefined because {reason}." for reason in reasons if reason)


def _method(results: Results, headers: Headers) -> Iterator[str]:
    rate = headers.rate.lower()
    yield f"The {rate} is the number {headers.number.lower()}, divided by the number assessed."
    yield (
        f"The impact ratio is a category's {rate}, divided by the highest rate among the categories that are not "
        "left out. In a small category, a low ratio can be chance."
    )
    has_hidden = any(
        _row(group, results)[-1] == HIDDEN_WORD
        for scope in results.scopes()
        for facet in scope.facets
        for group in facet.groups
    )
    if has_hidden:
        yield (
            f"To protect privacy, results of fewer than {results.hide_under:,} people are hidden, and so are ratios "
            "to them. The rule asks for the rate of every category."
        )
    single_columns = {facet.columns[0] for facet in results.facets if len(facet.columns) == 1}
    if not any(len(facet.columns) > 1 and single_columns.issuperset(facet.columns) for facet in results.facets):
        yield "The rule asks for three tables: by sex, by race/ethnicity, and by both. This page lacks some of them."
    yield (
        "The tables follow New York City's rule on automated employment decision tools (6 RCNY 5-301). They do not "
        "show that a tool or an audit meets the law, which also asks for an independent auditor."
    )
