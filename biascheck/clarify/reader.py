"""Opens a job's files, each in the format that the config or the file itself declares."""

import json
import re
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
from biascheck.errors import InputError
from biascheck.sources import as_paths, frames, open_files
from biascheck.sources.paths import format_of
from biascheck.sources.source import Source
from biascheck.sources.text_file import BLOCK_BYTES, BYTE_ORDER_MARK, TextFile
from biascheck.spelling import canonical


class Reader:
    """`folder` holds temporary files."""

    def __init__(self, config: Config, options: Options, folder: Path) -> None:
        self.config, self.options, self.folder = config, options, folder
        self.json = JsonTable(config, options)
        self._numbers = count()
        used = [config.label, config.predicted_label, config.group_variable, config.joinsource_name_or_index]
        used += [*(facet.column for facet in config.facet), options.prediction, options.score, options.key]
        self.names = tuple(name for name in used if isinstance(name, str))

    def main(self, data: Any) -> Source:
        if (paths := as_paths(data)) is not None:
            return self._files(paths, self.config.headers, is_main=True)
        if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
            return _with_headers(frames.PandasFrame(data), self.config.headers)
        if hasattr(data, "__arrow_c_stream__"):
            return _with_headers(frames.from_table(pa.table(data), f"the {type(data).__name__}"), self.config.headers)
        raise InputError(f"Cannot read a {type(data).__name__}. Pass a path, a DataFrame or an Arrow stream.")

    def beside(self, path: Path, headers: Sequence[str]) -> Source:
        return self._files([str(path)], headers, is_main=False)

    def _scratch(self, ending: str) -> Path:
        return self.folder / f"{next(self._numbers)}{ending}"

    def _files(self, paths: list[str], headers: Sequence[str], is_main: bool) -> Source:
        if remote := [path for path in paths if ":/" in path and not Path(path).exists()]:
            raise InputError(f"{remote[0]} is not a local file. Download it first.")
        texts = []

        def read_text(file: TextFile) -> Source | None:
            texts.append(file)
            kind = _kind(file, self.config.dataset_type if is_main else None)
            if kind == "csv":
                placeholder = "column" if is_main else Path(paths[0]).name.partition(".")[0]
                return open_csv(file, headers, set(map(canonical, self.names)), placeholder)
            if is_main and (features := self.config.features or _usual_features(file, kind)):
                return self.json.open(file, features, kind == "jsonlines", self._scratch(".csv"))
            if is_main and kind == "json":
                raise InputError('For JSON the config needs "features", a JMESPath such as "instances[*].features".')
            return None

        source = open_files(paths, self.options.settings(facets=self.names or ("",)), self._scratch, read_text)
        return source if texts else _with_headers(source, headers)


def _kind(file: TextFile, declared: str | None) -> str:
    if declared == "parquet":
        raise InputError(f"{file.name} is not Parquet, as the config's dataset_type says. Correct that field.")
    # A config may be reused on an export of its data in another format.
    if format_of(file.path) == "delimited":
        return "csv"
    is_named_json = format_of(file.path) == "json"
    if declared and not (declared == "csv" and is_named_json):
        return declared
    start = file.read(BLOCK_BYTES).removeprefix(BYTE_ORDER_MARK).strip()
    if not is_named_json and not start.startswith((b"{", b"[")):
        return "csv"
    line, _, rest = start.partition(b"\n")
    try:
        return "jsonlines" if json.loads(line) and (rest or ".jsonl" in file.path.suffixes) else "json"
    except (ValueError, RecursionError):
        return "json"


def _usual_features(file: TextFile, kind: str) -> str | None:
    """A Model Monitor config leaves `features` to its schedule. These are SageMaker's own layouts."""
    if not re.search(rb'"features"\s*:\s*\[', file.read(BLOCK_BYTES)):
        return None
    return "features" if kind == "jsonlines" else "instances[*].features"


def _with_headers(source: Source, headers: Sequence[str]) -> Source:
    """The config's names replace those of typed columns, unless that would move one."""
    moves = any(source.find(name) not in ([], [at]) for at, name in enumerate(headers))
    if moves or len(headers) != len(source.columns):
        return source
    return Renamed(source, dict(zip(headers, source.columns, strict=True)))
