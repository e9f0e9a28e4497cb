"""Clarify's flip test: each row's prediction beside those of the most similar rows of the reference.

It is a matching estimator, and its variance is Abadie and Imbens's (2006). `matching.py` finds the similar rows.
"""

from collections.abc import Callable

import numpy as np

from biascheck.arrays import Floats, Ints
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.inference.estimate import Cause, Estimate
from biascheck.inference.intervals import student
from biascheck.inference.paired import Covariances
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.metric import LIKE_POSITIVES, SELECTION, Metric
from biascheck.results import FEW_ROWS
from biascheck.results.values import Records
from biascheck.tallies.feature_rows import FeatureRows, FeatureTable

# Where weights follow the prediction, a weighted mean of five neighbours leans toward the lighter outcome, however
# many rows there are. This much error for each unit of the weights' tilt covers that, up to the limit.
ERROR_PER_TILT = 0.05
MOST_TIMES_HEAVIER = 4
FOLLOWS_THE_PREDICTION = "the weights follow the prediction, so the nearest rows are no fair sample of similar people"


def _rows_of(comparison: Comparison) -> FeatureTable:
    table = comparison.counts.tables[FeatureRows]
    assert isinstance(table, FeatureTable)
    return table


def _matched(comparison: Comparison, outcome_of: Callable[[FeatureTable], Ints], by_vote: bool) -> Records:
    # It loads SciPy, which a plain report must not wait for.
    from biascheck.metrics.matching import match_groups

    scopes = map(comparison.in_scope, range(len(comparison.scopes.names)))
    return np.concatenate([match_groups(scope, _rows_of(scope), outcome_of, by_vote) for scope in scopes])


def _matched_on_predictions(comparison: Comparison) -> Records:
    return _matched(comparison, lambda rows: rows.codes["prediction"], by_vote=comparison.method.as_clarify)


def _tilt(comparison: Comparison) -> Floats:
    """How far the reference's weights follow the prediction. A small reference goes by its whole scope."""
    by_group = comparison.counts.outcomes.by_group("prediction")
    reference, everyone = comparison.of_reference(by_group), comparison.scopes.of_everyone(by_group)
    of_reference, of_everyone = (
        np.abs(comparison.method.design.tilt(sums.at(..., POSITIVE), sums.at(..., NEGATIVE)))
        for sums in (reference, everyone)
    )
    is_small = reference.people[:, [NEGATIVE, POSITIVE]].min(axis=1) < FEW_ROWS
    return np.where(is_small, np.maximum(of_reference, of_everyone), of_reference)


def _flip_test(comparison: Comparison) -> Estimate:
    matched = comparison.once(_matched_on_predictions)
    tilt = _tilt(comparison)
    is_biased = tilt >= np.log(MOST_TIMES_HEAVIER)
    value = np.where(is_biased, np.nan, matched["rate"] - matched["similar_rate"])
    error = np.hypot(np.sqrt(matched["variance"]), ERROR_PER_TILT * tilt)
    has_no_features = np.full(len(value), not _rows_of(comparison).features.shape[1])
    return student(value, error, matched["freedom"])._replace(
        causes=(
            Cause(has_no_features, "there is no feature besides the facet"),
            Cause(is_biased, FOLLOWS_THE_PREDICTION),
            Cause(np.isnan(value), "no row with a prediction and every feature is in {group}, or none in {reference}"),
        ),
        rests_on_few=matched["people"] < FEW_ROWS,
        sides=(matched["rate"], matched["similar_rate"]),
    )


def _note_on_sampling(comparison: Comparison) -> str | None:
    if not comparison.once(_matched_on_predictions)["is_sampled"].any():
        return None
    return (
        f"The flip test for {comparison.counts.facet} rests on a seeded sample of each group's rows, each compared "
        "with the whole reference."
    )


def _covariances(new: Comparison, old: Comparison) -> Covariances:
    after, before = (model.once(_matched_on_predictions)["variance"] for model in (new, old))
    of_change = _matched(new, lambda rows: rows.codes["prediction"] - rows.codes["versus"], by_vote=False)["variance"]
    after_lean, before_lean = ((ERROR_PER_TILT * _tilt(model)) ** 2 for model in (new, old))
    return Covariances(after + after_lean, before + before_lean, shared=(after + before - of_change) / 2)


FLIP_TEST = Metric(
    id="FT",
    title="Flip test",
    plain_name="Gap among similar people",
    question=SELECTION,
    use="Do similar people get the same decision, whatever their group?",
    needs=("prediction", "features"),
    statistics=(FeatureRows,),
    sets=("default", "clarify"),
    formula="mean, over the group's rows, of the prediction less that of the nearest reference rows",
    measure=_flip_test,
    range=(-1, 1),
    parity=0,
    claim="{group} {is} {selected} {more} often {than} the most similar of {reference}",
    compared="selection rate",
    favours=LIKE_POSITIVES,
    note=_note_on_sampling,
    covariances=_covariances,
)
