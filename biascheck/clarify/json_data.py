"""JSON and JSON Lines, through the config's JMESPath expressions.

Python does that work a record at a time, so it is done once, into a CSV file that later passes read quickly.
"""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import jmespath

from biascheck.clarify.config import Config
from biascheck.clarify.options import Options
from biascheck.display import counted
from biascheck.errors import InputError, quoted
from biascheck.sources.delimited import DelimitedFile
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile, after_last_line

RECORDS_EXAMINED = 1_000
# NaN is a blank, as null is.
_DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))


class Expression:
    def __init__(self, field: str, text: object) -> None:
        self.field, self.text, self.named = field, str(text), f"{field} {quoted(str(text))}"
        try:
            self._compiled = jmespath.compile(self.text)
        except ValueError:
            raise InputError(
                f"For JSON data, {self.named} must be a JMESPath expression, such as 'instances[*].label'. "
                'Put a key that has spaces in "double quotes".'
            ) from None

    def find(self, record: object) -> Any:
        try:
            return self._compiled.search(record)
        except (ValueError, TypeError) as error:
            raise InputError(f"The expression of {self.named} does not fit the data: {error}") from None


class JsonTable:
    """`named` gives the column into which each expression went."""

    def __init__(self, config: Config, options: Options) -> None:
        self.config = config
        self.offered = {"--prediction": options.prediction, "--score": options.score, "--key": options.key}
        self.named: dict[str, str] = {}

    def open(self, file: TextFile, to_features: str, is_lines: bool, spool: Path) -> Source:
        records = _lines(file) if is_lines else iter([_document(file)])
        head = list(islice(records, RECORDS_EXAMINED))
        features, others = Expression("features", to_features), self._expressions(head)
        rows = (_line_rows if is_lines else _document_rows)(chain(head, records), features, others, file.name)
        first = next(rows, None)
        if first is None:
            raise InputError(f"{file.name} has no rows.")
        columns = self._columns(len(first) - len(others), others, file.name)
        with spool.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
            csv.writer(stream).writerows(chain([columns], _checked(chain([first], rows), columns, file.name)))
        return DelimitedFile(TextFile(spool, file.name, None), Options().settings(columns=columns, delimiter=","))

    def _expressions(self, head: Sequence[object]) -> list[Expression]:
        config = self.config
        found = [Expression("label", config.label)]
        if config.predicted_label is not None and not config.predicted_label_dataset_uri:
            found.append(Expression("predicted_label", config.predicted_label))
        for option, text in self.offered.items():
            if text and text not in (own.text for own in found) and _finds_something(text, head):
                found.append(Expression(option, text))
        return found

    def _columns(self, features: int, others: Sequence[Expression], source: str) -> tuple[str, ...]:
        headers = self.config.headers or tuple(f"column_{at}" for at in range(features))
        if self.config.headers and len(headers) - features not in (1, 2):
            raise InputError(
                f"The config has {counted(len(headers), 'header')}, but {source} has {counted(features, 'feature')}. "
                "List the features, then the label, then the prediction if there is one."
            )
        names = headers[features:][: sum(own.field not in self.offered for own in others)]
        self.named = {own.text: names[at] if at < len(names) else own.text for at, own in enumerate(others)}
        if len(self.named) < len(others):
            raise InputError("In the config, label and predicted_label are the same expression. Correct one.")
        return (*headers[:features], *self.named.values())


def _finds_something(text: str, records: Iterable[object]) -> bool:
    """An option may name a column of a joined file instead."""
    try:
        expression = Expression("", text)
        return any(expression.find(record) not in (None, []) for record in records)
    except InputError:
        return False


def _lines(file: TextFile) -> Iterator[object]:
    for offset, block in file.blocks(0, after_last_line):
        for at, line in enumerate(block.splitlines()):
            try:
                if line.strip():
                    yield _DECODER.decode(line.decode().removeprefix("\ufeff"))
            except UnicodeError:
                raise file.wrong_encoding(file.line_at(offset) + at) from None
            except (ValueError, RecursionError):
                raise InputError(
                    f"Line {file.line_at(offset) + at} of {file.name} is not complete JSON. "
                    'If the file is one JSON document, set "dataset_type": "application/json".'
                ) from None


def _document(file: TextFile) -> object:
    try:
        return _DECODER.decode(b"".join(block for _, block in file.blocks(0, len)).decode("utf-8-sig"))
    except UnicodeError:
        raise file.wrong_encoding() from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not valid JSON: {error}. "
            'If it has a record on each line, set "dataset_type": "application/jsonlines".'
        ) from None


def _line_rows(
    records: Iterable[object], features: Expression, others: Sequence[Expression], source: str
) -> Iterator[list[Any]]:
    for number, record in enumerate(records, 1):
        found = features.find(record)
        if not isinstance(found, list):
            raise InputError(f"In record {number:,} of {source}, {features.named} finds no list. Check the config.")
        yield found + [expression.find(record) for expression in others]


def _document_rows(
    records: Iterable[object], features: Expression, others: Sequence[Expression], source: str
) -> Iterator[list[Any]]:
    (document,) = records
    matrix = features.find(document)
    if not matrix or not isinstance(matrix, list) or not all(isinstance(row, list) for row in matrix):
        raise InputError(f"In {source}, {features.named} finds no list of lists, one for each row. Check the config.")
    columns = [expression.find(document) or [None] * len(matrix) for expression in others]
    for expression, column in zip(others, columns, strict=True):
        if (found := len(column) if isinstance(column, list) else 1) != len(matrix) or not isinstance(column, list):
            raise InputError(
                f"In {source}, {expression.named} finds {counted(found, 'value')} for {counted(len(matrix), 'row')}. "
                "JMESPath's [*] drops nulls; to keep them, write 'map(&label, instances)'."
            )
    return ([*row, *rest] for row, *rest in zip(matrix, *columns, strict=True))


def _checked(rows: Iterable[list[Any]], columns: Sequence[str], source: str) -> Iterator[list[Any]]:
    nested = {list, dict}
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            raise InputError(
                f"Record {number:,} of {source} has another number of features than the first. Correct it."
            )
        if not nested.isdisjoint(map(type, row)):
            column = next(name for name, value in zip(columns, row, strict=True) if type(value) in nested)
            raise InputError(
                f"In record {number:,} of {source}, {quoted(column)} is a list or an object. "
                "Its expression in the config must find plain values."
            )
        yield row
