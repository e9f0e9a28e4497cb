"""An outcome whose name sounds like a harm, such as `denied`, in an audit that takes it to be good."""

import numpy as np

from biascheck.analysis.gaps import gaps_in
from biascheck.display import told_apart
from biascheck.messages import quoted
from biascheck.metrics.rates import BASE_RATE, SELECTION_RATE
from biascheck.plan import Plan
from biascheck.settings.vocabulary import is_harm
from biascheck.summary.clear import ClearGap
from biascheck.summary.naming import Named
from biascheck.tallies.scan import Tally


def word_for_a_harm(plan: Plan, tally: Tally) -> str | None:
    """The user's word for a positive decision, its value or its column, if that sounds like a harm."""
    method = plan.method
    if method.adverse or "decision" not in method.inputs or method.is_over_classes:
        return None
    outcome = tally.values.outcomes[method.decision]
    column = [] if tally.columns.low_scores_are_positive or tally.columns.positive else [outcome.column]
    words = [method.voice.chosen.get("positive", ""), *outcome.named(positive=True), *column]
    telling = next((word for word in words if is_harm(word) is not None), None)
    return telling if telling and is_harm(telling) else None


def read_as_a_harm(word: str, gap: ClearGap, hide_under: int) -> str | None:
    """Who is worst off if the outcome is a harm, as a clause. That is the group which `gap` makes look best off."""
    if gap.quantity not in (SELECTION_RATE, BASE_RATE):
        return None
    facet = gap.facet.against_rest
    (gaps,) = gaps_in(facet, gap.quantity)
    excess = np.nan_to_num(gaps.advantage)
    highest = Named(facet, int(np.argmax(excess)))
    if excess[highest.group] <= 0 or highest.fewest_people(gap.quantity.id) < hide_under:
        return None
    rates = " against ".join(told_apart(*highest.sides(gap.quantity), "share"))
    return f"if {quoted(word)} is a harm, the gap is against {highest.text}, at {rates}"
