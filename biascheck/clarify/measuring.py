"""Runs the audit for a translated config. A metric that cannot be computed stops no other."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from biascheck.api import run_audit
from biascheck.clarify.methods import POST_TRAINING, metric_ids
from biascheck.clarify.obstacles import features_obstacle, strata_obstacle
from biascheck.clarify.options import JobOptions
from biascheck.clarify.translation import Translation
from biascheck.metrics import CATALOGUE, SETS, choose
from biascheck.report import Report
from biascheck.sources.source import Progress

# The first is the service's own text.
NO_STRATA = "Group variable is empty or not provided"
NO_FEATURES = "The data has no column besides the facet, the label and the prediction"


class Measurement(NamedTuple):
    report: Report
    # By metric id, why it is not in the report.
    errors: Mapping[str, str]

    @property
    def notes(self) -> list[str]:
        return [f"{id} has no value: {reason.rstrip('.')}." for id, reason in self.errors.items()]


def measure(translation: Translation, options: JobOptions, title: str | None, progress: Progress | None) -> Measurement:
    source, strata, features = translation.source, translation.strata, translation.features
    obstacles = {
        "strata": strata_obstacle(source, strata, options.missing) if strata else NO_STRATA,
        "features": features_obstacle(source, features, options.missing) if features else NO_FEATURES,
    }
    columns = {"strata": (strata,), "features": features}
    usable = {need: names for need, names in columns.items() if not obstacles[need]}
    errors = {
        id: obstacle
        for id in sorted(metric_ids(translation.stages))
        for need in CATALOGUE[id].needs
        if (obstacle := obstacles.get(need))
    }
    settings = options.settings(**translation.layer, **usable, metrics=_metrics(translation, usable), title=title)
    return Measurement(report=run_audit(source, settings, progress), errors=errors)


def _metrics(translation: Translation, optional_inputs: Collection[str]) -> tuple[str, ...]:
    """Those that the config asks for, and for the page, the rates from which they are made."""
    inputs = {"label", "decision", *optional_inputs}
    if POST_TRAINING in translation.stages:
        inputs.add("prediction")
    unwanted = set(SETS["clarify"]) - metric_ids(translation.stages)
    return tuple(metric.id for metric in choose(["default"], frozenset(inputs)) if metric.id not in unwanted)
