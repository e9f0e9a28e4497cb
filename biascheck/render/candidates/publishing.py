"""What the page of a comparison may say: no folder of this machine, and no result of too few people."""

import math
from dataclasses import replace

from biascheck.render.folders import cleaner, named_paths
from biascheck.render.option_names import lines_without_option_names, notes_without_option_names
from biascheck.render.publishing import explanation_of_hiding
from biascheck.results import Frozen
from biascheck.results.candidates import Candidate, ComparisonResults, Harm, Worst
from biascheck.results.voice import HIDDEN_GROUP


def for_page(results: ComparisonResults) -> ComparisonResults:
    clean = cleaner(named_paths(results.settings, results.command))
    names = _told_apart({candidate.name: clean(candidate.name) for candidate in results.candidates})
    covered = [_covered(candidate, results.hide_under) for candidate in results.candidates]
    hides_anything = any(one is not two for one, two in zip(covered, results.candidates, strict=True))
    notes = notes_without_option_names(clean(results.notes))
    return replace(
        results,
        title=clean(results.title),
        about=Frozen(clean(results.about)),
        source=clean(results.source),
        lines=lines_without_option_names(clean(results.lines)),
        settings=Frozen(clean(results.settings)),
        command=clean(results.command),
        notes=(*notes, *([explanation_of_hiding(results.hide_under)] if hides_anything else [])),
        candidates=tuple(candidate._replace(name=names[candidate.name]) for candidate in covered),
        best=results.best and names[results.best],
    )


def _told_apart(names: dict[str, str]) -> dict[str, str]:
    """Files in two folders may have one name."""
    shown = list(names.values())
    return {
        name: f"{short} (model {number})" if shown.count(short) > 1 else short
        for number, (name, short) in enumerate(names.items(), start=1)
    }


def _covered(candidate: Candidate, hide_under: int) -> Candidate:
    """The very same candidate, if it has nothing to hide."""
    if candidate.worst and candidate.worst.fewest_people < hide_under:
        candidate = candidate._replace(worst=None, is_hidden=True)
    if (worst := candidate.worst_on_own_rows) and worst.fewest_people < hide_under:
        candidate = candidate._replace(worst_on_own_rows=_hidden_worst(worst))
    shown = [harm for harm in candidate.worse_off if harm.fewest_people >= hide_under]
    if len(shown) < len(candidate.worse_off):
        # Leaving a harm out must never read as finding none.
        rules_out = any(harm.rules_out for harm in candidate.worse_off if harm.fewest_people < hide_under)
        candidate = candidate._replace(worse_off=(_HIDDEN_HARM._replace(rules_out=rules_out), *shown))
    return candidate


def _hidden_worst(worst: Worst) -> Worst:
    unnamed = worst._replace(facet="", group=HIDDEN_GROUP, subject=HIDDEN_GROUP, against="", fewest_people=0)
    return unnamed._replace(value=math.nan, interval=None, distance=math.nan, sides=(math.nan, math.nan))


_HIDDEN_HARM = Harm(
    facet="",
    group=HIDDEN_GROUP,
    measure="",
    before=math.nan,
    after=math.nan,
    p_value=math.nan,
    noun="",
    unit="number",
    subject=HIDDEN_GROUP,
    fewest_people=0,
)
