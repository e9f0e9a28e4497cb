"""Opens whatever was given as data: paths, a frame or a stream, here or on Spark, with its join."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from biascheck.errors import InputError
from biascheck.settings import Settings
from biascheck.settings.values.models import ModelName
from biascheck.sources.data_files import open_files
from biascheck.sources.file_versions import unchanged
from biascheck.sources.formats import format_of
from biascheck.sources.locations import is_address, refuse_credentials
from biascheck.sources.options import ReadOptions, read_options
from biascheck.sources.parts import Parts
from biascheck.sources.paths import STANDARD_INPUT
from biascheck.sources.rows import DELIMITERS
from biascheck.sources.scratch import Scratch, new_scratch_file
from biascheck.sources.source import Source


def as_paths(data: object) -> list[str] | None:
    """None unless `data` is a path or a list of paths."""
    items: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return None
    return [os.fspath(item) for item in items]


@contextmanager
def open_source(data: Any, settings: Settings, *, with_joins: bool = True) -> Iterator[Source]:
    """Temporary files last as long as the block. It ends in an `InputError` if a data file has changed by then.

    `with_joins` adds the columns of `--join`, and those of models in files of their own.
    """
    options = read_options(settings)
    with ExitStack() as cleanup:
        scratch = partial(new_scratch_file, cleanup)
        source = _open(data, options, scratch, cleanup)
        source.has_decimal_comma = options.decimal == ","
        if with_joins and options.join:
            source = _joined(source, options, scratch)
        if with_joins and any(":" in model for model in settings.model_names):
            source = _with_model_files(source, settings.model_names, options, scratch)
        with unchanged(source.versions):
            yield source


def _open(data: Any, options: ReadOptions, scratch: Scratch, cleanup: ExitStack) -> Source:
    if isinstance(data, Source):
        return data
    paths = as_paths(data)
    if type(data).__module__.startswith("pyspark.sql"):
        from biascheck.sources.spark import SparkFrame

        return SparkFrame(data)
    if options.spark:
        return _open_on_spark(paths, options.spark, options, scratch, cleanup)
    if paths is not None:
        return open_files(paths, options, scratch)
    from biascheck.sources.frames import open_frame

    return open_frame(data, options.expected, scratch)


def _open_on_spark(
    paths: list[str] | None, master: str, options: ReadOptions, scratch: Scratch, cleanup: ExitStack
) -> Source:
    from biascheck.sources import spark

    if not paths or str(STANDARD_INPUT) in paths:
        raise InputError("--spark reads files that its workers can reach, not a pipe or a local frame.")
    if any(map(is_address, paths)):
        for path in paths:
            refuse_credentials(path)
        return spark.remote_parquet(spark.session(master, cleanup), paths)
    files = open_files(paths, options, scratch)
    cleanup.enter_context(unchanged(files.versions))
    return spark.SparkFiles(spark.session(master, cleanup), files)


def _joined(main: Source, options: ReadOptions, scratch: Scratch) -> Source:
    from biascheck.sources.join import Joined

    return Joined(main, _open_beside(main, str(options.join), options, scratch), options.key)


def _with_model_files(data: Source, models: Sequence[ModelName], options: ReadOptions, scratch: Scratch) -> Source:
    from biascheck.sources.model_files import WithModelFile, columns_by_file

    source = data
    for file, originals in columns_by_file(data, models).items():
        source = WithModelFile(source, _open_beside(data, file, options, scratch), options.key, originals)
    return source


def _open_beside(main: Source, file: str, options: ReadOptions, scratch: Scratch) -> Source:
    """`--columns` and `--skip-lines` describe the main data, and so does `--sheet` if that is a workbook."""
    if not main.is_local:
        raise InputError("--join and FILE:COL do not run on Spark. Join the two in Spark, and audit the result.")
    main_has_sheets = isinstance(main, Parts) and any(format_of(path) == "workbook" for path in main.files)
    # A usual delimiter is found unasked, and the two files need not share it.
    is_usual_delimiter = options.delimiter is None or options.delimiter in DELIMITERS
    extra_options = replace(
        options,
        columns=(),
        skip_lines=0,
        sheet=None if main_has_sheets else options.sheet,
        delimiter=None if is_usual_delimiter else options.delimiter,
    )
    return open_files([file], extra_options, scratch)
