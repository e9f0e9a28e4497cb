"""The main data with its separate facet and prediction files, and the columns that the config means."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.clarify.config import Column, Config
from biascheck.clarify.methods import POST_TRAINING
from biascheck.clarify.reader import Reader
from biascheck.clarify.renamed import Renamed
from biascheck.display import counted
from biascheck.errors import InputError, listing, quoted, suggestion
from biascheck.sources.join import Joined
from biascheck.sources.source import Source
from biascheck.spelling import tidy

FACETS, PREDICTIONS = "facet_dataset_uri", "predicted_label_dataset_uri"
# pandas adds this column to a Parquet file for an index with no name.
PANDAS_INDEX = "__index_level_"


class SideFile(NamedTuple):
    """A file that the config names, and some names that its header would have."""

    field: str
    uri: str
    headers: Sequence[str]
    names: Sequence[object]

    def local(self, config: Config) -> Path | None:
        path = Path(self.uri.removeprefix("file://"))
        places = [config.path.parent / path, path] if config.path else [path]
        return next((place for place in places if self.uri and place.exists()), None)


def _side_files(config: Config) -> list[SideFile]:
    facets = [facet.column for facet in config.facet]
    files = [SideFile(FACETS, config.facet_dataset_uri or "", config.facet_headers, facets)]
    if POST_TRAINING in config.stages:
        uri, headers = config.predicted_label_dataset_uri or "", config.predicted_label_headers
        files.append(SideFile(PREDICTIONS, uri, headers, [config.predicted_label, "predicted_label"]))
    return [file for file in files if file.uri or file.headers]


class Dataset:
    """`lacking` holds the config's files that are neither local nor supplied by --join."""

    def __init__(self, data: Any, reader: Reader) -> None:
        self.config, self.options, self.reader = reader.config, reader.options, reader
        self.source = self.main = reader.main(data)
        self.sides: dict[str, Source] = {}
        self.lacking: dict[str, SideFile] = {}
        self._notes: list[str] = []
        self._joins: list[Source] = []
        self._own_names: dict[str, str] = {}
        key = self.options.key or self.config.joinsource_name_or_index
        self.key = (
            None if key is None else self.column(key, "--key" if self.options.key else "joinsource_name_or_index")
        )
        self._open_sides()
        for role, side in self.sides.items():
            self._join(self._told_apart(side) if role == PREDICTIONS else side)

    @property
    def notes(self) -> list[str]:
        """A join learns of unmatched rows only once it is read."""
        return [*self._notes, *(note for join in self._joins for note in join.notes)]

    def _open_sides(self) -> None:
        for file in _side_files(self.config):
            if path := file.local(self.config):
                self.sides[file.field] = self.reader.beside(path, file.headers)
            else:
                self.lacking[file.field] = file
        pending = list(self.options.join)
        for fits in (self._is_named_alike, self._has_columns_of, lambda *_: True):
            for file in list(self.lacking.values()):
                if path := next((path for path in pending if fits(path, file)), None):
                    pending.remove(path)
                    self.sides[file.field] = self.reader.beside(path, self.lacking.pop(file.field).headers)
                    self._notes.append(f"{path} took the place of the config's {file.field}.")
        self.sides |= {f"--join {at}": self.reader.beside(path, ()) for at, path in enumerate(pending)}

    def _is_named_alike(self, path: Path, file: SideFile) -> bool:
        return path.name == Path(file.uri).name

    def _has_columns_of(self, path: Path, file: SideFile) -> bool:
        offered = [self.options.prediction, self.options.score] if file.field == PREDICTIONS else []
        names = [name for name in (*file.headers, *file.names, *offered) if isinstance(name, str) and name != self.key]
        return path.exists() and not path.is_fifo() and any(map(self.reader.beside(path, ()).find, names))

    def _told_apart(self, side: Source) -> Source:
        """A file of predictions may reuse a name of the main data, such as the label's."""
        names = {own: f"{own} (predicted)" if self.source.find(own) else own for own in map(tidy, side.columns)}
        self._own_names = names | {own: own for own in names if self.key and side.find(own) == side.find(self.key)}
        return Renamed(side, {new: own for own, new in self._own_names.items()})

    def _join(self, side: Source) -> None:
        # Clarify also uses the joinsource to spread work, so a file of one column need not have it.
        by_position = not self.options.key and len(side.columns) == 1
        key = None if by_position or not self.key else self._find(side, self.key, "The key")
        self.source = Joined(self.source, side, key)
        self._joins.append(self.source)

    def _find(self, source: Source, column: Column, field: str, remedy: str = "") -> str:
        names = list(map(tidy, source.columns))
        if isinstance(column, str) and (places := source.find(self.reader.json.named.get(column, column))):
            return names[places[0]]
        if not str(column).isdecimal():
            raise InputError(
                f"{field} names {quoted(str(column))}, but {source.name} has no such column."
                f"{suggestion(str(column), names)} Its columns are {listing(names, 30)}. {remedy}".strip()
            )
        if int(column) >= len(names):
            raise InputError(
                f"{field} is the index {column}, but {source.name} has {counted(len(names), 'column')}. "
                "Indexes start at 0."
            )
        return names[int(column)]

    def column(self, column: Column, field: str) -> str:
        return self._find(self.source, column, field, "If the file has no header row, add headers to the config.")

    def _require_file(self, field: str, column: Column | None) -> None:
        if field in self.lacking and not (isinstance(column, str) and self.source.find(column)):
            raise InputError(
                f"The config's {field} {quoted(self.lacking[field].uri)} is not a local file. "
                "Download it, and name the copy with --join FILE."
            )

    def facet(self, column: Column) -> str:
        self._require_file(FACETS, column)
        if isinstance(column, int) and FACETS in self.sides:
            return self._find(self.sides[FACETS], column, "facet")
        return self.column(column, "facet")

    def output(self, column: Column, field: str) -> str:
        """A column of predictions or scores. Their own file comes first."""
        self._require_file(PREDICTIONS, column)
        side = self.sides.get(PREDICTIONS)
        if side and (str(column).isdecimal() or side.find(str(column))):
            return self._own_names[self._find(side, column, field)]
        return self._find(self.source, column, field, "If it is in another file, add --join FILE.")

    def configured_prediction(self) -> str | None:
        if self.config.predicted_label is not None:
            return self.output(self.config.predicted_label, "predicted_label")
        self._require_file(PREDICTIONS, None)
        if PREDICTIONS not in self.sides:
            return None
        others = [own for own, name in self._own_names.items() if name != self.key]
        return self.output(others[0] if len(others) == 1 else "predicted_label", "predicted_label")

    def features(self, outputs: Sequence[str], grouping: Sequence[str]) -> list[str]:
        """The columns that describe a row. A file that holds the model's `outputs` adds only those of `grouping`."""
        config = self.config
        left_out = {self.key, *outputs, *(self.column(own, "excluded_columns") for own in config.excluded_columns)}
        if config.predicted_label is not None and PREDICTIONS not in {*self.sides, *self.lacking}:
            with suppress(InputError):
                left_out.add(self.column(config.predicted_label, "predicted_label"))
        describing = [side for role, side in self.sides.items() if role != PREDICTIONS]
        sources = [self.main, *(side for side in describing if not any(map(side.find, outputs)))]
        names = dict.fromkeys([*(tidy(name) for source in sources for name in source.columns), *grouping])
        return [name for name in names if name and name not in left_out and not name.startswith(PANDAS_INDEX)]
