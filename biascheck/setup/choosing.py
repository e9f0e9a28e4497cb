"""Completes the user's options for `init`: by proposing the rest and, on a terminal, by asking."""

from collections.abc import Callable, Sequence

from biascheck.display import printable
from biascheck.errors import InputError
from biascheck.first_run import advice, propose, require_facet, with_shown_task
from biascheck.first_run.facets import propose_count
from biascheck.first_run.outcomes import likely_outcomes
from biascheck.first_run.profiles import ColumnProfile, profiles_of
from biascheck.first_run.proposal import Proposal
from biascheck.settings import Settings, parse_layer
from biascheck.settings.names import LABEL_NAMES
from biascheck.sources.source import Source
from biascheck.spelling import canonical

# Called with a question and the proposed answer, which may be empty. Returns the user's answer.
Ask = Callable[[str, str], str]


def complete(source: Source, settings: Settings, data: Sequence[str], ask: Ask | None) -> tuple[Settings, Proposal]:
    """The whole settings, and the part of them that was proposed."""
    profiles = profiles_of(source, settings)
    if ask:
        settings = _with_answered_columns(profiles, settings, ask)
    # The config names the task, so that a small later sample is not taken for another.
    settings = with_shown_task(source, settings, reads_all_rows=True)
    proposal = propose(_without_needless_labels(profiles, settings), settings)
    completed = settings.changed(**parse_layer(proposal.options))
    require_facet(source, completed, data, command="init")
    if ask:
        return _with_answered_values(completed, settings, ask), propose_count(profiles, settings)
    if proposal.is_guess:
        # A gate on the wrong column or value would pass whatever the model does.
        lines = ["The names in this data do not show what to check, so say it with options.", ""]
        raise InputError("\n".join(map(printable, [*lines, *advice(profiles, settings, proposal, "init", data)])))
    return completed, proposal


def _without_needless_labels(profiles: Sequence[ColumnProfile], settings: Settings) -> list[ColumnProfile]:
    """The usual rules need no label. A config that named one would refuse new decisions, whose outcomes are not in."""
    likely = likely_outcomes(profiles, settings)
    has_model = settings.prediction or settings.score or likely.predictions or likely.scores
    if settings.no_prediction or not has_model or settings.fail_if or settings.metrics or settings.search:
        return list(profiles)
    # The audit reads a column with a usual name unasked, so that one may need its options.
    return [profile for profile in profiles if profile not in likely.labels or canonical(profile.name) in LABEL_NAMES]


def _with_answered_columns(profiles: Sequence[ColumnProfile], settings: Settings, ask: Ask) -> Settings:
    if not settings.facets:
        facets = settings.changed(**parse_layer(propose(profiles, settings).options)).facets
        answer = ask("Which columns hold the groups? Put commas between them", ",".join(facets))
        settings = settings.changed(facets=tuple(name.strip() for name in answer.split(",") if name.strip()))
    if settings.prediction or settings.score or settings.no_prediction:
        return settings
    proposed = propose(profiles, settings).options
    column = ask(
        "Which column holds the model's decision or score?",
        str(proposed.get("prediction") or proposed.get("score") or ""),
    ).strip()
    if not column:
        label = settings.label or ask("Then which column holds the outcome?", str(proposed.get("label", ""))).strip()
        return settings.changed(no_prediction=True, label=label or None)
    is_score = any(profile.name == column and profile.numbers and not profile.is_decision for profile in profiles)
    return settings.changed(score=column) if is_score else settings.changed(prediction=column)


def _with_answered_values(completed: Settings, given: Settings, ask: Ask) -> Settings:
    answers: dict[str, object] = {}
    if completed.threshold and not given.threshold:
        answers["threshold"] = ask(f"Which values of {completed.score} are a yes?", str(completed.threshold))
    for name, whose in (("positive", "the outcome"), ("prediction_positive", "the model's decision")):
        if getattr(completed, name) and not getattr(given, name):
            answers[name] = ask(f"Which value of {whose} is a yes?", getattr(completed, name)[0])
    if not given.adverse and given.task != "multiclass":
        question = "Does a yes harm the person, as a fraud flag does? (yes/no)"
        if given.task == "numeric":
            question = "Does a higher amount harm the person, as a price does? (yes/no)"
        reply = ""
        while reply not in ("y", "yes", "n", "no"):
            reply = ask(question, "yes" if completed.adverse else "no").strip().lower()
        answers["adverse"] = reply.startswith("y")
    return completed.changed(**parse_layer(answers))
