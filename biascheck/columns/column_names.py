"""Splits options anew where a column's own name holds a separator, as `Age >= 62` or `income, net` does.

The settings are parsed before the data is open, so they split at the first separator.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.settings import Settings
from biascheck.settings.values import Filter, Pool, Reference, Renaming
from biascheck.settings.values.rows import FILTER_OPERATOR
from biascheck.spelling import tidy

Assignment = TypeVar("Assignment", Pool, Reference, Renaming)


def fitted_to(columns: Sequence[str], settings: Settings) -> Settings:
    awkward = sorted((tidy(column) for column in columns if re.search("[=<>,]", column)), key=len, reverse=True)
    if not awkward:
        return settings
    facets = sorted([*(facet for facet in settings.facets if "=" in facet), *awkward], key=len, reverse=True)
    return settings.changed(
        where=tuple(_filter(rule, awkward) for rule in settings.where),
        pool=tuple(_assignment(pool, awkward) for pool in settings.pool),
        rename=tuple(_assignment(renaming, awkward) for renaming in settings.rename),
        reference=tuple(_assignment(reference, facets) for reference in settings.reference),
        search=tuple(rejoined(settings.search, awkward)),
        features=tuple(rejoined(settings.features, awkward)),
    )


def _pattern(column: str) -> str:
    """Parsing has dropped the spaces around separators, and turned == into =."""
    return r"\s*".join("=+" if letter == "=" else re.escape(letter) for letter in re.sub(r"\s|=(?==)", "", column))


def _split(option: str, separator: str, columns: Sequence[str]) -> tuple[str, str, str] | None:
    for column in columns:
        if match := re.fullmatch(rf"{_pattern(column)}\s*({separator})(.*)", option, re.IGNORECASE | re.DOTALL):
            return column, match[1], match[2].strip()
    return None


def _filter(rule: Filter, columns: Sequence[str]) -> Filter:
    parts = _split(str(rule), FILTER_OPERATOR, columns)
    return Filter(parts[0], parts[1].replace("==", "="), parts[2]) if parts else rule


def _assignment(option: Assignment, columns: Sequence[str]) -> Assignment:
    parts = _split(str(option), "=", [column for column in columns if "=" in column])
    if parts is None or parts[0] == option[0]:
        return option
    try:
        return option.parse((parts[0], parts[2]))
    except ValueError as error:
        raise InputError(f"Cannot use {quoted(str(option))}: {error}.") from None


def rejoined(names: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    """A list that was split at commas, with each column that has commas of its own put together again."""
    start = 0
    while start < len(names):
        name, pieces = names[start], 1
        for column in (column for column in columns if "," in column):
            if re.fullmatch(_pattern(column), ",".join(names[start : start + column.count(",") + 1]), re.IGNORECASE):
                name, pieces = column, column.count(",") + 1
                break
        yield name
        start += pieces
