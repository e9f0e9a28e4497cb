"""When two spellings are one value, and which spellings mean yes, no or "not known"."""

import re
import unicodedata

YES = frozenset({"1", "+1", "true", "yes", "y", "t"})
NO = frozenset({"0", "-1", "false", "no", "n", "f"})
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"}
)
MISSING = frozenset({"", "na", "n/a", "nan", "null", "?", "<na>", "\\n"}) | SPREADSHEET_ERRORS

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


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(canonical(text).rstrip(": ")))


def as_number(text: str) -> float | None:
    plain = text.strip().replace(",", ".")
    return float(plain) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", plain) else None


def natural_order(text: str) -> tuple[bool, float, list[object]]:
    """A sort key that puts 2 before 10, and `week 2` before `week 10`."""
    number = as_number(text)
    runs = re.split(r"(\d{1,18})", text.casefold())
    return number is None, number or 0, [int(run) if place % 2 else run for place, run in enumerate(runs)]


def name_key(name: str) -> str:
    """Equal for the ways in which people type a facet or a group, such as `sex+race` and `Sex + Race`."""
    return "+".join(map(canonical, name.split("+")))
