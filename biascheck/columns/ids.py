"""Turns each row's id into a 64-bit number, so that millions of ids can be told apart without keeping their text."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from biascheck.arrays import Ints
from biascheck.sources.buffers import filled, nulls, text_array, text_bytes, text_offsets
from biascheck.sources.typed_values import as_text
from biascheck.spelling import MISSING

Hashes = NDArray[np.uint64]

BLANK = np.uint64(0)
# Taken for one person, all the rows that have such an id would count as a single witness.
NO_ID = (*MISSING, "-1", "unknown", "anonymous", "guest", "00000000-0000-0000-0000-000000000000")
WORD_BYTES = 8
# By the number of bytes that are left of an id: the bits of a word that belong to it.
WORD_MASKS = np.array([2 ** (8 * kept) - 1 for kept in range(WORD_BYTES + 1)], np.uint64)


def hashed_ids(array: pa.Array, missing: Collection[str]) -> Hashes:
    """BLANK where the id is not known. Spaces around an id and a trailing `.0` do not count, but its case does."""
    if array.null_count == len(array):
        return np.full(len(array), BLANK)
    if pa.types.is_dictionary(array.type):
        hashes = hashed_ids(array.dictionary, missing)[filled(array.indices, 0)]
    else:
        hashes = _hashed_text(as_text(array))
        spellings = [case(word) for word in (*NO_ID, *missing) for case in (str.lower, str.upper, str.title)]
        # np.isin would load numpy.ma, which costs a plain report more than this whole check.
        unknown = np.sort(_hashed_text(text_array([*spellings, "NaN"])))
        hashes[unknown.take(np.searchsorted(unknown, hashes), mode="clip") == hashes] = BLANK
    return np.where(nulls(array), BLANK, hashes)


def scrambled(bits: Hashes) -> Hashes:
    """The last step of SplitMix64 (Steele, Lea and Flood, 2014), after which every bit depends on all the others."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _hashed_text(text: pa.Array) -> Hashes:
    padded, offsets = text_bytes(text) + bytes(WORD_BYTES), text_offsets(text).astype(np.intp)
    starts, ends = _trimmed(np.frombuffer(padded, np.uint8), offsets[:-1].copy(), offsets[1:].copy())
    # The eight bytes that start at each place in the text.
    words: Hashes = np.ndarray(len(padded) - WORD_BYTES + 1, "<u8", padded, strides=(1,))
    lengths = ends - starts
    hashes, unfinished = scrambled(lengths.astype(np.uint64) + np.uint64(1)), np.arange(len(text))
    for done in range(0, lengths.max(initial=0), WORD_BYTES):
        unfinished = unfinished[lengths[unfinished] > done]
        word = words[starts[unfinished] + done] & WORD_MASKS[np.minimum(lengths[unfinished] - done, WORD_BYTES)]
        hashes[unfinished] = scrambled(hashes[unfinished] ^ word)
    return hashes


def _trimmed(characters: NDArray[np.uint8], starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    while (is_padded := (starts < ends) & (characters[starts] == ord(" "))).any():
        starts += is_padded
    while (is_padded := (starts < ends) & (characters[ends - 1] == ord(" "))).any():
        ends -= is_padded
    has_point_zero = (ends - starts > 2) & (characters[ends - 2] == ord(".")) & (characters[ends - 1] == ord("0"))
    return starts, ends - 2 * has_point_zero
