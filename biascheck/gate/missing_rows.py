"""The rule once more, with the decisions or the labels that one group lacks counted against it."""

from collections.abc import Callable, Iterator

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import Against, Excess, MissingDecisions
from biascheck.analysis.missing_labels import MissingLabels
from biascheck.arrays import Floats, Mask, quietly
from biascheck.display import counted, figure
from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.suspicions import WAIVE, regrouped, suspicion
from biascheck.inference.significance import two_rates
from biascheck.metrics.regions import NEGATIVE_LABELS, POSITIVE_LABELS, ROWS_WITH_BOTH
from biascheck.tallies.weightless_rows import weight_noun


def decision_roles(case: Case) -> tuple[str, ...]:
    """The outcome columns that are decisions to this rule. A label beside a prediction is none."""
    needs, decision = case.metric.needs, case.facet.method.decision
    if "decision" not in needs and decision not in needs:
        return ()
    return (decision, "versus") if case.rule.wrapper == "worse" and not case.earlier else (decision,)


def missing_decisions(case: Case) -> Iterator[Suspicion]:
    roles = decision_roles(case)
    if not roles or not (case.facet.weightless or case.facet.lacks_any(roles)):
        return
    missing = MissingDecisions(case.facet, roles)
    excess, share = missing.excess, missing.excess.share
    if case.earlier:
        share_before = MissingDecisions(case.earlier.analysis, roles).excess.share
        lined_up = case.earlier.in_todays_order(share_before, missing.counted_against(share, "unfavourable"))
        share = np.maximum(share - np.nan_to_num(lined_up), 0)
    if not share.any():
        return
    nouns = [f"a {role}".replace("versus", "--versus decision") for role in roles]
    nouns += [weight_noun(case.facet.weightless)] * bool(case.facet.weightless)

    def cause(group: int) -> str:
        return (
            f"It lacks {' or '.join(nouns)} in {figure(excess.lacking[group] / excess.people[group], 'share')} of "
            f"its rows, {counted(share[group] * excess.people[group], 'row')} more than the other groups' share "
            f"{'and the baseline ' * bool(case.earlier)}would explain. Suppose that those went against it:"
        )

    ways: list[Against] = ["unfavourable"]
    if is_on_errors(case):
        ways.append("wrong")
    for way in ways:
        yield from _supposing(case, missing.counted_against(share, way), share > 0, cause, excess.p_values)


def missing_labels(case: Case) -> Iterator[Suspicion]:
    """For a rule on errors. No label can be supposed for other metrics, so `coverage.py` looks after those."""
    if not (is_on_errors(case) and case.facet.lacks_any(["label"])):
        return
    missing = MissingLabels(case.facet)
    suspects, p_values = missing.suspect_people, missing.p_values
    if case.earlier:
        rise = rise_in_missing_labels(case)
        new_part = np.minimum(rise.share * rise.people / np.maximum(suspects.sum(axis=1), 1), 1)
        suspects = suspects * new_part[:, None]
        p_values = np.maximum(p_values, rise.p_values)
    if not suspects.any():
        return

    def cause(group: int) -> str:
        return (
            f"It lacks a label in {counted(missing.excess.lacking[group].sum(), 'row')}, more often than others with "
            f"the same decision{', and than in the baseline' * bool(case.earlier)}. "
            f"Suppose that the model was wrong in {suspects[group].sum():,.0f} of them:"
        )

    yield from _supposing(case, missing.counted_as_errors(suspects), suspects.sum(axis=1) > 0, cause, p_values)


def is_on_errors(case: Case) -> bool:
    return {"label", "prediction"} <= set(case.metric.needs)


@quietly
def rise_in_missing_labels(case: Case) -> Excess:
    """How far each group's excess of missing labels is above the baseline's, which is not stored by decision."""
    assert case.earlier
    comparison, earlier = case.facet.comparison, case.earlier
    labelled = ROWS_WITH_BOTH if "prediction" in comparison.method.inputs else NEGATIVE_LABELS + POSITIVE_LABELS
    rows_each = comparison.rows_per_witness
    now = Excess.of(comparison.people, comparison.people - comparison.group.sums(labelled).people, rows_each)
    stored = earlier.groups_of(case.facet)
    rows, unlabelled = np.array([(group.rows, group.unlabelled_rows) for group in stored], float).T
    share = np.maximum(now.share - Excess.of(rows, unlabelled, rows_each).share, 0)
    p_values = two_rates(*(people / rows_each for people in (now.lacking, now.people, unlabelled, rows)))
    return now._replace(share=share, p_values=np.nan_to_num(p_values))


def _supposing(
    case: Case, filled: FacetAnalysis, suspects: Mask, cause: Callable[[int], str], p_values_of_excess: Floats
) -> Iterator[Suspicion]:
    """The rule on the filled-in counts. A group must also lack more than chance would give it."""
    supposed, remedy = case._replace(facet=filled), f"Supply them, {WAIVE}"
    yield suspicion(supposed, suspects, "inconclusive", cause, remedy, p_values_of_excess)
    if case.facet.picks_its_reference and (is_exempt := supposed.measured.is_exempt).any():
        against_rest = regrouped(supposed, lambda facet: facet.against_rest)
        yield suspicion(against_rest, is_exempt & suspects, "inconclusive", cause, remedy, p_values_of_excess)
