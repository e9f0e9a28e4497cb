"""Arrow arrays as NumPy arrays and back.

Arrow's own `to_numpy`, `array` and `scalar` import pandas, which takes longer than a whole small report.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def _bits(array: pa.Array, buffer: int) -> Mask:
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def nulls(array: pa.Array) -> Mask:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count > 0)
    return ~_bits(array, 0)


def view(array: pa.Array) -> NDArray[Any]:
    """The values of a numeric or boolean array; arbitrary where it is null."""
    if pa.types.is_boolean(array.type):
        return _bits(array, 1)
    kind = "f" if pa.types.is_floating(array.type) else "i" if pa.types.is_signed_integer(array.type) else "u"
    width = array.type.byte_width
    return np.frombuffer(array.buffers()[1] or b"", f"{kind}{width}", len(array), array.offset * width)


def filled(array: pa.Array, fill: float) -> NDArray[Any]:
    return np.where(nulls(array), fill, view(array)) if array.null_count else view(array)


def flags(mask: Mask) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, pa.py_buffer(np.packbits(mask, bitorder="little"))])


def text_array(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode(errors="backslashreplace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(values), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def constant(value: str, length: int) -> pa.Array:
    zeros = pa.Array.from_buffers(pa.int8(), length, [None, pa.py_buffer(bytes(length))])
    return pa.DictionaryArray.from_arrays(zeros, text_array([value]))


def whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def as_text(array: pa.Array) -> pa.Array:
    """Typed values as a CSV file would spell them. NaN is a blank there."""
    if pa.types.is_dictionary(array.type):
        return as_text(array.dictionary).take(array.indices)
    if array.type == pa.string():
        return array
    if not pa.types.is_floating(array.type):
        return array.cast(pa.string())
    import pyarrow.compute as pc

    text = pc.replace_substring(array.cast(pa.string()), "nan", "")
    # Arrow writes 1.2345678901e+10, which would not match the same id from a text file.
    values = filled(array, 0).astype(float)
    is_long = (np.abs(values) >= 1e9) & (np.abs(values) < 2**63) & (values == np.floor(values))
    return (
        pc.if_else(flags(is_long), array.cast(pa.int64(), safe=False).cast(pa.string()), text)
        if is_long.any()
        else text
    )
