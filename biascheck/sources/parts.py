"""Several files as one data set."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from biascheck.errors import InputError
from biascheck.messages import listing
from biascheck.sources.buffers import constant
from biascheck.sources.file_versions import FileVersion
from biascheck.sources.locations import Location
from biascheck.sources.paths import partition_values
from biascheck.sources.source import Batch, Piece, Source, Wanted, length
from biascheck.spelling import canonical

MOST_FILES_NAMED = 5


class Parts(Source):
    """`parts` pairs each file that is not empty with the columns that its folders give it, as `sex=F` does."""

    def __init__(
        self,
        name: str,
        files: dict[Location, Source],
        passed_over: Sequence[Location] = (),
        versions: Sequence[FileVersion] = (),
    ) -> None:
        self.name = name
        self.files = files
        self.versions = versions
        local_paths = [path for path in files if isinstance(path, Path)]
        self.paths = [*local_paths, *(path for file in files.values() for path in file.paths)]
        self.has_row_order = all(file.has_row_order for file in files.values())
        self.points_may_group = any(file.points_may_group for file in files.values())
        self.parts = [(file, partition_values(path)) for path, file in files.items() if file.columns]
        if not self.parts:
            raise InputError(f"{name} is empty: it has no header and no rows.")
        self.columns = self._all_columns()
        self.notes = list(self._notes(passed_over))

    def _all_columns(self) -> list[str]:
        """The first file's, with any repeats among them, and then those that are new."""
        first_file, _ = self.parts[0]
        columns = list(first_file.columns)
        seen = set(map(canonical, columns))
        for column in dict.fromkeys(column for file, folders in self.parts for column in (*file.columns, *folders)):
            if canonical(column) not in seen:
                seen.add(canonical(column))
                columns.append(column)
        return columns

    def _notes(self, passed_over: Sequence[Location]) -> Iterator[str]:
        for file in self.files.values():
            yield from file.notes
        if empty := [file.name for file in self.files.values() if not file.columns]:
            yield f"Empty files were passed over: {listing(empty, MOST_FILES_NAMED)}."
        if passed_over:
            yield f"Files of other kinds were passed over: {listing(map(str, passed_over), MOST_FILES_NAMED)}."

    def is_in_every_part(self, name: str) -> bool:
        return all(file.find(name) or canonical(name) in map(canonical, folders) for file, folders in self.parts)

    def files_holding(self, column: str) -> list[Source]:
        return [file for file, _ in self.parts if file.find(column)]

    def each(self) -> Iterator[tuple[Location, Source]]:
        return ((path, Parts(file.name, {path: file})) for path, file in self.files.items() if file.columns)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        for file, folders in self.parts:
            values = {canonical(key): value for key, value in folders.items()}
            fixed = {name: values[canonical(name)] for name in wanted if canonical(name) in values}
            fixed = {name: value for name, value in fixed.items() if not file.find(name)}
            # Some column must be read, if only to learn the number of rows.
            stored = {name: kind for name, kind in wanted.items() if name not in fixed} or {file.columns[0]: "text"}
            for piece in file.pieces(stored):
                yield partial(_with_constants, piece, fixed)


def _with_constants(piece: Piece, fixed: dict[str, str]) -> Iterator[Batch]:
    for batch in piece():
        yield batch | {name: constant(value, length(batch)) for name, value in fixed.items()}
