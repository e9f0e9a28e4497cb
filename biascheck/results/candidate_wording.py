"""The sentences of a comparison of models. They are made from the results, so a page's say only what it may show."""

import math
from collections.abc import Iterator, Sequence

from biascheck.display import bare_figure, counted, figure, same, told_apart
from biascheck.results.candidates import Candidate, ComparisonResults, Harm, Obstacle, Worst
from biascheck.results.voice import HIDDEN_GROUP

MOST_HARMS_NAMED = 5
# Each in a few words for a table, and as the end of a sentence.
OBSTACLES: dict[Obstacle, tuple[str, str]] = {
    "same_for_everyone": ("same for all", "it gives everyone the same outcome"),
    "inverted": ("inverted?", "its decisions look inverted"),
    "undefined": ("gap undefined", "its gap cannot be measured for every group"),
    "no_gain": ("no gain", "its worst group is no nearer to parity"),
    "accuracy": ("less accurate", "it loses more accuracy than the tolerance allows"),
    "selection_rate": ("other rate", "its selection rate is too far from that of the model in use"),
    "missing": ("rows missing", "its gain does not hold once the rows that lack a prediction are counted"),
    "chance": ("could be chance", "that gain could be chance"),
    "harm": ("harms a group", "it leaves some clearly worse off"),
}


def conclusion(results: ComparisonResults) -> str:
    sentences = _on_best(results, results.candidate(results.best)) if results.best else _on_none(results)
    return " ".join([*sentences, *_on_own_rows(results), *results.caveats])


def standing(results: ComparisonResults, candidate: Candidate) -> str:
    """The candidate's place in the conclusion, in a few words."""
    if candidate.name == results.in_use.name:
        return "in use"
    if candidate.name == results.best:
        return "best"
    return OBSTACLES[candidate.obstacle][0] if candidate.obstacle else "also better"


def gap_noun(results: ComparisonResults, *worsts: Worst) -> str:
    """Of the metrics by which these groups are the worst or, with none given, of all."""
    gaps = [gap for gap in results.gaps if not worsts or gap.id in [worst.metric for worst in worsts]]
    return " or ".join(gap.title[0].lower() + gap.title[1:] for gap in gaps)


def harm_text(harm: Harm) -> str:
    if math.isnan(harm.after):
        return harm.subject
    before, after = told_apart(harm.before, harm.after, harm.unit)
    return f"{harm.subject} ({harm.noun} from {before} to {after})"


def harms_text(harms: Sequence[Harm], most: int = MOST_HARMS_NAMED) -> str:
    more = [counted(len(harms) - most, "more group")] if len(harms) > most else []
    *others, last = [*map(harm_text, harms[:most]), *more]
    return f"{', '.join(others)} and {last}" if others else last


def _on_best(results: ComparisonResults, best: Candidate) -> Iterator[str]:
    in_use = results.in_use
    yield f"The best alternative to {in_use.name} is {best.name}."
    if not (best.worst and in_use.worst):
        yield f"It narrows the worst gap{_price(results, best)}. The figures involve {HIDDEN_GROUP}."
    else:
        before, after = in_use.worst, best.worst
        yield f"It {_narrowing(before, after)}{_price(results, best)}."
        old, new = told_apart(before.value, after.value, results.gaps[0].unit)
        if (before.facet, before.group) == (after.facet, after.group):
            moves = f"from {old} to {new}, for {after.subject}"
        else:
            moves = f"from {old} for {before.subject} to {new} for {after.subject}"
        yield f"The worst {gap_noun(results, before, after)} goes {moves}."
    if not (math.isnan(best.selection_rate) or same(best.selection_rate, in_use.selection_rate)):
        old, new = told_apart(in_use.selection_rate, best.selection_rate, "share")
        yield f"In all, {new} of {results.words.people} are {results.words.positive}, against {old}."
    if best.worse_off:
        yield f"It leaves some clearly worse off: {harms_text(best.worse_off)}."
    yield from _on_a_bolder_model(results, best)


