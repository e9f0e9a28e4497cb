"""Stops an audit in which an option and a column's values would misread each other."""

import re
from collections.abc import Collection, Iterator, Sequence

from biascheck.columns.missing import values_in
from biascheck.columns.numbers import missing_numbers, missing_option
from biascheck.columns.roles import Amount, Columns
from biascheck.columns.sightings import SeenValues, Sightings
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.messages import listing, quoted
from biascheck.settings.values import Bins
from biascheck.spelling import NO, YES, as_number, says_unknown

NEGATIVE_CODE = r"-1|-9+"
LARGE_CODE = r"99+(\.9+)?|99+[678]|666+|777+|888+"
# Surveys use these beside 99, for "refused" or "does not apply". By themselves they are ordinary numbers.
COMPANIONS_OF_99 = ("77", "88", "96", "97", "98")


def check_misreadings(columns: Columns, sightings: Sightings) -> None:
    for column, values in (*sightings.values.items(), *sightings.kept_values.items()):
        _check_general_missing(columns, column, values)
    _check_lowest_scores(columns, sightings)
    _check_percentages(columns, sightings)
    for amount, message in codes_in_amounts(columns, sightings):
        if not amount.is_declared:
            raise InputError(f"{message} For real amounts, add --task numeric.")
    if stops := [message for bins, message in codes_in_bins(columns, sightings) if not is_from_clarify(columns, bins)]:
        raise InputError("\n".join(stops))


def is_plainly_unknown(value: str) -> bool:
    """Whether a canonical value could be no real answer. -1 and "declined" can each be a decision."""
    is_code = re.fullmatch(NEGATIVE_CODE, value) or re.fullmatch(LARGE_CODE, value)
    return bool(is_code or says_unknown(value)) and value not in ("-1", "declined", "refused", "withheld")


def _check_general_missing(columns: Columns, column: str, values: SeenValues) -> None:
    """A --missing that names no column was probably meant for another, if here it would erase real answers."""
    named = _named_for(columns, column)
    taken = _as_seen(columns, column, (values.matched & columns.missing) - named)
    decides = column == columns.score or column in map(columns.column, columns.deciding_roles)
    answers = _answers(set(values.some) - _as_seen(columns, column, named), decides)
    if column in (columns.people, columns.weight):
        erased = {value for value in taken if 0 < (as_number(value) or 0) < float("inf")}
        effect = f"leave out the people of the rows in which {quoted(column)} has that value"
    else:
        erased = _erased_answers(answers, taken & answers, decides)
        effect = f"erase one of the answers in {quoted(column)}, which holds {listing(sorted(answers))}"
    if erased:
        raise _too_general(min(erased), effect)


def _check_lowest_scores(columns: Columns, sightings: Sightings) -> None:
    """Among many scores, 0 is still a rejection if it is a probability, or if another column explains the option."""
    with_zeros = [column for column, values in sightings.values.items() if "0" in values.matched & columns.missing]
    cut_outcomes = [key.column for role, key in columns.keys.items() if role in columns.deciding_roles and key.cut]
    for column in with_zeros:
        if (column == columns.score or column in cut_outcomes) and "0" not in _named_for(columns, column):
            are_shares = all(0 <= (as_number(value) or 0) <= 1 for value in _answers(sightings.values[column].some))
            if are_shares or len(with_zeros) > 1:
                raise _too_general("0", f"erase the scores of 0 in {quoted(column)}")


def _too_general(value: str, effect: str) -> InputError:
    return InputError(
        f"--missing {quoted(value)} holds in every column, so it would {effect}. Name the column that it is for, "
        f"as in {missing_option('COL', value)}."
    )


def _named_for(columns: Columns, column: str) -> set[str]:
    return values_in(column, (value for value in columns.missing_values if value.columns))


def _answers(values: Collection[str], decides: bool = False) -> set[str]:
    """The values that may be real answers."""
    answers = {value for value in values if not is_plainly_unknown(value)}
    answers |= {f"not {answer}" for answer in answers} & set(values)
    if decides and len(answers) < 2:
        # A score may well be either 0 or 99.
        answers |= {value for value in values if re.fullmatch(LARGE_CODE, value)}
    return answers


def _as_seen(columns: Columns, column: str, words: Collection[str]) -> set[str]:
    """A column that is read as numbers is seen in plain numbers, however it or the option spells them."""
    numbers = missing_numbers(words, columns.decimals[column]) if column in columns.decimals else {}
    return {plain_number(numbers[word]) if word in numbers else word for word in words}


