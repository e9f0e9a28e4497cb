"""Metrics of favourable decisions, which turn with `--adverse`: the impact ratio and the shortfall."""

import math
from functools import partial

import numpy as np

from biascheck.counting.counts import PEOPLE
from biascheck.metrics.comparison import (
    ABSENT,
    NEGATIVE_LABELS,
    NEGATIVE_PREDICTIONS,
    POSITIVE_LABELS,
    POSITIVE_PREDICTIONS,
    Comparison,
)
from biascheck.metrics.estimate import Estimate, Z, difference, negated, ratio, wilson
from biascheck.metrics.metric import DECISION, IS_GOOD, SELECTION, Metric, Moments
from biascheck.metrics.paired import from_cells, widest
from biascheck.metrics.significance import p_of, two_rates, z_of
from biascheck.sources.arrays import Floats, Ints

_RANKING_Z = 1.96


def best_other(scores: Floats) -> Ints:
    """For each group, the other group with the highest score; NaN rules a group out."""
    order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(~np.isnan(scores)), 2)]
    first, second = [*order, ABSENT, ABSENT][:2]
    return np.where(np.arange(len(scores)) == first, second, first)


def eligible_rates(comparison: Comparison) -> Floats:
    return np.where(comparison.is_small, np.nan, comparison.favourable(comparison.group).value)


def _highest_other(rates: Floats, sizes: Floats) -> Estimate:
    """The highest of many rates is high partly by luck, so its lower bound is corrected for their number."""
    others = max(int(np.count_nonzero(~np.isnan(rates))) - 1, 1)

    def corrected(z: Z) -> Floats:
        return np.asarray(np.vectorize(z_of)(np.maximum(p_of(np.asarray(z)) / others, 1e-300)))

    surest = best_other(wilson(rates, sizes, corrected(_RANKING_Z))[0])
    boldest = best_other(wilson(rates, sizes, _RANKING_Z)[1])
    highest = best_other(rates)
    rates, sizes = np.append(rates, np.nan), np.append(sizes, 0)

    def bounds(z: Z) -> tuple[Floats, Floats]:
        high = np.maximum(wilson(rates[boldest], sizes[boldest], z)[1], wilson(rates[highest], sizes[highest], z)[1])
        return wilson(rates[surest], sizes[surest], corrected(z))[0], high

    return Estimate(rates[highest], bounds)


def _against_any(comparison: Comparison, limit: float) -> Floats:
    """The evidence that the group is below `limit` times some other group's rate, and differs from that group.

    Half of the level goes to all pairs of groups. The other half goes to each group against the others pooled,
    which has power where the others are many and small.
    """
    rates, own = eligible_rates(comparison), comparison.favourable(comparison.group)
    assert own.trials
    hits, sizes = np.where(np.isnan(rates), 0, own.trials)

    def evidence(other_rate: Floats, other_size: Floats) -> Floats:
        below = rates <= limit * other_rate * (1 + 1e-12)
        return np.where(below, two_rates(hits, sizes, other_rate * other_size, other_size), 1)

    cells = comparison.group.cells * ~np.isnan(rates)[:, None]
    pooled = comparison.favourable(comparison.reference._replace(cells=cells.sum(axis=1, keepdims=True) - cells))
    assert pooled.trials
    p_value = evidence(pooled.value, pooled.trials[1])
    # A group that is both lower and smaller than another cannot give more evidence than that one.
    order = np.argsort(-rates, kind="stable")[: np.count_nonzero(~np.isnan(rates))]
    for other in order[sizes[order] > np.append(0, np.maximum.accumulate(sizes[order])[:-1])]:
        p_value = np.fmin(p_value, evidence(rates[other], sizes[other]) * (len(order) - 1))
    return np.where(np.isnan(rates), np.nan, p_value)


def _impact_ratio(comparison: Comparison) -> Estimate:
    own, rates = comparison.favourable(comparison.group), eligible_rates(comparison)
    assert own.trials
    highest, rival = _highest_other(rates, own.trials[1]), best_other(rates)
    noun = "decisions" if comparison.decision == "prediction" else "labels"

    def words(group: int) -> dict[str, str]:
        named = {"reference": comparison.name(int(rival[group])), "decisions": noun}
        if rates[group] > highest.value[group]:
            named["sentence"] = (
                "No group gets favourable {decisions} more often than {group}: {a}, against {b} for {reference}"
            )
        return named

    estimate = ratio(
        own._replace(value=rates),
        highest,
        (comparison.is_small, "{group} is smaller than --min-group-size"),
        (np.isnan(highest.value), "there is no second group to compare {group} with"),
        ((rates == 0) & (highest.value == 0), f"no group gets any favourable {noun}"),
    ).mapped(lambda value: np.minimum(value, 1))
    evidence = partial(_against_any, comparison)
    return estimate._replace(test=partial(evidence, 1), test_limit=evidence, words=words)


def _impact_moments(new: Comparison, old: Comparison) -> Moments:
    def to_partner(comparison: Comparison) -> Estimate:
        own, other = comparison.favourable(comparison.group), comparison.favourable(comparison.reference)
        return Estimate(own.value / np.maximum(other.value, 1e-300))

    return from_cells(to_partner, *(model.against(best_other(eligible_rates(model))) for model in (new, old)))


def _signed_shortfall(comparison: Comparison) -> Estimate:
    on_labels = comparison.decision == "label"
    decided = NEGATIVE_LABELS + POSITIVE_LABELS if on_labels else NEGATIVE_PREDICTIONS + POSITIVE_PREDICTIONS
    people = comparison.group.sums(decided)[PEOPLE]
    gap = negated(difference(comparison.favourable(comparison.group), comparison.favourable(comparison.reference)))
    noun = "labels" if on_labels else "decisions"
    return gap.mapped(lambda value: value * people)._replace(words=lambda _: {"decisions": noun})


def _shortfall(comparison: Comparison) -> Estimate:
    return _signed_shortfall(comparison).mapped(lambda value: np.maximum(value, 0))


_FAVOURABLE = "{group} gets favourable {decisions} {more} often {than} {reference}"

IMPACT_RATIO = Metric(
    "impact_ratio", "Impact ratio", SELECTION, DECISION,
    "the group's rate of favourable decisions / the highest group's",
    (0, 1), 1, _impact_ratio, _FAVOURABLE + ": {a} against {b}, the highest rate",
    "Does any group get favourable decisions much less often than the best-off one? 0.8 is the usual screen.",
    IS_GOOD,
    signs=("Another group gets favourable decisions more often.", "No group gets favourable decisions more often."),
    ignores_reference=True, moments=_impact_moments,
)  # fmt: skip
SHORTFALL = Metric(
    "shortfall", "Shortfall", SELECTION, DECISION, "the group's decisions × (r − g) of the favourable rate, 0 at least",
    (0, math.inf), 0, _shortfall, _FAVOURABLE + ": {a} against {b}, a shortfall of {value}",
    "How many more favourable decisions would close the gap?",
    IS_GOOD, unit="count",
    signs=("The group is this many favourable decisions short of the reference's rate.", "The group is not behind."),
    moments=widest(_signed_shortfall),
)  # fmt: skip
