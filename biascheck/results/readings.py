"""Turns one group's entry of a metric's arrays into a finding, with the sentence that says what it means.

A large report runs this a million times, so the usual case takes few calls.
"""

from math import isfinite, isnan

from biascheck.display import counted, figure, same, told_apart
from biascheck.results.findings import FEW_ROWS, Change, Finding, Interval, Party, UnknownRange
from biascheck.results.values import MetricValues, Records
from biascheck.results.voice import EQUAL, HIGHER, LOWER

COULD_BE_CHANCE = ", a gap that could be chance"
DEPENDS_ON_COSTS = "; whom that favours depends on what each error costs"
HIGHER_SIDE: dict[int, Party] = {HIGHER: "group", LOWER: "reference"}
OPPOSITE: dict[Party | None, Party | None] = {"group": "reference", "reference": "group", None: None}


def finding(values: MetricValues, group: int) -> Finding:
    entry = values.figures.item(group)
    value, group_side, reference_side, against, low, high, p_value, people, few_rows, is_neutral = entry
    change = None if values.changes is None else _change(values.changes, group, values.alpha)
    reason = None if isfinite(value) else _reason(values, group, against)
    if isnan(value):
        return Finding(value, f"{values.definition.title} is undefined: {reason}.", reason, change=change)
    reading, direction = _statement(values, group, value, group_side, reference_side, against)
    favours, higher = None, None
    if direction:
        higher = HIGHER_SIDE[direction]
        # A capped metric is at parity however far ahead the group is, and its test says nothing about that lead.
        if value != values.definition.parity:
            favours = None if is_neutral else favoured(values.phrasing.when_higher, direction)
            reading += COULD_BE_CHANCE if p_value >= values.alpha else ""
        if values.phrasing.depends_on_costs:
            reading += DEPENDS_ON_COSTS
    reading += "."
    interval = None if reason else _interval(low, high)
    significant, p_value = p_value < values.alpha, None if isnan(p_value) else p_value
    unknown_range = None if values.unknown_ranges is None else _unknown_range(values.unknown_ranges, group)
    against = values.names.names[against] if against >= 0 and direction is not None else None
    rows = None if isnan(people) else round(people)
    return Finding(
        value,
        reading,
        reason,
        interval,
        p_value,
        significant,
        favours,
        few_rows,
        change,
        unknown_range,
        higher,
        against,
        rows,
    )


def statement(values: MetricValues, group: int) -> str:
    """The reading's facts alone, with no full stop, for a sentence that goes on to say how sure they are."""
    value, group_side, reference_side, against, *_ = values.figures.item(group)
    return _statement(values, group, value, group_side, reference_side, against)[0]


def favoured(when_higher: Party | None, direction: int | None) -> Party | None:
    if not direction:
        return None
    return when_higher if direction == HIGHER else OPPOSITE[when_higher]


def _statement(
    values: MetricValues, group: int, value: float, group_side: float, reference_side: float, against: int
) -> tuple[str, int | None]:
    """With how the group's side compares: None for a group's own value that has nothing to be set against."""
    definition, phrasing, names = values.definition, values.phrasing, values.names
    subject = names.subject(group)
    if definition.parity is None and (isnan(reference_side) or against == group):
        return f"{definition.title} for {subject.text}: {figure(value, definition.unit)}", None
    direction = EQUAL if same(group_side, reference_side) else HIGHER if group_side > reference_side else LOWER
    reference = names.subject(against)
    if definition.is_to_best_group and names.people[against] < FEW_ROWS:
        reference = reference._replace(text=f"{reference.text} (only {counted(names.people[against], 'row')})")
    words = {}
    for name, choice in values.words.items():
        if (text := choice.of(group)) is not None:
            words[name] = text
    claim, figures = words.get("claim", phrasing.claim), words.get("figures", phrasing.figures)
    template = f"{claim}: {figures}"
    words["a"], words["b"] = told_apart(group_side, reference_side, phrasing.side_unit)
    if "{value}" in template:
        words["value"] = figure(value, definition.unit)
    if "{percent}" in template:
        words["percent"] = figure(abs(value - 1), "share")
    if "{a_off}" in template:
        words["a_off"], words["b_off"] = _off(words["a"]), _off(words["b"])
    return names.voices[group].sentence(template, subject, reference, direction, words), direction


def _off(mean_error: str) -> str:
    """A mean error's figure, with its sign in words."""
    if mean_error.startswith("-"):
        return f"{mean_error.removeprefix('-')} too little"
    return "no error" if mean_error == "0" else f"{mean_error} too much"


def _reason(values: MetricValues, group: int, against: int) -> str:
    assert values.reasons
    names = values.names
    return names.voices[group].clause(values.reasons.of(group) or "", names.subject(group), names.subject(against))


def _interval(low: float, high: float) -> Interval | None:
    return None if isnan(low) or isnan(high) else (low, high)


def _change(changes: Records, group: int, alpha: float) -> Change:
    before, value, low, high, p_value = changes.item(group)
    if isfinite(value) and (interval := _interval(low, high)):
        return Change(before, value, interval, p_value, significant=p_value < alpha)
    return Change(before, value, interval=None, p_value=None, significant=False)


def _unknown_range(ranges: Records, group: int) -> UnknownRange | None:
    best, worst, applies = ranges.item(group)
    return UnknownRange(best, worst) if applies else None
