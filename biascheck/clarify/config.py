"""Reads and checks `analysis_config.json`. All of its problems are told at once."""

import json
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.clarify.documents import Document, read_document
from biascheck.clarify.methods import POST_TRAINING, PRE_TRAINING, TITLES, Stages
from biascheck.columns.numbers import LARGEST_NUMBER
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.metrics import lookup
from biascheck.settings.values import choice, number

# A column's name, or its zero-based index.
NameOrIndex = str | int
ListedValues = tuple[str | int | float, ...]

DATASET_TYPES = {
    "text/csv": "csv",
    "application/jsonlines": "jsonlines",
    "application/json": "json",
    "application/x-parquet": "parquet",
    "application/parquet": "parquet",
}
EXPLANATIONS = {"shap": "SHAP", "pdp": "PDP", "asymmetric_shapley_value": "Asymmetric Shapley values"}
REQUIRED = {
    "facet": '[{"name_or_index": "sex"}]',
    "label": '"repaid"',
    "label_values_or_threshold": "[1]",
}
WITHOUT_EFFECT = ("version", "dataset_uri", "predictor", "segment_config")
CAPTURED_DATA = "application/sagemakercapturejson"
DEFAULT_REPORT_NAME = "report"
MOST_CHARACTERS_SHOWN = 60
# How alike an unknown field and a known one must be, from 0 to 1, for the first to count as a misspelling.
MISSPELLING_LIKENESS = 0.85


class FacetConfig(NamedTuple):
    column: NameOrIndex
    values: ListedValues


class Methods(NamedTuple):
    stages: Stages
    report_name: str
    report_title: str | None
    explanations: tuple[str, ...]


class Config(NamedTuple):
    """The fields keep Clarify's names. A Model Monitor config has no `methods`."""

    path: Path | None
    notes: tuple[str, ...]
    has_predictor: bool
    facet: tuple[FacetConfig, ...]
    label: NameOrIndex
    label_values_or_threshold: ListedValues
    methods: Methods | None = None
    dataset_type: str | None = None
    headers: tuple[str, ...] = ()
    features: str | None = None
    predicted_label: NameOrIndex | None = None
    group_variable: NameOrIndex | None = None
    probability_threshold: float | None = None
    excluded_columns: tuple[NameOrIndex, ...] = ()
    joinsource_name_or_index: NameOrIndex | None = None
    facet_dataset_uri: str | None = None
    facet_headers: tuple[str, ...] = ()
    predicted_label_dataset_uri: str | None = None
    predicted_label_headers: tuple[str, ...] = ()

    @property
    def stages(self) -> Stages:
        return self.methods.stages if self.methods else {stage: tuple(ids) for stage, ids in TITLES.items()}

    @property
    def report_name(self) -> str:
        return self.methods.report_name if self.methods else DEFAULT_REPORT_NAME

    @property
    def report_title(self) -> str | None:
        return self.methods.report_title if self.methods else None


def _expected(what: str, value: object) -> ValueError:
    return ValueError(f"expected {what}, not {json.dumps(value, default=str)[:MOST_CHARACTERS_SHOWN]}")


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _expected("text", value)
    return value


def _object(value: object, *keys: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _expected(f"an object with {listing(keys)}", value)
    for key in value:
        if key not in keys:
            raise ValueError(f"unknown key {quoted(key)}; expected {listing(keys)}.{suggestion(key, keys)}")
    return value


def _column(value: object) -> NameOrIndex:
    if (type(value) is int and value >= 0) or (isinstance(value, str) and value.strip()):
        return value
    raise _expected("a column's name or its zero-based index", value)


def _headers(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(name, str | int) for name in value):
        raise _expected("a list of column names", value)
    names = tuple(map(str, value))
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"each column needs its own name, but {listing(sorted(repeated))} is repeated")
    return names


def _values(value: object) -> ListedValues:
    for item in _listed(value):
        if not isinstance(item, str) and not (isinstance(item, int | float) and abs(item) < LARGEST_NUMBER):
            raise _expected("a value, a list of values or one threshold", value)
    return tuple(_listed(value))


def _facets(value: object) -> tuple[FacetConfig, ...]:
    facets = [_object(facet, "name_or_index", "value_or_threshold") for facet in _listed(value)]
    return tuple(
        FacetConfig(_column(facet.get("name_or_index")), _values(facet.get("value_or_threshold"))) for facet in facets
    )


