"""The main data joined with its side files, and which of its columns the config means by a name or an index."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from biascheck.clarify.config import NameOrIndex
from biascheck.clarify.reader import Reader
from biascheck.clarify.side_files import FACETS, PREDICTIONS, SideFiles, open_sides
from biascheck.display import counted
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.sources.join import Joined
from biascheck.sources.locations import refuse_credentials
from biascheck.sources.renamed import Renamed
from biascheck.sources.source import MOST_COLUMNS_LISTED, Source
from biascheck.spelling import tidy

# pandas adds this column to a Parquet file for an index with no name.
PANDAS_INDEX = "__index_level_"
ADD_HEADERS = "If the file has no header row, add headers to the config."


class Dataset(NamedTuple):
    reader: Reader
    main: Source
    sides: SideFiles
    # The main data with one more side file joined each time.
    joins: tuple[Source, ...]
    key: str | None
    # For each column of the file of predictions, its name in `source`.
    prediction_names: Mapping[str, str]

    @property
    def source(self) -> Source:
        return self.joins[-1] if self.joins else self.main

    @property
    def notes(self) -> list[str]:
        """A join learns of unmatched rows only once it is read."""
        return [*self.sides.notes, *(note for join in self.joins for note in join.notes)]

    def column(self, column: NameOrIndex, field: str) -> str:
        """`field` is the config's field, or the option, that names the column."""
        return _find(self.reader, self.source, column, field, remedy=ADD_HEADERS)

    def facet(self, column: NameOrIndex) -> str:
        self._require_file(FACETS, column)
        if isinstance(column, int) and FACETS in self.sides.opened:
            return _find(self.reader, self.sides.opened[FACETS], column, "facet")
        return self.column(column, "facet")

    def output(self, column: NameOrIndex, field: str) -> str:
        """A column of predictions or scores. Their own file comes first."""
        self._require_file(PREDICTIONS, column)
        side = self.sides.opened.get(PREDICTIONS)
        if side and (str(column).isdecimal() or side.find(str(column))):
            return self.prediction_names[_find(self.reader, side, column, field)]
        return _find(self.reader, self.source, column, field, remedy="If it is in another file, add --join FILE.")

    def configured_prediction(self) -> str | None:
        if self.reader.config.predicted_label is not None:
            return self.output(self.reader.config.predicted_label, "predicted_label")
        self._require_file(PREDICTIONS, None)
        if PREDICTIONS not in self.sides.opened:
            return None
        candidates = [original for original, name in self.prediction_names.items() if name != self.key]
        return self.output(candidates[0] if len(candidates) == 1 else "predicted_label", "predicted_label")

    def features(self, outputs: Sequence[str], grouping: Sequence[str]) -> list[str]:
        """The columns that describe a row. A file that holds the model's `outputs` adds only those of `grouping`."""
        config = self.reader.config
        excluded = [self.column(column, "excluded_columns") for column in config.excluded_columns]
        left_out = {self.key, *outputs, *excluded}
        if config.predicted_label is not None and PREDICTIONS not in {*self.sides.opened, *self.sides.lacking}:
            # With --prediction in its place, the config's column need not exist.
            with suppress(InputError):
                left_out.add(self.column(config.predicted_label, "predicted_label"))
        sides = [side for field, side in self.sides.opened.items() if field != PREDICTIONS]
        sources = [self.main, *(side for side in sides if not any(map(side.find, outputs)))]
        names = dict.fromkeys([*(tidy(name) for source in sources for name in source.columns), *grouping])
        return [name for name in names if name and name not in left_out and not name.startswith(PANDAS_INDEX)]

    def _require_file(self, field: str, column: NameOrIndex | None) -> None:
        is_at_hand = isinstance(column, str) and self.source.find(column)
        if field in self.sides.lacking and not is_at_hand:
            uri = self.sides.lacking[field].uri
            refuse_credentials(uri)
            raise InputError(
                f"The config's {field} {quoted(uri)} is not a local file, and no store is read unasked. "
                "Name that address, or a copy of the file, with --join FILE."
            )


def open_dataset(data: Any, reader: Reader) -> Dataset:
    main = reader.main(data)
    key = _key(reader, main)
    sides = open_sides(reader, key)
    source, joins, prediction_names = main, [], {}
    for field, side in sides.opened.items():
        if field == PREDICTIONS:
            prediction_names = _names_apart(side, source, key)
            side = Renamed(side, {name: original for original, name in prediction_names.items()})
        # Clarify also uses the joinsource to spread work, so a file of one column need not have it.
        is_by_position = not reader.options.key and len(side.columns) == 1
        source = Joined(source, side, _find(reader, side, key, "The key") if key and not is_by_position else None)
        joins.append(source)
    return Dataset(
        reader=reader, main=main, sides=sides, joins=tuple(joins), key=key, prediction_names=prediction_names
    )


def _key(reader: Reader, main: Source) -> str | None:
    if reader.options.key:
        return _find(reader, main, reader.options.key, "--key", remedy=ADD_HEADERS)
    if reader.config.joinsource_name_or_index is None:
        return None
    return _find(reader, main, reader.config.joinsource_name_or_index, "joinsource_name_or_index", remedy=ADD_HEADERS)


def _names_apart(predictions: Source, others: Source, key: str | None) -> dict[str, str]:
    """A file of predictions may reuse a name of the main data, such as the label's. Only the key may stay the same."""
    names = {}
    for column in map(tidy, predictions.columns):
        is_key = key and predictions.find(column) == predictions.find(key)
        names[column] = f"{column} (predicted)" if others.find(column) and not is_key else column
    return names


def _find(reader: Reader, source: Source, column: NameOrIndex, field: str, remedy: str = "") -> str:
    """The source's own name for a column given by name, by JMESPath expression or by index."""
    names = list(map(tidy, source.columns))
    if isinstance(column, str) and (indexes := source.find(reader.json.named.get(column, column))):
        return names[indexes[0]]
    if not str(column).isdecimal():
        raise InputError(
            f"{field} names {quoted(str(column))}, but {source.name} has no such column."
            f"{suggestion(str(column), names)} Its columns are {listing(names, MOST_COLUMNS_LISTED)}. {remedy}".strip()
        )
    if int(column) >= len(names):
        raise InputError(
            f"{field} is the index {column}, but {source.name} has {counted(len(names), 'column')}. Indexes start at 0."
        )
    return names[int(column)]
