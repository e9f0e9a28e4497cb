"""Strict JSON, as `report.schema.json` describes it. A report is written a group at a time, so memory stays flat."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from biascheck.results import SCHEMA_VERSION, Check, Facet, Finding, Group, Results, Segment, status_of

JsonObject = dict[str, object]
INDENT = 2
# JSON allows these as they are, but a terminal or an editor would obey them: DEL, the C1 controls, the line and
# paragraph separators, and the marks that set the direction of text. Lone surrogates have no UTF-8 form.
_UNSAFE = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_text(value: object) -> str:
    """Dicts, lists and plain values as indented JSON, with control and direction characters escaped."""
    try:
        text = msgspec.json.format(msgspec.json.encode(value), indent=INDENT).decode()
    except UnicodeEncodeError:
        # msgspec refuses lone surrogates, which is how Python holds a file name that is not UTF-8.
        text = json.dumps(plain(value), indent=INDENT, ensure_ascii=False)
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def render(results: Results) -> Iterator[str]:
    yield from _streamed(_document(results), line_start="\n")
    yield "\n"


def _streamed(value: object, line_start: str) -> Iterator[str]:
    """Like `json_text`, but an iterator becomes an array whose entries are made and written one by one."""
    entries: Iterator[tuple[str, object]]
    if isinstance(value, Iterator):
        opening, closing = "[", "]"
        entries = (("", entry) for entry in value)
    elif isinstance(value, dict) and any(isinstance(entry, Iterator) for entry in value.values()):
        opening, closing = "{", "}"
        entries = ((f"{json_text(key)}: ", entry) for key, entry in value.items())
    else:
        yield json_text(value).replace("\n", line_start)
        return
    entry_start = line_start + " " * INDENT
    separator = ""
    yield opening
    for label, entry in entries:
        yield separator + entry_start + label
        yield from _streamed(entry, entry_start)
        separator = ","
    yield line_start + closing if separator else closing


def _document(results: Results) -> JsonObject:
    whole, *segments = results.scopes()
    document: JsonObject = {
        "schema_version": SCHEMA_VERSION,
        "biascheck_version": results.version,
        "title": results.title,
        "about": dict(results.about),
        "rows": results.rows,
        "inputs": _without(results.inputs, field="lines"),
        "settings": plain(results.settings),
        "notes": results.notes,
        "summary": {
            "conclusion": results.summary.conclusion,
            "next_step": results.summary.next_step,
            "next_options": results.summary.next_options,
            "verdict": results.summary.verdict,
            "changes": results.summary.changes,
            "highlights": plain(results.summary.highlights),
        },
    }
    if gate := results.gate:
        document["gate"] = {
            "verdict": gate.verdict,
            "exit_code": gate.exit_code,
            "headline": gate.headline,
            "caveat": gate.caveat,
            "checks": map(_check, gate.checks),
        }
    if search := results.search:
        document["search"] = _without(search, field="subgroups")
        document["subgroups"] = plain(search.subgroups)
    document |= _scope(whole)
    if results.inputs.by:
        document["segments"] = ({"name": segment.name, "rows": segment.rows, **_scope(segment)} for segment in segments)
    return document


def _scope(scope: Segment) -> JsonObject:
    fields: JsonObject = {"overall": {"metrics": _metrics(scope.overall)}, "facets": map(_facet, scope.facets)}
    if scope.classes:
        fields["classes"] = ({"name": one.name, **_scope(one)} for one in scope.classes)
    return fields


def _facet(facet: Facet) -> JsonObject:
    return {
        "name": facet.name,
        "columns": facet.columns,
        "rows": facet.rows,
        "unknown_rows": facet.unknown_rows,
        "reference": facet.reference,
        "unknown_decisions": plain(facet.unknown_decisions),
        **({"proxies": plain(facet.proxies)} if facet.proxies else {}),
        "groups": map(_group, facet.groups),
    }


def _group(group: Group) -> JsonObject:
    fields = {
        "name": group.name,
        "rows": group.rows,
        "reference": group.reference,
        "small": group.small,
        "counts": plain(group.counts),
        "decisions": plain(group.decisions),
        "metrics": _metrics(group.metrics),
    }
    if group.strata:
        fields["strata"] = plain(group.strata)
    if group.drivers:
        fields["drivers"] = plain(group.drivers)
    if group.overlap:
        fields["overlap"] = plain(group.overlap)
    if group.scores:
        fields["scores"] = plain(group.scores)
    details = {"amounts": group.amounts, "quarters": group.quarters, "class_counts": group.class_counts}
    fields |= {name: plain(detail) for name, detail in details.items() if detail}
    return fields


def _metrics(metrics: Mapping[str, Finding]) -> JsonObject:
    return {metric: _finding(finding) for metric, finding in metrics.items()}


def _finding(finding: Finding) -> JsonObject:
    """msgspec writes null for a number that is not finite, and `status` says which it was."""
    fields: JsonObject = {
        "value": finding.value,
        "status": status_of(finding.value),
        "interval": finding.interval,
        "p_value": finding.p_value,
        "few_rows": finding.few_rows,
        "favours": finding.favours,
        "reading": finding.reading,
    }
    if finding.reason:
        fields["reason"] = finding.reason
    if finding.rows is not None:
        fields["rows"] = finding.rows
    if finding.unknown_range:
        fields["unknown_range"] = plain(finding.unknown_range)
    if finding.change:
        fields["change"] = plain(finding.change)
    return fields


def _check(check: Check) -> JsonObject:
    return {**plain(check), "status": status_of(check.value)}


def _without(record: object, field: str) -> JsonObject:
    return {key: value for key, value in plain(record).items() if key != field}


def plain(value: Any) -> Any:
    """Named tuples as dicts, and None for a number that is not finite."""
    if value is None or isinstance(value, (int, str)):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "_asdict"):
        # In Python, `class` is no name for a field.
        value = {"class" if field == "class_name" else field: entry for field, entry in value._asdict().items()}
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, tuple | list):
        return [plain(entry) for entry in value]
    return value
