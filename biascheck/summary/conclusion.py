"""Two or three plain sentences: who is treated worst, how that compares with the labels, and what else to know."""

from collections.abc import Iterator

import numpy as np

from biascheck.display import bare_figure, counted, digits_apart, figure, same
from biascheck.messages import quoted
from biascheck.metrics.rates import BASE_RATE, FNR, FPR, SELECTION_RATE
from biascheck.results import FEW_ROWS
from biascheck.results.voice import capitalised
from biascheck.summary.adjusted_words import after_adjustment, hidden_gap, other_adjusted_gaps, without_a_clear_gap
from biascheck.summary.clear import Clear
from biascheck.summary.label_gap import against_the_labels
from biascheck.summary.naming import Named, in_words
from biascheck.summary.other_tasks import as_percentage, beside_a_class, beside_an_amount, room_for_a_gap_in_amounts
from biascheck.summary.situation import Situation
from biascheck.summary.unseen import is_too_fine

LANDMARKS = (0.8, 1, 1.25)


def conclusion(situation: Situation) -> str:
    worst = situation.worst
    if not situation.overall.tests:
        sentences = [_nothing_compared(situation), _sentence(_also_found(situation))]
    elif worst and situation.is_of_model(worst) == situation.has_model:
        has_few_labels = Named(worst.facet, worst.group).is_hidden(situation.hide_under)
        sentences = [
            f"{_gap(worst, situation.hide_under)}.",
            "" if has_few_labels else _sentence(_in_context(situation, worst)),
            _last(situation),
        ]
    elif situation.leading_adjusted:
        sentences = [*hidden_gap(situation), _sentence(_after_a_hidden_gap(situation))]
    else:
        sentences = [*_no_gap(situation), _last(situation)]
    return " ".join(filter(None, sentences))


def _after_a_hidden_gap(situation: Situation) -> Iterator[str]:
    if worst := situation.worst:
        yield f"in the labels, {Named(worst.facet, worst.group).in_running_text(_gap(worst, situation.hide_under))}"
    yield from _also_found(situation)


def _leader(situation: Situation) -> Named | None:
    """The group whose gap the first sentence gives."""
    worst = situation.worst
    if worst and situation.is_of_model(worst) == situation.has_model:
        return Named(worst.facet, worst.group)
    return situation.leading_adjusted.named if situation.leading_adjusted else None


def _sentence(clauses: Iterator[str]) -> str:
    text = "; ".join(clauses)
    return f"{capitalised(text)}." if text else ""


def _nothing_compared(situation: Situation) -> str:
    if not situation.quantities:
        return "No outcome column was found, so nothing is known yet about how the groups are treated."
    if situation.plan.method.task == "numeric":
        return "No gap in the amounts could be tested: that takes two groups with at least two amounts each."
    return "No rates could be compared: that takes two groups that each have one and are not left out for their size."


def _gap(clear: Clear, hide_under: int) -> str:
    """Both rates and their ratio. Among several groups, the rest may be harmed too, so the best off is added."""
    if clear.has_hidden_figures(hide_under):
        return clear.statement_to_publish(hide_under)
    text, quantity, comparison = clear.statement(), clear.gaps.quantity, clear.facet.comparison
    own, other = (float(side.value[clear.group]) for side in comparison.once(quantity.sides))
    if quantity.unit == "share" and own and other:
        text += f", or {_ratio_text(own / other)} times as often"
    return text + as_percentage(Named(clear.facet, clear.group), quantity) + _best_off(clear, hide_under)


def _ratio_text(ratio: float) -> str:
    """Two decimals, unless those would round it to parity or to a four-fifths limit."""
    landmark = min(LANDMARKS, key=lambda landmark: abs(landmark - ratio))
    if round(ratio, 2) == landmark and not same(ratio, landmark):
        return figure(ratio, extra=digits_apart(ratio, landmark))
    return figure(ratio, extra=-1)


def _best_off(clear: Clear, hide_under: int) -> str:
    comparison, quantity = clear.facet.comparison, clear.gaps.quantity
    if not clear.is_harm or quantity not in (SELECTION_RATE, BASE_RATE) or len(comparison) <= 2:
        return ""
    rates = comparison.once(quantity.sides)[0].value
    is_large = (comparison.people >= FEW_ROWS) & (comparison.fewest_people >= hide_under)
    is_candidate = is_large & comparison.is_benchmark & ~np.isnan(rates)
    standing = np.where(is_candidate, -rates if comparison.method.adverse else rates, -np.inf)
    best = int(np.argmax(standing))
    is_news = is_candidate[best] and best not in (clear.group, comparison.against[clear.group])
    return f" (best off: {Named(clear.facet, best).text}, at {figure(rates[best], 'share')})" if is_news else ""


def _in_context(situation: Situation, worst: Clear) -> Iterator[str]:
    named, method = Named(worst.facet, worst.group), situation.plan.method
    if method.task == "numeric":
        yield from beside_an_amount(situation, worst)
    elif method.task == "multiclass" and not worst.gaps.quantity.counts_positives:
        yield from beside_a_class(situation, worst)
    elif {"label", "prediction"} <= method.inputs:
        yield against_the_labels(named, situation.plan.columns.column("label"))
    if situation.is_adjusted:
        is_told = worst.gaps.quantity is situation.adjusted_quantity
        yield from after_adjustment(situation, named, is_told)


