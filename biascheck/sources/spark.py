"""Counting on Spark. Each partition is folded where it lives, and only its counts return to the driver."""

import os
import pickle
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial, reduce
from itertools import islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from biascheck.errors import InputError
from biascheck.sources.frames import ArrowData, from_table
from biascheck.sources.parts import Parts
from biascheck.sources.source import Batch, Piece, Source, T, Wanted

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

ROWS_SURVEYED = 20_000
PARQUET_BYTES_PER_TASK = 256 << 20
# On a worker: from a partition's batches to the sources that they hold or name.
Unpack = Callable[[Iterator[pa.RecordBatch]], Iterator[Source]]


def session(master: str, cleanup: ExitStack) -> "SparkSession":
    """The running session if there is one, as under spark-submit; otherwise a new one for this audit."""
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise InputError("--spark needs PySpark. Install biascheck with its [spark] extra.") from None
    if active := SparkSession.getActiveSession():
        return active
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.master(master).appName("biascheck").config("spark.sql.session.timeZone", "UTC")
    try:
        spark = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    except Exception as error:
        raise InputError(f"Cannot start Spark on {master}; it needs Java 17. {_first_lines(error)}") from None
    cleanup.callback(spark.stop)
    return spark


def _first_lines(error: Exception) -> str:
    return " ".join(str(error).strip().splitlines()[:2])


def _fold_partition(
    unpack: Unpack,
    wanted: Wanted,
    work: Callable[[Batch], T],
    merge: Callable[[T, T], T],
    batches: Iterator[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    """One row, given only at the end, so a task that fails and is run again counts once."""
    outcome: object
    try:
        results = (work(batch) for source in unpack(batches) for batch in source.batches(wanted))
        outcome = reduce(merge, results, first) if (first := next(results, None)) is not None else None
    except InputError as error:
        # Raised here, it would be retried, and reach the user inside a Java stack trace.
        outcome = error
    yield pa.record_batch({"counts": pa.array([pickle.dumps(outcome)], pa.binary())})


class OnSpark(Source):
    """`pieces` serves only the look at the first rows that planning takes."""

    is_local = False

    @abstractmethod
    def _partitions(self, wanted: Wanted) -> "tuple[DataFrame, Unpack]": ...

    def fold(self, wanted: Wanted, work: Callable[[Batch], T], merge: Callable[[T, T], T]) -> T | None:
        frame, unpack = self._partitions(wanted)
        task: Any = partial(_fold_partition, unpack, wanted, work, merge)
        results = []
        for row in frame.mapInArrow(task, "counts binary").collect():
            if isinstance(result := pickle.loads(row.counts), InputError):
                raise result
            if result is not None:
                results.append(result)
        return reduce(merge, results) if results else None


class SparkFrame(OnSpark):
    def __init__(self, frame: "DataFrame", name: str = "the Spark DataFrame") -> None:
        self.name, self.columns = name, frame.columns
        # By position, as names may repeat or hold dots.
        self.frame = frame.toDF(*(f"c{at}" for at in range(len(self.columns))))

    def _select(self, wanted: Wanted) -> "tuple[DataFrame, list[str]]":
        places = sorted({at for name in wanted for at in self.require(name)})
        return self.frame.select(*(f"c{at}" for at in places)), [self.columns[at] for at in places]

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        frame, columns = self._select(wanted)
        return from_table(frame.limit(ROWS_SURVEYED).toArrow().rename_columns(columns), self.name).pieces(wanted)

    def _partitions(self, wanted: Wanted) -> "tuple[DataFrame, Unpack]":
        frame, columns = self._select(wanted)
        return frame, partial(_as_rows, self.name, columns)


def _as_rows(name: str, columns: list[str], batches: Iterator[pa.RecordBatch]) -> Iterator[Source]:
    yield ArrowData(name, columns, lambda: batches)


def remote_parquet(spark: "SparkSession", paths: list[str]) -> SparkFrame:
    from pyspark.errors import PySparkException

    try:
        return SparkFrame(spark.read.option("mergeSchema", True).parquet(*paths), " ".join(paths))
    except PySparkException as error:
        raise InputError(f"Spark cannot read {paths[0]} as Parquet. {_first_lines(error)}") from None


class Share(Source):
    """Every nth piece of a source."""

    def __init__(self, whole: Source, first: int, step: int) -> None:
        self.whole, self.first, self.step = whole, first, step

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        return islice(self.whole.pieces(wanted), self.first, None, self.step)


class SparkFiles(OnSpark):
    """Files that the workers see at the same path. They use biascheck's readers, so every input rule holds."""

    def __init__(self, spark: "SparkSession", files: Parts) -> None:
        self.spark, self.files = spark, files
        self.name, self.columns, self.paths, self.notes = files.name, files.columns, files.paths, files.notes
        self.points_may_group = files.points_may_group

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        return self.files.pieces(wanted)

    def _partitions(self, wanted: Wanted) -> "tuple[DataFrame, Unpack]":
        shares: list[Source] = []
        for path, part in self.files.each():
            # A text file cannot be entered in the middle, as that may be inside a quoted value.
            tasks = 1 + path.stat().st_size // PARQUET_BYTES_PER_TASK if path.suffix == ".parquet" else 1
            shares += [Share(part, first, tasks) for first in range(tasks)]
        partitions = min(len(shares), max(4 * self.spark.sparkContext.defaultParallelism, len(shares) // 8))
        return self.spark.range(len(shares), numPartitions=partitions), partial(_as_shares, shares)


def _as_shares(shares: list[Source], batches: Iterator[pa.RecordBatch]) -> Iterator[Source]:
    return (shares[at] for batch in batches for at in batch.column(0).to_pylist())
