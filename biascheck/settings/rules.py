"""The syntax of the gate's rules and waivers. A rule is matched by a pattern, never evaluated."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from biascheck.display import plain_number
from biascheck.messages import suggestion
from biascheck.settings.values import number, text

_RULE = re.compile(
    r"\s*(?:(?P<wrapper>abs|worse)\s*\(\s*(?P<wrapped>[\w.]+)\s*\)|(?P<bare>[a-z][\w.]*))"
    r"\s*(?P<operator><=|>=|<|>)\s*(?P<limit>\S+)\s*",
    re.IGNORECASE,
)


def _table(value: object, required: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a table with {' and '.join(required)}")
    for key in value:
        if key not in required + optional:
            raise ValueError(f"unknown key '{key}'.{suggestion(str(key), required + optional)}")
    for key in required:
        if not text(value.get(key, "")).strip():
            raise ValueError(f"'{key}' is missing")
    return {key: text(entry) for key, entry in value.items() if entry is not None}


class Rule(NamedTuple):
    """`wrapper` is abs, worse or empty."""

    wrapper: str
    metric: str
    operator: str
    limit: float
    facet: str | None = None
    group: str | None = None

    @classmethod
    def parse(cls, value: object) -> "Rule":
        table = _table(value, ("rule",), ("facet", "group")) if isinstance(value, Mapping) else {"rule": text(value)}
        match = _RULE.fullmatch(table.pop("rule"))
        if not match:
            raise ValueError('expected a rule such as "impact_ratio<0.8", "abs(DPPL)>0.1" or "worse(DI)>0.05"')
        return cls(
            wrapper=(match["wrapper"] or "").lower(),
            metric=match["wrapped"] or match["bare"],
            operator=match["operator"],
            limit=number(match["limit"]),
            **table,
        )

    def __str__(self) -> str:
        subject = f"{self.wrapper}({self.metric})" if self.wrapper else self.metric
        return f"{subject}{self.operator}{plain_number(self.limit)}"

    def stored(self) -> object:
        scope = {key: name for key, name in (("facet", self.facet), ("group", self.group)) if name is not None}
        return {"rule": str(self), **scope} if scope else str(self)


class Waiver(NamedTuple):
    """A field left out matches every check. The waiver still holds on the day that it expires."""

    reason: str
    expires: date
    rule: Rule | None = None
    facet: str | None = None
    group: str | None = None
    segment: str | None = None
    class_name: str | None = None

    @classmethod
    def parse(cls, value: object) -> "Waiver":
        table = _table(value, ("reason", "expires"), ("rule", "facet", "group", "segment", "class"))
        if table.keys() == {"reason", "expires"}:
            raise ValueError("name the rule, facet, group or segment that it waives")
        try:
            table["expires"] = date.fromisoformat(table["expires"][:10])
        except ValueError:
            raise ValueError("'expires' must be a date, such as 2030-06-30") from None
        if "rule" in table:
            table["rule"] = Rule.parse(table["rule"])
        return cls(class_name=table.pop("class", None), **table)

    def stored(self) -> dict[str, str]:
        fields = self._asdict() | {"class_name": None, "class": self.class_name}
        return {key: str(value) for key, value in fields.items() if value is not None}
