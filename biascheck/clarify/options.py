"""What a job needs beyond its config, which names an endpoint and remote files in their place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.errors import InputError, suggestion
from biascheck.settings import OPTIONS, Settings, parse_layer

# These go to the audit as they are.
PASSED_ON = ("prediction_positive", "adverse", "missing", "encoding")


class Options(NamedTuple):
    label: str | None = None
    prediction: str | None = None
    score: str | None = None
    join: tuple[Path, ...] = ()
    key: str | None = None
    as_value: tuple[str, ...] = ()
    as_threshold: tuple[str, ...] = ()
    prediction_positive: tuple[str, ...] = ()
    adverse: bool = False
    missing: tuple[str, ...] = ()
    encoding: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        for name in given.keys() - cls._fields:
            raise InputError(f"Unknown option '{name}'.{suggestion(name, cls._fields)}")
        lists = {
            "join": OPTIONS["join"]._replace(repeatable=True),
            "as_value": OPTIONS["facets"]._replace(name="as-value"),
            "as_threshold": OPTIONS["facets"]._replace(name="as-threshold"),
        }
        parsed: dict[str, Any] = parse_layer({name: value for name, value in given.items() if name not in lists})
        try:
            parsed |= {name: own.read(given.get(name) or ()) for name, own in lists.items()}
        except ValueError as error:
            raise InputError(str(error)) from None
        return cls(**parsed)

    def settings(self, **chosen: object) -> Settings:
        """Clarify knows only the decimal point, which spares a look at each numeric column."""
        fixed = {"facets": ("",), "definitions": "clarify", "decimal": "."}
        return Settings(fixed, {name: getattr(self, name) for name in PASSED_ON}, chosen)

    def arguments(self) -> list[str]:
        words = []
        for name, value in self._asdict().items():
            flag = f"--{name.replace('_', '-')}"
            for item in value if isinstance(value, tuple) else [value] if value else []:
                words += [flag] if item is True else [flag, str(item)]
        return words
