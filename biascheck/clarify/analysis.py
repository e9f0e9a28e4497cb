"""A report in the shape of the service's `analysis.json`."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from biascheck.clarify.facets import ComparedFacet
from biascheck.clarify.measuring import Measurement
from biascheck.clarify.methods import TITLES
from biascheck.clarify.translation import Translation
from biascheck.results import Facet, Finding, Group
from biascheck.spelling import canonical

VERSION = "1.0"
Json = dict[str, Any]


def written(value: float) -> float | str:
    """JSON has no infinity, so the service writes a word."""
    if math.isfinite(value):
        return value
    return "Infinity" if value > 0 else "-Infinity"


def analysis(translation: Translation, measurement: Measurement) -> Json:
    report = measurement.report
    groups = [
        (entry.column, text, {**report.overall, **group.metrics})
        for entry, facet in zip(translation.compared, report.facets, strict=True)
        for text, group in _groups(entry, facet)
    ]
    document: Json = {"version": VERSION}
    for stage, ids in translation.stages.items():
        facets: dict[str, list[Json]] = {}
        for column, text, findings in groups:
            metrics = [_metric(id, TITLES[stage][id], findings, measurement.errors) for id in ids]
            facets.setdefault(column, []).append({"value_or_threshold": text, "metrics": metrics})
        document[f"{stage}_metrics"] = {
            "label": translation.label,
            "facets": facets,
            "label_value_or_threshold": translation.positive,
        }
    return document


def _groups(entry: ComparedFacet, facet: Facet) -> Iterator[tuple[str, Group]]:
    """The groups that the config asks for, each with its name in analysis.json."""
    if entry.group is not None:
        yield entry.text, facet.group(entry.group)
        return
    positions = {value: position for position, value in enumerate(entry.order)}
    for group in sorted(facet.groups, key=lambda group: positions.get(canonical(group.name), len(positions))):
        yield group.name, group


def _metric(id: str, title: str, findings: Mapping[str, Finding], errors: Mapping[str, str]) -> Json:
    named = {"name": id, "description": f"{title} ({id})"}
    if id in errors or math.isnan(findings[id].value):
        return {**named, "value": None, "error": errors.get(id) or findings[id].reason}
    return {**named, "value": written(findings[id].value)}
