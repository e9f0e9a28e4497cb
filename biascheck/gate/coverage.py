"""Checks on who was there to be measured: rows that a rule's metric cannot use, and people lost since the baseline."""

from collections.abc import Iterator

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import LARGE_SHARE, Excess
from biascheck.analysis.missing_labels import unexplained_lack_of_labels
from biascheck.arrays import Floats, quietly
from biascheck.display import figure
from biascheck.gate.baseline import CONTROLS, StoredFacet, level_id
from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.missing_rows import decision_roles, is_on_errors, rise_in_missing_labels
from biascheck.gate.rules import fits
from biascheck.gate.suspicions import WAIVE
from biascheck.inference.significance import two_rates
from biascheck.metrics.regions import NEGATIVE_PREDICTIONS, POSITIVE_PREDICTIONS
from biascheck.results import FEW_ROWS, Check
from biascheck.results.voice import UNKNOWN_GROUP
from biascheck.spelling import name_key
from biascheck.tallies.weightless_rows import Weightless, weight_noun
from biascheck.tallies.witnesses import rows_per_witness

# A group that had this share of the baseline's rows must not vanish.
WATCHED_SHARE = 0.05
# With few rows, and no more than this part of its earlier share, a group is as good as gone.
REMNANT = 0.1


def _undecided(case: Case, group: str, p_value: float, message: str) -> Check:
    rule, facet = str(case.rule), case.facet.counts.facet
    check = Check(rule, case.rule.metric, case.segment, facet, group, verdict="inconclusive")
    return check._replace(class_name=case.class_name, p_value=p_value, message=message, added_for=rule)


def unusable_rows(case: Case) -> Iterator[Suspicion]:
    """No decision can be supposed for these rows, so a large excess of them is itself the finding."""
    names = case.facet.counts.names
    if case.metric.is_overall or case.added_for:
        return
    for noun, excess in _excesses(case):

        def check(group: int, p_value: float, noun: str = noun, excess: Excess = excess) -> Check:
            share = figure(excess.lacking[group] / excess.people[group], "share")
            message = (
                f"It lacks {noun} in {share} of its rows, far more than the other groups "
                f"do, and {case.rule.metric} cannot see those. Supply them, {WAIVE}"
            )
            return _undecided(case, names[group], p_value, message)

        yield Suspicion(np.where(case.is_named, excess.p_values, np.nan), excess.share > LARGE_SHARE, check)


def _excesses(case: Case) -> Iterator[tuple[str, Excess]]:
    people, rows_each = case.facet.comparison.people, case.facet.comparison.rows_per_witness
    for noun, lacking in _lacking(case):
        excess = Excess.of(people, lacking, rows_each)
        yield noun, excess._replace(share=excess.share - _share_in_the_baseline(case))
    if case.facet.weightless and not decision_roles(case):
        blank, zero = Weightless.of(case.facet.weightless, case.facet.counts.parts)
        yield weight_noun(case.facet.weightless), Excess.of(people + blank, blank + zero, rows_each)
    if _cannot_suppose_labels(case) and case.facet.lacks_any(["label"]):
        excess = unexplained_lack_of_labels(case.facet)
        if case.earlier:
            excess = excess._replace(share=np.minimum(excess.share, rise_in_missing_labels(case).share))
        yield "a label", excess


def _share_in_the_baseline(case: Case) -> Floats | float:
    """Each group's excess of rows that the metric could not use then. 0 if the baseline does not tell."""
    if not case.earlier:
        return 0
    key = CONTROLS if "controls" in case.metric.needs else level_id(case.metric.id)
    stored = case.earlier.groups_of(case.facet)
    rows, unused = np.array([(group.rows, group.unused_rows.get(key, 0)) for group in stored], float).reshape(-1, 2).T
    return Excess.of(rows, unused, np.ones(len(rows))).share


def _cannot_suppose_labels(case: Case) -> bool:
    """For a rule on scores, or on the labels alone where those are not the decisions."""
    needs = set(case.metric.needs)
    is_beside_a_model = "prediction" in case.facet.method.inputs or not needs.isdisjoint({"score", "probability"})
    return "label" in needs and is_beside_a_model and not is_on_errors(case)


def _lacking(case: Case) -> Iterator[tuple[str, Floats]]:
    """What is lacking, and how many of each group's people lack it."""
    counts, people = case.facet.counts, case.facet.comparison.people
    method = case.facet.method
    usable = {
        kind.row_needs: counts.tables[kind] for kind in case.metric.statistics_given(method.inputs) if kind.row_needs
    }
    if "controls" in case.metric.needs and not usable:
        is_usable = counts.outcomes.is_known("stratum") & counts.outcomes.is_known(method.decision)
        usable["a stratum or the outcome"] = counts.outcomes.where(is_usable)
    if "strata" in case.metric.needs:
        usable["a stratum"] = counts.outcomes.where(counts.outcomes.is_known("stratum"))
    for noun, table in usable.items():
        yield noun, people - table.by_group().people
    if need := case.metric.row_need:
        yield need.noun, people - need.people(case.facet.comparison)
    if case.rule.wrapper == "worse" and not case.earlier and case.facet.models and not decision_roles(case):
        shared = case.facet.models[0]
        compared = (
            need.people(shared) if need else shared.group.sums(POSITIVE_PREDICTIONS + NEGATIVE_PREDICTIONS).people
        )
        yield "a value from both models", people - compared


@quietly
def lost_since_baseline(case: Case, stored: StoredFacet) -> Suspicion:
    """The unknown rows must not grow much, nor a large group vanish."""
    names = [*(group.name for group in stored.groups.values()), UNKNOWN_GROUP]
    rows_before = np.array([group.rows for group in (*stored.groups.values(), stored.unknown)], float)
    rows_now, all_now = _rows_now(case.facet, names[:-1])
    before, now = rows_before / rows_before.sum(), rows_now / all_now
    is_unknown = np.arange(len(names)) == len(names) - 1
    is_gone = (now <= REMNANT * before) & (rows_now < FEW_ROWS)
    is_past = np.where(is_unknown, now - before > LARGE_SHARE + 1e-12, is_gone)
    is_watched = (before >= WATCHED_SHARE) & [fits(case.rule.group, name) for name in names]
    is_tested = np.where(is_unknown, now > 0, is_watched)
    # The baseline's ids are taken to have had as many rows each as today's.
    rows_each = rows_per_witness(case.facet.counts.outcomes.sums.total(0, keepdims=True))
    p_values = two_rates(*(rows / rows_each for rows in (rows_now, all_now, rows_before, rows_before.sum())))

    def check(place: int, p_value: float) -> Check:
        shares = f"{figure(before[place], 'share')} of the baseline's rows, and {figure(now[place], 'share')} now"
        subject = f"{case.facet.counts.facet} was unknown in" if is_unknown[place] else f"{names[place]} made up"
        message = f"{subject} {shares}, so those people went unchecked. Mend the data, make a new baseline, {WAIVE}"
        return _undecided(case, names[place], p_value, message)

    return Suspicion(np.where(is_tested, p_values, np.nan), is_past, check)


def _rows_now(facet: FacetAnalysis, names: list[str]) -> tuple[Floats, float]:
    """Today's rows of these groups and then of unknown facet; and all rows."""
    people, unknown = facet.comparison.people, facet.unknown_people
    by_name = dict(zip(map(name_key, facet.counts.names), people.tolist(), strict=True))
    return np.array([*(by_name.get(name_key(name), 0) for name in names), unknown]), people.sum() + unknown
