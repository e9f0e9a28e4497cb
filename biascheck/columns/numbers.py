"""Any column as numbers, with NaN for what is missing."""

import re
import shlex
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats, Mask
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.sources.buffers import filled, flags, text_bytes, view
from biascheck.sources.typed_values import as_text
from biascheck.spelling import DOUBTFUL, MISSING, PERCENT_DECIMALS, PLAIN_NUMBER, UNDECORATE, WITH_MARK, as_number

# In place of a decimal mark: the files of a data set differ, so each batch must show its own.
MIXED_MARKS = "mixed"
LONGEST_SUGGESTED = 60
LARGEST_NUMBER = 1e100


class NotNumeric(InputError):
    pass


def is_numeric(array: pa.Array) -> bool:
    return bool(pa.types.is_floating(array.type) or pa.types.is_integer(array.type))


def written_numbers(array: pa.Array, column: str, decimal: str | None, missing_words: Collection[str]) -> Floats:
    """With any infinities and codes for "not known" still among them."""
    if is_numeric(array) or pa.types.is_boolean(array.type):
        numbers = filled(array, np.nan)
        return _as_written(numbers) if array.type == pa.float32() else numbers.astype(float, copy=False)
    return _parse(as_text(array), column, decimal, missing_words)


def to_numbers(array: pa.Array, column: str, decimal: str | None, missing: Collection[str]) -> Floats:
    numbers = written_numbers(array, column, decimal, missing)
    if sentinels := list(missing_numbers(missing, decimal).values()):
        numbers = np.where(np.isin(numbers, sentinels), np.nan, numbers)
    if (is_enormous := np.abs(numbers) > LARGEST_NUMBER).any():
        enormous = plain_number(numbers[is_enormous.argmax()])
        raise InputError(
            f"Column {quoted(column)} holds an infinite or enormous number. Correct it, or add "
            f"{missing_option(column, enormous)}."
        )
    return numbers


def missing_numbers(missing: Collection[str], decimal: str | None) -> dict[str, float]:
    """The spellings of "not known" that are numbers, read as a cell of the column would be."""
    numbers = {word: float(word) if word in ("inf", "-inf") else as_number(word, decimal) for word in missing}
    return {word: number for word, number in numbers.items() if number is not None}


def missing_option(column: str, value: str) -> str:
    """The option to suggest, ready to paste into a shell."""
    shown = value if len(value) <= LONGEST_SUGGESTED else "VALUE"
    return "--missing " + shlex.quote(f"{column}={shown}")


def _as_written(single: Floats) -> Floats:
    """A 32-bit 0.7 is 0.69999999, and would miss `>=0.7`. Its CSV spelling would not."""
    exact = single.astype(float)
    with np.errstate(all="ignore"):
        scale = 10 ** (6 - np.floor(np.log10(np.abs(exact))))
        short = np.round(exact * scale) / scale
        return np.where(short.astype(np.float32) == single.astype(np.float32), short, exact)


def _matches(text: pa.Array, pattern: str) -> Mask:
    import pyarrow.compute as pc

    return filled(pc.match_substring_regex(text, pattern, ignore_case=True), False)


def _bare(text: pa.Array) -> pa.Array:
    """Without currency and percent signs, or the spaces and apostrophes that group thousands."""
    import pyarrow.compute as pc

    if not text_bytes(text).isascii():
        text = pc.utf8_normalize(text, "NFKD")
    for pattern, replacement in UNDECORATE:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _parse(text: pa.Array, column: str, decimal: str | None, missing: Collection[str]) -> Floats:
    import pyarrow.compute as pc

    characters = text_bytes(text)
    if decimal not in (",", MIXED_MARKS) or b"." not in characters:
        try:
            plain = pc.replace_substring(text, ",", ".") if decimal == "," else text
            return filled(plain.cast(pa.float64()), np.nan)
        except pa.ArrowInvalid:
            pass
    blank = _matches(text, rf"^[\s\xa0]*({'|'.join(map(re.escape, {*MISSING, *missing}))})\.?[\s\xa0]*$")
    known = ~(blank | ~filled(text.is_valid(), False))
    written = text.filter(flags(known))
    plain = _with_plain_points(written, column, decimal)
    if not (valid := _matches(plain, PLAIN_NUMBER)).all():
        word = written[int(valid.argmin())].as_py()
        raise NotNumeric(
            f"Column {quoted(column)} must hold numbers, but has {quoted(word)}. "
            f"If that means 'not known', add {missing_option(column, word)}."
        )
    numbers = np.full(len(text), np.nan)
    numbers[known] = view(plain.cast(pa.float64()))
    return _percentages_as_shares(numbers, text, column) if b"%" in characters else numbers


