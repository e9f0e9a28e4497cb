"""What the conclusion says where a few extreme amounts in one group make a gap, or hide one."""

from collections.abc import Iterator

import numpy as np

from biascheck.analysis.gaps import gaps_in, leading_quantities
from biascheck.analysis.outliers import has_outliers, without_groups
from biascheck.inference.corrections import holm
from biascheck.summary.clear import LEVEL_FOR_SECOND_LOOKS
from biascheck.summary.naming import Named, in_words
from biascheck.summary.situation import Situation

# A tail that makes an interval ten times as wide as it would be. Ordinary skewed amounts seldom have one.
BLURRING_VARIANCE_RATIO = 100


def on_outliers(situation: Situation) -> Iterator[str]:
    """As clauses."""
    worst = situation.raw.worst
    if worst and has_outliers(worst.facet.comparison, worst.quantity)[worst.group]:
        yield f"a few extreme values make most of the gap for {worst.named.text}"
    known = {named.text for named in situation.raw.harmed}
    for wild, harmed in _hidden_by_outliers(situation):
        if news := [named for named in harmed if named.text not in known]:
            yield f"extreme values in {in_words(wild)} hide a clear gap against {in_words(news)}"
            return
    if not worst and (blurring := _blurring_every_gap(situation)):
        yield f"a few extreme values in {in_words(blurring)} make the means so unsure that they may hide a gap"


def _blurring_every_gap(situation: Situation) -> list[Named]:
    groups = (
        Named(facet, group)
        for facet in situation.whole.facets
        for quantity in leading_quantities(facet.method)
        for group in np.flatnonzero(has_outliers(facet.comparison, quantity, BLURRING_VARIANCE_RATIO)).tolist()
    )
    return [named for named in dict.fromkeys(groups) if not named.is_hidden(situation.hide_under)]


def _hidden_by_outliers(situation: Situation) -> Iterator[tuple[list[Named], list[Named]]]:
    """The groups that have outliers, and those that are clearly worse off than the rest without them."""
    method = situation.plan.method
    looks = [(facet, quantity) for facet in situation.whole.facets for quantity in leading_quantities(method)]
    for facet, quantity in looks:
        is_wild = has_outliers(facet.comparison, quantity)
        if facet.comparison.partner is not None or not is_wild.any():
            continue
        (gaps,) = gaps_in(without_groups(facet, is_wild), quantity)
        is_clear = holm(gaps.p_values) * len(looks) < method.alpha * LEVEL_FOR_SECOND_LOOKS
        wild, harmed = (
            [Named(facet, group) for group in np.flatnonzero(chosen).tolist()]
            for chosen in (is_wild, is_clear & (gaps.harm > 0))
        )
        if not any(named.is_hidden(situation.hide_under) for named in (*wild, *harmed)):
            yield wild, harmed
