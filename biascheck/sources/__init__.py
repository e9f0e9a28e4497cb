"""Files and frames as Arrow batches."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.settings import Settings
from biascheck.sources.header import Expected
from biascheck.sources.parts import Parts
from biascheck.sources.paths import STANDARD_INPUT, find_files, format_of
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile

Scratch = Callable[[str], Path]

# Standard input has no name, and some exports have no ending, so their first bytes tell the format.
SIGNATURES = {b"PAR1": ".parquet", b"PK\x03\x04": ".xlsx", b"\x1f\x8b": ".gz", b"BZh9": ".bz2", b"(\xb5/\xfd": ".zst"}
UNSUPPORTED = {".xls": "xlsx or CSV", ".ods": "xlsx or CSV", ".zip": "gzip", ".xz": "gzip", ".feather": "Parquet"}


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
            # `--columns` and `--sheet` describe the main data only.
            own = Settings(vars(settings), {"columns": (), "sheet": None})
            source = Joined(source, open_files([str(settings.join)], own, scratch), settings.key)
        yield source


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
    raise InputError(f"Cannot audit a {type(data).__name__}. Pass a path, a DataFrame or an Arrow stream.")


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


def open_files(given: list[str], settings: Settings, scratch: Scratch) -> Parts:
    found = find_files(given)
    files = {path: _open_file(path, settings, scratch) for path in found.files}
    if len(files) == 1:
        name = files[found.files[0]].name
    else:
        name = f"{given[0]}{' and more' * (len(given) > 1)} ({counted(len(files), 'file')})"
    return Parts(name, files, found.passed_over)


def _open_file(path: Path, settings: Settings, scratch: Scratch) -> Source:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    if path.suffix.lower() in UNSUPPORTED:
        raise InputError(f"biascheck does not read {name}. Save it as {UNSUPPORTED[path.suffix.lower()]}.")
    kind = format_of(path)
    # Spark's workers have another working folder.
    path = path.absolute() if path.is_file() and path != STANDARD_INPUT else spool_pipe(path, scratch)
    if kind is None:
        with path.open("rb") as stream:
            kind = format_of(Path("data" + _ending(stream.read(4))))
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
    if kind == "json" or (kind is None and file.head().lstrip().startswith(b'{"')):
        from biascheck.sources.json_lines import JsonLinesFile

        return JsonLinesFile(file, settings)
    return DelimitedFile(file, settings)


def _ending(start: bytes) -> str:
    return next((ending for signature, ending in SIGNATURES.items() if start.startswith(signature)), "")


def spool_pipe(path: Path, scratch: Scratch) -> Path:
    """A pipe can be read only once, and an audit may need a second pass."""
    from shutil import copyfileobj

    with ExitStack() as opened:
        pipe = sys.stdin.buffer if path == STANDARD_INPUT else opened.enter_context(path.open("rb"))
        start = pipe.read(4)
        spool = scratch(_ending(start))
        file = opened.enter_context(spool.open("wb"))
        file.write(start)
        copyfileobj(pipe, file, 1 << 20)
    return spool
