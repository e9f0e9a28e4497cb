"""A text file, compressed or not, as blocks of whole lines in UTF-8."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pyarrow as pa

from biascheck.errors import InputError
from biascheck.sources.locations import Location, first_bytes, open_for_arrow

BLOCK_BYTES = 2 << 20
LONGEST_LINE = 16 << 20
# The head of a file has about the first size, and at least the second.
HEAD_BYTES, SHORTEST_HEAD = 1 << 16, 1 << 14
SIGNATURE_BYTES = 4
READ_AHEAD_BYTES = 4 << 20
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
# A pipe has no name to tell its compression.
SIGNATURES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"(\xb5/\xfd": "zstd"}


def mark_length(start: bytes | bytearray) -> int:
    return len(BYTE_ORDER_MARK) if start.startswith(BYTE_ORDER_MARK) else 0


def after_last_line(data: bytes | bytearray, end: int | None = None) -> int:
    """The offset after the last line end before `end`, or 0."""
    newline = data.rfind(b"\n", 0, end)
    return max(newline, data.rfind(b"\r", newline + 1, end)) + 1


def after_last_whole_line(block: bytearray) -> int:
    """For those who count lines: a block's last byte may be half of a Windows line end."""
    return after_last_line(block, len(block) - block.endswith(b"\r"))


class TextFile:
    """`name` is for messages. Offsets count the bytes of the text as UTF-8, not those of the file."""

    def __init__(self, path: Location, name: str, encoding: str | None) -> None:
        self.path = path
        self.name = name
        self.encoding = encoding
        # Each makes a function that rewrites the chunks of the text, as those in rewriters.py do.
        self.rewriters: list[Callable[[], Callable[[pa.Buffer], bytes]]] = []
        start = first_bytes(path, SIGNATURE_BYTES)
        signed = next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), None)
        self.compression = signed or COMPRESSIONS.get(path.suffix.lower())
        if self.compression and not start:
            raise InputError(f"{name} is cut off: it has no bytes. Copy or export it again.")

    @contextmanager
    def _open_bytes(self, read_ahead: int) -> Iterator[pa.NativeFile]:
        with open_for_arrow(self.path, read_ahead) as file:
            yield pa.input_stream(file, compression=self.compression)

    @contextmanager
    def _open(self, read_ahead: int = READ_AHEAD_BYTES) -> Iterator[pa.NativeFile]:
        try:
            with self._open_bytes(read_ahead) as stream:
                text = pa.transcoding_input_stream(stream, self.encoding or "utf-8", "utf-8")
                for new_rewriter in self.rewriters:
                    text = pa.TransformInputStream(text, new_rewriter())
                yield text
        except UnicodeError:
            raise self.wrong_encoding() from None
        except OSError as error:
            raise InputError(
                f"Cannot read {self.name}, which may be damaged or cut off: {error}. Copy or export it again."
            ) from None

    def wrong_encoding(self, line: int | None = None) -> InputError:
        from biascheck.sources.binary_files import binary_refusal

        with self._open_bytes(read_ahead=0) as stream:
            if refusal := binary_refusal(stream.read(SHORTEST_HEAD), self.name):
                return refusal
        where = f" (line {line})" if line else ""
        return InputError(
            f"{self.name} is not {self.encoding or 'UTF-8'} text{where}. Name its "
            "encoding with --encoding: cp1252 is usual for files from Windows, and utf-16 for Excel's Unicode text."
        )

    def read(self, size: int) -> bytes:
        with self._open(read_ahead=min(size, READ_AHEAD_BYTES)) as stream:
            return bytes(stream.read(size))

    def head(self, start: int = 0) -> bytes:
        """The first lines from `start` on, checked to be text."""
        _, head = next(self.blocks(start, after_last_line, size=HEAD_BYTES, least=SHORTEST_HEAD), (0, b""))
        try:
            is_text = "\0" not in head.decode().partition("\n")[0]
        except UnicodeError:
            is_text = False
        if not is_text:
            raise self.wrong_encoding()
        return bytes(head)

    def blocks(
        self, start: int, cut: Callable[[bytearray], int], *, size: int | None = None, least: int = 1
    ) -> Iterator[tuple[int, bytearray]]:
        """Blocks with their offsets. `cut` gives the length of a block's complete rows, `least` of it or more."""
        size = size or self._block_size()
        with self._open(read_ahead=2 * size) as stream:
            stream.read(start)
            rest = bytearray()
            while True:
                # The block doubles while a long row does not end, up to just past the limit.
                block = _extended(rest, stream, max(size, min(len(rest), LONGEST_LINE + 1 - len(rest))))
                if len(block) == len(rest):
                    break
                complete = cut(block)
                end = complete if complete >= least else 0
                rest = block[end:]
                if len(rest) > LONGEST_LINE:
                    raise InputError(
                        f"Line {self.line_at(start + complete)} of {self.name} starts a row longer than the limit of "
                        f"{LONGEST_LINE >> 20} MB. Is a quote left unclosed, or is this not a table?"
                    )
                if end:
                    del block[end:]
                    yield start, block
                    start += end
            if rest:
                yield start, rest

    def _block_size(self) -> int:
        """Setting aside a whole block takes longer than reading a small file does."""
        if self.compression or not isinstance(self.path, Path):
            return BLOCK_BYTES
        return min(self.path.stat().st_size + HEAD_BYTES, BLOCK_BYTES)

    def offset_after(self, lines: int) -> int:
        """Where the text goes on after so many lines."""
        blocks = (block for _, block in self.blocks(0, after_last_whole_line))
        return sum(map(len, islice((line for block in blocks for line in block.splitlines(keepends=True)), lines)))

    def line_at(self, offset: int) -> int:
        """Counted only for an error message, so that reading need not count."""
        line, last_byte = 1, b""
        with self._open() as stream:
            while offset and (data := stream.read(min(offset, BLOCK_BYTES))):
                line += data.count(b"\n") + data.count(b"\r") - (last_byte + data).count(b"\r\n")
                offset, last_byte = offset - len(data), data[-1:]
        return line


def _extended(start: bytearray, stream: pa.NativeFile, size: int) -> bytearray:
    """`start` and up to `size` more bytes, which are read in place to spare a copy."""
    block = bytearray(len(start) + size)
    block[: len(start)] = start
    with memoryview(block) as space:
        bytes_read = stream.readinto(space[len(start) :])
    del block[len(start) + bytes_read :]
    return block
