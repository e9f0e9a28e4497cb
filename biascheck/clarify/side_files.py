"""Finds the separate files of facets and predictions that a config names: locally, or among those of --join."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from biascheck.clarify.config import Config
from biascheck.clarify.methods import POST_TRAINING
from biascheck.clarify.reader import Reader
from biascheck.sources.locations import Location, location_of
from biascheck.sources.source import Source

FACETS, PREDICTIONS = "facet_dataset_uri", "predicted_label_dataset_uri"


class SideFile(NamedTuple):
    """A file that the config names in `field`."""

    field: str
    uri: str
    headers: Sequence[str]
    # Columns, by name or index, that the job expects in it.
    expected_columns: Sequence[object]


class SideFiles(NamedTuple):
    # By the config's field. Files of --join that stand for neither field come last, under keys of their own.
    opened: Mapping[str, Source]
    # The config's files that are neither local nor supplied by --join.
    lacking: Mapping[str, SideFile]
    notes: tuple[str, ...]


def open_sides(reader: Reader, key: str | None) -> SideFiles:
    opened, lacking, notes = {}, {}, []
    for file in _named_files(reader):
        if local_path := _local_path(file, reader.config):
            opened[file.field] = reader.beside(local_path, file.headers)
        else:
            lacking[file.field] = file

    def has_its_name(path: Location, file: SideFile) -> bool:
        return path.name == Path(file.uri).name

    def has_its_columns(path: Location, file: SideFile) -> bool:
        names = [name for name in (*file.headers, *file.expected_columns) if isinstance(name, str) and name != key]
        # A pipe can be read only once.
        return (path.is_file() or path.is_dir()) and any(map(reader.beside(path, ()).find, names))

    def is_next_in_order(_path: Location, _file: SideFile) -> bool:
        return True

    unmatched = list(map(location_of, reader.options.join))
    for fits in (has_its_name, has_its_columns, is_next_in_order):
        for file in list(lacking.values()):
            if path := next((path for path in unmatched if fits(path, file)), None):
                unmatched.remove(path)
                del lacking[file.field]
                opened[file.field] = reader.beside(path, file.headers)
                notes.append(f"{path} took the place of the config's {file.field}.")
    opened |= {f"--join {number}": reader.beside(path, ()) for number, path in enumerate(unmatched)}
    return SideFiles(opened=opened, lacking=lacking, notes=tuple(notes))


def _named_files(reader: Reader) -> list[SideFile]:
    config, options = reader.config, reader.options
    facets = SideFile(
        field=FACETS,
        uri=config.facet_dataset_uri or "",
        headers=config.facet_headers,
        expected_columns=[facet.column for facet in config.facet],
    )
    predictions = SideFile(
        field=PREDICTIONS,
        uri=config.predicted_label_dataset_uri or "",
        headers=config.predicted_label_headers,
        expected_columns=[config.predicted_label, "predicted_label", options.prediction, options.score],
    )
    files = [facets, predictions] if POST_TRAINING in config.stages else [facets]
    return [file for file in files if file.uri or file.headers]


def _local_path(file: SideFile, config: Config) -> Path | None:
    """A relative path starts at the config's folder, else at the working one."""
    if not file.uri:
        return None
    path = Path(file.uri.removeprefix("file://"))
    candidates = [config.path.parent / path, path] if config.path else [path]
    return next((candidate for candidate in candidates if candidate.exists()), None)
