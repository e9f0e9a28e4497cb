"""Rewords notes for a page, whose reader has no command line: advice on options goes, and what it was about stays."""

import re

from biascheck.settings import OPTIONS

_NAMES = "|".join(sorted((option.name for option in OPTIONS.values()), key=len, reverse=True))
_OPTION = rf"(?<![\w'\"-])--({_NAMES})(?![\w-])"
_ADVICE = rf"(?:add|use|give|set|turn) {_OPTION}"
IN_WORDS = {"where": "the row filter", "min-group-size": "the minimum group size", "columns": "the given column names"}
SETTINGS_SHOULD_SAY = "the audit's settings should say so"

# In this order. Advice always comes last, in a note or in its brackets.
_REWORDINGS = (
    # "(if it harms them, use --adverse)" and "If they mean the same, add --pool sex=F,Female."
    (rf"(\(if [^()]*), {_ADVICE}\)", rf"\1, {SETTINGS_SHOULD_SAY})"),
    (rf"(\bIf .*?), {_ADVICE}.*", rf"\1, {SETTINGS_SHOULD_SAY}."),
    # "To compare outcomes, add --label repaid" and "; to leave rows out, use --where."
    (rf"(?:^|[.;] )(?:To|to|For) [^.;]*, {_ADVICE}.*", "."),
    # "without strata (--strata)"
    (rf" \({_OPTION}[^()]*\)", ""),
)


def without_option_names(text: str) -> str:
    """Empty if the text was only advice."""
    if not re.search(_OPTION, text):
        return text
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(rf"^{_OPTION}", r"The setting '\1'", text.removeprefix("."))
    return re.sub(_OPTION, lambda option: IN_WORDS.get(option[1], f"the setting '{option[1]}'"), text)


def notes_without_option_names(notes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(without_option_names, notes)))


def lines_without_option_names(lines: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return tuple((heading, without_option_names(text)) for heading, text in lines)
