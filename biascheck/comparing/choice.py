"""Which candidates are on the frontier, which are alternatives to the model in use, and which is the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, Mask, quietly
from biascheck.comparing.lineup import Lineup
from biascheck.comparing.planning import Criteria
from biascheck.comparing.standings import DECIMALS, Standings, undecided_count_as
from biascheck.inference.corrections import holm
from biascheck.results.candidates import Obstacle

# An alternative selects about as many people. Otherwise approving nearly everyone would close any gap.
LEAST_SELECTION_LEEWAY = 0.05


class Totals(NamedTuple):
    """Each candidate's figures over all shared rows, NaN where there are none. A higher `quality` is better."""

    selection_rate: Floats
    quality: Floats
    # The quality that an alternative must reach.
    least_quality: float
    is_same_for_everyone: Mask
    looks_inverted: Mask


class Ruling(NamedTuple):
    p_values: Floats
    obstacles: list[Obstacle | None]
    on_frontier: Mask
    best: int | None


@quietly
def choose(
    lineups: Sequence[Lineup], standings: Standings, totals: Totals, criteria: Criteria, harms_gravely: Mask
) -> Ruling:
    """`standings` are on the rows that all candidates decide."""
    alpha, distance = lineups[0].method.alpha, standings.worst_distance
    cautious = _with_missing_rows(lineups, criteria) or standings
    on_shared_rows = _corrected(standings.p_values)
    p_values = _corrected(np.maximum(standings.p_values, cautious.p_values))
    if lineups[0].has_amounts and not lineups[0].is_complete:
        # No amount can stand in for a missing one, so nothing shows that such a gain would hold.
        p_values[np.concatenate([lineup.lacks_decisions for lineup in lineups], axis=1).any(axis=1)] = 1
    selection_change = np.round(np.abs(totals.selection_rate - totals.selection_rate[0]), DECIMALS)
    applies: dict[Obstacle, Mask] = {
        "same_for_everyone": totals.is_same_for_everyone,
        "inverted": totals.looks_inverted,
        "undefined": np.isnan(standings.gain) | standings.loses_sight | cautious.loses_sight,
        "no_gain": standings.gain <= 0,
        "accuracy": np.round(totals.quality - totals.least_quality, DECIMALS) < 0,
        "selection_rate": selection_change > max(LEAST_SELECTION_LEEWAY, criteria.tolerance),
        "missing": (on_shared_rows < alpha) & ~(p_values < alpha),
        "chance": ~(p_values < alpha),
        "harm": harms_gravely,
    }
    others = range(1, len(distance))
    obstacles = [None, *(next((name for name in applies if applies[name][one]), None) for one in others)]
    alternatives = [one for one in others if obstacles[one] is None]
    quality = np.nan_to_num(totals.quality).round(DECIMALS)
    best = min(alternatives, key=lambda one: (distance[one], -quality[one]), default=None)
    return Ruling(p_values, obstacles, _frontier(distance, quality), best)


def _with_missing_rows(lineups: Sequence[Lineup], criteria: Criteria) -> Standings | None:
    """A gain must also hold among the rows that some candidate lacks, or leaving people out would pass for one."""
    if lineups[0].is_complete:
        return None
    if lineups[0].has_amounts:
        return Standings([lineup.in_pairs for lineup in lineups], criteria.gaps)
    filled = [lineup.with_undecided_counted(undecided_count_as(criteria.gaps)) for lineup in lineups]
    return Standings(filled, criteria.gaps)


def _corrected(p_values: Floats) -> Floats:
    """For the number of candidates, as the best of many looks good partly by luck. The model in use has no test."""
    return np.append(np.nan, holm(p_values[1:]))


def _frontier(distance: Floats, quality: Floats) -> Mask:
    """Each row of these tables sets one candidate against all the others."""
    is_as_good = (distance <= distance[:, None]) & (quality >= quality[:, None])
    is_better = (distance < distance[:, None]) | (quality > quality[:, None])
    return np.asarray(~(is_as_good & is_better).any(axis=1) & ~np.isnan(distance))
