"""The groups that a candidate leaves clearly worse off than the model in use does.

Everyone is looked at, including those who can never be the worst group: small groups, and rows of unknown facet.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Floats, quietly
from biascheck.comparing.headcounts import fewest_in_group, fewest_on_either_side
from biascheck.comparing.lineup import Lineup
from biascheck.comparing.overlooked import past_the_worst
from biascheck.comparing.standings import is_disfavoured
from biascheck.display import Unit
from biascheck.gate.worsening import paired_worsening
from biascheck.inference.corrections import holm
from biascheck.inference.significance import p_of
from biascheck.messages import quoted
from biascheck.metrics.metric import Metric
from biascheck.metrics.rates import ACCURACY_RATE, RECALL
from biascheck.results.candidates import Harm
from biascheck.results.headcounts import Telling

# A change in a few rows is tested as if so many more had not changed (Bonett and Price, 2012).
PSEUDO_ROWS = 2


class _Moves(NamedTuple):
    """One measure of one facet. Arrays are by candidate and group. A move for the better has a p-value of 1."""

    lineup: Lineup
    measure: str
    noun: str
    unit: Unit
    before: Floats
    after: Floats
    p_values: Floats
    fewest_people: Floats
    class_name: str | None = None


def worse_off(
    lineups: Sequence[Lineup], gaps: Sequence[Metric], levels: Sequence[Metric], worst_distance: float
) -> list[tuple[Harm, ...]]:
    """For each candidate, the gravest first.

    `levels` are groups' own values, such as their selection rate. `worst_distance` is that of the model in use.
    """
    is_past_the_worst = {
        (lineup.counts.facet, group): by_candidate
        for lineup in lineups
        for group, by_candidate in past_the_worst(lineup, gaps, worst_distance).items()
    }
    all_moves = [moves for lineup in lineups for moves in _all_moves(lineup, gaps, levels)]
    starts = np.cumsum([0, *(moves.p_values.shape[1] for moves in all_moves)])
    by_candidate = []
    for candidate, p_values in enumerate(np.concatenate([moves.p_values for moves in all_moves], axis=1)):
        adjusted = holm(p_values)
        harms: dict[tuple[str, str], Harm] = {}
        for column in np.flatnonzero(adjusted < lineups[0].method.alpha).tolist():
            block = int(np.searchsorted(starts, column, side="right")) - 1
            harm = _harm(all_moves[block], candidate, column - starts[block], float(adjusted[column]))
            group = harm.facet, harm.group
            is_overlooked_and_worst = group in is_past_the_worst and is_past_the_worst[group][candidate]
            behind_in_class = _behind_the_others(all_moves[block], candidate, column - starts[block])
            if is_overlooked_and_worst or (harm.class_name is not None and not behind_in_class <= worst_distance):
                harm = harm._replace(rules_out=True)
            named = harms.setdefault(group, harm)
            if harm.class_name is not None and _gravity(harm) < _gravity(named):
                harms[group] = harm
        by_candidate.append(tuple(sorted(harms.values(), key=_gravity)))
    return by_candidate


@quietly
def _behind_the_others(moves: _Moves, candidate: int, group: int) -> float:
    """How far a group's value ends up below that of the others together. NaN if there are none."""
    after, people = moves.after[candidate], moves.lineup.people[candidate]
    is_other = (np.arange(len(after)) != group) & ~np.isnan(after)
    return float(np.divide(after[is_other] @ people[is_other], people[is_other].sum()) - after[group])


def _gravity(harm: Harm) -> tuple[bool, float]:
    """Those that rule a candidate out, then the largest move as a part of the value. A sentence has room for few."""
    return not harm.rules_out, -abs(harm.after - harm.before) / max(abs(harm.after), abs(harm.before))


def _all_moves(lineup: Lineup, gaps: Sequence[Metric], levels: Sequence[Metric]) -> Iterator[_Moves]:
    """A group is named once, by the first of these that is clear, unless it loses more in one class."""
    if not lineup.is_complete:
        yield _undecided(lineup)
        yield _undecided_of_the_overlooked(lineup)
    pairs = lineup.in_pairs
    overlooked = pairs.of_the_overlooked()
    for metric in levels:
        yield _of_level(pairs, metric)
        if overlooked.people.any():
            yield _of_level(overlooked, metric)
    yield from (_of_gap(pairs, metric) for metric in gaps)
    if lineup.method.is_over_classes:
        yield from _of_classes(pairs)
        yield from _of_classes(overlooked)


