"""Files and frames as Arrow batches."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.settings import Settings
from biascheck.sources.header import DELIMITERS, Expected
from biascheck.sources.parts import Parts
from biascheck.sources.paths import STANDARD_INPUT, UNSUPPORTED, check_copies, find_files, format_of
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile, first_bytes

Scratch = Callable[[str], Path]
# A caller's own way to read a text file. Where it gives None, the usual way is taken.
TextReader = Callable[[TextFile], Source | None]

# A pipe has no name, and an ending may be missing or wrong, so a file's first bytes come first.
SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "workbook"}


def as_paths(data: object) -> list[str] | None:
    items: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    return [os.fspath(item) for item in items] if all(isinstance(item, str | os.PathLike) for item in items) else None


@contextmanager
def open_source(data: Any, settings: Settings) -> Iterator[Source]:
    """Temporary files last as long as the block."""
    with ExitStack() as cleanup:

        def scratch(ending: str) -> Path:
            from tempfile import TemporaryDirectory

            return Path(cleanup.enter_context(TemporaryDirectory(prefix="biascheck-"))) / f"data{ending}"

        source = _open(data, settings, scratch, cleanup)
        if settings.join:
            from biascheck.sources.join import Joined

            if not source.is_local:
                raise InputError("--join does not run on Spark. Join the two in Spark, and audit the result.")
            source = Joined(
                source, open_files([str(settings.join)], _for_join(settings, source), scratch), settings.key
            )
        yield source


def _for_join(settings: Settings, main: Source) -> Settings:
    """`--columns` describes the main data, and so does `--sheet` if that is a workbook."""
    has_sheets = any(format_of(path) == "workbook" for path in main.paths)
    usual = settings.delimiter is None or settings.delimiter in DELIMITERS
    own = {"sheet": None if has_sheets else settings.sheet, "delimiter": None if usual else settings.delimiter}
    return Settings(vars(settings), {"columns": (), **own})


def _open(data: Any, settings: Settings, scratch: Scratch, cleanup: ExitStack) -> Source:
    if isinstance(data, Source):
        return data
    paths = as_paths(data)
    if type(data).__module__.startswith("pyspark.sql"):
        from biascheck.sources.spark import SparkFrame

        return SparkFrame(data)
    if settings.spark:
        return _open_on_spark(paths, settings.spark, settings, scratch, cleanup)
    if paths is not None:
        return open_files(paths, settings, scratch)
    from biascheck.sources import frames

    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return frames.PandasFrame(data)
    if hasattr(data, "__arrow_c_stream__"):
        return frames.from_stream(data, Expected(settings), scratch)
    advice = "Call its collect() first" if hasattr(data, "collect") else "Pass a path, a DataFrame or an Arrow stream"
    raise InputError(f"Cannot audit a {type(data).__name__}. {advice}.")


def _open_on_spark(
    paths: list[str] | None, master: str, settings: Settings, scratch: Scratch, cleanup: ExitStack
) -> Source:
    from biascheck.sources import spark

    if not paths or str(STANDARD_INPUT) in paths:
        raise InputError("--spark reads files that its workers can reach, not a pipe or a local frame.")
    if "://" in paths[0]:
        return spark.remote_parquet(spark.session(master, cleanup), paths)
    files = open_files(paths, settings, scratch)
    return spark.SparkFiles(spark.session(master, cleanup), files)


def open_files(given: list[str], settings: Settings, scratch: Scratch, reader: TextReader | None = None) -> Parts:
    found = find_files(given)
    named = set(map(Path, given))
    check_copies(file for file in found.files if file not in named)
    files = {path: _open_file(path, settings, scratch, reader) for path in found.files}
    if len(files) == 1:
        name = files[found.files[0]].name
    else:
        name = f"{given[0]}{' and more' if len(given) > 1 else ''} ({counted(len(files), 'file')})"
    return Parts(name, files, found.passed_over)


def _open_file(path: Path, settings: Settings, scratch: Scratch, reader: TextReader | None) -> Source:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    if path.suffix.lower() in UNSUPPORTED:
        raise InputError(f"biascheck does not read {name}. Save it as {UNSUPPORTED[path.suffix.lower()]}.")
    kind = format_of(path)
    # Spark's workers have another working folder.
    path = path.absolute() if path.is_file() and path != STANDARD_INPUT else _spool(path, name, scratch)
    kind = SIGNATURES.get(first_bytes(path, 4), kind)
    if kind == "parquet":
        from biascheck.sources.parquet import ParquetFile

        return ParquetFile(path, name)
    from biascheck.sources.delimited import DelimitedFile

    if kind == "workbook":
        from biascheck.sources.workbook import export_sheet

        exported = scratch(".csv")
        sheet = export_sheet(path, name, settings, exported)
        as_exported = Settings(vars(settings), {"delimiter": ","})
        return DelimitedFile(TextFile(exported, f"{name}, sheet {sheet}", None), as_exported)
    file = TextFile(path, name, settings.encoding)
    if reader and (source := reader(file)):
        return source
    if kind == "json" or (kind is None and re.match(rb'(\xef\xbb\xbf)?[\s[]*\{\s*"', file.read(1024))):
        from biascheck.sources.json_lines import JsonLinesFile, as_lines

        return JsonLinesFile(as_lines(file, scratch), settings)
    return DelimitedFile(file, settings)


def _spool(path: Path, name: str, scratch: Scratch) -> Path:
    """A pipe can be read only once, and an audit may need a second pass."""
    from shutil import copyfileobj

    if path == STANDARD_INPUT and sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the data in, or name a file.")
    with ExitStack() as opened:
        pipe = sys.stdin.buffer if path == STANDARD_INPUT else opened.enter_context(path.open("rb"))
        spool = scratch("")
        try:
            with spool.open("wb") as file:
                copyfileobj(pipe, file, 1 << 20)
        except OSError as error:
            raise InputError(
                f"Cannot copy {name} to a temporary file: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None
    return spool
