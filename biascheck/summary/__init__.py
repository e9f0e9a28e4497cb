"""What the numbers come to: the main gaps, how sure they are, the conclusion, and the next step."""

from biascheck.results import Highlight, Summary
from biascheck.summary.conclusion import conclusion
from biascheck.summary.harm_words import word_for_a_harm
from biascheck.summary.highlights import highlights
from biascheck.summary.next_step import next_step
from biascheck.summary.situation import Situation
from biascheck.summary.verdict import verdict
from biascheck.tallies.scan import Tally


def summarise(situation: Situation, tally: Tally, outcome_options: str) -> Summary:
    step = next_step(situation, tally, outcome_options)
    return Summary(
        highlights=highlights(
            situation.raw.overall.clear, situation.raw.in_segments.clear, _adjusted_highlights(situation)
        ),
        verdict=verdict(situation),
        changes=_changes(situation),
        conclusion=conclusion(situation, word_for_a_harm(situation.plan, tally)),
        next_step=step.text,
        next_options=step.options,
    )


def _adjusted_highlights(situation: Situation) -> list[Highlight]:
    if not situation.similar.is_adjusted:
        return []
    from biascheck.summary.adjusted_words import adjusted_highlights

    return list(adjusted_highlights(situation))


def _changes(situation: Situation) -> tuple[str, ...]:
    if not situation.plan.method.has_second_model:
        return ()
    from biascheck.summary.changes import changes

    return tuple(changes(situation.whole, situation.hide_under))
