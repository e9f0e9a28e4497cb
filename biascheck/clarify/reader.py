"""Opens a job's files, each in the format that the config or the file itself declares."""

import json
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from biascheck.clarify.config import Config
from biascheck.clarify.csv_data import open_csv
from biascheck.clarify.json_data import JsonTable
from biascheck.clarify.options import Options
from biascheck.clarify.renamed import Renamed
from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.sources import UNSUPPORTED, as_paths, frames, open_files, spool_pipe
from biascheck.sources.parts import Parts
from biascheck.sources.paths import STANDARD_INPUT, find_files, format_of
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile
from biascheck.spelling import canonical


class Reader:
    """`folder` holds temporary files. `out` is not searched for data."""

    def __init__(self, config: Config, options: Options, folder: Path, out: Path | None) -> None:
        self.config, self.options, self.folder, self.out = config, options, folder, out
        self.json = JsonTable(config, options)
        self._numbers = count()
        used = [config.label, config.predicted_label, config.group_variable, config.joinsource_name_or_index]
        used += [*(facet.column for facet in config.facet), options.prediction, options.score, options.key]
        self.names = tuple(name for name in used if isinstance(name, str))

    def main(self, data: Any) -> Source:
        if (paths := as_paths(data)) is not None:
            return self._parts(paths, self.config.headers, is_main=True)
        if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
            return _with_headers(frames.PandasFrame(data), self.config.headers)
        if hasattr(data, "__arrow_c_stream__"):
            return _with_headers(frames.from_table(pa.table(data), f"the {type(data).__name__}"), self.config.headers)
        raise InputError(f"Cannot read a {type(data).__name__}. Pass a path, a DataFrame or an Arrow stream.")

    def beside(self, path: Path, headers: Sequence[str]) -> Source:
        return self._parts([str(path)], headers, is_main=False)

    def _scratch(self, ending: str) -> Path:
        return self.folder / f"{next(self._numbers)}{ending}"

    def _parts(self, given: list[str], headers: Sequence[str], is_main: bool) -> Source:
        if remote := [path for path in given if ":/" in path and not Path(path).exists()]:
            raise InputError(f"{remote[0]} is not a local file. Download it first.")
        found = find_files(given, self.out)
        placeholder = "column" if is_main else Path(given[0]).name.partition(".")[0]
        files = {path: self._file(path, headers, placeholder, is_main) for path in found.files}
        name = files[found.files[0]].name if len(files) == 1 else f"{given[0]} ({counted(len(files), 'file')})"
        return Parts(name, files, found.passed_over)

    def _file(self, path: Path, headers: Sequence[str], placeholder: str, is_main: bool) -> Source:
        name = "standard input" if path == STANDARD_INPUT else str(path)
        local = path if path.is_file() and path != STANDARD_INPUT else spool_pipe(path, self._scratch)
        file = TextFile(local, name, self.options.encoding)
        kind = _kind(file, self.config.dataset_type if is_main else None)
        if kind == "csv":
            return open_csv(file, headers, set(map(canonical, self.names)), placeholder)
        if is_main and (kind == "json" or (kind == "jsonlines" and self.config.features)):
            return self.json.open(file, kind == "jsonlines", self._scratch(".csv"))
        source = open_files([str(local)], self.options.settings(facets=self.names or ("",)), self._scratch)
        return source if kind == "jsonlines" else _with_headers(source, headers)


def _kind(file: TextFile, declared: str | None) -> str:
    """csv, json, jsonlines, or typed for the formats that name their own columns."""
    with file.path.open("rb") as stream:
        is_parquet = stream.read(4) == b"PAR1"
    if is_parquet or format_of(file.path) in ("parquet", "workbook") or file.path.suffix.lower() in UNSUPPORTED:
        return "typed"
    if declared == "parquet":
        raise InputError(f"{file.name} is not Parquet, as the config's dataset_type says. Correct that field.")
    if declared and (declared != "csv" or format_of(file.path) != "json"):
        return declared
    if format_of(file.path) != "json" and not _start(file).startswith((b"{", b"[")):
        return "csv"
    line, _, rest = _start(file).partition(b"\n")
    try:
        return "jsonlines" if json.loads(line) and (rest or ".json" not in file.path.suffixes) else "json"
    except (ValueError, RecursionError):
        return "json"


def _start(file: TextFile) -> bytes:
    return bytes(next(file.blocks(0, len), (0, b""))[1]).removeprefix(b"\xef\xbb\xbf").strip()


def _with_headers(source: Source, headers: Sequence[str]) -> Source:
    """The config's names replace the columns' own, unless that would move one."""
    if len(headers) != len(source.columns) or any(
        source.find(name) not in ([], [at]) for at, name in enumerate(headers)
    ):
        return source
    return Renamed(source, dict(zip(headers, source.columns, strict=True)))
