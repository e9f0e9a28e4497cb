"""What was read and what counted as positive, as data and in words."""

from collections.abc import Iterator, Mapping

from biascheck.analysis.facets import Analysis
from biascheck.columns.roles import OUTCOMES, Columns
from biascheck.display import counted, plain_number
from biascheck.messages import listing
from biascheck.notes.amounts import missing_amounts
from biascheck.notes.ids import count_ids, whose_rows
from biascheck.plan import Plan
from biascheck.results import Inputs, Outcome
from biascheck.settings.values import Threshold
from biascheck.tallies.scan import Tally


def describe(tally: Tally, plan: Plan, whole: Analysis, source: str) -> Inputs:
    columns, config = plan.columns, plan.presentation.config
    outcomes = {role: _outcome(tally, role) for role in OUTCOMES}
    lines = [
        ("Data", f"{source}: {_rows(tally)}"),
        ("Config", str(config or "")),
        ("Task", _task(tally)),
        *_outcome_lines(columns, outcomes),
        *_other_lines(tally, plan),
        *_control_lines(columns, whole),
    ]
    return Inputs(
        source=source,
        label=outcomes["label"],
        prediction=outcomes["prediction"],
        versus=outcomes["versus"],
        score=columns.score,
        cutoff=_cutoff(columns, "prediction"),
        adverse=plan.method.adverse,
        definitions="clarify" if columns.as_clarify else "biascheck",
        confidence=plan.method.confidence,
        strata=columns.strata_name if plan.uses_strata else None,
        controls=_controls(columns, whole),
        adjusted=_adjusted(plan),
        by=columns.column("segment"),
        period=columns.by.period if columns.by else None,
        id=columns.id,
        ids=count_ids(tally),
        copies=tally.copies,
        rows_without_count=tally.events["no count"],
        config=str(config) if config else None,
        task=columns.task,
        lines=tuple((heading, text) for heading, text in lines if text),
    )


def _controls(columns: Columns, whole: Analysis) -> tuple[str, ...]:
    """Those that had an effect for some facet."""
    if not columns.controls:
        return ()
    from biascheck.analysis.controls import columns_in_effect

    kept = {column for facet in whole.facets for column in columns_in_effect(facet.comparison)}
    return tuple(column for column in columns.controls if column in kept)


def _adjusted(plan: Plan) -> str | None:
    if "controls" not in plan.method.inputs:
        return None
    return "score" if plan.columns.score and plan.columns.fitted_amount == plan.columns.score else plan.method.decision


def _control_lines(columns: Columns, whole: Analysis) -> Iterator[tuple[str, str]]:
    if columns.controls or columns.proxies:
        from biascheck.notes.controls import control_lines

        yield from control_lines(columns, whole, _controls(columns, whole))


def _outcome(tally: Tally, role: str) -> Outcome | None:
    columns = tally.columns
    if role in columns.amounts:
        return Outcome(columns.amounts[role].column, (), None, missing_amounts(tally, role))
    if role not in columns.keys:
        return None
    values = tally.values.outcomes[role]
    if tally.values.classes:
        return Outcome(values.column, (), None, values.missing_rows)
    if columns.keys[role].cut and not columns.counted_positives:
        rule = columns.label_threshold if role == "label" else columns.threshold
        return Outcome(values.column, (), str(rule), values.missing_rows)
    named = (role != "label" and columns.prediction_positive) or columns.positive or ("1",)
    return Outcome(values.column, tuple(values.named(positive=True)) or named, None, values.missing_rows)


def _task(tally: Tally) -> str:
    """Empty for yes or no, which the lines on the positive values say."""
    if classes := tally.values.classes and tally.values.label_classes:
        return f"multiclass: {len(classes)} classes, {listing(classes)}. None is taken as good"
    return "numeric: the outcomes are amounts" if tally.columns.amounts else ""


def _cutoff(columns: Columns, role: str) -> float | None:
    cut = columns.keys[role].cut if role in columns.keys else None
    return cut.cutoff if isinstance(cut, Threshold) and not columns.counted_positives else None


def _rows(tally: Tally) -> str:
    columns, text = tally.columns, counted(tally.values.rows, "row") + whose_rows(tally)
    if columns.people:
        text += f", counted by {columns.people}"
    alternatives: dict[object, list[str]] = {}
    for condition in columns.filters:
        alternatives.setdefault(condition.family, []).append(str(condition))
    if alternatives:
        text += f", where {', and '.join(map(' or '.join, alternatives.values()))}"
    return text


def _outcome_lines(columns: Columns, outcomes: Mapping[str, Outcome | None]) -> Iterator[tuple[str, str]]:
    for role, outcome in outcomes.items():
        if outcome and columns.task != "binary":
            yield role.capitalize(), outcome.column
        elif outcome and columns.counted_positives:
            yield role.capitalize(), f"{outcome.column}, the number who are positive out of {columns.people}"
        elif outcome:
            rule, cut = outcome.threshold or listing(outcome.positive).replace("', '", "' or '"), columns.keys[role].cut
            if isinstance(cut, Threshold) and cut.position:
                rule += f", which is {cut.operator}{plain_number(cut.cutoff or 0)}"
            yield role.capitalize(), f"{outcome.column}, positive when {rule}"
        elif role != "versus":
            yield role.capitalize(), "none"
    if columns.score and not columns.threshold:
        yield "Score", columns.score


def _other_lines(tally: Tally, plan: Plan) -> Iterator[tuple[str, str]]:
    columns = plan.columns
    heading = "More" if columns.amounts else "Positive"
    if plan.method.adverse:
        yield heading, "taken as adverse: it harms the person"
    elif not plan.method.is_over_classes:
        yield heading, "taken as good for the person (if it harms them, use --adverse)"
    yield "Population", "whole: rules are judged on their values alone" if plan.method.is_whole_population else ""
    yield "Weight", columns.weight or ""
    yield "Strata", (plan.uses_strata and columns.strata_name) or ""
    yield "Features", ", ".join(columns.features)
    yield "Segments", f"{len(tally.values.segments.names):,}, by {columns.by}" if columns.by else ""
    yield "Definitions", "SageMaker Clarify's" if columns.as_clarify else ""
