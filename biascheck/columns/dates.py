"""Dates as they are written. No time zone is applied, and day and month are never guessed."""

import re
from collections.abc import Callable, Collection
from datetime import date, datetime

import pyarrow as pa

from biascheck.columns.numbers import missing_option
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.sources.buffers import text_array, text_bytes
from biascheck.sources.typed_values import as_text
from biascheck.spelling import MISSING, canonical

MISSING_DATES = MISSING | {"nat", "0000-00-00"}
PERIOD_NAMES: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
# Formats apply after `_words`, which leaves only spaces between a date's parts.
CLEAR_FORMATS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
MONTH_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%Y %b")
COARSE_FORMATS = {"month": MONTH_FORMATS, "quarter": MONTH_FORMATS, "year": (*MONTH_FORMATS, "%Y")}
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"), ("%y %m %d",)
# A time of day with its zone. The year may follow it, as in "Sat Jan 31 10:00:00 UTC 2026".
TIME = r"(?:^|[T ,_:]+|,? at )\d{1,2}:\d\d[\d:.,]*(?:[^\d+-]*[+-]\d[\d:]*)?(?:\PN*$|\PN*( \d))"


def without_time(array: pa.Array) -> pa.Array:
    """Leaves few distinct values, where each row may have had its own."""
    import pyarrow.compute as pc

    if pa.types.is_timestamp(array.type):
        return pc.local_timestamp(array).cast(pa.date32(), safe=False)
    if pa.types.is_date(array.type):
        return array
    if pa.types.is_dictionary(array.type):
        days = without_time(array.dictionary).dictionary_encode()
        return pa.DictionaryArray.from_arrays(days.indices.take(array.indices), days.dictionary)
    text = as_text(array)
    if b":" not in text_bytes(text):
        return text
    return pc.replace_substring_regex(text, TIME, r"\1", max_replacements=1)


def as_day(value: str) -> str:
    """A canonical value of `--missing`, as it would be in a column that has been through `without_time`."""
    return canonical(without_time(text_array([value.upper()]))[0].as_py())


def known_dates(spellings: Collection[str], missing: Collection[str]) -> list[str]:
    unknown = MISSING_DATES | set(map(as_day, missing))
    return [spelling for spelling in spellings if canonical(spelling) not in unknown]


def _words(text: str) -> str:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)?(?:t\d+z?)?$", r"\1 \2 \3", canonical(text))
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    weekdays = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", "of")
    return " ".join(word if word.isdigit() else word[:3] for word in words if word[:3] not in weekdays)


def _parse(text: str, formats: tuple[str, ...]) -> date | None:
    for form in formats:
        try:
            return datetime.strptime(text, form).date()
        except (ValueError, re.error):
            continue
    return None


def _orders(values: Collection[str]) -> list[tuple[str, ...]]:
    """15/01/26 could start with its year, unless the first parts vary more than the last, as days do."""
    parts = [_words(value).split() or [""] for value in values]
    firsts, lasts = {words[0] for words in parts}, {words[-1] for words in parts}
    year_may_lead = len(firsts) <= len(lasts) or "01" in lasts
    return [DAY_FIRST, MONTH_FIRST, YEAR_FIRST] if year_may_lead else [DAY_FIRST, MONTH_FIRST]


def periods(values: Collection[str], column: str, period: str, date_format: str | None) -> dict[str, str]:
    """Each value's period, by a name that sorts in time."""
    if date_format:
        # The times are gone by now. Cells that are typed as dates are in ISO form, whatever the others are.
        formats = (date_format, re.sub(r"[T ,_:]+%[HIT](:%M|:%S|.%f| ?%[pzZ]|Z)*", "", date_format), "%Y-%m-%d")
        readings = [{value: _parse(value.strip(), formats) for value in values}]
    else:
        clear = {value: _parse(_words(value), CLEAR_FORMATS + COARSE_FORMATS.get(period, ())) for value in values}
        readings = [
            {value: day or _parse(_words(value), order) for value, day in clear.items()}
            for order in _orders([value for value, day in clear.items() if day is None])
        ]
    named = [
        {value: PERIOD_NAMES[period](day) for value, day in reading.items() if day is not None} for reading in readings
    ]
    complete = [names for names in named if len(names) == len(values)]
    if not complete:
        wrong = min(set(values) - max(named, key=len).keys())
        raise InputError(
            f"Column {quoted(column)} has {quoted(wrong)}, which is not a date in "
            f"{quoted(date_format) if date_format else 'the order of the others, or in a known form'}. "
            f'Give the form with --date-format, such as "%d/%m/%Y", or add {missing_option(column, wrong)}.'
            + (" A count of days or seconds must be saved as a date first." if wrong.isdigit() else "")
        )
    for value in values:
        if len(options := sorted({names[value] for names in complete})) > 1:
            raise InputError(
                f"In column {quoted(column)}, {quoted(value)} could be in {' or '.join(options)}. "
                'Say which part is the day with --date-format, such as "%d/%m/%Y" or "%m/%d/%Y".'
            )
    return complete[0]
