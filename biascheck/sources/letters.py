"""Columns of one-character values, such as 0 and 1, coded by a lookup.

Hashing them, as Arrow does, takes a fifth of the time of reading a typical file.
"""

import numpy as np
import pyarrow as pa

from biascheck.sources.arrays import text_array

OTHER = 255


class Letters:
    def __init__(self, dictionary: pa.Array, values: list[str]) -> None:
        self.dictionary = dictionary
        self.codes = np.full(256, OTHER, np.uint8)
        self.codes[[ord(value) for value in values]] = range(len(values))

    @classmethod
    def of(cls, dictionary: pa.Array) -> "Letters | None":
        values = dictionary.slice(0, OTHER).to_pylist()
        return cls(dictionary, values) if values and all(len(value.encode()) == 1 for value in values) else None

    def encode(self, text: pa.Array) -> pa.Array:
        _, offsets, data = text.buffers()
        ends = np.frombuffer(offsets, np.int32, len(text) + 1)
        if not np.array_equal(ends, np.arange(len(ends), dtype=np.int32)):
            return text.dictionary_encode()
        characters = np.frombuffer(data or b"", np.uint8, len(text))
        codes = self.codes.take(characters)
        if OTHER in codes:
            values = list(map(chr, np.flatnonzero(np.bincount(characters))))
            return Letters(text_array(values), values).encode(text)
        indices = pa.Array.from_buffers(pa.uint8(), len(text), [None, pa.py_buffer(codes)])
        return pa.DictionaryArray.from_arrays(indices, self.dictionary, safe=False)
