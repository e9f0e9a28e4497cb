"""Any column as numbers, with NaN for what is missing."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from biascheck.errors import InputError, quoted
from biascheck.sources.arrays import Floats, Mask, as_text, filled, flags, view
from biascheck.spelling import MISSING, as_number

# Numbers that show which mark is the decimal one, and numbers that could have either.
SHOWS = {
    ",": r"^[-+]?(\d*,\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)$",
    ".": r"^[-+]?(\d*\.\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(,\d{3})+(\.\d+)?)$",
}
DOUBTFUL = {mark: rf"^[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$" for mark in ",."}
PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


class NotNumeric(InputError):
    pass


def is_numeric(array: pa.Array) -> bool:
    return bool(pa.types.is_floating(array.type) or pa.types.is_integer(array.type))


def to_numbers(array: pa.Array, column: str, decimal: str | None, missing: Collection[str]) -> Floats:
    if is_numeric(array) or pa.types.is_boolean(array.type):
        numbers = filled(array, np.nan)
        numbers = _as_written(numbers) if array.type == pa.float32() else numbers.astype(float, copy=False)
    else:
        numbers = _parse(as_text(array), column, decimal, missing)
    sentinels = [float(word) if word in ("inf", "-inf") else as_number(word) for word in missing]
    if sentinels := [number for number in sentinels if number is not None]:
        numbers = np.where(np.isin(numbers, sentinels), np.nan, numbers)
    if (np.abs(numbers) > 1e100).any():
        raise InputError(f"Column {quoted(column)} holds an infinite or enormous number. Correct it, or use --missing.")
    return numbers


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

    if not bytes(text.buffers()[2] or b"").isascii():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKD"), "−", "-")
    text = pc.replace_substring_regex(text, "[ '\u2019](\\d{3})\\b|\\s*[$€£¥₹%]\\s*|^\\s+|\\s+$", r"\1")
    # Accounts write a negative amount in brackets.
    return pc.replace_substring_regex(text, r"^\((.*)\)$", r"-\1")


def _parse(text: pa.Array, column: str, decimal: str | None, missing: Collection[str]) -> Floats:
    import pyarrow.compute as pc

    characters = bytes(text.buffers()[2] or b"")
    if decimal != "," or b"." not in characters:
        try:
            plain = pc.replace_substring(text, ",", ".") if decimal == "," else text
            return filled(plain.cast(pa.float64()), np.nan)
        except pa.ArrowInvalid:
            pass
    blank = _matches(text, rf"^[\s\xa0]*({'|'.join(map(re.escape, {*MISSING, *missing}))})\.?[\s\xa0]*$")
    known = ~(blank | ~filled(text.is_valid(), False))
    written = text.filter(flags(known))
    bare = _bare(written)
    doubtful = {mark: _matches(bare, DOUBTFUL[mark]) for mark in ",."}
    either = doubtful[","] | doubtful["."]
    shows = {mark: _matches(bare, SHOWS[mark]) & ~either for mark in ",."}
    contradicted = decimal is not None and shows["." if decimal == "," else ","].any()
    if (unsure := either if contradicted else doubtful[","] & (decimal is None)).any():
        raise ambiguous(column, written[int(unsure.argmax())].as_py())
    with_comma = pc.replace_substring(pc.replace_substring(bare, ".", ""), ",", ".")
    with_point = pc.if_else(flags(shows["."] | either), pc.replace_substring(bare, ",", ""), bare)
    plain = pc.if_else(flags(shows[","] | (either & (decimal == ","))), with_comma, with_point)
    if not (valid := _matches(plain, PLAIN)).all():
        raise NotNumeric(
            f"Column {quoted(column)} must hold numbers, but has {quoted(written[int(valid.argmin())].as_py())}. "
            "If that means 'not known', name it with --missing."
        )
    numbers = np.full(len(text), np.nan)
    numbers[known] = view(plain.cast(pa.float64()))
    if b"%" in characters:
        is_percent = _matches(text, "%")
        if is_percent.any() and (unsigned := ~is_percent & (np.abs(numbers) > 1)).any():
            raise InputError(
                f"Column {quoted(column)} has both {quoted(text[int(is_percent.argmax())].as_py())} and "
                f"{quoted(text[int(unsigned.argmax())].as_py())}. Give every number a percent sign, or none."
            )
        numbers = np.where(is_percent, np.round(numbers / 100, 14), numbers)
    return numbers


def ambiguous(column: str, value: str) -> InputError:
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
        doubtful = {mark: _matches(text, DOUBTFUL[mark]) for mark in ",."}
        for mark, pattern in SHOWS.items():
            if (_matches(text, pattern) & ~doubtful[","] & ~doubtful["."]).any():
                return mark
        if doubt is None and points_may_group and doubtful["."].any():
            doubt = text[int(doubtful["."].argmax())].as_py()
    if doubt is not None:
        raise ambiguous(column, doubt)
    return None
