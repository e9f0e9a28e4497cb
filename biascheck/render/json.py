"""Strict JSON, as `report.schema.json` describes it. It is written a group at a time, with a metric to a line."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from biascheck.results import SCHEMA_VERSION, Check, Facet, Finding, Group, Results, Segment, status_of

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


class Spread(NamedTuple):
    """A mapping or an iterable whose entries each get a line."""

    entries: Any


def _text(value: Spread, indent: str = "\n") -> Iterator[str]:
    is_object = isinstance(value.entries, Mapping)
    opening, closing = "{}" if is_object else "[]"
    inner, separator, ready = indent + "  ", opening, []
    for key, entry in value.entries.items() if is_object else ((None, entry) for entry in value.entries):
        ready.append(f"{separator}{inner}{_encode(key)}: " if is_object else separator + inner)
        if isinstance(entry, Spread):
            yield "".join(ready)
            ready.clear()
            yield from _text(entry, inner)
        else:
            ready.append(_encode(entry))
        separator = ","
    yield "".join(ready) + (opening + closing if separator == opening else indent + closing)


def _number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _plain(value: Any) -> Any:
    """Named tuples as objects, and null for what is not finite."""
    if isinstance(value, float):
        return _number(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, tuple | list) else value


def _without(record: Any, field: str) -> dict[str, object]:
    return {key: value for key, value in _plain(record).items() if key != field}


def _finding(finding: Finding) -> dict[str, object]:
    found: dict[str, object] = {"value": _number(finding.value), "status": finding.status}
    if finding.reason:
        found["reason"] = finding.reason
    found |= {
        "interval": finding.interval and [_number(end) for end in finding.interval],
        "p_value": finding.p_value,
        "few_rows": finding.few_rows,
        "favours": finding.favours,
        "reading": finding.reading,
    }
    if finding.unknown_range:
        found["unknown_range"] = _plain(finding.unknown_range)
    if finding.change:
        found["change"] = _plain(finding.change)
    return found


def _metrics(metrics: Mapping[str, Finding]) -> Spread:
    return Spread({id: _finding(finding) for id, finding in metrics.items()})


def _group(group: Group) -> Spread:
    found = {
        "name": group.name,
        "rows": group.rows,
        "reference": group.reference,
        "small": group.small,
        "counts": _plain(group.counts),
        "metrics": _metrics(group.metrics),
    }
    if group.strata:
        found["strata"] = Spread(map(_plain, group.strata))
    if group.scores:
        found["scores"] = Spread(_plain(group.scores))
    return Spread(found)


def _facet(facet: Facet) -> Spread:
    fields = {name: getattr(facet, name) for name in ("name", "columns", "rows", "unknown_rows", "reference")}
    return Spread({**fields, "groups": Spread(map(_group, facet.groups))})


def _scope(scope: Segment) -> dict[str, object]:
    return {"overall": Spread({"metrics": _metrics(scope.overall)}), "facets": Spread(map(_facet, scope.facets))}


def _check(check: Check) -> object:
    return {**_plain(check), "status": status_of(check.value)}


def render(results: Results) -> Iterator[str]:
    whole, *segments = results.scopes()
    document = {
        "schema_version": SCHEMA_VERSION,
        "biascheck_version": results.version,
        "title": results.title,
        "about": dict(results.about),
        "rows": results.rows,
        "inputs": Spread(_without(results.inputs, "lines")),
        "settings": Spread(results.settings),
        "notes": Spread(results.notes),
        "summary": Spread(
            {
                "verdict": results.summary.verdict,
                "changes": Spread(results.summary.changes),
                "highlights": Spread(map(_plain, results.summary.highlights)),
            }
        ),
    }
    if gate := results.gate:
        verdict = {"verdict": gate.verdict, "exit_code": gate.exit_code, "headline": gate.headline}
        document["gate"] = Spread({**verdict, "checks": Spread(map(_check, gate.checks))})
    if search := results.search:
        document["search"] = _without(search, "subgroups")
        document["subgroups"] = Spread(map(_plain, search.subgroups))
    document |= _scope(whole)
    if results.inputs.by:
        document["segments"] = Spread(Spread({"name": own.name, "rows": own.rows, **_scope(own)}) for own in segments)
    yield from _text(Spread(document))
    yield "\n"
