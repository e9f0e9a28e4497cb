"""Turns files, globs and folders into the list of data files."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from biascheck.errors import InputError, suggestion
from biascheck.sources.text_file import COMPRESSIONS

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
}
STANDARD_INPUT = Path("-")


class Found(NamedTuple):
    files: list[Path]
    passed_over: list[Path]


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def format_of(path: Path) -> str | None:
    return FORMATS.get(uncompressed(path).suffix.lower())


def partition_values(path: Path) -> dict[str, str]:
    """The columns that Hive-style folders, such as `sex=F`, give to a file's rows."""
    pairs = (folder.split("=", 1) for folder in path.parent.parts if "=" in folder)
    return {unquote(key): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for key, value in pairs}


def find_files(given: Iterable[str | os.PathLike[str]], avoid: Path | None = None) -> Found:
    """Each file once, in order. `avoid` is an output folder, which is not searched."""
    files: dict[Path, Path] = {}
    passed_over = []
    for path in map(Path, given):
        is_file = path == STANDARD_INPUT or (path.exists() and not path.is_dir())
        matches = [path] if is_file else [file for match in _expand(path) for file in _walk(match, avoid)]
        # A pattern such as *.txt names its files' kind itself.
        is_named = is_file or (not path.exists() and path.suffix not in ("", ".*") and format_of(path) != "json")
        data = [file for file in matches if is_named or _holds_data(file)]
        if not data:
            raise InputError(f"{path} holds no CSV, TSV, Parquet, JSON Lines or xlsx file.")
        passed_over += sorted(set(matches) - set(data))
        for file in data:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("Name the data to audit: a file, a folder or a glob.")
    return Found(list(files.values()), passed_over)


def _expand(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    matches = [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    if not matches:
        if ":/" in str(path):
            raise InputError(f"{path} is not a local file. Download it first, or read it through --spark.")
        neighbours = [str(other) for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"There is no file {path}.{suggestion(str(path), neighbours)}")
    return [match for match in matches if not _is_marker(match)]


def _is_marker(path: Path) -> bool:
    return path.name.startswith(("_", ".", "~$")) and "=" not in path.name


def _walk(path: Path, avoid: Path | None, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    if (path / "_delta_log").exists() or (path / ".hoodie").exists() or any(path.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{path} is a Delta, Hudi or Iceberg table, whose files include deleted rows. Export it, "
            "or pass it to biascheck.audit() as a Spark, DuckDB or Polars frame."
        )
    here = path.resolve()
    if here in above or (above and avoid and here == avoid.resolve()):
        return
    for child in sorted(path.iterdir()):
        if not _is_marker(child):
            yield from _walk(child, avoid, above | {here})


def _holds_data(path: Path) -> bool:
    """In a folder, a .json file may be a report or a manifest, and one with no ending may be Athena's Parquet."""
    if path.suffix.lower() not in ("", ".json"):
        return format_of(path) is not None
    with path.open("rb") as file:
        line = file.readline(1 << 20).strip()
    if not path.suffix:
        return line.startswith(b"PAR1") or path.name.startswith(("part-", "0000"))
    return line.endswith(b"}") and b'"schema_version"' not in line
