"""Runs the audit for a translated config. A metric that cannot be computed stops no other."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from biascheck.api import run_audit
from biascheck.clarify.translation import Translation
from biascheck.errors import InputError
from biascheck.metrics import CATALOGUE, SETS, choose
from biascheck.report import Report
from biascheck.sources.source import Progress

# The optional inputs, each with what analysis.json says if it is lacking. The first is the service's own text.
LACKING = {
    "strata": "Group variable is empty or not provided",
    "features": "The data has no column besides the facet, the label and the prediction",
}


class Measurement(NamedTuple):
    """`errors` says why a metric is not in the report."""

    report: Report
    errors: Mapping[str, str]
    notes: tuple[str, ...]


def measure(translation: Translation, title: str | None, progress: Progress | None) -> Measurement:
    """An id column spoils only the flip test, and endless strata only CDDL and CDDPL. So each is tried without."""
    given = [need for need in reversed(LACKING) if translation.layer.get(need)]
    refusals: dict[frozenset[str], InputError] = {}
    for dropped in (frozenset(some) for size in range(len(given) + 1) for some in combinations(given, size)):
        try:
            report = _audit(translation, set(given) - dropped, title, progress)
        except InputError as error:
            refusals[dropped] = error
            continue
        reasons = LACKING | {need: str(refusals[dropped - {need}]) for need in dropped}
        if "features" in dropped:
            reasons["features"] += " To leave a column out, list it in the config's excluded_columns."
        errors = {
            id: reasons[need]
            for id in sorted(translation.metrics)
            for need in CATALOGUE[id].needs
            if need in LACKING and (need in dropped or need not in given)
        }
        return Measurement(
            report, errors, tuple(f"{id} has no value: {why.rstrip('.')}." for id, why in errors.items())
        )
    raise refusals[frozenset(given)]


def _audit(translation: Translation, optional: set[str], title: str | None, progress: Progress | None) -> Report:
    layer = {name: value for name, value in translation.layer.items() if name in optional or name not in LACKING}
    predicts = {"prediction"} if {"prediction", "score"} & layer.keys() else set()
    # The page also shows the rates from which Clarify's metrics are made.
    metrics = tuple(
        metric.id
        for metric in choose(["default"], frozenset({"label", "decision", *predicts, *optional}))
        if metric.id in translation.metrics or metric.id not in SETS["clarify"]
    )
    return run_audit(translation.source, translation.options.settings(**layer, metrics=metrics, title=title), progress)
