"""What a text spells: which value, which number, and whether it means yes, no or "not known"."""

import math
import re
import unicodedata
from collections.abc import Collection

YES = frozenset({"1", "+1", "true", "yes", "y", "t"})
NO = frozenset({"0", "-1", "false", "no", "n", "f"})
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"}
)
MISSING = frozenset({"", "na", "n/a", "nan", "null", "?", "<na>", "\\n"}) | SPREADSHEET_ERRORS

# The one grammar of numbers. `as_number` applies it to a text, and `columns/numbers.py` to a whole column, so the
# patterns must mean the same to Python and to Arrow.
UNDECORATE = (
    ("−", "-"),
    # Currency and percent signs, and the spaces and apostrophes that group thousands.
    ("[ '\u2019](\\d{3})\\b|\\s*[$€£¥₹%]\\s*|^\\s+|\\s+$", r"\1"),
    # Accounts write a negative amount in brackets.
    (r"^\((.*)\)$", r"-\1"),
)
# By decimal mark: the numbers that can have it, and those in which it could as well group thousands.
WITH_MARK = {
    ",": r"^[-+]?(\d*,\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)$",
    ".": r"^[-+]?(\d*\.\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(,\d{3})+(\.\d+)?)$",
}
DOUBTFUL = {mark: rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$" for mark in ",."}
PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# Dividing 7.3 by 100 misses 0.073 in the last place.
PERCENT_DECIMALS = 14

_PLAIN_NUMBER = re.compile(PLAIN_NUMBER, re.ASCII)
_LETTER_OF_NO_NUMBER = re.compile("[a-df-zA-DF-Z]")
_SAYS_UNKNOWN = re.compile(
    r"unknown|unk|missing|undisclosed|unspecified|unreported|unavailable|unstated|declined|refused|withheld"
    r"|no (answer|response|data|information)|(do not|don['\u2019]?t) know"
    r"|(information |data )?not (known|available|applicable|provided|stated|specified|disclosed|reported|given"
    r"|recorded|answered|collected)\b.*"
    r"|(i )?(prefers?|preferred|chose|choose|would rather|rather) not (to )?\w+.*"
    r"|(i )?(declined?|refused?|(do not|don['\u2019]?t) (wish|want)) to .+"
)
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
# "1,000" is a thousand to most readers, so a comma may have two zeros at most.
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:\.0+|,00?)")
# As NumPy and spreadsheets write it. A code such as 1E5 has no sign.
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?[eE]\+0\d")
_TOTAL = re.compile(r"(grand |sub-? ?)?totals?( general)?|sum|summe|gesamt|totale|totaal|合計|合计|总计")


def tidy(text: str) -> str:
    """The text as it is shown: single spaces, and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    # Fixed-width exports pad with NUL.
    return " ".join(text.rstrip("\0").split())


def canonical(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, Unicode form, a trailing `.0` or a full stop."""
    text = tidy(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return "0" if whole[1] == "-0" else whole[1]
    if text == "-0" or (_SCIENTIFIC.fullmatch(text) and float(text).is_integer()):
        return str(int(float(text)))
    return (text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text).casefold()


def is_yes_no(values: set[str]) -> bool:
    # Beside another word for "no", -1 is a third class or stands for "not known".
    return values <= YES | NO and ("-1" not in values or values & NO == {"-1"})


def with_synonyms(values: frozenset[str]) -> frozenset[str]:
    """With every word for yes, if one is among them, and likewise for no."""
    return values.union(*(words for words in (YES, NO) if words & values))


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(canonical(text).rstrip(": ")))


def says_unknown(text: str) -> bool:
    """Whether the words themselves, such as "Prefer not to say", suggest that the value is not known."""
    value = canonical(text)
    return value in MISSING or bool(_SAYS_UNKNOWN.fullmatch(value.replace("_", " ").strip("()")))


def _undecorated(text: str) -> str:
    text = unicodedata.normalize("NFKD", text)
    for pattern, replacement in UNDECORATE:
        text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return text


def doubtful_mark(text: str) -> str | None:
    """The mark in a number such as 1,250 or 1.250, which could be decimal or could group thousands."""
    bare = _undecorated(text)
    return next((mark for mark, pattern in DOUBTFUL.items() if re.match(pattern, bare)), None)


def as_number(text: str, decimal: str | None = ".") -> float | None:
    """The number that the text spells, if any. `decimal` matters only where the text has a doubtful mark."""
    if decimal != "," and _PLAIN_NUMBER.match(text):
        return float(text)
    if _LETTER_OF_NO_NUMBER.search(text):
        return None
    bare = _undecorated(text)
    shows_comma = re.match(WITH_MARK[","], bare) and not doubtful_mark(bare)
    if shows_comma or (decimal == "," and (doubtful_mark(bare) or "." not in bare)):
        bare = bare.replace(".", "").replace(",", ".")
    elif re.match(WITH_MARK["."], bare):
        bare = bare.replace(",", "")
    if not _PLAIN_NUMBER.match(bare):
        return None
    return round(float(bare) / 100, PERCENT_DECIMALS) if "%" in text else float(bare)


def in_order(names: Collection[str]) -> list[str]:
    """Months in the calendar's order, and anything else in natural order."""
    ordered = sorted(names, key=natural_order)
    if all(_year_and_month(name) or says_unknown(name) for name in ordered):
        ordered.sort(key=lambda name: _year_and_month(name) or (math.inf, 0))
    return ordered


def _year_and_month(text: str) -> tuple[float, int] | None:
    """Of a text such as `March`, `Mar 2026` or `2026-Mar`."""
    parts = re.fullmatch(r"(\d{4})?\W*([a-z]{3,})\W*(\d{4})?", text.casefold())
    if not parts:
        return None
    months = [number for number, name in enumerate(_MONTH_NAMES) if name.startswith(parts[2])]
    return (int(parts[1] or parts[3] or 0), months[0]) if months else None


def natural_order(text: str) -> tuple[bool, float, list[object]]:
    """A sort key that puts 2 before 10, and `week 2` before `week 10`."""
    number = as_number(text)
    runs = re.split(r"(\d{1,18})", text.casefold())
    return number is None, number or 0, [int(run) if place % 2 else run for place, run in enumerate(runs)]


def name_key(name: str) -> str:
    """Equal for the ways in which people type a facet or a group, such as `sex+race` and `Sex + Race`."""
    return "+".join(map(canonical, name.split("+")))