def _metric_ids(stage: str, value: object) -> tuple[str, ...]:
    names = list(map(_text, _listed(_object(value, "methods").get("methods", "all"))))
    if "all" in map(str.lower, names):
        return tuple(TITLES[stage])
    ids = {lookup(name).id for name in names}
    if not ids or not ids <= TITLES[stage].keys():
        raise _expected(f'"all" or some of {", ".join(TITLES[stage])} for {stage}', names)
    return tuple(sorted(ids))


def _methods(value: object) -> Methods:
    given = _object(value, *TITLES, "report", *EXPLANATIONS)
    stages = {stage: _metric_ids(stage, given[stage]) for stage in TITLES if given.get(stage) is not None}
    explanations = tuple(name for key, name in EXPLANATIONS.items() if key in given)
    if not stages:
        not_run = f". biascheck does not run {' or '.join(explanations)}" if explanations else ""
        raise ValueError(f'add "{PRE_TRAINING}" or "{POST_TRAINING}", as {{"methods": "all"}}{not_run}')
    report = _object(given.get("report") or {}, "name", "title")
    name = _text(report.get("name") or DEFAULT_REPORT_NAME)
    if "/" in name or "\\" in name:
        raise _expected("a report name without folders", name)
    title = _text(report["title"]) if report.get("title") else None
    return Methods(stages=stages, report_name=name, report_title=title, explanations=explanations)


def _dataset_type(value: object) -> str:
    if str(value).strip().lower() == CAPTURED_DATA:
        raise ValueError(
            f"{value} is an endpoint's captured data, which biascheck does not read. Decode each record's input and "
            "output into one row of CSV or JSON Lines, add its ground-truth label, and set dataset_type to that format"
        )
    return DATASET_TYPES[choice(*DATASET_TYPES)(value)]


FIELDS: dict[str, Callable[[Any], Any]] = {
    "dataset_type": _dataset_type,
    "facet": _facets,
    "methods": _methods,
    "label_values_or_threshold": _values,
    "probability_threshold": number,
    "excluded_columns": lambda value: tuple(map(_column, _listed(value))),
    **dict.fromkeys(("label", "predicted_label", "group_variable", "joinsource_name_or_index"), _column),
    **dict.fromkeys(("headers", "facet_headers", "predicted_label_headers"), _headers),
    **dict.fromkeys(("features", "facet_dataset_uri", "predicted_label_dataset_uri"), _text),
}


def read_config(document: Document, label: NameOrIndex | None = None) -> Config:
    """`label` stands in for the config's own."""
    content, path = read_document(document, "config")
    given = {key: value for key, value in content.items() if value not in (None, [], "")}
    given |= {} if label is None else {"label": label}
    fields, problems = {}, []
    for key, value in given.items():
        try:
            if key in FIELDS:
                fields[key] = FIELDS[key](value)
            elif key not in WITHOUT_EFFECT:
                _refuse_misspelling(key)
        except ValueError as error:
            problems.append(f"{key}: {error}{'' if str(error).endswith(('.', '?')) else '.'}")
    problems += [f'{key} is missing. Add it, as in "{key}": {REQUIRED[key]}.' for key in REQUIRED if key not in given]
    if problems:
        raise InputError("\n".join(f"In {path or 'the config'}, {problem}" for problem in problems))
    notes = tuple(_not_run(given, fields.get("methods")))
    return Config(path=path, notes=notes, has_predictor="predictor" in given, **fields)


def _refuse_misspelling(key: str) -> None:
    """Passing over a misspelt field would change the numbers."""
    if meant := get_close_matches(key.lower(), FIELDS, n=1, cutoff=MISSPELLING_LIKENESS):
        raise ValueError(f"there is no such field. Did you mean {quoted(meant[0])}?")


def _not_run(given: Mapping[str, Any], methods: Methods | None) -> Iterator[str]:
    if methods and methods.explanations:
        yield f"Not run: {' and '.join(methods.explanations)}. biascheck measures bias and does not explain models."
    if "segment_config" in given:
        yield "Not run: segment_config. For results by segment, use `biascheck report --by COL`."
    if "predictor" in given:
        yield "Not run: the predictor. No endpoint was called."
    if "dataset_uri" in given:
        yield "Not read: dataset_uri. The data named in the command took its place."
    if unknown := [key for key in given if key not in FIELDS and key not in WITHOUT_EFFECT]:
        yield f"These fields of the config were not used: {listing(unknown)}."