def _marks(bare: pa.Array) -> tuple[dict[str, Mask], dict[str, Mask]]:
    """By mark: the numbers that show it to be their decimal mark, and those in which it may also group thousands."""
    doubtful = {mark: _matches(bare, DOUBTFUL[mark]) for mark in ",."}
    is_doubtful = doubtful[","] | doubtful["."]
    return {mark: _matches(bare, WITH_MARK[mark]) & ~is_doubtful for mark in ",."}, doubtful


def _with_plain_points(written: pa.Array, column: str, decimal: str | None) -> pa.Array:
    """The numbers as Arrow reads them: with a decimal point, and nothing between the thousands."""
    import pyarrow.compute as pc

    bare = _bare(written)
    shows, doubtful = _marks(bare)
    is_doubtful = doubtful[","] | doubtful["."]
    shown = [mark for mark in ",." if shows[mark].any()]
    if decimal in (None, MIXED_MARKS) and len(shown) == 1:
        decimal = shown[0]
    is_unsettled = decimal == MIXED_MARKS or any(mark != decimal for mark in shown)
    # Where nothing speaks for a decimal comma, 1.234 is under two. 1,234 stays in doubt.
    is_ambiguous = is_doubtful if is_unsettled else doubtful[","] & (decimal is None)
    if is_ambiguous.any():
        raise _ambiguous(column, written[int(is_ambiguous.argmax())].as_py())

    read_by_comma = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
    read_by_point = pc.if_else(flags(shows["."] | is_doubtful), pc.replace_substring(bare, ",", ""), bare)
    has_comma = (shows[","] | is_doubtful | ~_matches(bare, r"\.")) if decimal == "," else shows[","]
    return pc.if_else(flags(has_comma), read_by_comma, read_by_point)


def _percentages_as_shares(numbers: Floats, text: pa.Array, column: str) -> Floats:
    is_percent = _matches(text, "%")
    if is_percent.any() and (unsigned := ~is_percent & (np.abs(numbers) > 1)).any():
        raise InputError(
            f"Column {quoted(column)} has both {quoted(text[int(is_percent.argmax())].as_py())} and "
            f"{quoted(text[int(unsigned.argmax())].as_py())}. Give every number a percent sign, or none."
        )
    return np.where(is_percent, np.round(numbers / 100, PERCENT_DECIMALS), numbers)


def _ambiguous(column: str, value: str) -> InputError:
    return InputError(
        f"In column {quoted(column)}, {quoted(value)} could have a decimal mark or a thousands separator. "
        "Name the decimal mark with --decimal , or --decimal ."
    )


def decimal_mark(arrays: Iterable[pa.Array], column: str, points_may_group: bool) -> str | None:
    """The mark that the first telling value shows."""
    doubt = None
    for array in arrays:
        if is_numeric(array):
            numbers = filled(array, 0)
            return "." if (numbers > np.floor(numbers)).any() else None
        text = _bare(as_text(array).dictionary_encode().dictionary)
        shows, doubtful = _marks(text)
        for mark, is_shown in shows.items():
            if is_shown.any():
                return mark
        if doubt is None and points_may_group and (either := doubtful["."] | doubtful[","]).any():
            doubt = text[int(either.argmax())].as_py()
    if doubt is not None:
        raise _ambiguous(column, doubt)
    return None
