"""Decides what kind of outcome the columns hold: yes or no, one of several classes, or an amount."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from biascheck.columns.cells import Cells, Coded, merged
from biascheck.columns.first_rows import first_rows, numbers_in, some_values, survey_decimal
from biascheck.columns.groups import spellings_in, vocabulary
from biascheck.columns.limits import MOST_CLASSES
from biascheck.columns.roles import OUTCOMES, Amount, Columns, compares_dates
from biascheck.columns.rows import Rows
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.settings import Settings
from biascheck.sources.source import Batch, Source
from biascheck.spelling import MISSING, NO, YES, as_number, canonical, is_yes_no

# A label with more different numbers than this is an amount.
MOST_NUMBERED_CLASSES = 20
# A model of amounts is seldom exactly right. One that is right more often than this may be naming classes.
MOST_EXACT_PREDICTIONS = 0.25
LEAST_CLASSES = 3
# Beside 0 and 1, a value in a smaller share of the rows is a slip.
STRAY_SHARE = 0.01
MOST_STRAYS = 3

# The options that make an outcome yes or no, by their names in the settings.
_YES_OR_NO_OPTIONS = ("positive", "prediction_positive", "threshold", "label_threshold", "out_of")


def with_task(source: Source, columns: Columns, settings: Settings) -> Columns:
    """The columns, set to be read for the task that the settings name or that the data shows."""
    yes_or_no = _yes_or_no_options(settings)
    if settings.task in ("numeric", "multiclass") and yes_or_no:
        raise InputError(f"{yes_or_no[0]} is for yes/no outcomes, and has no meaning with --task {settings.task}.")
    if yes_or_no or settings.task == "binary" or not (settings.task or "label" in columns.keys):
        return columns
    sample = {} if settings.task == "multiclass" else _first_outcomes(source, columns)
    task = settings.task or _likely_task(source, columns, sample)
    if task == "numeric" and not settings.task:
        from biascheck.columns.out_of import refuse_counts_as_amounts

        refuse_counts_as_amounts(source, columns, columns.keys["label"].column, compares_models=bool(settings.models))
    if task == "numeric":
        columns = _as_amounts(source, columns, sample, is_declared=bool(settings.task))
    if task != "binary" and not (columns.amounts or columns.present("label", "prediction")):
        raise InputError(f"--task {task} needs a label or a prediction. Name it with --label or --prediction.")
    return replace(columns, task=task)


def task_in_all_rows(source: Source, columns: Columns, settings: Settings) -> str:
    """For outcomes that began as yes or no and went on otherwise, as a file that is sorted by class does."""
    if settings.task or _yes_or_no_options(settings) or "label" not in columns.keys:
        return "binary"
    sample = _first_outcomes(source, columns)
    return _task_shown(source, columns, sample) if _start_yes_or_no(columns, sample) else "binary"


def _yes_or_no_options(settings: Settings) -> list[str]:
    options = [f"--{name.replace('_', '-')}" for name in _YES_OR_NO_OPTIONS if getattr(settings, name)]
    return [*options, "--definitions clarify"] if settings.definitions == "clarify" else options


def _first_outcomes(source: Source, columns: Columns) -> dict[str, Coded]:
    """The first rows of each outcome column, by the column's name."""
    return first_rows(source, filter(None, [*map(columns.column, OUTCOMES), columns.score]))


def _some_values(columns: Columns, column: str | None, sample: Mapping[str, Coded]) -> set[str]:
    if column is None or column not in sample:
        return set()
    return some_values(sample[column], unknown=MISSING | columns.missing_in(column))


def _numbers(values: Collection[str]) -> list[float]:
    return [number for number in map(as_number, values) if number is not None]


def _are_amounts(values: Collection[str]) -> bool:
    return len(_numbers(values)) > max(MOST_NUMBERED_CLASSES, len(values) / 2)


def _likely_task(source: Source, columns: Columns, sample: Mapping[str, Coded]) -> str:
    """Most audits are of yes or no, and should not pay for a pass that makes sure."""
    return "binary" if _start_yes_or_no(columns, sample) else _task_shown(source, columns, sample)


def _start_yes_or_no(columns: Columns, sample: Mapping[str, Coded]) -> bool:
    return all(is_yes_no(_some_values(columns, columns.column(role), sample)) for role in ("label", "prediction"))


