"""Coded rows in a temporary file, for the passes that need rows in another order or more than once."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from os import SEEK_END
from tempfile import TemporaryFile
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biascheck.arrays import distinct
from biascheck.columns.cells import Coded
from biascheck.errors import InputError

Records = NDArray[Any]
SLICE_ROWS = 200_000
# The edges of the slices are judged from a sample: one row in so many, and at most so many rows.
SAMPLE_EVERY, MOST_SAMPLED = 64, 1_000_000


class Run(NamedTuple):
    """The records of one batch. `start` is in bytes."""

    start: int
    rows: int


class Spill:
    """Threads append runs of records, all with the same fields. The file goes when it is closed."""

    def __init__(self) -> None:
        self._file, self._lock = TemporaryFile(), Lock()  # noqa: SIM115
        self._positions: dict[str, dict[Any, int]] = {}
        self._type: np.dtype[Any] = np.dtype([])
        self._runs: list[Run] = []

    def __enter__(self) -> "Spill":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def append(self, keys: Mapping[str, Coded], numbers: Mapping[str, NDArray[Any]]) -> Run:
        """A key is stored as its place in `values(name)`, which all runs share."""
        with self._lock:
            codes = {name: key.recoded(self._positions.setdefault(name, {})) for name, key in keys.items()}
        columns: dict[str, NDArray[Any]] = {**codes, **numbers}
        records = np.rec.fromarrays(list(columns.values()), [(name, array.dtype) for name, array in columns.items()])
        with self._lock:
            self._type = records.dtype
            run = Run(self._file.seek(0, SEEK_END), len(records))
            self._runs.append(run)
            try:
                self._file.write(records.data)
                self._file.flush()
            except OSError as error:
                raise InputError(f"Cannot write a temporary file: {error.strerror}. Set TMPDIR elsewhere.") from None
        return run

    def values(self, name: str) -> list[Any]:
        return list(self._positions.get(name, ()))

    def distinct(self, name: str) -> int:
        return len(self._positions[name])

    def _read(self, run: Run, first: int = 0, last: int | None = None) -> bytes:
        with self._lock:
            self._file.seek(run.start + first * self._type.itemsize)
            return self._file.read(((run.rows if last is None else last) - first) * self._type.itemsize)

    def records(self, run: Run, first: int, last: int) -> Records:
        return np.frombuffer(self._read(run, first, last), self._type)

    def runs(self) -> Iterator[Records]:
        return (np.frombuffer(self._read(run), self._type) for run in self._runs)

    def ordered(self, by: str) -> Iterator[Callable[[], Records]]:
        """Readers of slices, in rising order of a number by which each run is sorted. Equal numbers share a slice."""
        if not self._runs:
            return
        every = max(SAMPLE_EVERY, sum(run.rows for run in self._runs) // MOST_SAMPLED)
        samples = [run[by][number % every :: every].copy() for number, run in enumerate(self.runs())]
        edges = distinct(np.sort(np.concatenate(samples))[:: max(SLICE_ROWS // every, 1)])[1:]
        # For each slice, the row at which it starts in each run.
        starts = np.array([[0, *np.searchsorted(run[by], edges), len(run)] for run in self.runs()], np.int32).T
        for firsts, lasts in pairwise(starts):
            yield partial(self._sorted, by, firsts.tolist(), lasts.tolist())

    def _sorted(self, by: str, firsts: list[int], lasts: list[int]) -> Records:
        records = np.frombuffer(b"".join(map(self._read, self._runs, firsts, lasts)), self._type)
        return records.take(np.argsort(records[by]))
