"""Reads an earlier JSON report, for `worse()` rules."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.columns.renaming import group_name
from biascheck.errors import InputError
from biascheck.inference.significance import z_of
from biascheck.results import SCHEMA_VERSION, Decisions, Outcome
from biascheck.settings.values import Renaming
from biascheck.spelling import name_key

NOT_FINITE = {"undefined": math.nan, "infinite": math.inf, "negative_infinite": -math.inf}
CONTROLS = "controls"
Json = Mapping[str, Any]
# A facet's name and a class's, as `name_key` gives them. Overall metrics have no facet, and most metrics no class.
FacetKey = tuple[str | None, str | None]


class StoredValue(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def rate_size(self, z: float) -> float:
        """The effective size behind a rate, from Wilson's equation for an end of its interval."""
        end = self.low if self.value > 0 else self.high
        return round(z * z * end * (1 - end) / (self.value - end) ** 2, 6) if end != self.value else math.nan


class StoredGroup(NamedTuple):
    name: str
    rows: int
    is_small: bool
    values: Mapping[str, StoredValue]
    # None if the report does not tell.
    decisions: Decisions | None
    # The rows that were in no error rate. 0 if the report does not tell.
    unlabelled_rows: int = 0
    # The rows that a group's own value, such as `mae`, could not use; and under CONTROLS, those that a fit could not.
    unused_rows: Mapping[str, int] = {}


class StoredFacet(NamedTuple):
    """`groups` is keyed by `name_key`. `unknown` holds the rows whose facet was unknown."""

    reference: str
    groups: Mapping[str, StoredGroup]
    unknown: StoredGroup


NOBODY = StoredGroup("", rows=0, is_small=False, values={}, decisions=None)
NO_FACET = StoredFacet("rest", {}, NOBODY)


def level_id(metric: str) -> str:
    """The id of the group's own value behind a gap or a ratio."""
    return metric.removesuffix("_gap").removesuffix("_ratio")


class Baseline:
    """`scopes` holds the facets by segment. The whole is the segment None."""

    def __init__(self, path: Path, renamings: Sequence[Renaming] = ()) -> None:
        self.path, self._renamings = path, renamings
        try:
            document = json.loads(path.read_bytes())
            if document["schema_version"] > SCHEMA_VERSION:
                raise InputError(f"The baseline {path} is from a later biascheck. Upgrade to read it.")
            inputs = document["inputs"]
            self.adverse, self.definitions = inputs["adverse"], inputs["definitions"]
            self.outcomes = {
                role: Outcome(outcome["column"], tuple(outcome["positive"]), outcome["threshold"], 0)
                for role in ("label", "prediction")
                if (outcome := inputs[role])
            }
            self.task = inputs.get("task", "binary")
            self.decision = "prediction" if "prediction" in self.outcomes else "label"
            self.adjusted_for = inputs.get("controls", []), inputs.get("strata")
            self.adjusted_outcome = inputs.get("adjusted")
            self.z = z_of(1 - inputs["confidence"])
            self._is_weighted = "weight" in document["settings"]
            self.scopes: dict[str | None, dict[FacetKey, StoredFacet]] = {None: self._scope(document)}
            for segment in document.get("segments", ()):
                name = group_name(segment["name"], [inputs.get("by") or ""], renamings)
                self.scopes[name_key(name)] = self._scope(segment)
        except OSError as error:
            raise InputError(f"Cannot read the baseline {path}: {error.strerror}.") from None
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"The baseline {path} is not a biascheck JSON report. Make one with -o FILE.json."
            ) from None

    def _scope(self, scope: Json) -> dict[FacetKey, StoredFacet]:
        parts = {None: scope} | {name_key(one["name"]): one for one in scope.get("classes", ())}
        return {
            (name, class_name): facet
            for class_name, part in parts.items()
            for name, facet in self._facets(part).items()
        }

    def _facets(self, scope: Json) -> dict[str | None, StoredFacet]:
        overall = NOBODY._replace(values=_values(scope["overall"]["metrics"]))
        facets: dict[str | None, StoredFacet] = {None: NO_FACET._replace(groups={"": overall})}
        for facet in scope["facets"]:
            decisions = _decisions(facet.get("unknown_decisions"))
            renamed = partial(group_name, columns=facet["name"].split("+"), renamings=self._renamings)
            groups = [self._group(group)._replace(name=renamed(group["name"])) for group in facet["groups"]]
            if len({name_key(group.name) for group in groups}) < len(groups):
                raise InputError(f"--rename joins groups that the baseline {self.path} has apart. Make it anew.")
            facets[name_key(facet["name"])] = StoredFacet(
                reference=renamed(facet["reference"]),
                groups={name_key(group.name): group for group in groups},
                unknown=NOBODY._replace(rows=int(facet["unknown_rows"]), decisions=decisions),
            )
        return facets

    def _group(self, group: Json) -> StoredGroup:
        values = _values(group["metrics"])
        decisions = _decisions(group.get("decisions")) or self._recovered_decisions(group, values)
        rows, unlabelled = int(group["rows"]), self._unlabelled_rows(group, decisions)
        unused = {id: rows - int(finding["rows"]) for id, finding in group["metrics"].items() if "rows" in finding}
        unused[CONTROLS] = int(group["overlap"]["missing_rows"]) if "overlap" in group else 0
        return StoredGroup(group["name"], rows, bool(group["small"]), values, decisions, unlabelled, unused)

    def _unlabelled_rows(self, group: Json, decisions: Decisions | None) -> int:
        if self.decision == "label":
            return decisions.missing_rows if decisions else 0
        cells = list(group["counts"].values()) if group["counts"] else list(map(sum, group.get("class_counts", ())))
        return int(group["rows"] - sum(cells)) if cells else 0

    def _recovered_decisions(self, group: Json, values: Mapping[str, StoredValue]) -> Decisions | None:
        """Reports of release 0.1.0 have no `decisions`, but mostly a rate or a confusion matrix that tells as much."""
        rate = values.get("selection_rate" if self.decision == "prediction" else "base_rate", StoredValue())
        if not math.isnan(size := rate.rate_size(self.z)):
            decided = group["rows"] if self._is_weighted else round(size)
            return Decisions(decided, group["rows"] - decided, rate.value, size)
        counts = group["counts"]
        if counts and not self._is_weighted and sum(counts.values()) == group["rows"]:
            return Decisions(group["rows"], 0, (counts["tp"] + counts["fp"]) / group["rows"], group["rows"])
        return None

    def facet(
        self, name: str | None, segment: str | None = None, is_period: bool = False, class_name: str | None = None
    ) -> StoredFacet:
        """A new period is set against the whole baseline."""
        scope = self.scopes.get(segment and name_key(segment), self.scopes[None] if is_period else {})
        return scope.get((name and name_key(name), class_name and name_key(class_name)), NO_FACET)


def _values(metrics: Json) -> dict[str, StoredValue]:
    def stored(finding: Json) -> StoredValue:
        value = float(finding["value"]) if finding["status"] == "ok" else NOT_FINITE[finding["status"]]
        low, high = finding.get("interval") or (value, value)
        return StoredValue(value, -math.inf if low is None else float(low), math.inf if high is None else float(high))

    return {id: stored(finding) for id, finding in metrics.items()}


def _decisions(stored: Json | None) -> Decisions | None:
    if stored is None:
        return None
    rate = math.nan if stored["rate"] is None else float(stored["rate"])
    return Decisions(int(stored["rows"]), int(stored["missing_rows"]), rate, float(stored["effective_rows"]))