def _no_gap(situation: Situation) -> Iterator[str]:
    """Two sentences at most. The first never stands alone if something else was found."""
    what = " or ".join(_compared(situation))
    if any(map(situation.is_hidden, situation.overall.clear)):
        yield f"No gap in {what} stands out among the groups that are large enough to show."
    elif all(map(is_too_fine, situation.whole.facets)):
        yield f"The groups are too small to show a gap in {what}: most people are in one of under {FEW_ROWS} rows."
    elif any(facet.comparison.is_small.any() for facet in situation.whole.facets):
        yield f"Among the groups of the minimum size, no gap in {what} stands out from chance."
    elif next(_also_found(situation), None):
        yield f"Over all rows, no gap in {what} stands out from chance."
    else:
        yield f"No gap in {what} stands out from chance{_room_for_a_gap(situation)}."
    if worst := situation.worst:
        yield f"In the labels, {Named(worst.facet, worst.group).in_running_text(_gap(worst, situation.hide_under))}."


def _compared(situation: Situation) -> list[str]:
    inputs = situation.plan.method.inputs
    if "predicted amount" in inputs:
        return ["the model's predictions", "errors"] if "amount" in inputs else ["the model's predictions"]
    if "amount" in inputs:
        return ["the mean", f"the median {situation.plan.method.voice.amount}"]
    if "prediction" in inputs:
        has_error_rates = "label" in inputs and not situation.without_error_rates
        return ["the model's decisions", "error rates"] if has_error_rates else ["the model's decisions"]
    return ["the mean scores" if "score" in inputs else "the labels"]


def _room_for_a_gap(situation: Situation) -> str:
    """The far end of the widest interval. It must hold for every group, or no figure is given."""
    if situation.plan.method.task == "numeric":
        return room_for_a_gap_in_amounts(situation)
    widest = 0.0
    for gaps in situation.overall.tested:
        comparison = gaps.facet.comparison
        is_told = (gaps.quantity is BASE_RATE) != situation.has_model
        if gaps.quantity in (FPR, FNR) and situation.without_error_rates:
            is_told = False
        if not is_told or gaps.quantity.unit != "share" or len(comparison) < 2:
            continue
        reach = np.abs(gaps.bounds).max(axis=0)
        if np.isnan(reach).any() or (comparison.fewest_people < situation.hide_under).any():
            return ", though some groups have too few rows to show one"
        widest = max(widest, reach[~comparison.is_reference].max())
    return f", though one of up to {bare_figure(widest, 'share')} points could have been missed" if widest else ""


def _last(situation: Situation) -> str:
    adjusted = without_a_clear_gap(situation) if situation.is_adjusted and not _leader(situation) else []
    return _sentence(iter([*_also_found(situation), *adjusted, *_too_small(situation)]))


def _also_found(situation: Situation) -> Iterator[str]:
    """Every other sign of a gap, so that the first sentence is never taken for the whole story."""
    worst = situation.worst
    leader = worst and Named(worst.facet, worst.group).text
    if others := [named for named in situation.harmed if named.text != leader]:
        yield f"there is also a clear gap against {in_words(others)}"
    if situation.plan.method.task == "numeric":
        from biascheck.summary.outliers import on_outliers

        yield from on_outliers(situation)
    yield from _among_similar_people(situation)
    if any(map(situation.is_hidden, situation.overall.clear)):
        yield f"a clear gap involves a group of under {situation.hide_under:,} people, whose figures are not shown"
    yield from _in_a_stratum(situation)
    yield from _in_a_segment(situation)
    yield from (unseen.clause for unseen in situation.unseen if unseen.clause)
    if situation.search and (found := len(situation.search.subgroups)):
        yield f"the search found {counted(found, 'subgroup that is', 'subgroups that are')} served worse"
    if situation.gate and situation.gate.verdict == "fail" and not situation.harmed:
        yield f"the rule {quoted(situation.gate.needing_attention()[0].rule)} fails"
    if overlooked := situation.plan.overlooked_model:
        yield f"only the labels were compared, though {quoted(overlooked.column)} looks like a model's output"


def _among_similar_people(situation: Situation) -> Iterator[str]:
    if situation.is_adjusted:
        yield from other_adjusted_gaps(situation, _leader(situation))
    if not situation.harm_among_similar or any(gap.is_harm for gap in situation.adjusted.clear):
        return
    named, statement = situation.harm_among_similar
    if named.is_hidden(situation.hide_under):
        yield "among similar people there is a clear gap, for a group that is too small to show"
    elif named.text not in (harmed.text for harmed in situation.harmed):
        yield named.in_running_text(statement)


def _in_a_stratum(situation: Situation) -> Iterator[str]:
    if situation.harm_in_a_stratum:
        named, clause = situation.harm_in_a_stratum
        among_similar = situation.harm_among_similar[:1] if situation.harm_among_similar else ()
        if named.text not in (told.text for told in (*situation.harmed, *among_similar)):
            yield clause


def _in_a_segment(situation: Situation) -> Iterator[str]:
    """Only for a group that the gaps over all rows have not named."""
    known = {named.text for named in situation.harmed}
    for clear in sorted(situation.in_segments.clear, key=lambda clear: not clear.is_harm):
        named = Named(clear.facet, clear.group)
        if situation.is_hidden(clear):
            yield f"in {clear.segment} there is a clear gap, for a group that is too small to show"
            return
        if named.text not in known and (clear.is_harm or not known):
            yield f"in {clear.segment}, {named.in_running_text(clear.statement_to_publish(situation.hide_under))}"
            return


def _too_small(situation: Situation) -> Iterator[str]:
    if situation.without_error_rates and not situation.harmed:
        groups = in_words(situation.without_error_rates)
        yield f"too many rows lack a label or a decision to compare error rates for {groups}"
    if situation.undecided and not all(map(is_too_fine, situation.whole.facets)):
        # Which groups are in doubt follows from their rates, so those that pages hide are not named.
        shown = [named for named in situation.undecided if not named.is_hidden(situation.hide_under)]
        yield f"there are too few rows to rule out a large gap against {in_words(shown) if shown else 'some groups'}"
