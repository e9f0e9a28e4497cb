"""Turns files, globs and folders into the list of data files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from biascheck.errors import InputError
from biascheck.messages import suggestion
from biascheck.sources.formats import DELTA_LOG, format_of, holds_data, is_delta_table, is_report, uncompressed
from biascheck.sources.locations import Location, location_of
from biascheck.spelling import natural_order

STANDARD_INPUT = Path("-")
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class FileList(NamedTuple):
    """`passed_over` are the files in a folder or a glob that hold no data."""

    files: list[Location]
    passed_over: list[Location]


def partition_values(path: Location) -> dict[str, str]:
    """The columns that Hive-style folders, such as `sex=F`, give to a file's rows."""
    pairs = (folder.split("=", 1) for folder in path.parent.parts if "=" in folder)
    return {unquote(key): "" if value == HIVE_NULL else unquote(value) for key, value in pairs}


def in_natural_order(paths: Iterable[Location]) -> list[Location]:
    """With part-2 before part-10, which is the order in which they were written."""
    return sorted(paths, key=lambda path: ([natural_order(part) for part in path.parts], path.parts))


def find_files(given: Iterable[str | os.PathLike[str]], avoid: Path | None = None) -> FileList:
    """Each file once, in order. A named file is always among them. `avoid` is a folder that is not searched.

    A Delta table counts as one file.
    """
    files_by_target: dict[Location, Location] = {}
    passed_over = []
    # Every address is checked before the first request.
    for path in list(map(location_of, given)):
        is_file = path == STANDARD_INPUT or (path.exists() and not path.is_dir())
        listed = FileList(files=[path], passed_over=[]) if is_file else _search(path, avoid)
        passed_over += listed.passed_over
        for file in listed.files:
            files_by_target.setdefault(file.resolve(), file)
    if not files_by_target:
        raise InputError("Name the data to audit: a file, a folder or a glob.")
    return FileList(files=list(files_by_target.values()), passed_over=passed_over)


def check_copies(files: Iterable[Location]) -> None:
    """data.csv beside data.csv.gz or data.parquet most likely holds the same rows."""
    files_by_stem: dict[Location, Location] = {}
    for file in filter(format_of, files):
        first = files_by_stem.setdefault(uncompressed(file).with_suffix(""), file)
        if first != file:
            raise InputError(f"{first} and {file} may be copies of each other. Name the files to read one by one.")


def _search(folder_or_glob: Location, avoid: Path | None) -> FileList:
    is_glob = not folder_or_glob.exists()
    matches = _expand(folder_or_glob) if is_glob else [folder_or_glob]
    _refuse_inside_delta_table(matches)
    candidates = [file for match in matches for file in _walk(match, avoid)]
    # A pattern such as *.txt names its files' kind itself.
    names_kind = is_glob and folder_or_glob.suffix not in ("", ".*") and format_of(folder_or_glob) != "json"
    files = [file for file in candidates if file.is_dir() or ((names_kind or holds_data(file)) and not is_report(file))]
    if not files:
        raise InputError(f"{folder_or_glob} holds no data file, such as CSV, Parquet, JSON Lines or xlsx.")
    return FileList(files=files, passed_over=in_natural_order(set(candidates) - set(files)))


def _refuse_inside_delta_table(matches: list[Location]) -> None:
    """A table's files, or the folder of one partition, include deleted rows."""
    parts = [match for match in matches if match.suffix == ".parquet" or "=" in match.name]
    for folder in {_above_partitions(part.parent) for part in parts}:
        if is_delta_table(folder):
            raise InputError(
                f"{folder} is a Delta table, whose files include deleted rows. "
                "Name its folder, and choose rows with --where."
            )


def _above_partitions(folder: Location) -> Location:
    return _above_partitions(folder.parent) if "=" in folder.name else folder


def _expand(pattern: Location) -> list[Location]:
    if isinstance(pattern, Path):
        # Path.glob takes no absolute pattern.
        import glob

        matches = in_natural_order(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    else:
        matches = in_natural_order(pattern.matches())
    if not matches:
        if not isinstance(pattern, Path):
            raise InputError(f"There is no file {pattern}. Check the address.")
        neighbours = [str(other) for other in pattern.parent.iterdir()] if pattern.parent.is_dir() else []
        raise InputError(f"There is no file {pattern}.{suggestion(str(pattern), neighbours)}")
    spelt_out = set(pattern.parts)
    return [match for match in matches if not any(map(is_hidden, set(match.parts) - spelt_out))]


def is_hidden(name: str) -> bool:
    """Such as Spark's _temporary, which holds unfinished parts, and Excel's lock files."""
    return name.startswith(("_", ".", "~$")) and "=" not in name


def _walk(path: Location, avoid: Path | None, ancestors: frozenset[Location] = frozenset()) -> Iterator[Location]:
    """The files at or under `path`. `ancestors` keeps a link from leading in a circle."""
    if not path.is_dir():
        yield path
        return
    folder = path.resolve()
    if folder in ancestors or (ancestors and avoid and folder == avoid.resolve()):
        return
    children = in_natural_order(path.iterdir())
    if any(child.name == DELTA_LOG for child in children):
        yield path
        return
    if any(map(_is_table_metadata, children)):
        raise InputError(
            f"{path} is a Hudi or Iceberg table, whose files include deleted rows. Export it, "
            "or pass it to biascheck.audit() as a Spark, DuckDB or Polars frame."
        )
    for child in children:
        if not is_hidden(child.name):
            yield from _walk(child, avoid, ancestors | {folder})


def _is_table_metadata(path: Location) -> bool:
    if path.name == "metadata" and path.is_dir():
        return any(file.name.endswith(".metadata.json") for file in path.iterdir())
    return path.name == ".hoodie"
