"""The one thing to do next. Its words suit a reader with no command line; its options, added to the command, do it."""

from collections.abc import Iterator
from typing import NamedTuple

from biascheck.messages import command_line, quoted
from biascheck.metrics import lookup
from biascheck.notes.groups import suggested_bins
from biascheck.notes.inversion import options_to_turn
from biascheck.plan import Plan
from biascheck.settings.usual_limits import usual_limits
from biascheck.settings.vocabulary import is_usual_control
from biascheck.spelling import canonical, tidy
from biascheck.summary.harm_words import word_for_a_harm
from biascheck.summary.naming import in_words
from biascheck.summary.situation import Situation
from biascheck.summary.unseen import is_too_fine
from biascheck.tallies.scan import Tally

USUAL_CUTOFF = "0.5"


class Step(NamedTuple):
    text: str
    options: str = ""


def next_step(situation: Situation, tally: Tally, outcome_options: str) -> Step:
    """`outcome_options` would name the outcomes, where none was found."""
    steps = [*_to_mend_the_audit(situation, tally, outcome_options), *_to_follow_up(situation)]
    return steps[0]


def _to_mend_the_audit(situation: Situation, tally: Tally, outcome_options: str) -> Iterator[Step]:
    """Nothing else is worth doing while the audit may be looking at the wrong thing."""
    if not situation.raw.quantities:
        yield Step("Name the column of decisions, or of what really happened.", outcome_options)
    if overlooked := situation.plan.overlooked_model:
        option = "--score" if overlooked.holds_scores else "--prediction"
        text = f"If {quoted(overlooked.column)} is the model's output, audit that too."
        yield Step(text, command_line([option, overlooked.column]))
    if (options := options_to_turn(situation.whole.overall, tally)) is not None:
        yield Step("Check which prediction counts as positive, because they look inverted.", options)
    if word := word_for_a_harm(situation.plan, tally):
        yield Step(f"If {quoted(word)} harms a person, say so: this report takes it to be good for them.", "--adverse")
    for facet in filter(is_too_fine, situation.whole.facets):
        if bins := suggested_bins(tally.values.groups[facet.counts.facet]):
            yield Step(f"Cut {facet.counts.facet} into a few ranges, so that each has enough rows.", bins)


def _to_follow_up(situation: Situation) -> Iterator[Step]:
    yield from _on_the_gate(situation)
    if situation.doubts.may_hide_a_gap:
        yield Step("Look into the rows that the comparisons left out, because they may hide a gap.")
    yield from _on_a_gap(situation)
    yield from _on_no_gap(situation)


def _on_the_gate(situation: Situation) -> Iterator[Step]:
    gate = situation.gate
    if gate and gate.verdict == "fail":
        yield Step("Mend each gap that failed, or waive it in the config file.")
    if gate and gate.exit_code:
        needs_rows = all(check.forgivable for check in gate.checks if check.verdict == "inconclusive")
        yield Step("Add rows for the inconclusive checks." if needs_rows else "Do what each inconclusive check asks.")


def _to_compare_like_with_like(plan: Plan) -> Iterator[Step]:
    method = plan.method
    # A control takes numbers too, but Spark cannot fit one, and no fit takes several classes.
    can_fit = plan.is_local and not method.is_over_classes
    is_possible = (can_fit or "decision" in method.inputs) and not (
        method.task == "numeric" and method.has_second_model
    )
    if is_possible and method.inputs.isdisjoint({"strata", "features", "controls"}):
        column = next(_unused_controls(plan), None)
        example = f" One to try is {quoted(column)}." if column else ""
        yield Step(
            f"See whether the gap remains among similar people: name a column that could fairly explain it.{example}",
            command_line(["--control" if can_fit else "--strata", column or "COLUMN"]),
        )


def _unused_controls(plan: Plan) -> Iterator[str]:
    """By their names alone. Any other column might be a second outcome, which would seem to explain every gap."""
    used = plan.columns.in_use()
    return (column for column in map(tidy, plan.header) if is_usual_control(column) and canonical(column) not in used)


def _on_a_gap(situation: Situation) -> Iterator[Step]:
    strata = situation.plan.columns.strata_name
    over_all_rows = situation.raw.overall.clear or situation.raw.in_segments.clear
    if over_all_rows:
        yield from _to_compare_like_with_like(situation.plan)
    if situation.plan.columns.controls and over_all_rows and not situation.similar.harm:
        yield Step("Decide whether each control is a fair reason for the gap, or stands in for the group.")
    can_split = len(situation.plan.columns.stratum_roles) == 1 and not situation.plan.columns.by
    if strata and situation.similar.harm_in_a_stratum and not situation.similar.harm and can_split:
        yield Step(
            f"Look at each {strata} by itself, since the gap differs between them.", command_line(["--by", strata])
        )
    if strata and over_all_rows and not (situation.similar.harm or situation.similar.harm_in_a_stratum):
        yield Step(f"Decide whether {strata} is a fair reason for the gap, or stands in for the group.")
    adjusted = situation.similar.adjusted.clear or situation.similar.adjusted_in_segments.clear
    among_similar = situation.similar.harm or situation.similar.harm_in_a_stratum or adjusted
    if over_all_rows or among_similar or (situation.search and situation.search.subgroups):
        guard = "" if situation.gate else ", and set up a gate so that it cannot grow unseen"
        yield Step(f"Take the gap to whoever owns the {'model' if situation.has_model else 'data'}{guard}.")


def _on_no_gap(situation: Situation) -> Iterator[Step]:
    inputs = situation.plan.method.inputs
    if "score" in inputs and "prediction" not in inputs:
        text = "Audit the decisions at the threshold in use, because equal mean scores can hide unequal decisions."
        cutoff = USUAL_CUTOFF if "probability" in inputs else ">median"
        yield Step(f"{text} The one in the command is a guess.", command_line(["--threshold", cutoff]))
    if not situation.raw.overall.tests or any(map(is_too_fine, situation.whole.facets)):
        yield Step("Add rows or join groups, so that at least two groups are large enough to compare.")
    if shown := situation.doubts.undecided_to_name:
        scarce = {named.smaller_side().text: named.smaller_side() for named in shown}
        yield Step(f"Collect more rows for {in_words(list(scarce.values()))}, and run the audit again.")
    if situation.doubts.undecided:
        yield Step("Collect more rows for the smallest groups, and run the audit again.")
    if situation.doubts.without_error_rates:
        yield Step(
            f"Get the missing labels for {in_words(situation.doubts.without_error_rates)}, to compare error rates."
        )
    if not situation.gate and (options := _usual_gate(situation)):
        yield Step("Add a check, so that a gap cannot open unseen.", options)
    yield Step(f"Run the audit again whenever the {'model or the data' if situation.has_model else 'data'} changes.")


def _usual_gate(situation: Situation) -> str:
    """The options for the first usual rule, if the data allows it."""
    method = situation.plan.method
    has_label, has_prediction = (
        {"label", "amount"} & method.inputs,
        {"prediction", "predicted amount"} & method.inputs,
    )
    rules = usual_limits(method.task, bool(has_label), bool(has_prediction), method.adverse)
    is_possible = rules and method.inputs.issuperset(lookup(rules[0].metric).needs)
    return command_line(["--fail-if", str(rules[0])]) if is_possible else ""
