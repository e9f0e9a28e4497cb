"""How a metric's values under two models vary together, which the interval of their change needs.

It is the delta method on the joint counts of label, new prediction and old prediction. A metric's slope in each cell
of the confusion matrix is found by nudging that cell, so a new metric gets its change with no further code.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.columns.rows import UNKNOWN
from biascheck.inference.design import with_rows_of
from biascheck.inference.paired import Covariances
from biascheck.inference.slopes import CellSlopes, SlopeRows, finite
from biascheck.metrics.comparison import Comparison, Side
from biascheck.metrics.metric import CovariancesOf, Formula
from biascheck.metrics.regions import CELLS, OUTCOME_CODES
from biascheck.results.values import THE_REST
from biascheck.tallies.sums import Sums

# Added to each joint cell, as Bonett and Price (2012) do, so that no disagreement in few rows is not certainty.
PSEUDO_ROWS = 0.5
NUDGE = 1e-5
# The axes of the joint counts, after the group's.
LABEL_AXIS, NEW_AXIS, OLD_AXIS = 1, 2, 3
JOINT_AXES = (LABEL_AXIS, NEW_AXIS, OLD_AXIS)
JOINT_ROLES = ("label", "prediction", "versus")
JOINT_SHAPE = (OUTCOME_CODES,) * len(JOINT_AXES)


class _Influence(NamedTuple):
    """How a metric moves with each joint cell of one side's rows. `whose` is a group's number, or THE_REST."""

    whose: Ints
    squared_weights: Floats
    slopes: Floats


def by_confusion_cells(formula: Formula, new: Comparison, old: Comparison) -> Covariances:
    after = _influences(formula, model=new, new=new, other_model_axis=OLD_AXIS)
    before = _influences(formula, model=old, new=new, other_model_axis=NEW_AXIS)
    effect = new.dependence.of_cells(partial(_slopes_of_change, new, old, after, before))
    pairs = (after, after), (before, before), (after, before)
    return Covariances(*(_covariance(first, second) * effect for first, second in pairs))


def _slopes_of_change(
    new: Comparison, old: Comparison, after: list[_Influence], before: list[_Influence]
) -> CellSlopes:
    (group_after, reference_after), (group_before, reference_before) = after, before
    joint = new.once(_joint_counts)
    of_group = finite(group_after.slopes - group_before.slopes)
    # The two models may set a group against different references.
    is_same = np.expand_dims(reference_after.whose == reference_before.whose, JOINT_AXES)
    new_reference, old_reference = new.of_reference(joint), old.of_reference(joint)
    of_new_reference = finite(reference_after.slopes - np.where(is_same, reference_before.slopes, 0))
    of_old_reference = finite(np.where(is_same, 0, -reference_before.slopes))
    of_new_reference = of_new_reference * (new_reference.people > 0)
    of_old_reference = of_old_reference * (old_reference.people > 0)
    variances = (
        joint.squared_weight * of_group**2
        + new_reference.squared_weight * of_new_reference**2
        + old_reference.squared_weight * of_old_reference**2
    )
    partners = None if new.partner is None else [reference_after.whose, reference_before.whose]
    return CellSlopes(
        rows=SlopeRows(np.arange(len(new)), None, JOINT_ROLES, JOINT_SHAPE, partners),
        of_group=of_group,
        of_references=[of_new_reference, of_old_reference] if partners else [of_new_reference],
        if_independent=variances.sum(axis=JOINT_AXES),
    )


def least_sure_of(*formulas: Formula) -> CovariancesOf:
    """For a metric that switches between these formulas: the covariances of the one whose change is least sure."""

    def covariances(new: Comparison, old: Comparison) -> Covariances:
        options = [by_confusion_cells(formula, new, old) for formula in formulas]
        least_sure = np.argmax([option.after + option.before - 2 * option.shared for option in options], axis=0)
        return Covariances(*np.array(options)[least_sure, :, np.arange(len(new))].T)

    return covariances


def _influences(formula: Formula, model: Comparison, new: Comparison, other_model_axis: int) -> list[_Influence]:
    (group, group_squares), (reference, reference_squares) = model.once(_smoothed_sides, new, other_model_axis)

    value = partial(model.value_if, formula)
    unmoved = value(group, reference)

    def slopes(cells: Sums, value_with: Callable[[Sums], Floats]) -> Floats:
        by_cell = np.zeros((len(model), CELLS))
        for cell in np.flatnonzero(cells.weight.any(axis=0)):
            step, nudged = cells.weight[:, cell] * NUDGE, cells.weight.copy()
            nudged[:, cell] += step
            by_cell[:, cell] = np.where(step > 0, (value_with(cells.having(weight=nudged)) - unmoved) / step, 0)
        return np.expand_dims(by_cell.reshape(len(model), OUTCOME_CODES, OUTCOME_CODES), other_model_axis)

    references = np.full(len(model), THE_REST) if model.partner is None else model.partner
    return [
        _Influence(np.arange(len(model)), group_squares, slopes(group, lambda cells: value(cells, reference))),
        _Influence(references, reference_squares, slopes(reference, lambda cells: value(group, cells))),
    ]


def _joint_counts(new: Comparison) -> Sums:
    return new.dependence.rows(new.counts.outcomes.by_group(*JOINT_ROLES))


def _smoothed_sides(model: Comparison, new: Comparison, other_model_axis: int) -> list[tuple[Sums, Floats]]:
    """For the groups and for their references: this model's confusion cells, and the joint cells' squared weights."""
    joint = new.once(_joint_counts)
    sides = [_smoothed(side, joint, "label" in model.method.inputs) for side in (model.group, model.reference)]
    return [(side.total(other_model_axis).reshaped(len(model), CELLS), side.squared_weight) for side in sides]


def _smoothed(side: Side, by_group: Sums, has_labels: bool) -> Sums:
    """Each pair of predictions gets one pseudo-row of average weight, shared between the labels if there are any."""
    pseudo_rows = np.zeros(JOINT_SHAPE)
    if has_labels:
        pseudo_rows[:UNKNOWN, :UNKNOWN, :UNKNOWN] = PSEUDO_ROWS
    else:
        pseudo_rows[UNKNOWN, :UNKNOWN, :UNKNOWN] = 2 * PSEUDO_ROWS
    joint = side.pick(by_group)
    everyone = joint.total(*JOINT_AXES, keepdims=True)
    smoothed = joint + everyone * np.where(everyone.people > 0, pseudo_rows / everyone.people, 0)
    return with_rows_of(
        smoothed,
        pseudo_rows * (everyone.people > 0),
        side.design.missed_weight(joint, by_group, side.comparison.scopes),
    )


def _covariance(first: list[_Influence], second: list[_Influence]) -> Floats:
    """Only the same people's rows vary together."""
    terms = [
        np.where(one.whose == other.whose, (one.squared_weights * one.slopes * other.slopes).sum(axis=JOINT_AXES), 0)
        for one in first
        for other in second
    ]
    return np.asarray(np.sum(terms, axis=0))