def _erased_answers(answers: set[str], taken: set[str], decides: bool) -> set[str]:
    """Those of `taken` that are one side of a two-sided column. Where it `decides`, any two values are sides."""
    left = set(map(_one_spelling_of_yes_and_no, answers - taken))
    if len(left) < 2 and (decides or answers <= YES | NO or answers == {"1", "2"}):
        return taken
    has_other_numbers = any(as_number(value) is not None for value in answers - YES - NO)
    if answers & YES and answers & NO and not has_other_numbers:
        # Beside another word for "no", -1 does stand for "not known".
        return (taken & (YES | NO)) - {"-1"}
    return set()


def _one_spelling_of_yes_and_no(value: str) -> str:
    if value in YES:
        return "1"
    return "0" if value in NO else value


def _check_percentages(columns: Columns, sightings: Sightings) -> None:
    for option, column, limit in columns.limits():
        ends = sightings.ends.get(column)
        if ends is None or not ends.numbers:
            continue
        low, high = ends.numbers[0], ends.numbers[-1]
        largest = max(-low, high)
        if "%" in limit.text and not ends.has_percent_signs and largest > 1:
            raise InputError(
                f"In {option}, {quoted(limit.text)} means {plain_number(limit)}, but {quoted(column)} holds no "
                f"shares: it runs from {plain_number(low)} to {plain_number(high)}. Give a number on that scale, "
                "without the percent sign."
            )
        if "%" not in limit.text and ends.has_percent_signs and abs(limit) > max(largest, 1):
            raise InputError(
                f"In {option}, {quoted(limit.text)} is on another scale than {quoted(column)}, which is written in "
                f"percent. Write {quoted(limit.text + '%')}."
            )


def is_from_clarify(columns: Columns, bins: Bins) -> bool:
    """A Clarify config has no way to say that a code is a real value, so there a code gets only a note."""
    return columns.as_clarify and bins.exclusive


def codes_in_bins(columns: Columns, sightings: Sightings) -> Iterator[tuple[Bins, str]]:
    """A message for each column in which a code for "not known" would fall into the lowest or highest range."""
    for column, bins in {key.column: key.cut for key in (*columns.keys.values(), *columns.search) if key.cut}.items():
        if not isinstance(bins, Bins) or column not in sightings.kept_ends:
            continue
        low_codes, high_codes = _codes_at_ends(sightings.kept_ends[column].numbers)
        # An edge that sets the number apart shows that the user knows of it.
        expects_negatives = bins.edges[0] < 0 if bins.exclusive else bins.edges[0] <= 0
        codes = [] if expects_negatives else list(low_codes)
        if set(high_codes).isdisjoint(bins.edges):
            codes += high_codes
        if texts := [plain_number(code) for code in codes]:
            options = " ".join(missing_option(column, text) for text in texts)
            message = (
                f"Column {quoted(column)} has {listing(texts)}, apart from its other numbers, like a code for "
                f"'not known'. That does not belong in a range: add {options}."
            )
            if not is_from_clarify(columns, bins):
                edges = " and ".join(map(plain_number, sorted({max(code, 0) for code in codes})))
                message += f" For real values, give --bins an edge at {edges}."
            yield bins, message


def codes_in_amounts(columns: Columns, sightings: Sightings) -> Iterator[tuple[Amount, str]]:
    """A message for each column of amounts in which a code for "not known" would go into the means."""
    for amount in columns.amounts.values():
        numbers = sightings.kept_ends[amount.column].numbers if amount.column in sightings.kept_ends else ()
        low_codes, high_codes = _codes_at_ends(numbers)
        if texts := [plain_number(code) for code in (*low_codes, *high_codes)]:
            options = " ".join(missing_option(amount.column, text) for text in texts)
            apart = f"Column {quoted(amount.column)} has {listing(texts)}, apart from its other numbers"
            yield amount, f"{apart}, like a code for 'not known'. To keep that out of the means, add {options}."


def _codes_at_ends(numbers: Sequence[float]) -> tuple[Sequence[float], Sequence[float]]:
    low_codes = _low_codes(numbers)
    return low_codes, _high_codes(numbers[len(low_codes) :])


def _low_codes(numbers: Sequence[float]) -> Sequence[float]:
    """Codes that are the only negative numbers."""
    negatives = [number for number in numbers if number < 0]
    return negatives if all(re.fullmatch(NEGATIVE_CODE, plain_number(number)) for number in negatives) else []


def _high_codes(numbers: Sequence[float]) -> Sequence[float]:
    """Codes beyond the other numbers by more than the range of those."""
    codes: Sequence[float] = []
    for start in range(len(numbers) - 1, 0, -1):
        text = plain_number(numbers[start])
        if not (re.fullmatch(LARGE_CODE, text) or (text in COMPANIONS_OF_99 and 99 in numbers)):
            break
        if numbers[start] - numbers[start - 1] > numbers[start - 1] - numbers[0]:
            codes = numbers[start:]
    return codes
