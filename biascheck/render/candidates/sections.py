"""What a comparison shows people, and in which order. The terminal, Markdown and HTML all draw it."""

import math
from collections.abc import Iterator, Sequence

from biascheck.display import Unit, counted, figure, level_text, signed, span
from biascheck.render.blanks import HIDDEN_WORD
from biascheck.render.blocks import Block, Cell, Column, Item, Items, Paragraph, Table, bullets, word_column
from biascheck.render.sections.section import Importance, Medium, Place, Section
from biascheck.results import Change
from biascheck.results.candidate_wording import gap_noun, harms_text, standing
from biascheck.results.candidates import Candidate, ComparisonResults
from biascheck.results.voice import capitalised

# Of a sweep, a short table has the cut-offs nearest in selection rate to the model in use, and a few across the range.
NEAREST_CUTOFFS, SPREAD_CUTOFFS = 4, 5
MOST_HARMS_IN_A_LINE = 3
CLEAR, FRONTIER, MATCHING = "*", "+", "="
QUALITY_TITLES = {"accuracy": "Accuracy", "mae": "Mean abs. error"}


def sections(results: ComparisonResults, medium: Medium) -> Iterator[Section]:
    conclusion = [Paragraph(results.conclusion)]
    yield Section("answer", "Conclusion", conclusion, place=Place.ANSWER, importance=Importance.ESSENTIAL)
    if results.detail == "brief" and medium != "html":
        return
    is_full = results.detail == "full"
    shown = results.candidates if is_full else _short_list(results)
    facts = Items([Item(heading, text) for heading, text in (*results.lines, *results.about.items())])
    inputs = Section("audited", "What was compared", [facts], place=Place.INPUTS, importance=Importance.FINDING)
    if medium == "terminal":
        yield inputs
    table = _table_blocks(results, shown, with_intervals=is_full or medium != "terminal")
    # A pull request's reader should not have to unfold the one table.
    place = Place.TABLES if medium == "terminal" else Place.INPUTS
    yield Section("candidates", "Candidates", list(table), place=place, importance=Importance.EVIDENCE)
    if harmful := [one for one in shown if one.worse_off and (is_full or not one.is_swept or _is_near(results, one))]:
        most = max(len(one.worse_off) for one in harmful) if is_full or medium == "html" else MOST_HARMS_IN_A_LINE
        lines = bullets([f"{one.name}: {harms_text(one.worse_off, most)}." for one in harmful])
        yield Section("harms", "Who is clearly worse off", [lines], place=place, importance=Importance.FINDING)
    if medium == "html" and len(shown) < len(results.candidates):
        swept = [candidate for candidate in results.candidates if candidate.is_swept]
        yield Section("cutoffs", "Every cut-off", [_table(results, swept, with_intervals=True)])
    if results.notes:
        yield Section("notes", "Notes", [bullets(results.notes)], place=place, importance=Importance.FINDING)
    if medium != "terminal":
        yield inputs


def _is_near(results: ComparisonResults, candidate: Candidate) -> bool:
    """A stricter cut-off leaves every group worse off, which is worth saying only of one that might be chosen."""
    return candidate.is_matching or candidate.name == results.best


def _short_list(results: ComparisonResults) -> list[Candidate]:
    swept = [candidate for candidate in results.candidates if candidate.is_swept]
    by_nearness = sorted(swept, key=lambda one: abs(one.selection_rate - results.in_use.selection_rate))
    step = len(swept) // SPREAD_CUTOFFS or 1
    kept = {candidate.name for candidate in (*by_nearness[:NEAREST_CUTOFFS], *swept[step // 2 :: step])}
    return [one for one in results.candidates if not one.is_swept or one.name in kept or _is_near(results, one)]


def _table_blocks(results: ComparisonResults, shown: Sequence[Candidate], with_intervals: bool) -> Iterator[Block]:
    yield _table(results, shown, with_intervals)
    in_what = "both accuracy and the gap" if results.quality else "the gap"
    legend = [
        f"On {counted(results.rows, 'row')} that all candidates predict.",
        f"{CLEAR} A clear change from the model in use.",
    ]
    if any(candidate.on_frontier for candidate in shown):
        legend.append(f"{FRONTIER} On the frontier: no other is better in {in_what}.")
    if any(candidate.is_matching for candidate in shown):
        legend.append(f"{MATCHING} Selects about as many as the model in use.")
    if with_intervals:
        legend.append(f"Intervals are {level_text(results.confidence)}.")
    if left_out := len(results.candidates) - len(shown):
        legend.append(f"The full comparison has {counted(left_out, 'more cut-off')}.")
    yield Paragraph(" ".join(legend), is_minor=True)


def _table(results: ComparisonResults, shown: Sequence[Candidate], with_intervals: bool) -> Table:
    columns = []
    if not math.isnan(results.in_use.selection_rate):
        rates = [Cell(figure(one.selection_rate, "share"), MATCHING * one.is_matching) for one in shown]
        columns.append(Column(capitalised(results.words.positive), rates))
    if quality := results.quality:
        unit: Unit = "share" if quality == "accuracy" else "amount"
        levels = [Cell(figure(getattr(one, quality), unit)) for one in shown]
        changes = [_change_cell(one.changes.get(quality), unit, with_intervals) for one in shown]
        columns += [Column(QUALITY_TITLES[quality], levels), Column("Change", changes)]
    has_facets = len({one.worst.facet for one in results.candidates if one.worst}) > 1
    columns += [
        Column(f"Worst {gap_noun(results)}", [_worst_cell(results, one, with_intervals) for one in shown]),
        word_column("Worst group", [_worst_name(one, has_facets) for one in shown]),
        Column("Standing", [_standing_cell(results, one) for one in shown], holds_words=True),
    ]
    return Table("Candidate", [one.name + f" {FRONTIER}" * one.on_frontier for one in shown], columns)


def _change_cell(change: Change | None, unit: Unit, with_interval: bool) -> Cell:
    """That of a share is in percentage points."""
    if change is None or math.isnan(change.value):
        return Cell("")
    text = signed(change.value, unit).removesuffix(" points")
    interval = f"({span(change.interval, unit)})" if with_interval and change.interval else ""
    return Cell(text, CLEAR * change.significant, interval.replace("%", ""))


def _worst_cell(results: ComparisonResults, candidate: Candidate, with_interval: bool) -> Cell:
    worst, unit = candidate.worst, results.gaps[0].unit
    if worst is None:
        return Cell(HIDDEN_WORD if candidate.is_hidden else "undefined")
    is_clear = bool(candidate.gain and candidate.gain.significant)
    interval = f"({span(worst.interval, unit)})" if with_interval and worst.interval else ""
    return Cell(figure(worst.value, unit), CLEAR * is_clear, interval)


def _worst_name(candidate: Candidate, with_facet: bool) -> str:
    worst = candidate.worst
    if worst is None or not worst.distance:
        return ""
    return f"{worst.group} ({worst.facet})" if with_facet else worst.group


def _standing_cell(results: ComparisonResults, candidate: Candidate) -> Cell:
    return Cell(standing(results, candidate), tone="pass" if candidate.name == results.best else None)
