"""How sure the highlights are, or why there are none, and whom they leave out."""

from biascheck.display import counted
from biascheck.messages import quoted
from biascheck.summary.like_with_like import reversed_groups
from biascheck.summary.situation import Situation
from biascheck.summary.unseen import is_too_fine, too_fine


def verdict(situation: Situation) -> str:
    facets, tests = situation.whole.facets, situation.raw.overall.tests + situation.raw.in_segments.tests
    tests += situation.similar.adjusted.tests
    sentences = [_how_sure(situation, tests)]
    if situation.raw.overall.clear and any(len(reversed_groups(facet)) for facet in facets):
        sentences.append("But within strata, a gap points the other way: see the notes.")
    sentences += [too_fine(facet) for facet in facets if tests and is_too_fine(facet)]
    sentences += [unseen.sentences for unseen in situation.doubts.unseen]
    if overlooked := situation.plan.overlooked_model:
        sentences.append(
            f"Only the labels were compared, though {quoted(overlooked.column)} looks like a model's output."
        )
    return " ".join(filter(None, sentences))


def _how_sure(situation: Situation, tests: int) -> str:
    comparisons = counted(tests, "comparison")
    adjusted = situation.similar.adjusted.clear or situation.similar.adjusted_in_segments.clear[:1]
    if clear := len(situation.raw.overall.clear) + len(situation.raw.in_segments.clear[:1]) + len(adjusted):
        return f"Chance alone is unlikely to explain {'these' if clear > 1 else 'this'}, allowing for {comparisons}."
    if not situation.raw.quantities:
        return "No rates could be compared, as no outcome column was found."
    if not tests:
        return "No rates could be compared: that takes two groups that each have one."
    if all(map(is_too_fine, situation.whole.facets)):
        return ""
    what = "amounts" if situation.plan.columns.amounts else "rates"
    return (
        f"No gap in the main {what} stands out from chance, in {comparisons}. "
        "That does not show that there is none: the intervals say how large one could be."
    )
