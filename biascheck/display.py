"""Numbers and users' text, as people read them."""

import math
import re
from typing import Literal

Unit = Literal["share", "number", "count"]
RELATIVE_ROUNDING, ABSOLUTE_ROUNDING = 1e-12, 1e-13

# Control characters, lone surrogates, non-characters, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert(text: str) -> str:
    """CI runners obey lines that start with `::` or hold `##[`, wherever in a log they come from."""
    return re.sub(r"(?m)^([ \t]*)::", r"\1\\::", text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def figure(value: float, unit: Unit = "number", extra: int = 0) -> str:
    """`extra` adds decimals to the unit's usual ones, or takes some away."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "infinite" if value > 0 else "-infinite"
    if unit == "share":
        decimals = 1 + extra
        # A rate that is neither none nor all must not be shown as either.
        while 0 < value < 1 and not 0.01 < value < 0.99 and round(value * 100, decimals) in (0, 100) and decimals < 6:
            decimals += 1
        return f"{value * 100:z.{max(decimals, 0)}f}%"
    usual = (0 if float(value).is_integer() else 1) if unit == "count" else (3 if abs(value) < 100 else 1)
    return f"{value:z,.{max(usual + extra, 0)}f}"


def bare_figure(value: float, unit: Unit) -> str:
    """Without a share's percent sign, for where the words around it give the unit."""
    return figure(value, unit).rstrip("%")


def digits_apart(value: float, other: float, unit: Unit = "number") -> int:
    """The extra decimals that make two different numbers look different."""
    if same(value, other) or not math.isfinite(value - other):
        return 0
    return next((extra for extra in range(12) if figure(value, unit, extra) != figure(other, unit, extra)), 12)


def told_apart(value: float, other: float, unit: Unit) -> tuple[str, str]:
    texts = figure(value, unit), figure(other, unit)
    extra = texts[0] == texts[1] and digits_apart(value, other, unit)
    return (figure(value, unit, extra), figure(other, unit, extra)) if extra else texts


def same(value: float, other: float) -> bool:
    """Equal but for rounding: 0.6 / 0.75 is four fifths."""
    return math.isclose(value, other, rel_tol=RELATIVE_ROUNDING, abs_tol=ABSOLUTE_ROUNDING)


def span(interval: tuple[float, float], unit: Unit = "number", extra: int = 0) -> str:
    return " to ".join(figure(end, unit, extra) for end in interval)


def signed(value: float, unit: Unit = "number") -> str:
    """A change. That of a share is in percentage points."""
    text = figure(value, unit).replace("%", " points")
    return f"+{text}" if value > 0 else text


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def plain_number(value: float) -> str:
    """A number as a user would have typed it."""
    return f"{value:z.15g}"


def level_text(confidence: float) -> str:
    return f"{plain_number(confidence * 100)}%"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def range_text(ends: tuple[float, float]) -> str:
    return " to ".join(plain_number(round(end, 3)).replace("inf", "infinity") for end in ends)
