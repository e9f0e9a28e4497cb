"""The forms in which the ids of two sources are compared, from the strictest to the loosest."""

from collections.abc import Iterator
from threading import Event

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biascheck.errors import InputError
from biascheck.sources.buffers import filled, nulls, text_array
from biascheck.sources.source import Batch, Source, Wanted, length
from biascheck.sources.threads import map_ahead
from biascheck.sources.typed_values import as_text


def batches_on_threads(source: Source, wanted: Wanted) -> Iterator[Batch]:
    """As `source.batches`, on all cores. It holds whole pieces, which a join that keeps its rows can afford."""
    pieces = map_ahead(lambda piece: list(piece()), source.pieces(wanted), abandoned=Event())
    return (batch for batches in pieces for batch in batches if length(batch))


def load_columns(source: Source, wanted: Wanted, most_rows: int | None = None) -> Batch:
    """All rows at once, or the first `most_rows`."""
    batches = list(source.first_rows(wanted, most_rows) if most_rows else batches_on_threads(source, wanted))
    if not batches:
        raise InputError(f"{source.name} has no rows.")
    columns = {}
    for name in wanted:
        chunks = [batch[name] for batch in batches]
        if len({chunk.type for chunk in chunks}) > 1:
            chunks = [as_text(chunk) for chunk in chunks]
        columns[name] = pa.chunked_array(chunks).combine_chunks()
    return columns


def load_keys(source: Source, column: str, most_rows: int | None = None) -> pa.Array:
    return trimmed(load_columns(source, {column: "text"}, most_rows)[column])


def trimmed(keys: pa.Array) -> pa.Array:
    """As text without surrounding space or a trailing `.0`, and null where blank."""
    keys = pc.utf8_trim_whitespace(as_text(keys))
    if pc.any(pc.ends_with(keys, ".0")).as_py():
        keys = pc.replace_substring_regex(keys, r"^(-?\d+)\.0$", r"\1")
    return pc.if_else(pc.equal(keys, text_array([""])[0]), pa.nulls(len(keys), pa.string()), keys)


def folded(keys: pa.Array) -> pa.Array:
    """Whatever their case, Unicode form and inner spacing."""
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(keys, "NFKD")), r"\s+", " ")


def loose(keys: pa.Array) -> pa.Array:
    """Without what a spreadsheet adds or drops: leading zeros, zero decimals, and the marks that group thousands."""
    return pc.replace_substring_regex(keys, r"^0+|[.,]00?$|[,.' \xa0]", "")


def most_repeated(keys: pa.Array) -> str | None:
    """None if no key is repeated."""
    coded = keys.dictionary_encode()
    if len(coded.dictionary) == len(keys) - keys.null_count:
        return None
    counts = np.bincount(filled(coded.indices, 0)[~nulls(keys)])
    return str(coded.dictionary[int(counts.argmax())].as_py())
