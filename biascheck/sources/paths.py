"""Turns files, globs and folders into the list of data files."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from biascheck.errors import InputError, suggestion
from biascheck.sources.text_file import COMPRESSIONS, first_bytes

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "delimited"),
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
}
# Data in a form that is not read, and the form to save it in.
UNSUPPORTED = {
    **dict.fromkeys([".xls", ".xlsb", ".ods"], "xlsx or CSV"),
    **dict.fromkeys([".xz", ".lz4", ".zip"], "gzip"),
    **dict.fromkeys([".feather", ".arrow", ".orc", ".avro"], "Parquet"),
}
STANDARD_INPUT = Path("-")
_REPORT = re.compile(rb'\{\s*"schema_version"|(\xef\xbb\xbf)?kind,segment,facet,group,reference,')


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
    paths = [Path(os.path.expanduser(path)) for path in given]  # noqa: PTH111
    files: dict[Path, Path] = {}
    passed_over = []
    for path in paths:
        if path == STANDARD_INPUT or (path.exists() and not path.is_dir()):
            # A shell's `*` also gives marker files, and the reports of an earlier run.
            if len(paths) > 1 and path.is_file() and (is_report(path) or (_is_marker(path) and not format_of(path))):
                passed_over.append(path)
            else:
                files.setdefault(path.resolve(), path)
            continue
        matches = [file for match in _expand(path) for file in _walk(match, avoid)]
        # A pattern such as *.txt names its files' kind itself.
        is_named = not path.exists() and path.suffix not in ("", ".*") and format_of(path) != "json"
        data = [file for file in matches if (is_named or _holds_data(file)) and not is_report(file)]
        if not data:
            raise InputError(f"{path} holds no CSV, TSV, Parquet, JSON Lines or xlsx file.")
        passed_over += sorted(set(matches) - set(data))
        for file in data:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("Name the data to audit: a file, a folder or a glob.")
    return Found(list(files.values()), passed_over)


def check_copies(files: Iterable[Path]) -> None:
    """data.csv beside data.csv.gz or data.parquet most likely holds the same rows."""
    seen: dict[Path, Path] = {}
    for file in files:
        if format_of(file) and (first := seen.setdefault(uncompressed(file).with_suffix(""), file)) != file:
            raise InputError(f"{first} and {file} may be copies of each other. Name the files to read one by one.")


def _expand(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    matches = [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    if not matches:
        if ":/" in str(path):
            raise InputError(f"{path} is not a local file. Download it first, or read it through --spark.")
        neighbours = [str(other) for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"There is no file {path}.{suggestion(str(path), neighbours)}")
    # Such as Spark's _temporary, which holds unfinished parts.
    return [match for match in matches if not any(_is_marker(Path(part)) for part in {*match.parts} - {*path.parts})]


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


def is_report(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".csv") and path.is_file() and bool(_REPORT.match(first_bytes(path, 64)))


def _holds_data(path: Path) -> bool:
    """In a folder, a .json file may be a manifest, and one with no ending may be a warehouse's export."""
    ending = path.suffix.lower()
    if ending == ".json":
        return bool(re.match(rb"(\xef\xbb\xbf)?\s*(\{.*\}\s*(\n|$)|\[\s*\{)", first_bytes(path, 1 << 20)))
    if not uncompressed(path).suffix and path.is_file():
        return bool(ending) or path.name.startswith(("part-", "0000")) or first_bytes(path, 4) == b"PAR1"
    # A part that cannot be read is refused later, not left out. An archive is more likely where the parts came from.
    return format_of(path) is not None or ending in UNSUPPORTED.keys() - {".zip"}
