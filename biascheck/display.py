"""Numbers and users' text, as people read them."""

import math
import re
from functools import lru_cache
from typing import Literal

Unit = Literal["share", "number", "count", "amount"]
RELATIVE_ROUNDING, ABSOLUTE_ROUNDING = 1e-12, 1e-13
# A small number gets two significant digits within this many decimals, and a smaller one gets one digit.
MOST_DECIMALS_FOR_TWO_DIGITS = 5
MOST_DECIMALS = 8
SMALLEST_SHOWN = 10**-MOST_DECIMALS

# Control characters, lone surrogates, non-characters, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def inert(text: str) -> str:
    """CI runners obey lines that start with `::` or hold `##[`, wherever in a log they come from."""
    return re.sub(r"(?m)^([ \t]*)::", r"\1\\::", text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def figure(value: float, unit: Unit = "number", extra: int = 0) -> str:
    """`extra` adds decimals to the unit's usual ones, or takes some away. A small value gets more, so that it shows."""
    if unit == "share" and not extra and 0.01 <= value <= 0.99:
        # Nearly every figure of a large report is one of these.
        return f"{value:.1%}"
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "infinite" if value > 0 else "-infinite"
    decimals = max(_usual_decimals(value, unit) + extra, 0)
    if unit == "count":
        return f"{value:z,.{decimals}f}"
    if unit in ("number", "amount"):
        return f"{value:z,.{max(decimals, _decimals_to_show(value))}f}"
    percent = value * 100
    if 1 <= percent <= 99:
        return f"{percent:.{decimals}f}%"
    # A rate that is neither none nor all must not be shown as either.
    return f"{percent:z.{max(decimals, _decimals_to_show(percent), _decimals_to_show(100 - percent))}f}%"


def _usual_decimals(value: float, unit: Unit) -> int:
    if unit == "share":
        return 1
    if unit == "count":
        return 0 if float(value).is_integer() else 1
    if unit == "amount":
        return _decimals_of_amount(abs(value))
    return 3 if abs(value) < 100 else 1


def _decimals_of_amount(size: float) -> int:
    """Whole units from 100 up, as for a salary; cents below that; and three digits of an amount under 1."""
    if size >= 100 or size < 10**-MOST_DECIMALS:
        return 0
    return max(2 - math.floor(math.log10(size)), 2)


def _decimals_to_show(value: float) -> int:
    """The decimals of a value under 1, once it is rounded to its first digits. 0 for one that is as good as 0."""
    size = abs(value)
    if not SMALLEST_SHOWN <= size < 1:
        return 0
    first_digit = -math.floor(math.log10(size))
    decimals = first_digit + 1 if first_digit < MOST_DECIMALS_FOR_TWO_DIGITS else first_digit
    return len(f"{size:.{decimals}f}".rstrip("0").partition(".")[2])


def digits_for(interval: tuple[float, float] | None, unit: Unit = "number") -> int:
    """The extra decimals with which a narrow interval, and any gap that is clear by it, still shows."""
    if interval is None or unit == "count" or same(*interval) or not math.isfinite(interval[1] - interval[0]):
        return 0
    low, high = interval
    margin = abs(high - low) / 2 * (100 if unit == "share" else 1)
    decimals = min(-math.floor(math.log10(margin)), MOST_DECIMALS)
    return max(decimals - _usual_decimals(high, unit), 0)


def bare_figure(value: float, unit: Unit) -> str:
    """Without a share's percent sign, for where the words around it give the unit."""
    return figure(value, unit).rstrip("%")


def digits_apart(value: float, other: float, unit: Unit = "number") -> int:
    """The extra decimals that make two different numbers look different."""
    if same(value, other) or not math.isfinite(value - other):
        return 0
    return next((extra for extra in range(12) if figure(value, unit, extra) != figure(other, unit, extra)), 12)


# A group's rate, its gap and its ratio all quote the same two figures.
@lru_cache(256)
def told_apart(value: float, other: float, unit: Unit) -> tuple[str, str]:
    texts = figure(value, unit), figure(other, unit)
    extra = texts[0] == texts[1] and digits_apart(value, other, unit)
    return (figure(value, unit, extra), figure(other, unit, extra)) if extra else texts


def same(value: float, other: float) -> bool:
    """Equal but for rounding: 0.6 / 0.75 is four fifths."""
    return math.isclose(value, other, rel_tol=RELATIVE_ROUNDING, abs_tol=ABSOLUTE_ROUNDING)


def span(interval: tuple[float, float], unit: Unit = "number", extra: int = 0) -> str:
    extra = max(extra, digits_for(interval, unit))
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
