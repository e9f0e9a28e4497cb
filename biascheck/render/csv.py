"""A tidy table: a row for each metric of each group, then for each check and each subgroup found."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from biascheck.display import printable
from biascheck.results import Finding, Results, status_of

COLUMNS = (
    *("kind", "segment", "facet", "group", "reference", "rows", "metric", "value", "status", "low", "high"),
    *("p_value", "few_rows", "favours", "unknown_best", "unknown_worst"),
    *("before", "change", "change_low", "change_high", "change_p_value", "rule", "verdict", "reading"),
)
Row = dict[str, object]


def _measured(value: float, interval: tuple[float, float] | None, p_value: float | None) -> Row:
    low, high = interval or (None, None)
    return {"value": value, "status": status_of(value), "low": low, "high": high, "p_value": p_value}


def _metric_rows(metrics: Mapping[str, Finding], who: Row) -> Iterator[Row]:
    for id, finding in metrics.items():
        row = {"kind": "metric", **who, "metric": id, **_measured(finding.value, finding.interval, finding.p_value)}
        row |= {"few_rows": finding.few_rows, "favours": finding.favours, "reading": finding.reading}
        if finding.unknown_range:
            row["unknown_best"], row["unknown_worst"] = finding.unknown_range
        if change := finding.change:
            row |= {"before": change.before, "change": change.value, "change_p_value": change.p_value}
            row["change_low"], row["change_high"] = change.interval or (None, None)
        yield row


def tidy_rows(results: Results) -> Iterator[Row]:
    for scope in results.scopes():
        yield from _metric_rows(scope.overall, {"segment": scope.name, "rows": scope.rows})
        for facet in scope.facets:
            for group in facet.groups:
                who: Row = {"segment": scope.name, "facet": facet.name, "group": group.name}
                yield from _metric_rows(group.metrics, {**who, "reference": group.reference, "rows": group.rows})
    for check in results.gate.checks if results.gate else ():
        fields = {name: getattr(check, name) for name in ("segment", "facet", "group", "metric", "rule", "verdict")}
        yield {
            "kind": "check",
            **fields,
            **_measured(check.value, check.interval, check.p_value),
            "reading": check.message,
        }
    for found in results.search.subgroups if results.search else ():
        yield {
            "kind": "subgroup",
            "facet": "+".join(found.conditions),
            "group": " + ".join(found.conditions.values()),
            "reference": "rest",
            "rows": found.rows,
            "metric": found.metric,
            **_measured(found.value, found.interval, found.p_value),
            "reading": found.reading,
        }


def _cell(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts with one of these as a formula.
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + printable(value) if is_formula else printable(value)


def render(results: Results) -> Iterator[str]:
    return lines(COLUMNS, tidy_rows(results))


def lines(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    line = io.StringIO()
    # Quoted text stays in one cell even where a spreadsheet splits on semicolons.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    yield ",".join(columns) + "\n"
    for row in rows:
        writer.writerow([_cell(row.get(column)) for column in columns])
        yield line.getvalue()
        line.seek(0)
        line.truncate()
