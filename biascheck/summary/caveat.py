"""What remains though the gate lets a run through, so that a pass is never taken for an all-clear."""

from collections.abc import Iterator

from biascheck.display import counted
from biascheck.results import Gate
from biascheck.summary.naming import in_words
from biascheck.summary.situation import Situation


def caveat(gate: Gate, situation: Situation) -> str:
    remaining = [] if gate.exit_code else list(_remaining(gate, situation))
    return f"The gate lets this through, but {'; and '.join(remaining)}." if remaining else ""


def _remaining(gate: Gate, situation: Situation) -> Iterator[str]:
    among_similar = [harm.named for harm in (situation.similar.harm, situation.similar.harm_in_a_stratum) if harm]
    harmed = {
        named.text: named
        for named in (*situation.raw.harmed, *among_similar)
        if not named.is_hidden(situation.hide_under)
    }
    if harmed:
        yield f"a clear gap remains against {in_words(list(harmed.values()))}"
    elif among_similar or _has_another_gap(situation):
        yield "a clear gap remains"
    elif situation.doubts.may_hide_a_gap:
        yield "the rows that it left out may hide a gap"
    if waived := sum(check.verdict == "waived" for check in gate.checks):
        yield f"{counted(waived, 'check is', 'checks are')} waived"
    if forgiven := sum(check.verdict == "inconclusive" for check in gate.checks):
        yield f"{counted(forgiven, 'check is', 'checks are')} past the limit on too few rows to be sure"


def _has_another_gap(situation: Situation) -> bool:
    clear = situation.raw.overall.clear + situation.raw.in_segments.clear
    return any(situation.raw.is_in_what_is_audited(gap) for gap in clear)