def _of_classes(lineup: Lineup) -> Iterator[_Moves]:
    """Gains in common classes can hide the loss of a rare one. Accuracy on the rows of one class is its recall."""
    for code, name in enumerate(lineup.counts.classes):
        of_class = lineup.in_class(code)
        if of_class.people.any():
            moves = _of_level(of_class, ACCURACY_RATE.level)
            yield moves._replace(measure=RECALL.id, noun=f"{RECALL.noun} of {quoted(name)}", class_name=name)


def _undecided_of_the_overlooked(lineup: Lineup) -> _Moves:
    widened = lineup.beside_the_overlooked(pool_small=True)
    moves = _undecided(widened)
    # The facet's own groups have their test already, and so has a lone small group.
    is_tested = np.zeros(len(widened.counts.names), bool)
    is_tested[-widened.added_groups :] = (~lineup.in_pairs.is_large[0]).sum() > 1, True
    return moves._replace(p_values=np.where(is_tested & (moves.fewest_people > 0), moves.p_values, np.nan))


@quietly
def _undecided(lineup: Lineup) -> _Moves:
    excess = lineup.undecided
    return _Moves(
        lineup=lineup,
        measure="undecided",
        noun="share with no prediction",
        unit="share",
        before=np.zeros_like(excess.people),
        after=excess.lacking / excess.people,
        p_values=excess.p_values,
        fewest_people=excess.people,
    )


@quietly
def _of_level(lineup: Lineup, metric: Metric) -> _Moves:
    measured = lineup.analysis.measured(metric)
    paired, people = measured.paired, fewest_in_group(lineup, metric, Telling.CHANGE)
    assert paired and metric.favours
    higher_is_better = metric.favours[lineup.method.adverse] == "group"
    loss = (paired.before - paired.after) * (1 if higher_is_better else -1)
    witnesses, error = lineup.witnesses.ravel(), paired.error()
    if metric.unit == "share":
        # A few people who all change alike show no spread, however many rows they have. The pseudo-rows supply it.
        error = np.maximum(error, np.sqrt(PSEUDO_ROWS) / (witnesses + PSEUDO_ROWS))
    p_values = np.where(loss > 0, p_of(loss * witnesses / (witnesses + PSEUDO_ROWS) / error), 1)
    arrays = paired.before, paired.after, np.where(np.isnan(loss), np.nan, p_values), people
    return _moves_in(lineup, metric, arrays)


@quietly
def _of_gap(lineup: Lineup, metric: Metric) -> _Moves:
    measured = lineup.analysis.measured(metric)
    paired, worsening = measured.paired, paired_worsening(measured)
    assert paired and measured.change
    # A gap that has changed sides is new to this group, even if it is no wider than the other's was.
    parity = metric.parity or 0
    has_changed_sides = (paired.after - parity) * (paired.before - parity) < 0
    from_parity = np.maximum(measured.p_values, measured.change.p_values(0))
    p_values = np.where(has_changed_sides, from_parity, np.where(worsening.value > 0, worsening.p_values(0), 1))
    p_values = np.where(is_disfavoured(measured), p_values, 1)
    # A small group's own values tell of it, and a ratio of so few rows has no reliable error.
    is_tested = lineup.is_large.ravel() & ~np.isnan(worsening.value)
    fewest_people = fewest_on_either_side(lineup, metric, Telling.CHANGE)
    arrays = paired.before, paired.after, np.where(is_tested, p_values, np.nan), fewest_people
    return _moves_in(lineup, metric, arrays)


def _moves_in(lineup: Lineup, metric: Metric, arrays: Sequence[Floats]) -> _Moves:
    before, after, p_values, fewest_people = map(lineup.by_candidate, arrays)
    return _Moves(lineup, metric.id, _noun(metric), metric.unit, before, after, p_values, fewest_people)


def _noun(metric: Metric) -> str:
    return metric.title[0].lower() + metric.title[1:]


def _harm(moves: _Moves, candidate: int, group: int, p_value: float) -> Harm:
    counts = moves.lineup.counts
    return Harm(
        facet=counts.facet,
        group=counts.names[group],
        measure=moves.measure,
        before=float(moves.before[candidate, group]),
        after=float(moves.after[candidate, group]),
        p_value=p_value,
        noun=moves.noun,
        unit=moves.unit,
        subject=moves.lineup.method.voice.subject(counts.columns, counts.parts[group]).text,
        fewest_people=float(moves.fewest_people[candidate, group]),
        class_name=moves.class_name,
    )
