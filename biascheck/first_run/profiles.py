"""What each column holds, as far as the first rows show."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from biascheck.columns.missing import resolve_missing, values_in
from biascheck.errors import InputError
from biascheck.settings import Settings, vocabulary
from biascheck.settings.names import words_of
from biascheck.sources.source import Source, length
from biascheck.spelling import MISSING, as_number, canonical, doubtful_mark, is_yes_no, says_unknown, tidy

ROWS_EXAMINED = 50_000
MOST_COLUMNS_EXAMINED = 200
# Of a column with more values, such as an id, this many are enough to tell what it is.
MOST_VALUES_EXAMINED = 2_000
MOST_CATEGORIES = 60
MOST_VALUES_SHOWN = 4
# A value is shown only if it is short, and so many rows share it that it describes no one person.
LEAST_ROWS_TO_SHOW = 5
LONGEST_VALUE_SHOWN = 30
_SPACES_AND_MARKS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class ColumnProfile:
    """`counts` has the rows with each known value, under its first spelling."""

    name: str
    counts: Counter[str]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset([*words_of(self.name), _SPACES_AND_MARKS.sub("", self.name).casefold()])

    @cached_property
    def values(self) -> set[str]:
        return set(map(canonical, self.counts))

    @cached_property
    def unknown_ages(self) -> list[str]:
        """Words such as "Prefer not to say", in a column of ages."""
        return list(filter(says_unknown, self.counts)) if self.words & vocabulary.AGE else []

    @cached_property
    def numbers(self) -> list[tuple[float, int]]:
        """Each number with its rows, in rising order. Empty unless every value is clearly a number."""
        numbers = []
        for value, rows in self.counts.items():
            if value in self.unknown_ages:
                continue
            number = as_number(value)
            if number is None or ("," in value and doubtful_mark(value)):
                return []
            numbers.append((number, rows))
        return sorted(numbers)

    @property
    def is_yes_no(self) -> bool:
        return bool(self.values) and is_yes_no(self.values)

    @property
    def is_decision(self) -> bool:
        return self.is_yes_no or (len(self.values) == 2 and not self.has_fractions)

    @property
    def has_fractions(self) -> bool:
        return not all(number.is_integer() for number, _ in self.numbers)

    @property
    def is_probability(self) -> bool:
        return self.has_fractions and self.numbers[0][0] >= 0 and self.numbers[-1][0] <= 1

    @property
    def is_personal(self) -> bool:
        return bool(self.words & vocabulary.PERSONAL)

    @property
    def is_categorical(self) -> bool:
        most = min(MOST_CATEGORIES, self.counts.total() / 2)
        return 2 <= len(self.values) <= most and not self.has_fractions and not self.is_personal

    def quantile(self, share: float) -> float:
        rows_left = share * sum(rows for _, rows in self.numbers)
        for number, rows in self.numbers:
            rows_left -= rows
            if rows_left < 0:
                return number
        return self.numbers[-1][0]

    def description(self) -> str:
        if self.numbers and len(self.values) > MOST_VALUES_SHOWN:
            return "numbers from 0 to 1" if self.is_probability else "numbers"
        shown = [value for value, _ in self.counts.most_common(MOST_VALUES_SHOWN) if self.may_show(value)]
        others = len(self.counts) - len(shown)
        if not shown:
            return f"{others:,} different values"
        return ", ".join(sorted(shown)) + (f" and {others:,} more" if others else "")

    def may_show(self, value: str) -> bool:
        return self.is_categorical and self.counts[value] >= LEAST_ROWS_TO_SHOW and len(value) <= LONGEST_VALUE_SHOWN


def profiles_of(source: Source, settings: Settings) -> list[ColumnProfile]:
    """In the file's order. A column that cannot be read, such as one of lists, is left out."""
    if not source.is_local:
        return []
    names = [name for name in dict.fromkeys(map(tidy, source.columns)) if name and source.is_in_every_part(name)]
    likely_first = sorted(names, key=lambda name: not (settings.names(name) or vocabulary.is_telling(name)))
    examined = set(likely_first[:MOST_COLUMNS_EXAMINED])
    names = [name for name in names if name in examined]
    with suppress(InputError):
        return _read(source, names, settings)
    profiles = []
    for name in names:
        with suppress(InputError):
            profiles += _read(source, [name], settings)
    return profiles


def _read(source: Source, names: Sequence[str], settings: Settings) -> list[ColumnProfile]:
    if not names:
        return []
    spellings: dict[str, Counter[str]] = {name: Counter() for name in names}
    rows = 0
    for batch in source.batches(dict.fromkeys(names, "category")):
        for name in names:
            for entry in batch[name].value_counts()[:MOST_VALUES_EXAMINED].to_pylist():
                if entry["values"] is not None:
                    spellings[name][tidy(str(entry["values"]))] += entry["counts"]
        rows += length(batch)
        if rows >= ROWS_EXAMINED:
            break
    missing = resolve_missing(source, settings.missing)
    return [ColumnProfile(name, _known_values(spellings[name], MISSING | values_in(name, missing))) for name in names]


def _known_values(spellings: Counter[str], unknown: Collection[str]) -> Counter[str]:
    first_spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for spelling, rows in spellings.items():
        if (value := canonical(spelling)) not in unknown:
            counts[first_spellings.setdefault(value, spelling)] += rows
    return counts