def _task_shown(source: Source, columns: Columns, sample: Mapping[str, Coded]) -> str:
    """Where the data fits no other task it is binary, and the scan says what is wrong with it as that."""
    labels, predictions = (_some_values(columns, columns.column(role), sample) for role in ("label", "prediction"))
    if not _are_amounts(labels):
        people = _people_by_value(source, columns)
        labels, predictions = set(people["label"]), set(people.get("prediction", ()))
        if not _are_amounts(labels):
            return "multiclass" if _are_classes(people["label"], predictions) else "binary"
    if len(predictions) > 1 and is_yes_no(predictions):
        return "binary"
    if predictions and not _numbers(predictions):
        return "binary"
    _refuse_likely_class_codes(columns, sample)
    return "numeric"


def _refuse_likely_class_codes(columns: Columns, sample: Mapping[str, Coded]) -> None:
    label, prediction = columns.keys["label"].column, columns.column("prediction")
    if prediction is None or max(len(sample[column].values) for column in (label, prediction)) > MOST_CLASSES:
        return
    labels, predictions = numbers_in(sample[label]), numbers_in(sample[prediction])
    has_both = ~np.isnan(labels + predictions)
    if np.count_nonzero(labels == predictions) > MOST_EXACT_PREDICTIONS * np.count_nonzero(has_both):
        raise InputError(
            f"Column {quoted(label)} holds over {MOST_NUMBERED_CLASSES} different numbers, but {quoted(prediction)} "
            "often equals it exactly. Add --task multiclass if they are codes of classes, or --task numeric if they "
            "are amounts."
        )


def _are_classes(people_by_label: Mapping[str, float], predictions: set[str]) -> bool:
    labels = set(people_by_label)
    if len(labels & predictions) < LEAST_CLASSES or _are_amounts(predictions):
        return False
    others = labels - YES - NO
    words = {value for value in labels if value.isalpha() and (len(value) > 1 or len(others) <= MOST_STRAYS)}
    if is_yes_no(labels) or (words & YES and words & NO):
        return False
    rare = STRAY_SHARE * sum(people_by_label.values())
    return not ({"0", "1"} <= labels and all(people_by_label[value] < rare for value in labels - {"0", "1"}))


def _people_by_value(source: Source, columns: Columns) -> dict[str, dict[str, float]]:
    """By role and canonical value, in all rows that count. A sorted file's first rows may have only one class."""
    if any(map(compares_dates, columns.filters)):
        from biascheck.columns.date_filters import with_days

        columns = with_days(source, columns)
    roles = columns.present("label", "prediction")
    counted = source.fold(columns.wanted(roles), partial(_count_values, columns, roles), _merge_values) or {}
    people: dict[str, dict[str, float]] = {role: {} for role in roles}
    for role, cells in counted.items():
        values = vocabulary(spellings_in(cells, role), MISSING | columns.missing_in(columns.keys[role].column))
        people[role] = dict(zip(map(canonical, values.names), values.people, strict=True))
    return people


def _count_values(columns: Columns, roles: list[str], batch: Batch) -> dict[str, Cells]:
    rows = Rows(columns, batch)
    return {role: rows.cells([role]).grouped([role]) for role in roles} if len(rows) else {}


def _merge_values(first: dict[str, Cells], second: dict[str, Cells]) -> dict[str, Cells]:
    if not (first and second):
        return first or second
    # Beyond the limit they are no classes, however many more there are.
    return {
        role: cells if cells.rows > MOST_CLASSES else merged([cells, second[role]]) for role, cells in first.items()
    }


def _as_amounts(source: Source, columns: Columns, sample: Mapping[str, Coded], is_declared: bool) -> Columns:
    named = {role: columns.keys[role].column for role in columns.present(*OUTCOMES)}
    if columns.score:
        if "prediction" in named and "prediction" not in columns.found_by_name:
            raise InputError("With amounts, --score and --prediction both name the prediction. Give only one.")
        named["prediction"] = columns.score
    amounts = {}
    for role, column in named.items():
        numbers = _numbers(_some_values(columns, column, sample)) or [0]
        amounts[role] = Amount(
            column, centre=median(numbers), spread=max(numbers) - min(numbers), is_declared=is_declared
        )
    return replace(
        columns,
        keys={role: key for role, key in columns.keys.items() if role not in OUTCOMES},
        score=None,
        amounts=amounts,
        decimals={**columns.decimals, **{name: survey_decimal(source, columns, name) for name in named.values()}},
    )
