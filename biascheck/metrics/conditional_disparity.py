"""Conditional demographic disparity (Wachter, Mittelstadt and Russell, 2021): Clarify's CDDL and CDDPL."""

from functools import partial
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Mask, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.display import counted
from biascheck.inference.estimate import Cause, Estimate
from biascheck.inference.intervals import normal
from biascheck.inference.paired import Covariances
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.metric import LABELS, LIKE_NEGATIVES, SELECTION, Metric
from biascheck.metrics.strata import (
    NEW_AXIS,
    NO_COMPARISON,
    OLD_AXIS,
    Slopes,
    Strata,
    covariances_within,
    design_effect,
    stratify,
)
from biascheck.results import FEW_ROWS

# The group's share of the negatives adds to the value, and its share of the positives takes away.
SIGN_BY_OUTCOME = np.array([1, -1])


class _Disparity(NamedTuple):
    share_of_negatives: Floats
    share_of_positives: Floats
    slopes: Slopes


def _counted_rows(strata: Strata, as_clarify: bool) -> Mask:
    return strata.holds_comparison | as_clarify


def _disparity(strata: Strata, group: Floats, reference: Floats, as_clarify: bool) -> _Disparity:
    """`group` and `reference` are weights by row and outcome."""
    is_counted, both = _counted_rows(strata, as_clarify), group + reference
    stratum_size = both.sum(axis=1) * is_counted
    total = strata.by_group(stratum_size)
    if as_clarify:
        # Clarify also counts the strata without the group, each as a disparity of 0.
        total = strata.by_group(group.sum(axis=1)) + strata.reference_weight
    shares = np.where(both > 0, group / both, 0)
    of_negatives, of_positives = (
        strata.by_group(stratum_size * shares[:, outcome]) / total for outcome in (NEGATIVE, POSITIVE)
    )

    # One more row changes its stratum's shares, and also gives that stratum more say in the mean.
    through_shares = np.where(both > 0, stratum_size[:, None] * SIGN_BY_OUTCOME / both**2, 0)
    through_size = shares[:, NEGATIVE] - shares[:, POSITIVE] - (of_negatives - of_positives)[strata.group_of_row]

    def slopes(other_side: Floats) -> Floats:
        moved = (through_shares * other_side + through_size[:, None]) / total[strata.group_of_row, None]
        return np.where(is_counted[:, None], moved, 0)

    return _Disparity(of_negatives, of_positives, Slopes(group=slopes(reference), reference=slopes(-group)))


def _conditional_disparity(role: str, comparison: Comparison) -> Estimate:
    """The interval is the delta method's."""
    strata, as_clarify = comparison.once(stratify, role), comparison.method.as_clarify
    of_negatives, of_positives, _ = _disparity(strata, strata.group.weight, strata.reference.weight, as_clarify)
    group, reference = strata.smoothed()
    slopes = _disparity(strata, group.weight, reference.weight, as_clarify).slopes
    terms = group.squared_weight * slopes.group**2 + reference.squared_weight * slopes.reference**2
    people = strata.by_group(strata.group.people.sum(axis=1) * _counted_rows(strata, as_clarify))
    value = np.where((people > 0) & (strata.reference_weight > 0), of_negatives - of_positives, np.nan)
    variance = strata.by_group(terms.sum(axis=1)) * design_effect(strata, slopes, role)
    return normal(value, np.sqrt(variance))._replace(
        causes=(Cause(np.isnan(value), NO_COMPARISON),),
        rests_on_few=people < FEW_ROWS,
        sides=(of_negatives, of_positives),
    )


@quietly
def _note_on_idle_strata(role: str, comparison: Comparison) -> str | None:
    strata = comparison.once(stratify, role)
    idle = (strata.occupied_strata - strata.by_group(strata.holds_comparison))[~comparison.is_reference].max(initial=0)
    if not idle:
        return None
    treatment = "counted, an empty share as 0" if comparison.method.as_clarify else "left out"
    return (
        f"In {'CDDL' if role == 'label' else 'CDDPL'} for {comparison.counts.facet}, a stratum with only one outcome "
        f"or one side holds no comparison, and is {treatment}: up to {counted(idle, 'stratum', 'strata')} of "
        f"{len(comparison.counts.strata):,} for a group."
    )


def _covariances(new: Comparison, old: Comparison) -> Covariances:
    joint = new.once(stratify, "prediction", "versus")
    group, reference = joint.smoothed()

    def slopes(model: Comparison, other_axis: int) -> Slopes:
        sides = group.total(other_axis).weight, reference.total(other_axis).weight
        return _disparity(model.once(stratify, "prediction"), *sides, model.method.as_clarify).slopes

    return covariances_within(joint, after=slopes(new, OLD_AXIS), before=slopes(old, NEW_AXIS))


CDDL = Metric(
    id="CDDL",
    title="Conditional demographic disparity in labels",
    plain_name="Label gap within strata",
    question=LABELS,
    use="Do the labels still differ among people who are alike in one respect?",
    needs=("label", "strata"),
    sets=("default", "clarify"),
    formula="per stratum, the group's share of negative labels less its share of positive ones; mean by stratum size",
    measure=partial(_conditional_disparity, "label"),
    range=(-1, 1),
    parity=0,
    claim="within strata, {group_has} {a_larger} share of those {not_labelled} {than} of those {labelled}",
    compared="share of negatives",
    favours=LIKE_NEGATIVES,
    note=partial(_note_on_idle_strata, "label"),
)
CDDPL = Metric(
    id="CDDPL",
    title="Conditional demographic disparity in predicted labels",
    plain_name="Decision gap within strata",
    question=SELECTION,
    use="Do decisions still differ among people who are alike in one respect?",
    needs=("prediction", "strata"),
    sets=("default", "clarify"),
    formula="as CDDL, on the predictions",
    measure=partial(_conditional_disparity, "prediction"),
    range=(-1, 1),
    parity=0,
    claim="within strata, {group_has} {a_larger} share of those {rejected} {than} of those {selected}",
    compared="share of negatives",
    favours=LIKE_NEGATIVES,
    note=partial(_note_on_idle_strata, "prediction"),
    covariances=_covariances,
)
