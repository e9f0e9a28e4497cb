"""Tells `sources` how to open a job's data: in which format, and under which column names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from biascheck.clarify.config import Config
from biascheck.clarify.json_data import JsonData
from biascheck.clarify.options import JobOptions
from biascheck.errors import InputError
from biascheck.sources import as_paths
from biascheck.sources.data_files import open_files
from biascheck.sources.formats import format_of
from biascheck.sources.frames import open_frame
from biascheck.sources.locations import Location
from biascheck.sources.nested_json import has_a_record_per_line, starts_like_json
from biascheck.sources.optional_header import open_with_optional_header
from biascheck.sources.options import ExpectedNames, ReadOptions
from biascheck.sources.renamed import with_names
from biascheck.sources.scratch import Scratch
from biascheck.sources.source import Source
from biascheck.sources.text_file import TextFile


class Reader:
    def __init__(self, config: Config, options: JobOptions, scratch: Scratch) -> None:
        self.config = config
        self.options = options
        self.json = JsonData(config, options)
        # Clarify knows only the decimal point.
        self._read_options = ReadOptions(_expected_names(config, options), encoding=options.encoding, decimal=".")
        self._scratch = scratch

    def main(self, data: Any) -> Source:
        if (paths := as_paths(data)) is not None:
            return self._files(paths, self.config.headers, is_main=True)
        # The flip test may use any column.
        return with_names(open_frame(data, expected=None, scratch=self._scratch), self.config.headers)

    def beside(self, path: Location, headers: Sequence[str]) -> Source:
        """A separate file of facets or predictions."""
        return self._files([str(path)], headers, is_main=False)

    def _files(self, paths: list[str], headers: Sequence[str], *, is_main: bool) -> Source:
        text_files = []

        def read_text(file: TextFile) -> Source | None:
            text_files.append(file)
            dataset_type = _dataset_type(file, declared=self.config.dataset_type if is_main else None)
            if dataset_type == "csv":
                prefix = "column" if is_main else Path(paths[0]).name.partition(".")[0]
                return open_with_optional_header(file, self._read_options, headers, prefix)
            if not is_main:
                return None
            is_lines = dataset_type == "jsonlines"
            return self.json.open(
                file, is_lines=is_lines, read_options=self._read_options, target=self._scratch(".csv")
            )

        source = open_files(paths, self._read_options, self._scratch, read_text)
        # Text files have been given their names one by one.
        return source if text_files else with_names(source, headers)


def _expected_names(config: Config, options: JobOptions) -> ExpectedNames:
    """The columns that the job addresses by name, and not by number."""
    columns = [config.label, config.predicted_label, config.group_variable, config.joinsource_name_or_index]
    columns += [*(facet.column for facet in config.facet), options.prediction, options.score, options.key]
    return ExpectedNames(given=tuple(column for column in columns if isinstance(column, str) and column))


def _dataset_type(file: TextFile, declared: str | None) -> str:
    """The file's ending wins, as a config may be reused on an export of its data in another format."""
    if declared == "parquet":
        raise InputError(f"{file.name} is not Parquet, as the config's dataset_type says. Correct that field.")
    by_ending = format_of(file.path)
    if by_ending == "delimited":
        return "csv"
    if declared and not (declared == "csv" and by_ending == "json"):
        return declared
    if by_ending != "json" and not starts_like_json(file):
        return "csv"
    return "jsonlines" if has_a_record_per_line(file) else "json"
