"""Each candidate's worst group, and the test of whether that is nearer to parity than under the model in use."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biascheck.analysis.measured import Measured
from biascheck.analysis.missing import Against
from biascheck.arrays import Floats, Ints, Mask, quietly
from biascheck.comparing.headcounts import fewest_on_either_side
from biascheck.comparing.lineup import Lineup
from biascheck.gate.worsening import from_parity, paired_worsening, slope_of_distance
from biascheck.inference.estimate import Estimate
from biascheck.inference.significance import p_of
from biascheck.metrics.metric import Metric
from biascheck.results import FEW_ROWS
from biascheck.results.candidates import Worst
from biascheck.results.headcounts import Telling
from biascheck.results.values import THE_REST

# Distances that agree to so many decimals are equal but for rounding.
DECIMALS = 11


class Distances(NamedTuple):
    """From parity, with a row for each candidate and a column for each group. NaN is no distance.

    `before` is under the model in use, on the candidate's rows. `p_value` is the paired test of the group's own move.
    """

    after: Floats
    before: Floats
    after_error: Floats
    before_error: Floats
    change_error: Floats
    p_value: Floats
    # Of two groups that mirror each other, this marks the one to name.
    is_disfavoured: Floats


def people_set_against(measured: Measured) -> Floats:
    """For each group: how many people its value is set against."""
    comparison, against = measured.comparison, measured.against
    the_rest = comparison.scopes.total(comparison.people) - comparison.people
    return np.where(against >= 0, comparison.people[against], np.where(against == THE_REST, the_rest, 0))


def is_disfavoured(measured: Measured) -> Mask:
    """Where it depends on the costs whom a gap favours, the group with the higher side is taken."""
    metric, sides = measured.metric, measured.estimate.sides
    if sides is None:
        return np.ones(len(measured.value), bool)
    when_higher = metric.favours and metric.favours[measured.comparison.method.adverse]
    if metric.to_best_group:
        return np.asarray(measured.value < 1)
    return np.asarray(sides[0] < sides[1] if when_higher == "group" else sides[0] > sides[1])


def undecided_count_as(gaps: Sequence[Metric]) -> Against:
    """What a missing decision is taken for, so that it tells against its group by these gaps."""
    is_on_decisions = any(gap.to_best_group or "label" not in gap.needs for gap in gaps)
    return "unfavourable" if is_on_decisions else "wrong"


@quietly
def _distances(lineup: Lineup, metric: Metric) -> Distances:
    measured = lineup.analysis.measured(metric)
    paired = measured.paired
    assert paired
    counts = lineup.is_large.ravel()
    if not metric.to_best_group:
        counts = counts & (people_set_against(measured) >= FEW_ROWS)
    after, before = (
        np.where(counts, np.round(from_parity(metric, Estimate(value)).value, DECIMALS), np.nan)
        for value in (paired.after, paired.before)
    )
    after_slope, before_slope = (slope_of_distance(metric, value) for value in (paired.after, paired.before))
    distances = Distances(
        after=after,
        before=before,
        after_error=np.abs(after_slope) * np.sqrt(paired.covariances.after),
        before_error=np.abs(before_slope) * np.sqrt(paired.covariances.before),
        change_error=paired.error(after_slope, before_slope),
        p_value=paired_worsening(measured).p_values(0),
        is_disfavoured=is_disfavoured(measured).astype(float),
    )
    return Distances(*map(lineup.by_candidate, distances))


class Standings:
    """All groups of all facets, by each of the metrics, stand side by side as the columns of `distances`."""

    def __init__(self, lineups: Sequence[Lineup], metrics: Sequence[Metric]) -> None:
        self._alpha = lineups[0].method.alpha
        self._blocks = [(lineup, metric) for lineup in lineups for metric in metrics]
        self._starts = np.cumsum([0, *(len(lineup.counts.names) for lineup, _ in self._blocks)])
        self.distances = Distances(*np.concatenate([_distances(*block) for block in self._blocks], axis=2))
        self._rows = np.arange(lineups[0].candidates)

    @cached_property
    def _worst_column(self) -> Ints:
        after = np.where(np.isnan(self.distances.after), -1, self.distances.after)
        return np.lexsort((self.distances.is_disfavoured, after))[:, -1]

    @cached_property
    def _worst_column_before(self) -> Ints:
        return np.asarray(np.where(np.isnan(self.distances.before), -1, self.distances.before).argmax(axis=1))

    @property
    def worst_distance(self) -> Floats:
        return self.distances.after[self._rows, self._worst_column]

    @property
    @quietly
    def gain(self) -> Floats:
        return np.asarray(self.distances.before[self._rows, self._worst_column_before] - self.worst_distance)

    @property
    def loses_sight(self) -> Mask:
        """Whether a group's gap becomes undefined, as its precision does when none of it is selected."""
        return np.asarray((np.isnan(self.distances.after) & ~np.isnan(self.distances.before)).any(axis=1))

    @cached_property
    @quietly
    def p_values(self) -> Floats:
        """The evidence that the candidate's worst group is nearer to parity than the worst was before.

        That must be shown for each group that may be the candidate's worst: the one that looks it, the one that was,
        and any that fell. A group shows it by its own paired gain, or by standing clear of the old worst.
        """
        distances, was_worst = self.distances, (self._rows, self._worst_column_before)
        by_own_gain = np.where(distances.after < distances.before, distances.p_value, 1)
        # Adding the two errors holds however two groups' values vary together. The old worst was picked among many.
        lead = distances.before[was_worst][:, None] - distances.after
        clearance = lead / (distances.before_error[was_worst][:, None] + distances.after_error)
        groups = np.count_nonzero(~np.isnan(distances.before), axis=1, keepdims=True)
        by_standing_clear = np.where(lead > 0, p_of(clearance) * groups, 1)
        p_values = np.fmin(np.fmin(by_own_gain, by_standing_clear), 1)
        is_suspect = np.zeros(lead.shape, bool)
        is_suspect[was_worst] = is_suspect[self._rows, self._worst_column] = True
        has_fallen = distances.after > distances.before
        # Chance moves some of many groups down. It is enough that these cannot have fallen as far as the old worst.
        has_drifted = has_fallen & ~is_suspect & (distances.p_value >= self._alpha)
        p_values = np.where(has_drifted, np.fmin(p_values, p_of(lead / distances.change_error)), p_values)
        may_be_worst = is_suspect | has_fallen
        return np.where(self.gain > 0, p_values.max(axis=1, where=may_be_worst, initial=0), 1)

    def worst(self, candidate: int) -> Worst | None:
        distance, column = float(self.worst_distance[candidate]), int(self._worst_column[candidate])
        if np.isnan(distance):
            return None
        block = int(np.searchsorted(self._starts, column, side="right")) - 1
        lineup, metric = self._blocks[block]
        group = candidate * len(lineup.counts.names) + column - int(self._starts[block])
        measured = lineup.analysis.measured(metric)
        finding, figures, names = measured.finding(group), measured.as_results.figures[group], measured.comparison.names
        return Worst(
            facet=lineup.counts.facet,
            group=names.names[group],
            metric=metric.id,
            value=finding.value,
            interval=finding.interval,
            distance=distance,
            against=finding.against or "rest",
            sides=(float(figures["group_side"]), float(figures["reference_side"])),
            side_unit=metric.side_unit,
            subject=names.subject(group).text,
            fewest_people=float(fewest_on_either_side(lineup, metric, Telling.FIGURES)[group]),
        )
