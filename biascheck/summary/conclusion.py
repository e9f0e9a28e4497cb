"""Two or three plain sentences: who is treated worst, how that compares with the labels, and what else to know.

The words for controls, amounts and classes are imported where they are needed, as a plain report has none.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from biascheck.display import bare_figure, counted, digits_apart, figure, same
from biascheck.messages import quoted
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import BASE_RATE, FNR, FPR, SELECTION_RATE
from biascheck.results import FEW_ROWS
from biascheck.results.voice import capitalised
from biascheck.summary.clear import ClearGap
from biascheck.summary.harm_words import read_as_a_harm
from biascheck.summary.label_gap import against_the_labels
from biascheck.summary.naming import MOST_NAMED, Named, in_words
from biascheck.summary.situation import Situation
from biascheck.summary.unseen import is_too_fine

LANDMARKS = (0.8, 1, 1.25)


def conclusion(situation: Situation, harm_word: str | None) -> str:
    """`harm_word` is the name of the positive outcome, if that sounds like a harm but is taken as good."""
    if not situation.raw.overall.tests:
        sentences = [_nothing_compared(situation), _sentence(_also_found(situation))]
    elif worst := situation.raw.leading:
        has_few_labels = worst.named.is_hidden(situation.hide_under)
        sentences = [
            _opening(worst, harm_word, situation.hide_under),
            "" if has_few_labels else _sentence(_in_context(situation, worst)),
            _closing_sentence(situation),
        ]
    elif situation.similar.leading_adjusted:
        from biascheck.summary.adjusted_words import masked_gap

        sentences = [*masked_gap(situation), _sentence(_after_a_masked_gap(situation))]
    else:
        sentences = [*_no_gap(situation), _closing_sentence(situation)]
    return " ".join(filter(None, sentences))


def _opening(worst: ClearGap, harm_word: str | None, hide_under: int) -> str:
    """The group that is denied least must not be the only one that is named as worst off."""
    gap = _gap_in_words(worst, hide_under)
    if as_a_harm := harm_word and read_as_a_harm(harm_word, worst, hide_under):
        return _sentence([as_a_harm, f"if it is good, as this report takes it, {worst.named.in_running_text(gap)}"])
    return f"{gap}."


def _after_a_masked_gap(situation: Situation) -> Iterator[str]:
    if worst := situation.raw.worst:
        yield _in_the_labels(worst, situation.hide_under)
    yield from _also_found(situation)


def _in_the_labels(gap: ClearGap, hide_under: int) -> str:
    return f"in the labels, {gap.named.in_running_text(_gap_in_words(gap, hide_under))}"


def _leader(situation: Situation) -> Named | None:
    """The group whose gap the first sentence gives."""
    gap = situation.raw.leading or situation.similar.leading_adjusted
    return gap.named if gap else None


def _sentence(clauses: Iterable[str]) -> str:
    text = "; ".join(clauses)
    return f"{capitalised(text)}." if text else ""


def _nothing_compared(situation: Situation) -> str:
    if not situation.raw.quantities:
        return "No outcome column was found, so nothing is known yet about how the groups are treated."
    if situation.plan.method.task == "numeric":
        return "No gap in the amounts could be tested: that takes two groups with at least two amounts each."
    return "No rates could be compared: that takes two groups that each have one and are not left out for their size."


def _gap_in_words(clear: ClearGap, hide_under: int) -> str:
    """Both rates and their ratio. Among several groups, the rest may be harmed too, so the best off is added."""
    if clear.has_hidden_figures(hide_under):
        return clear.statement_to_publish(hide_under)
    text, quantity = clear.statement(), clear.quantity
    group_rate, reference_rate = clear.named.sides(quantity)
    if quantity.unit == "share" and group_rate and reference_rate:
        text += f", or {_ratio_text(group_rate / reference_rate)} times as often"
    elif quantity.unit == "amount":
        from biascheck.summary.other_tasks import as_percentage

        text += as_percentage(clear.named, quantity)
    return text + _best_off(clear, hide_under)


def _ratio_text(ratio: float) -> str:
    """Two decimals, unless those would round it to parity or to a four-fifths limit."""
    landmark = min(LANDMARKS, key=lambda landmark: abs(landmark - ratio))
    if round(ratio, 2) == landmark and not same(ratio, landmark):
        return figure(ratio, extra=digits_apart(ratio, landmark))
    return figure(ratio, extra=-1)


def _best_off(clear: ClearGap, hide_under: int) -> str:
    comparison, quantity = clear.facet.comparison, clear.quantity
    if not clear.is_harm or quantity not in (SELECTION_RATE, BASE_RATE) or len(comparison) <= 2:
        return ""
    rates = comparison.once(quantity.sides)[0].value
    is_large = (comparison.people >= FEW_ROWS) & (comparison.fewest_people >= hide_under)
    is_candidate = is_large & comparison.is_benchmark & ~np.isnan(rates)
    standing = np.where(is_candidate, -rates if comparison.method.adverse else rates, -np.inf)
    best = int(np.argmax(standing))
    if not is_candidate[best] or best in (clear.group, comparison.against[clear.group]):
        return ""
    name, rate = Named(clear.facet, best).text, figure(rates[best], "share")
    if not (rates[best] and rates[clear.group]):
        return f" (best off: {name}, at {rate})"
    return f", and {_ratio_text(rates[clear.group] / rates[best])} times as often as the best off ({name}, at {rate})"


def _in_context(situation: Situation, worst: ClearGap) -> Iterator[str]:
    named, method = worst.named, situation.plan.method
    if method.task == "numeric":
        from biascheck.summary.other_tasks import beside_an_amount

        yield from beside_an_amount(situation, worst)
    elif method.task == "multiclass" and not worst.quantity.counts_positives:
        from biascheck.summary.other_tasks import beside_a_class

        yield from beside_a_class(situation, worst)
    elif {"label", "prediction"} <= method.inputs:
        yield against_the_labels(named, situation.plan.columns.column("label"))
    if situation.similar.is_adjusted:
        from biascheck.summary.adjusted_words import after_adjustment

        is_told = worst.quantity is situation.similar.adjusted_quantity
        yield from after_adjustment(situation, named, is_told)


def _no_gap(situation: Situation) -> Iterator[str]:
    """Two sentences at most. The first never stands alone if something else was found."""
    what = " or ".join(_compared(situation))
    if situation.raw.has_hidden_gap:
        yield f"No gap in {what} stands out among the groups that are large enough to show."
    elif all(map(is_too_fine, situation.whole.facets)):
        yield f"The groups are too small to show a gap in {what}: most people are in one of under {FEW_ROWS} rows."
    elif any(facet.comparison.is_small.any() for facet in situation.whole.facets):
        yield f"Among the groups of the minimum size, no gap in {what} stands out from chance."
    elif next(_also_found(situation), None):
        yield f"Over all rows, no gap in {what} stands out from chance."
    else:
        yield f"No gap in {what} stands out from chance{_room_for_a_gap(situation)}."
    if worst := situation.raw.worst:
        yield _sentence([_in_the_labels(worst, situation.hide_under)])


def _compared(situation: Situation) -> list[str]:
    inputs = situation.plan.method.inputs
    if "predicted amount" in inputs:
        return ["the model's predictions", "errors"] if "amount" in inputs else ["the model's predictions"]
    if "amount" in inputs:
        return ["the mean", f"the median {situation.plan.method.voice.amount}"]
    if "prediction" in inputs:
        has_error_rates = "label" in inputs and not situation.doubts.without_error_rates
        return ["the model's decisions", "error rates"] if has_error_rates else ["the model's decisions"]
    return ["the mean scores" if "score" in inputs else "the labels"]


def _room_for_a_gap(situation: Situation) -> str:
    """The far end of the widest interval. It must hold for every group, or no figure is given."""
    widest = 0.0
    for gaps in situation.raw.overall.tested:
        comparison = gaps.facet.comparison
        if len(comparison) < 2 or not _is_said_to_have_no_gap(situation, gaps.quantity):
            continue
        reach = np.abs(gaps.bounds).max(axis=0)
        if not np.isfinite(reach).all() or (comparison.fewest_people < situation.hide_under).any():
            return ", though some groups have too few rows to show one"
        widest = max(widest, reach[~comparison.is_reference].max())
    if not widest:
        return ""
    size = f"{bare_figure(widest, 'share')} points"
    if situation.plan.method.task == "numeric":
        noun = situation.raw.quantities[0].noun.replace("label", situation.plan.method.voice.amount)
        size = f"{figure(widest, 'amount')} in the {noun}"
    return f", though one of up to {size} could have been missed"


def _is_said_to_have_no_gap(situation: Situation, quantity: Quantity) -> bool:
    """Of amounts, only the main quantity counts: one figure cannot serve for several."""
    if situation.plan.method.task == "numeric":
        return quantity is situation.raw.quantities[0]
    if quantity in (FPR, FNR) and situation.doubts.without_error_rates:
        return False
    return quantity.unit == "share" and (quantity is BASE_RATE) != situation.has_model


def _closing_sentence(situation: Situation) -> str:
    adjusted: Iterable[str] = ()
    if situation.similar.is_adjusted and not _leader(situation):
        from biascheck.summary.adjusted_words import without_a_clear_gap

        adjusted = without_a_clear_gap(situation)
    return _sentence([*_also_found(situation), *adjusted, *_too_small(situation)])


def _also_found(situation: Situation) -> Iterator[str]:
    """Every other sign of a gap, so that the first sentence is never taken for the whole story."""
    worst = situation.raw.worst
    leader = worst and worst.named.text
    if others := [named for named in situation.raw.harmed if named.text != leader]:
        yield f"there is also a clear gap against {in_words(others)}"
    if situation.plan.method.task == "numeric":
        from biascheck.summary.outliers import on_outliers

        yield from on_outliers(situation)
    yield from _among_similar_people(situation)
    if situation.raw.has_hidden_gap:
        yield f"a clear gap involves a group of under {situation.hide_under:,} people, whose figures are not shown"
    yield from _in_a_stratum(situation)
    yield from _in_a_segment(situation)
    yield from (unseen.clause for unseen in situation.doubts.unseen if unseen.clause)
    if situation.search and (subgroups := len(situation.search.subgroups)):
        yield f"the search found {counted(subgroups, 'subgroup that is', 'subgroups that are')} served worse"
    if situation.gate and situation.gate.verdict == "fail" and not situation.raw.harmed:
        yield f"the rule {quoted(situation.gate.needing_attention()[0].rule)} fails"
    if overlooked := situation.plan.overlooked_model:
        yield f"only the labels were compared, though {quoted(overlooked.column)} looks like a model's output"


def _among_similar_people(situation: Situation) -> Iterator[str]:
    if situation.similar.is_adjusted:
        from biascheck.summary.adjusted_words import other_adjusted_gaps

        yield from other_adjusted_gaps(situation, _leader(situation))
    if not situation.similar.harm or any(gap.is_harm for gap in situation.similar.adjusted.clear):
        return
    named, statement = situation.similar.harm
    if named.is_hidden(situation.hide_under):
        yield "among similar people there is a clear gap, for a group that is too small to show"
    elif named.text not in (harmed.text for harmed in situation.raw.harmed):
        yield named.in_running_text(statement)


def _in_a_stratum(situation: Situation) -> Iterator[str]:
    if situation.similar.harm_in_a_stratum:
        named, clause = situation.similar.harm_in_a_stratum
        among_similar = [situation.similar.harm.named] if situation.similar.harm else []
        if named.text not in (told.text for told in (*situation.raw.harmed, *among_similar)):
            yield clause


def _in_a_segment(situation: Situation) -> Iterator[str]:
    """Only for a group that the gaps over all rows have not named."""
    known = {named.text for named in situation.raw.harmed}
    for clear in sorted(situation.raw.in_segments.clear, key=lambda clear: not clear.is_harm):
        named = clear.named
        if clear.is_hidden(situation.hide_under):
            yield f"in {clear.segment} there is a clear gap, for a group that is too small to show"
            return
        if named.text not in known and (clear.is_harm or not known):
            yield f"in {clear.segment}, {named.in_running_text(clear.statement_to_publish(situation.hide_under))}"
            return


def _too_small(situation: Situation) -> Iterator[str]:
    if situation.doubts.without_error_rates and not situation.raw.harmed:
        groups = in_words(situation.doubts.without_error_rates)
        yield f"too many rows lack a label or a decision to compare error rates for {groups}"
    if situation.doubts.undecided and not all(map(is_too_fine, situation.whole.facets)):
        shown = situation.doubts.undecided_to_name
        groups = in_words(shown) if shown else "some groups"
        if situation.raw.harmed and len(shown) > MOST_NAMED:
            # A long list of names would bury the gap that was found.
            groups = counted(len(shown), "other group")
        yield f"there are too few rows to rule out a large gap against {groups}"
