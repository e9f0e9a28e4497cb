"""Model Monitor's check: a metric farther from parity than in an earlier `analysis.json` is a violation."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from biascheck.clarify.analysis import VERSION, Json, written
from biascheck.clarify.documents import Document, read_document
from biascheck.clarify.methods import POST_TRAINING, TITLES
from biascheck.errors import InputError
from biascheck.messages import listing, quoted
from biascheck.metrics import CATALOGUE
from biascheck.spelling import as_number, canonical

# Two programs round differently, so the last digits do not count.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-9, 1e-12
USE_THE_SAME_CONFIG = (
    "Use the config that made it. "
    "Where one has a threshold and the other a value, add --as-threshold COL or --as-value COL."
)


class MetricValue(NamedTuple):
    """One number of an analysis.json, NaN if it has none. `positive` is its label_value_or_threshold."""

    facet: str
    group: str
    metric: str
    value: float
    positive: str | None

    @property
    def subject(self) -> tuple[str, object]:
        """The facet and the rows, in a form that is the same in every job."""
        return canonical(self.facet), _rows_meant(self.group)

    @property
    def distance(self) -> float:
        """From parity."""
        return abs(self.value - (CATALOGUE[self.metric].parity or 0))

    @property
    def who(self) -> str:
        return f"{self.facet} = {self.group}"


class Drift(NamedTuple):
    violations: tuple[Json, ...]
    is_inconclusive: bool
    notes: tuple[str, ...]

    def document(self) -> Json:
        return {"version": VERSION, "violations": list(self.violations)}


def _rows_meant(text: str) -> object:
    """An interval ends at its column's maximum, which moves from run to run. Listed values have no order."""
    if (interval := re.fullmatch(r"\(([^,]+),[^,]+\]", text)) and as_number(interval[1]) is not None:
        return as_number(interval[1])
    return frozenset(canonical(value) if as_number(value) is None else as_number(value) for value in text.split(","))


def _values(document: Mapping[str, Any]) -> Iterator[MetricValue]:
    for stage, known_metrics in TITLES.items():
        section = document.get(f"{stage}_metrics") or {"facets": {}}
        positive = section.get("label_value_or_threshold")
        entries = ((facet, entry) for facet, entries in section["facets"].items() for entry in entries)
        for facet, entry in entries:
            for metric in entry["metrics"]:
                if metric["name"] in known_metrics:
                    yield MetricValue(
                        facet=facet,
                        group=str(entry["value_or_threshold"]),
                        metric=metric["name"],
                        value=_number(metric.get("value")),
                        positive=None if positive is None else str(positive),
                    )


def _number(written_value: object) -> float:
    return math.nan if written_value is None else float(str(written_value).replace("∞", "inf"))


class EarlierAnalysis:
    """A job's baseline."""

    def __init__(self, given: Document) -> None:
        document, self.path = read_document(given, "baseline")
        self.name = f"The baseline {self.path}" if self.path else "The baseline"
        try:
            self.values = list(_values(document))
        except (AttributeError, KeyError, TypeError, ValueError):
            self.values = []
        if not self.values:
            raise InputError(
                f"{self.name} holds no bias metrics in Clarify's shape. Name the analysis.json of an earlier job."
            )

    @property
    def needs_predictions(self) -> bool:
        return any(value.metric in TITLES[POST_TRAINING] for value in self.values)

    def compare(self, analysis: Json) -> Drift:
        current = list(_values(analysis))
        earlier = {(value.subject, value.metric): value for value in self.values}
        pairs = [(now, earlier[now.subject, now.metric]) for now in current if (now.subject, now.metric) in earlier]
        self._check_comparable(current, pairs)
        pairs = [(now, before) for now, before in pairs if not math.isnan(before.value)]
        undefined = [f"{now.metric} of {now.who}" for now, _ in pairs if math.isnan(now.value)]
        new, gone = _only_in(current, self.values), _only_in(self.values, current)
        # The same facet with other groups is no longer watched at all.
        unwatched_facets = (_facets(new) & _facets(gone)) - _facets(now for now, _ in pairs)
        unchecked = {
            "they have no value now": undefined,
            "the baseline lacks them": [value.who for value in new],
            "this job lacks them": [value.who for value in gone],
        }
        return Drift(
            violations=tuple(_violation(now, before) for now, before in pairs if _is_farther(now, before)),
            is_inconclusive=bool(undefined or unwatched_facets or not pairs),
            notes=tuple(
                f"Not checked against the baseline, as {cause}: {listing(dict.fromkeys(names))}."
                for cause, names in unchecked.items()
                if names
            ),
        )

    def _check_comparable(self, current: list[MetricValue], pairs: list[tuple[MetricValue, MetricValue]]) -> None:
        if not pairs:
            raise InputError(
                f"{self.name} shares no metric of any group with this job. It has {_groups(self.values)}, "
                f"and the job has {_groups(current)}. {USE_THE_SAME_CONFIG}"
            )
        for now, before in pairs:
            if now.positive and before.positive and _rows_meant(now.positive) != _rows_meant(before.positive):
                raise InputError(
                    f"{self.name} took {quoted(before.positive)} as the positive label, and this job takes "
                    f"{quoted(now.positive)}. {USE_THE_SAME_CONFIG}"
                )


def _facets(values: Iterable[MetricValue]) -> set[str]:
    return {canonical(value.facet) for value in values}


def _groups(values: Iterable[MetricValue]) -> str:
    return listing(dict.fromkeys(value.who for value in values))


def _only_in(values: list[MetricValue], others: list[MetricValue]) -> list[MetricValue]:
    other_subjects = {other.subject for other in others}
    return [value for value in values if value.subject not in other_subjects]


def _is_farther(now: MetricValue, before: MetricValue) -> bool:
    is_same = math.isclose(now.distance, before.distance, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return now.distance > before.distance and not is_same


def _violation(now: MetricValue, before: MetricValue) -> Json:
    value, limit = written(now.value), written(before.value)
    return {
        "constraint_check_type": "bias_drift_check",
        "description": f"Metric value {value} doesn't meet the baseline constraint requirement {limit}",
        "facet": now.facet,
        "facet_value": now.group,
        "metric_name": now.metric,
    }
