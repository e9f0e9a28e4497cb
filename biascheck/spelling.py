"""When two spellings are one value, and which spellings mean yes, no or "not known"."""

import re
import unicodedata

YES = frozenset({"1", "true", "yes", "y", "t"})
NO = frozenset({"0", "-1", "false", "no", "n", "f"})
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"}
)
MISSING = frozenset({"", "na", "n/a", "nan", "null", "?", "<na>", "\\n"}) | SPREADSHEET_ERRORS

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))
# "1,000" is a thousand to most readers, so a comma may have two zeros at most.
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:\.0+|,00?)")


def tidy(text: str) -> str:
    """The text as it is shown: single spaces, and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def canonical(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, Unicode form or a trailing `.0`."""
    text = tidy(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text.casefold()


def is_yes_no(values: set[str]) -> bool:
    # 0 beside -1 is a third class, not a second spelling of "no".
    return values <= YES | NO and not {"0", "-1"} <= values


def as_number(text: str) -> float | None:
    plain = text.strip().replace(",", ".")
    return float(plain) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", plain) else None


def natural_order(text: str) -> tuple[bool, float, list[object]]:
    """A sort key that puts 2 before 10, and `week 2` before `week 10`."""
    number = as_number(text)
    runs = re.split(r"(\d{1,18})", text.casefold())
    return number is None, number or 0, [int(run) if place % 2 else run for place, run in enumerate(runs)]
