"""Where quoted values start and end in a block of delimited text that begins at a row's start."""

import re
from collections.abc import Callable

import numpy as np

from biascheck.sources.arrays import Ints, Mask
from biascheck.sources.text_file import after_last_line

QUOTE = ord('"')
TAIL_BYTES = 4096


def _among(data: Ints, characters: bytes) -> Mask:
    table = np.zeros(256, bool)
    table[list(characters)] = True
    return table.take(data)


def _odd_runs(data: Ints, delimiter: bytes) -> tuple[Ints, Ints, Mask]:
    """The first and last place of each odd run of quotes, and whether it stands at a field's start.

    An even run changes nothing. An odd run at a field's start opens a value or closes one; after any other odd
    run the text is unquoted, as that run either closed a value or is literal, like the one in 5'10".
    """
    quotes = np.flatnonzero(data == QUOTE)
    first = quotes[np.diff(quotes, prepend=-2) > 1]
    last = quotes[np.diff(quotes, append=len(data) + 1) > 1]
    odd = (last - first) % 2 == 0
    first, last = first[odd], last[odd]
    return first, last, (first == 0) | _among(data[first - 1], delimiter + b"\r\n")


def _spans(data: Ints, delimiter: bytes) -> tuple[Ints, Ints]:
    """The opening and closing quote of each quoted value. An unclosed value closes past the end."""
    first, last, at_field_start = _odd_runs(data, delimiter)
    order = np.arange(len(first))
    since_unquoted = order - np.maximum.accumulate(np.where(at_field_start, -1, order))
    opening = np.flatnonzero(since_unquoted % 2)
    return first[opening], np.append(last, len(data))[opening + 1]


def open_quote(block: bytearray, end: int, delimiter: bytes) -> int | None:
    """Where the quoted value starts that is still open at `end`."""
    last = block.rfind(b'"', 0, end)
    if last < 0:
        return None
    data = np.frombuffer(block, np.uint8, last + 1)
    # Mostly the last few quotes settle it. A tail starts with a line, so that it splits no run.
    start = after_last_line(block, max(last - TAIL_BYTES, 0))
    if _odd_runs(data[start:], delimiter)[2].all():
        start = 0
    opens, closes = _spans(data[start:], delimiter)
    return start + int(opens[-1]) if len(opens) and start + closes[-1] == len(data) else None


def after_last_row(block: bytearray, delimiter: bytes, end: int) -> int:
    end = after_last_line(block, end)
    while (opening := open_quote(block, end, delimiter)) is not None:
        end = after_last_line(block, opening)
    return end


def tighten(block: bytearray, delimiter: bytes) -> None:
    """Arrow opens a value only at a quote right after the delimiter, so spaces before one move inside it.

    They are trimmed later, and offsets hold.
    """
    if delimiter != b" " and b' "' in block:
        value = b'(?<![^%b\r\n])( *+)"((?:[^"]++|"")*+"?)' % re.escape(delimiter)
        block[:] = re.sub(value, rb'"\1\2', block)


def _tidy_spans(data: Ints, delimiter: bytes) -> tuple[Ints, Ints] | None:
    """`_spans`, several times faster, if every quote is where a CSV writer would put it."""
    quotes = np.flatnonzero(data == QUOTE)
    opens, closes = quotes[0::2], quotes[1::2]
    before = np.where(opens > 0, data.take(opens - 1), ord("\n"))
    after = np.where(closes < len(data) - 1, data.take(closes + 1, mode="clip"), ord("\n"))
    if len(quotes) % 2 or not _among(np.append(before, after), delimiter + b'\r\n"').all():
        return None
    return opens[before != QUOTE], closes[after != QUOTE]


def _counts(marks: Mask, opens: Ints, closes: Ints) -> Ints:
    """How many marks lie within each span."""
    ends = np.column_stack([opens, np.minimum(closes, len(marks) - 1)]).ravel()
    return np.add.reduceat(marks.view(np.uint8), ends, dtype=np.uint32)[::2] if len(ends) else ends


def runaway_quote(
    block: bytearray, delimiter: bytes, shape: tuple[int, int], are_rows: Callable[[bytes], bool]
) -> int | None:
    """A quote that swallows lines: it is never closed, or only by a quote that was not meant for it.

    Arrow reads either as one long value, and so would lose rows without a word. `shape` is the rows that it found,
    and the fields of a row.
    """
    if b'"' not in block:
        return None
    data, (rows, fields) = np.frombuffer(block, np.uint8), shape
    is_line_end = data == ord("\n")
    if b"\r" in block:
        is_line_end |= (data == ord("\r")) & ~np.append(is_line_end[1:], False)
    if np.count_nonzero(is_line_end[:-1]) + 1 == rows:
        return open_quote(block, len(block), delimiter)
    if tidy := _tidy_spans(data, delimiter):
        opens, closes = tidy
    else:
        opens, closes = _spans(data, delimiter)
        ends_field = _among(data.take(closes + 1, mode="clip"), delimiter + b"\r\n ") | (closes == len(data) - 1)
        runaways = opens[(closes == len(data)) | ((_counts(is_line_end, opens, closes) > 0) & ~ends_field)]
        if len(runaways):
            return int(runaways[0])
    # To hold the end of one row and the start of another, a value needs a row's worth of delimiters.
    for marks, least in ((data == ord(delimiter), max(fields - 1, 1)), (is_line_end, 1)):
        is_long = closes - opens > least
        opens, closes = opens[is_long], closes[is_long]
        is_suspect = _counts(marks, opens, closes) >= least
        opens, closes = opens[is_suspect], closes[is_suspect]
    suspects = zip(opens.tolist(), closes.tolist(), strict=True)
    return next((start for start, end in suspects if are_rows(bytes(block[start + 1 : end]))), None)