def _on_a_bolder_model(results: ComparisonResults, told: Candidate) -> Iterator[str]:
    """A cut-off's slight gain must not hide a model that clearly gains more, at a price that may be worth paying."""
    named_models = [one for one in results.candidates if not one.is_swept and one.gain and one.gain.significant]
    bolder = max(named_models, key=_gain, default=told)
    if _gain(bolder) > _gain(told):
        yield from _on_miss(results, bolder)


def _gain(candidate: Candidate) -> float:
    return candidate.gain.value if candidate.gain else 0


def _narrowing(before: Worst, after: Worst) -> str:
    """A ratio can improve while the difference behind it grows, and two metrics' sides may not be alike."""
    old, new = (abs(worst.sides[0] - worst.sides[1]) for worst in (before, after))
    if not new < old:
        return "narrows the worst gap"
    unit = before.side_unit
    return f"cuts the gap from {bare_figure(old, unit)} to {bare_figure(new, unit)}{' points' * (unit == 'share')}"


def _price(results: ComparisonResults, candidate: Candidate) -> str:
    change = candidate.changes.get(results.quality or "")
    if change is None or math.isnan(change.value):
        return ""
    if results.quality == "mae":
        old, new = told_apart(results.in_use.mae, candidate.mae, "amount")
        return f", with a mean absolute error of {new} against {old}"
    if same(candidate.accuracy, results.in_use.accuracy):
        return ", at the same accuracy"
    points = f"{bare_figure(abs(change.value), 'share')} points of accuracy"
    return f", for {points}" if change.value < 0 else f", and gains {points}"


def _on_none(results: ComparisonResults) -> Iterator[str]:
    in_use = results.in_use
    if in_use.worst is None and not in_use.is_hidden:
        yield (
            f"The models cannot be compared: {in_use.name} has no {gap_noun(results)} between groups that are "
            "large enough."
        )
        return
    yield f"No candidate is clearly better than {in_use.name}."
    if (worst := in_use.worst) and not in_use.worst_on_own_rows:
        yield f"Its worst {gap_noun(results, worst)} is {_value(results, worst)}, for {worst.subject}."
    elif worst:
        yield (
            f"Counting only the rows that all candidates predict, its worst {gap_noun(results, worst)} is "
            f"{_value(results, worst)}, for {worst.subject}."
        )
    if nearest := _nearest_miss(results):
        yield from _on_a_bolder_model(results, nearest)
        yield from _on_miss(results, nearest)


def _on_own_rows(results: ComparisonResults) -> Iterator[str]:
    if worst := results.in_use.worst_on_own_rows:
        value = "wider" if math.isnan(worst.value) else _value(results, worst)
        yield (
            f"On all rows that {results.in_use.name} itself predicts, its worst {gap_noun(results, worst)} is "
            f"{value}, for {worst.subject}."
        )


def _on_miss(results: ComparisonResults, missed: Candidate) -> Iterator[str]:
    if missed.worst and missed.obstacle:
        price = _price(results, missed) if missed.obstacle == "accuracy" else ""
        reason = OBSTACLES[missed.obstacle][1]
        if missed.obstacle == "selection_rate":
            new, old = told_apart(missed.selection_rate, results.in_use.selection_rate, "share")
            reason += f" ({new} against {old})"
        if missed.obstacle == "harm":
            reason += f": {harms_text([harm for harm in missed.worse_off if harm.rules_out])}"
        yield f"{missed.name} would reach {_value(results, missed.worst)}{price}, but {reason}."


def _value(results: ComparisonResults, worst: Worst) -> str:
    return figure(worst.value, results.gaps[0].unit)


def _nearest_miss(results: ComparisonResults) -> Candidate | None:
    """Of those that pass the most hurdles, the one with the best worst group or, if none is near, the most accurate."""
    for obstacle in ("harm", "chance", "missing", "selection_rate", "accuracy"):
        missed = [one for one in results.candidates if one.obstacle == obstacle and one.worst and one.gain]
        if obstacle in ("selection_rate", "accuracy"):
            # Some cut-off always closes the gap, by selecting nearly everyone.
            missed = [one for one in missed if not one.is_swept]
        if missed and obstacle == "accuracy":
            return min(missed, key=lambda one: abs(one.changes[results.quality or ""].value))
        if missed:
            return max(missed, key=_gain)
    return None
