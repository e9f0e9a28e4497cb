"""The rules that `init` proposes: limits, and the guards that stop an accepted gap from growing."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from biascheck.errors import InputError
from biascheck.results import Check, Results
from biascheck.settings import Settings
from biascheck.settings.rules import Rule
from biascheck.settings.usual_limits import usual_limits

RATIO, RATIO_OF_HARMS = "impact_ratio", "adverse_ratio"
# How much farther from parity a metric may move.
TOLERANCE = 0.05
# The gate checks this one against each large group, so it also sees a group fall that is not the worst off.
USUAL_GUARD = Rule(wrapper="worse", metric=RATIO, operator=">", limit=TOLERANCE)
# A model can come to guess for one group, and still select it as often as before.
ACCURACY_GAP = "accuracy_gap"
# With fewer labels than this share, they may follow today's decisions, and would not be those of the next model.
LEAST_SHARE_LABELLED = 0.9
# A group this small may be absent from one sample and present in the next, with no baseline value to compare.
USUAL_MIN_GROUP_SIZE = 10
FLOOR_DECIMALS = 2
# How far a gap in mean errors may grow, as a part of a typical group's mean absolute error.
LEAN = 0.25


def refuse_what_cannot_pass(settings: Settings) -> None:
    if settings.strict:
        raise InputError("A gate from init allows for chance, which --strict forbids. Leave --strict out.")
    if any(waiver.rule is None or waiver.rule.wrapper == "worse" for waiver in settings.waive):
        raise InputError("A waiver must name its rule, and not a worse() rule: those guard the gaps that are waived.")


def is_yes_or_no(settings: Settings) -> bool:
    return settings.task in (None, "binary")


def limits_of(settings: Settings, without_rules: Callable[[], Results]) -> list[Rule]:
    """The user's, or else the usual ones that the data allows. `without_rules` runs an audit that shows which."""
    if given := [rule for rule in settings.fail_if if rule.wrapper != "worse"]:
        return given
    if is_yes_or_no(settings):
        return usual_limits("binary", has_label=True, has_prediction=True, adverse=settings.adverse)
    results = without_rules()
    inputs = results.inputs
    usual = usual_limits(inputs.task, bool(inputs.label), bool(inputs.prediction), settings.adverse)
    # A ratio of amounts needs them never to be negative.
    if possible := [rule for rule in usual if inputs.task != "numeric" or rule.metric in results.definitions]:
        return possible
    raise InputError("No usual rule suits these outcomes. Say what should fail with --fail-if.")


def twins_on_harms(limits: Sequence[Rule], settings: Settings) -> dict[Rule, Rule]:
    """The rules that the gate adds under --adverse, each with the rule that leads to it and whose waivers cover it."""
    return {
        rule._replace(metric=RATIO_OF_HARMS): rule
        for rule in limits
        if settings.adverse and rule.metric.lower() == RATIO and rule.operator.startswith("<")
    }


def guards_for(limits: Sequence[Rule], accepted: Sequence[Check], results: Results, settings: Settings) -> list[Rule]:
    """The user's worse() rules, the usual one, and one for each other metric that has a waiver.

    Amounts and classes have no one usual guard, so there each limit gets its own.
    """
    always = [RATIO] if is_yes_or_no(settings) else [_id_of(limit, results) for limit in limits]
    guards = [rule._replace(metric=_id_of(rule, results)) for rule in settings.fail_if if rule.wrapper == "worse"]
    guarded = {rule.metric for rule in guards if rule.facet is None and rule.group is None}
    waived = dict.fromkeys(check.metric for check in accepted if check.metric != RATIO_OF_HARMS)
    floors: list[Rule] = []
    for metric in dict.fromkeys([*always, *waived]):
        if results.definitions[metric].parity is None:
            floors += _floors([check for check in accepted if check.metric == metric], results)
        elif metric not in guarded:
            guards.append(USUAL_GUARD._replace(metric=metric))
    if not settings.fail_if:
        guards += [*_guard_on_lean(results), *_guard_on_accuracy(results, settings)]
    return [narrowed for guard in guards for narrowed in _where_defined(guard, results)] + floors


def usual_metrics(settings: Settings) -> list[str]:
    """Those that the usual guards compare, for yes/no outcomes. A config that names a label needs one in every run."""
    if not is_yes_or_no(settings):
        return []
    shows_errors = settings.label and (settings.prediction or settings.threshold)
    return [RATIO, ACCURACY_GAP] if shows_errors else [RATIO]


def _guard_on_accuracy(results: Results, settings: Settings) -> Iterator[Rule]:
    label = results.inputs.label
    is_labelled = label and results.rows - label.missing_rows >= LEAST_SHARE_LABELLED * results.rows
    if is_labelled and ACCURACY_GAP in usual_metrics(settings):
        yield USUAL_GUARD._replace(metric=ACCURACY_GAP)


def _guard_on_lean(results: Results) -> Iterator[Rule]:
    """Predictions that can be negative have no ratio, and errors of the same size may still come to lean one way."""
    if "mean_error_gap" in results.definitions and "mean_prediction_ratio" not in results.definitions:
        errors = [group.metrics["mae"].value for group in results.facets[0].groups]
        if usual_error := median(list(filter(math.isfinite, errors)) or [0]):
            yield USUAL_GUARD._replace(metric="mean_error_gap", limit=float(f"{LEAN * usual_error:.2g}"))


def _id_of(rule: Rule, results: Results) -> str:
    if rule.metric in results.definitions:
        return rule.metric
    return next((metric for metric in results.definitions if metric.lower() == rule.metric.lower()), rule.metric)


def _where_defined(guard: Rule, results: Results) -> Iterator[Rule]:
    """A worse() rule never passes for a group without a value, and must not be waived. So it leaves that group out."""
    lacking, defined = set(), []
    for facet in results.facets:
        for group in facet.groups:
            finding = group.metrics.get(guard.metric)
            if group.small or finding is None:
                continue
            if not math.isfinite(finding.value) and not group.is_reference:
                lacking.add(facet.name)
            elif not group.is_reference:
                defined.append((facet.name, group.name))
    if not lacking or guard.group or not defined:
        yield guard
        return
    for facet_name, group_name in defined:
        if guard.facet in (None, facet_name):
            yield guard._replace(facet=facet_name, group=group_name if facet_name in lacking else None)


def _floors(accepted: Sequence[Check], results: Results) -> Iterator[Rule]:
    """A group's own rate has no parity for worse(). Its guard is the rule moved to the far end of its interval."""
    scale = 10**FLOOR_DECIMALS
    for check in accepted:
        # A rule cannot name a segment, nor people whom only the gate's added checks reach.
        if check.interval is None or check.segment is not None or check.added_for:
            continue
        rule, (low, high) = Rule.parse(check.rule), check.interval
        if rule.operator.startswith("<"):
            limit = min(math.floor(low * scale) / scale, round(rule.limit - 1 / scale, FLOOR_DECIMALS))
        else:
            limit = max(math.ceil(high * scale) / scale, round(rule.limit + 1 / scale, FLOOR_DECIMALS))
        lowest, highest = results.definitions[check.metric].range
        if lowest < limit < highest:
            yield rule._replace(limit=limit, facet=check.facet, group=check.group)
