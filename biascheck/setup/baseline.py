"""A baseline that is fit for a repository: a JSON report with only what worse() rules read."""

import json
from collections.abc import Collection
from typing import Any

from biascheck.gate.baseline import level_id
from biascheck.report import Report
from biascheck.settings.rules import Rule
from biascheck.setup.rules import RATIO, RATIO_OF_HARMS

Json = dict[str, Any]

# The settings that name a file or a host, or that only word or judge the report.
LEFT_OUT = {"join", "baseline", "spark", "versus", "title", "about", "words", "where", "fail-if", "waive", "metrics"}
GROUP_DETAILS = ("strata", "scores", "drivers", "quarters", "amounts")
FINDING_FIELDS = ("value", "status", "reason", "interval", "few_rows", "rows")
# A size of gap, such as equalized odds, has no sign. The gate takes its side from these rates.
RATES_THAT_GIVE_A_SIDE = ("recall", "fpr", "base_rate")


def metrics_needed(rules: Collection[Rule]) -> set[str]:
    """In lower case."""
    metrics = {rule.metric.lower() for rule in rules if rule.wrapper == "worse"}
    if metrics - {RATIO, RATIO_OF_HARMS, "di"}:
        # A group's own value tells how many of its rows could be used.
        metrics.update(RATES_THAT_GIVE_A_SIDE, list(map(level_id, metrics)))
    return metrics | {RATIO_OF_HARMS} if RATIO in metrics else metrics


def baseline_text(report: Report, rules: Collection[Rule]) -> str:
    whole, metrics = report.to_dict(), metrics_needed(rules)
    document = {
        "schema_version": whole["schema_version"],
        "biascheck_version": whole["biascheck_version"],
        "title": "Baseline",
        "about": {},
        "rows": whole["rows"],
        "inputs": whole["inputs"] | {"source": "baseline", "config": None, "versus": None},
        "settings": {key: value for key, value in whole["settings"].items() if key not in LEFT_OUT},
        "notes": [],
        "summary": {"verdict": "", "highlights": []},
        **_scope(whole, metrics),
    }
    if "segments" in whole:
        document["segments"] = [segment | _scope(segment, metrics) for segment in whole["segments"]]
    return json.dumps(document, indent=2) + "\n"


def _scope(scope: Json, metrics: set[str]) -> Json:
    facets = [
        _without(facet, ["proxies"]) | {"groups": [_group(group, metrics) for group in facet["groups"]]}
        for facet in scope["facets"]
    ]
    kept: Json = {"overall": {"metrics": _findings(scope["overall"]["metrics"], metrics)}, "facets": facets}
    if "classes" in scope:
        kept["classes"] = [one | _scope(one, metrics) for one in scope["classes"]]
    return kept


def _group(group: Json, metrics: set[str]) -> Json:
    kept = _without(group, GROUP_DETAILS) | {"metrics": _findings(group["metrics"], metrics)}
    # The counts tell a rule on errors how many labels were already missing.
    needs_counts = not metrics.isdisjoint(RATES_THAT_GIVE_A_SIDE)
    return kept if needs_counts else _without(kept, ["class_counts"]) | {"counts": None}


def _findings(findings: Json, metrics: set[str]) -> Json:
    blank = {"p_value": None, "favours": None, "reading": ""}
    return {
        metric: {field: finding[field] for field in FINDING_FIELDS if field in finding} | blank
        for metric, finding in findings.items()
        if metric.lower() in metrics
    }


def _without(record: Json, fields: Collection[str]) -> Json:
    return {field: value for field, value in record.items() if field not in fields}
