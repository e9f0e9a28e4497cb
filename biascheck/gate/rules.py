"""Refuses, before any counting, a rule that cannot work."""

from collections.abc import Collection, Sequence

from biascheck.display import plain_number, range_text
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.metrics import choose, lookup
from biascheck.metrics.metric import Metric
from biascheck.settings import Settings
from biascheck.settings.rules import Rule
from biascheck.settings.values import COMPARE
from biascheck.spelling import name_key


def with_catalogue_id(rule: Rule) -> Rule:
    return rule._replace(metric=lookup(rule.metric).id)


def rule_on_harms(rule: Rule) -> Rule | None:
    """The twin of a rule on the impact ratio. Flagging 20% against 1% is an impact ratio of 0.81."""
    is_lower_limit = rule.wrapper == "worse" or rule.operator.startswith("<")
    twin = lookup(rule.metric).twin_for_harms
    return rule._replace(metric=twin.id) if twin and is_lower_limit else None


def fits(wanted: str | None, name: str | None) -> bool:
    """A rule or a waiver that names no facet, group or segment fits them all."""
    return wanted is None or (name is not None and name_key(wanted) == name_key(name))


def checked_rules(
    settings: Settings, facets: Collection[str], inputs: frozenset[str], is_final: bool = True
) -> list[Rule]:
    rules = list(dict.fromkeys(map(with_catalogue_id, settings.fail_if)))
    waived = [waiver.rule for waiver in settings.waive if waiver.rule]
    for rule in waived:
        lookup(rule.metric)
    for facet in [rule.facet for rule in rules] + [waiver.facet for waiver in settings.waive]:
        if facet is not None and name_key(facet) not in map(name_key, facets):
            raise InputError(
                f"A rule or waiver names {quoted(facet)}, which is not a facet.{suggestion(facet, facets)} "
                f"The facets are {listing(facets)}."
            )
    for rule in rules:
        (metric,) = choose([rule.metric], inputs)
        metric = metric.given(inputs if is_final else frozenset())
        if problem := _problem(rule, metric, settings) or _misses_the_harmed(rule, metric, rules, settings.adverse):
            raise InputError(f"The rule {quoted(str(rule))} cannot work: {problem}")
    return rules


def refuse_labels_for_a_model(rules: Sequence[Rule], score: str | None, overlooked: str | None) -> None:
    """For an audit without predictions, where a rule on decisions would check the labels."""
    # The adjusted metrics take a bare score for their outcome.
    on_labels = {"decision"} if score else {"decision", "controls"}
    rule = next((rule for rule in rules if on_labels.intersection(lookup(rule.metric).needs)), None)
    if rule is None:
        return
    start, end = f"The rule {quoted(str(rule))} would check the labels", "To check the labels, add --no-prediction."
    if score:
        raise InputError(f"{start}, as the score has no threshold. To check the model, add --threshold. {end}")
    if overlooked:
        column = quoted(overlooked)
        raise InputError(
            f"{start}, but {column} looks like a model's output. To check the model, add --prediction {column}, or "
            f"--score {column} with --threshold. {end}"
        )


def backwards(rule: Rule) -> str | None:
    """People often write what they want to hold, where a rule says when to fail."""
    parity = lookup(rule.metric).parity
    if parity is None or not COMPARE[rule.operator](0 if rule.wrapper else parity, rule.limit):
        return None
    return f"Warning: even equal groups breach '{rule}'. A rule says when to fail; did you mean '{turned(rule)}'?"


def turned(rule: Rule) -> Rule:
    return rule._replace(operator="<" if rule.operator[0] == ">" else ">")


def _problem(rule: Rule, metric: Metric, settings: Settings) -> str | None:
    low, high = metric.range
    if rule.wrapper and metric.parity is None and (rule.wrapper == "worse" or low >= 0):
        return f'{metric.id} is a group\'s own value, with no parity. Use a gap or a ratio, or "{metric.id}<...".'
    if rule.wrapper == "abs" and metric.is_ratio:
        return f'a ratio\'s parity is 1. Use two rules, such as "{metric.id}<0.8" and "{metric.id}>1.25".'
    if rule.wrapper == "worse":
        if rule.operator.startswith("<"):
            return "worse() grows as things get worse, so it takes > or >=."
        if not settings.baseline and not metric.uses_prediction:
            return f"{metric.id} does not use the prediction, so --versus cannot change it. Use --baseline."
    if metric.is_overall and (rule.facet or rule.group):
        return f"{metric.id} has no facet."
    if rule.wrapper:
        low, high = 0, metric.farthest_from_parity
    can_fire = any(COMPARE[rule.operator](end, rule.limit) for end in (low, high))
    if not (can_fire and low <= rule.limit <= high):
        return f"the value runs from {range_text((low, high))}, so that limit decides nothing. Write 10% as 0.1."
    return None


def _misses_the_harmed(rule: Rule, metric: Metric, rules: list[Rule], adverse: bool) -> str | None:
    if not (adverse and metric.compares_positives and metric.is_ratio and rule.operator[0] == "<"):
        return None
    if any(other.metric == rule.metric and other.operator[0] == ">" and not other.wrapper for other in rules):
        return None
    upper = plain_number(round(1 / rule.limit, 3)) if 0 < rule.limit < 1 else "1.25"
    other_way = "" if metric.side_unit == "amount" else ', or use "impact_ratio<0.8"'
    return f'with --adverse, the harmed group is the one above 1. Add "{rule.metric}>{upper}"{other_way}.'
