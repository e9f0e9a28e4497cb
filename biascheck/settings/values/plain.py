"""Parsers of texts, switches, paths and lists, from which the other parsers are built."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from biascheck.messages import suggestion


def text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping | list | tuple | set):
        raise ValueError("expected one value")
    if getattr(value, "ndim", 0):
        raise ValueError("expected one value. To use an array, add it to the data as a column, and give that name")
    return str(value)


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("expected a path")
    return Path(value)


def location(value: object) -> Path | str:
    """A path, or an address such as s3://bucket/key, which stays text."""
    return value if isinstance(value, str) and "://" in value else path(value)


def choice(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        chosen = text(value).strip().lower()
        if chosen not in choices:
            raise ValueError(f"expected one of {', '.join(map(repr, choices))}.{suggestion(chosen, choices)}")
        return chosen

    return parse


def assignment(value: object, form: str) -> tuple[str, Any]:
    """`NAME=VALUE`, or the (name, value) of a table's entry."""
    if isinstance(value, tuple):
        return text(value[0]), value[1]
    name, equals, rest = text(value).partition("=")
    if not (equals and name.strip()):
        raise ValueError(f"expected {form}")
    return name.strip(), rest


def as_list(value: object) -> list[object]:
    return list(value if isinstance(value, Iterable) and not isinstance(value, str) else text(value).split(","))


def texts(value: object) -> list[str]:
    return [text(item).strip() for item in as_list(value)]
