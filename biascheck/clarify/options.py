"""What a job needs beyond its config, which names an endpoint and remote files in their place."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.errors import InputError
from biascheck.messages import suggestion
from biascheck.settings import OPTIONS, Settings, parse_layer
from biascheck.settings.values import number

# These go to the audit as they are.
PASSED_ON = ("prediction_positive", "adverse", "missing", "encoding")

# Options that `biascheck report` lacks, or takes in another form.
CLARIFY_OPTIONS = {
    "join": OPTIONS["join"]._replace(repeatable=True),
    "as_value": OPTIONS["facets"]._replace(name="as-value"),
    "as_threshold": OPTIONS["facets"]._replace(name="as-threshold"),
    "probability_threshold": OPTIONS["threshold"]._replace(name="probability-threshold", parse=number),
}


class JobOptions(NamedTuple):
    label: str | None = None
    prediction: str | None = None
    score: str | None = None
    probability_threshold: float | None = None
    join: tuple[Path, ...] = ()
    key: str | None = None
    as_value: tuple[str, ...] = ()
    as_threshold: tuple[str, ...] = ()
    prediction_positive: tuple[str, ...] = ()
    adverse: bool = False
    missing: tuple[str, ...] = ()
    encoding: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "JobOptions":
        for name in given.keys() - cls._fields:
            raise InputError(f"Unknown option '{name}'.{suggestion(name, cls._fields)}")
        shared = {name: value for name, value in given.items() if name not in CLARIFY_OPTIONS}
        parsed: dict[str, Any] = parse_layer(shared)
        try:
            for name, option in CLARIFY_OPTIONS.items():
                if given.get(name) is not None:
                    parsed[name] = option.read(given[name])
        except ValueError as error:
            raise InputError(str(error)) from None
        return cls(**parsed)

    def settings(self, **chosen: object) -> Settings:
        """Clarify knows only the decimal point, which spares a look at each numeric column."""
        fixed = {"facets": ("",), "definitions": "clarify", "decimal": "."}
        return Settings(fixed, {name: getattr(self, name) for name in PASSED_ON}, chosen)

    def arguments(self) -> list[str]:
        """These options as words of a command line."""
        declared = OPTIONS | CLARIFY_OPTIONS
        given = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return [word for name, value in given.items() for word in declared[name].words(value)]
