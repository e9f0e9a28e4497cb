"""The options that sort rows: a filter, and a split into segments."""

import re
from typing import NamedTuple

from biascheck.settings.values.plain import text

FILTER_OPERATOR = "!=|<=|>=|==?|<|>"
PERIODS = ("day", "week", "month", "quarter", "year")


class Filter(NamedTuple):
    column: str
    operator: str
    value: str

    @classmethod
    def parse(cls, value: object) -> "Filter":
        if isinstance(value, tuple):
            return cls(text(value[0]), "=", text(value[1]))
        match = re.fullmatch(f"(.+?)({FILTER_OPERATOR})(.*)", text(value), re.DOTALL)
        if not match:
            raise ValueError("expected COL=VALUE, or the same with !=, <, <=, > or >=")
        return cls(match[1].strip(), match[2].replace("==", "="), match[3].strip())

    @property
    def family(self) -> object:
        """A row must pass one filter of each family: several `=` on one column are alternatives."""
        return self.column if self.operator == "=" else self

    def __str__(self) -> str:
        return "".join(self)


class Split(NamedTuple):
    column: str
    period: str | None

    @classmethod
    def parse(cls, value: object) -> "Split":
        column, _, period = text(value).rpartition(":")
        if column and period.strip().lower() in PERIODS:
            return cls(column, period.strip().lower())
        return cls(text(value), None)

    def __str__(self) -> str:
        return f"{self.column}:{self.period}" if self.period else self.column
