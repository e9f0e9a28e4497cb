"""An earlier JSON report, for `worse()` rules."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biascheck.analysis.facets import FacetAnalysis, Scope
from biascheck.errors import InputError, listing, quoted
from biascheck.metrics.estimate import Estimate, Z
from biascheck.metrics.metric import Metric
from biascheck.metrics.significance import z_of
from biascheck.results import SCHEMA_VERSION, Inputs, Outcome
from biascheck.sources.arrays import Floats
from biascheck.spelling import NO, YES, canonical, name_key

NOT_FINITE = {"undefined": math.nan, "infinite": math.inf, "negative_infinite": -math.inf}
# A value and the ends of its interval.
Stored = tuple[float, float, float]


class StoredFacet(NamedTuple):
    reference: str
    names: dict[str, str]
    values: dict[str, dict[str, Stored]]


def _values(metrics: Mapping[str, Any]) -> dict[str, Stored]:
    def stored(found: Mapping[str, Any]) -> Stored:
        value = float(found["value"]) if found["status"] == "ok" else NOT_FINITE[found["status"]]
        low, high = found.get("interval") or (value, value)
        return value, -math.inf if low is None else float(low), math.inf if high is None else float(high)

    return {id: stored(found) for id, found in metrics.items()}


def _scope(scope: Mapping[str, Any]) -> dict[str | None, StoredFacet]:
    """The overall metrics stand as the facet None, with one nameless group."""
    facets: dict[str | None, StoredFacet] = {None: StoredFacet("rest", {}, {"": _values(scope["overall"]["metrics"])})}
    for facet in scope["facets"]:
        groups = {name_key(group["name"]): group for group in facet["groups"]}
        facets[name_key(facet["name"])] = StoredFacet(
            facet["reference"],
            {key: group["name"] for key, group in groups.items()},
            {key: _values(group["metrics"]) for key, group in groups.items()},
        )
    return facets


def _positive(outcome: Outcome, role: str) -> object:
    """What must stay the same for a metric to keep its meaning. A model may well move its own threshold."""
    if outcome.threshold:
        return outcome.threshold if role == "label" else outcome.threshold[0]
    return {"yes" if value in YES else "no" if value in NO else value for value in map(canonical, outcome.positive)}


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            document = json.loads(path.read_bytes())
            if document["schema_version"] > SCHEMA_VERSION:
                raise InputError(f"The baseline {path} is from a later biascheck. Upgrade to read it.")
            inputs = document["inputs"]
            self.adverse, self.definitions = inputs["adverse"], inputs["definitions"]
            self.outcomes = {
                role: Outcome(found["column"], tuple(found["positive"]), found["threshold"], 0)
                for role in ("label", "prediction")
                if (found := inputs[role])
            }
            self.z = z_of(1 - inputs["confidence"])
            self.scopes = {None: _scope(document)} | {
                name_key(own["name"]): _scope(own) for own in document.get("segments", ())
            }
        except OSError as error:
            raise InputError(f"Cannot read the baseline {path}: {error.strerror}.") from None
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"The baseline {path} is not a biascheck JSON report. Make one with -o FILE.json."
            ) from None

    def _refusal(self, difference: str) -> InputError:
        return InputError(f"The baseline {self.path} {difference}, so its values are not comparable. Make it anew.")

    def check_comparable(self, inputs: Inputs, whole: Scope, metrics: Sequence[Metric]) -> None:
        if self.adverse != inputs.adverse:
            raise self._refusal(f"took the positive outcome as {'adverse' if self.adverse else 'good'} (--adverse)")
        if self.definitions != inputs.definitions:
            raise self._refusal(f"used --definitions {self.definitions}")
        for role, then in self.outcomes.items():
            now = getattr(inputs, role)
            meanings = [_positive(outcome, role) for outcome in (then, now) if outcome]
            # A score's threshold and a yes/no column can both stand for the same decision.
            if now and meanings[0] != meanings[1] and not (">" in meanings and {"yes"} in meanings):
                raise self._refusal(f"had another positive {role}, {then.threshold or listing(then.positive)}")
        if ("prediction" in self.outcomes) != bool(inputs.prediction) and any("decision" in m.needs for m in metrics):
            raise self._refusal("counted favourable decisions on another column")
        for facet in whole.facets:
            stored = self.scopes[None].get(name_key(facet.counts.facet))
            if stored and name_key(stored.reference) != name_key(facet.reference):
                raise self._refusal(
                    f"had the reference {quoted(stored.reference)} for {facet.counts.facet}, not "
                    f"{quoted(facet.reference)} (--reference FACET=VALUE keeps it fixed)"
                )
        held = {id for facet in self.scopes[None].values() for values in facet.values.values() for id in values}
        if lacking := [metric.id for metric in metrics if metric.id not in held]:
            raise self._refusal(f"has no {', '.join(lacking)} (--metrics)")

    def notes(self, whole: Scope) -> Iterator[str]:
        facets = {name_key(facet.counts.facet): facet.counts for facet in whole.facets}
        for key, counts in facets.items():
            then = self.scopes[None].get(key, StoredFacet("", {}, {})).names
            now = {name_key(name): name for name in counts.groups}
            for event, names, others in (("appeared", now, then), ("vanished", then, now)):
                if changed := [name for found, name in names.items() if found not in others]:
                    yield f"Since the baseline, these groups of {counts.facet} {event}: {listing(changed)}."

    def estimate(self, metric: Metric, segment: str | None, facet: FacetAnalysis) -> Estimate:
        """The stored values in the order of today's groups. A new period is set against the whole baseline."""
        by = facet.comparison.settings.by
        scope = self.scopes.get(segment and name_key(segment), self.scopes[None] if by and by.period else {})
        stored = scope.get(None if metric.is_overall else name_key(facet.counts.facet))
        is_alike = stored and (metric.is_overall or name_key(stored.reference) == name_key(facet.reference))
        groups = stored.values if stored and is_alike else {}
        keys = [""] if metric.is_overall else [name_key(name) for name in facet.counts.groups]
        value, low, high = np.array([groups.get(key, {}).get(metric.id, [np.nan] * 3) for key in keys]).reshape(-1, 3).T

        def bounds(z: Z) -> tuple[Floats, Floats]:
            ends = [np.where(np.isinf(value), value, value + (end - value) * z / self.z) for end in (low, high)]
            return np.maximum(ends[0], metric.range[0]), np.minimum(ends[1], metric.range[1])

        return Estimate(value, bounds)
