"""Metrics of favourable decisions, which turn with `--adverse`: the impact ratio and the shortfall."""

import math
from functools import partial

import numpy as np

from biascheck.counting.counts import PEOPLE
from biascheck.display import counted
from biascheck.metrics.comparison import ABSENT, Comparison, of_others
from biascheck.metrics.estimate import Estimate, Z, difference, negated, proportion, ratio, wilson
from biascheck.metrics.metric import DECISION, IS_GOOD, SELECTION, Metric, Moments
from biascheck.metrics.paired import from_cells, widest
from biascheck.metrics.significance import stricter, two_rates
from biascheck.results import FEW_ROWS
from biascheck.sources.arrays import Floats, Ints

_RANKING_Z = 1.96


def best_other(scores: Floats) -> Ints:
    """For each group, the other group with the highest score; NaN rules a group out."""
    order = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(~np.isnan(scores)), 2)]
    first, second = [*order, ABSENT, ABSENT][:2]
    return np.where(np.arange(len(scores)) == first, second, first)


def eligible_rates(comparison: Comparison) -> Floats:
    return np.where(comparison.is_small, np.nan, comparison.favourable(comparison.group).value)


class _Rivals:
    """The other groups, as one group's impact ratio sees them.

    The highest of many rates is high partly by luck. So half of the level goes to all pairs of groups, and half to
    each group against the others pooled, which has power where the others are many and small.
    """

    def __init__(self, comparison: Comparison) -> None:
        self.rates, own = eligible_rates(comparison), comparison.favourable(comparison.group)
        assert own.trials
        self.own, self.is_eligible = own._replace(value=self.rates), ~np.isnan(self.rates)
        self.sizes = own.trials[1] * self.is_eligible
        self.pairs = max(int(self.is_eligible.sum()) - 1, 1)
        others = of_others(comparison.group.cells * self.is_eligible[:, None])
        self.pooled = comparison.favourable(comparison.reference._replace(cells=others))

    def best_by(self, scores: Floats) -> Estimate:
        rival = best_other(scores)
        return proportion(np.append(self.rates, np.nan)[rival], np.append(self.sizes, 0)[rival], "")

    def bounds(self, z: Z) -> tuple[Floats, Floats]:
        """The ratio is at most that to any one group, and at least that to the group that could be the highest."""
        surest = wilson(self.rates, self.sizes, stricter(_RANKING_Z, self.pairs))[0]
        boldest = wilson(self.rates, self.sizes, _RANKING_Z)[1]
        to_highest, to_surest, to_boldest = (ratio(self.own, self.best_by(by)) for by in (self.rates, surest, boldest))
        corrected = stricter(z, self.pairs)
        highs = to_highest.at(corrected)[1], to_surest.at(corrected)[1], ratio(self.own, self.pooled).at(z)[1]
        return np.fmin(to_highest.at(z)[0], to_boldest.at(z)[0]), np.fmin.reduce(highs)

    def p_values(self, limit: float) -> Floats:
        """The evidence that the group is below `limit` times some other group's rate, and differs from that group."""
        rates, sizes = self.rates, self.sizes

        def against(rate: Floats, size: Floats) -> Floats:
            below = rates <= limit * rate * (1 + 1e-12)
            return np.where(below, two_rates(rates * sizes, sizes, rate * size, size), 1)

        assert self.pooled.trials
        p_values = against(self.pooled.value, self.pooled.trials[1])
        # A group that is both lower and smaller than another cannot give more evidence than that one.
        order = np.argsort(-rates, kind="stable")[: self.is_eligible.sum()]
        for other in order[sizes[order] > np.append(0, np.maximum.accumulate(sizes[order]))[:-1]]:
            p_values = np.fmin(p_values, against(rates[other], sizes[other]) * self.pairs)
        return np.where(self.is_eligible, p_values, np.nan)


def _impact_ratio(comparison: Comparison) -> Estimate:
    rivals = _Rivals(comparison)
    rates, highest, rival = rivals.rates, rivals.best_by(rivals.rates)._replace(causes=()), best_other(rivals.rates)
    noun = "decisions" if comparison.decision == "prediction" else "labels"
    any_group = "group that meets --min-group-size" if comparison.is_small.any() else "group"
    leads = f"No {any_group} gets favourable {noun} more often than " + "{group}: {a}, against {b} for {reference}"

    def words(group: int) -> dict[str, str]:
        other = int(rival[group])
        is_tiny = other != ABSENT and comparison.people[other] < FEW_ROWS
        size = f" (only {counted(comparison.people[other], 'row')})" if is_tiny else ""
        named = {"reference": comparison.name(other) + size, "decisions": noun}
        return {**named, "sentence": leads} if rates[group] > highest.value[group] else named

    estimate = ratio(
        rivals.own,
        highest,
        (comparison.is_small, "{group} is smaller than --min-group-size"),
        (np.isnan(highest.value), f"there is no second {any_group} with {noun} to compare {{group}} with"),
        ((rates == 0) & (highest.value == 0), f"no {any_group} gets any favourable {noun}"),
    )._replace(bounds=rivals.bounds)
    capped = estimate.mapped(lambda value: np.minimum(value, 1))
    return capped._replace(test=partial(rivals.p_values, 1), test_limit=rivals.p_values, words=words)


def _impact_moments(new: Comparison, old: Comparison) -> Moments:
    def to_partner(comparison: Comparison) -> Estimate:
        own, other = comparison.favourable(comparison.group), comparison.favourable(comparison.reference)
        return Estimate(own.value / np.maximum(other.value, 1e-300))

    return from_cells(to_partner, *(model.against(best_other(eligible_rates(model))) for model in (new, old)))


def _signed_shortfall(comparison: Comparison) -> Estimate:
    good, bad = comparison.outcomes
    people = comparison.group.sums(good + bad)[PEOPLE]
    gap = negated(difference(comparison.favourable(comparison.group), comparison.favourable(comparison.reference)))
    noun = "labels" if comparison.decision == "label" else "decisions"
    return gap.mapped(lambda value: value * people)._replace(words=lambda _: {"decisions": noun})


def _shortfall(comparison: Comparison) -> Estimate:
    signed = _signed_shortfall(comparison)
    # However clearly a group is ahead, that is no evidence of a shortfall.
    floored = signed.mapped(lambda value: np.maximum(value, 0))
    return floored._replace(test=lambda: np.where(signed.value > 0, signed.p_values(0), 1))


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
