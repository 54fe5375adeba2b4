"""Python objects that stay on the executors, and the one kind of job that is run on them."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as sql

from dss.errors import DssError, OptionError, Problem

Batches = Iterable[pa.RecordBatch]
Pairs = Iterable[tuple[int, Any]]

_PAIRS = "key int, value binary"


@dataclass(frozen=True)
class Parts[T]:
    """`read` makes the objects from the batches of one of the frame's partitions."""

    frame: DataFrame
    read: Callable[[Batches], Iterator[T]]

    @contextmanager
    def cached[Piece](self, convert: Callable[[T], Piece]) -> Iterator[Parts[Piece]]:
        """Each part converted once, and then held in the executors' memory or on their disks."""
        frame = self._paired(lambda parts: enumerate(map(convert, parts))).persist()
        try:
            yield Parts(frame, _values)
        finally:
            frame.unpersist()

    def shuffle[Piece, Result](
        self,
        scatter: Callable[[Iterator[T]], Iterable[tuple[int, Piece]]],
        gather: Callable[[int, Iterator[Piece]], Result],
        tasks: int | None = None,
        most_bytes: int | None = None,
    ) -> dict[int, Result]:
        """One pass. Each partition scatters pieces under keys that count from 0, and each key's are gathered.

        Only the results come to the driver, up to `most_bytes`. There are `tasks` to gather in, or one for each core.
        """
        # Pieces arrive in a fixed order, so that sums of fractions come out the same each time.
        pieces = self._paired(scatter).withColumn("origin", sql.monotonically_increasing_id())
        tasks = tasks or self.frame.sparkSession.sparkContext.defaultParallelism
        pieces = pieces.repartitionById(tasks, "key").sortWithinPartitions("key", "origin")
        results = Parts(pieces, _pairs)._paired(partial(_gathered, gather))
        rows = _collect_within(results, most_bytes) if most_bytes else results.collect()
        return {key: _unpickled(value) for key, value in rows}

    def _paired(self, work: Callable[[Iterator[T]], Pairs]) -> DataFrame:
        return self.frame.mapInArrow(partial(_run, self.read, work), _PAIRS)


def _collect_within(results: DataFrame, most_bytes: int) -> list[Row]:
    results = results.persist()
    try:
        if results.agg(sql.sum(sql.length("value"))).collect()[0][0] > most_bytes:
            hint = "Prune it with --prune mdl, or set max_depth or min_cases."
            raise OptionError(Problem("tree-too-large", "the tree is too large to bring back from Spark", hint))
        return results.collect()
    finally:
        results.unpersist()


def _run(read: Callable[[Batches], Any], work: Callable[[Any], Pairs], batches: Batches) -> Iterator[pa.RecordBatch]:
    try:
        for key, value in work(read(batches)):
            yield _pickled(key, value)
    except DssError as error:
        # Sent on as a value, it reaches the user whole, and Spark does not try the task again.
        yield _pickled(0, error)


def _gathered(gather: Callable[[int, Iterator[Any]], Any], pairs: Pairs) -> Pairs:
    return ((key, gather(key, map(itemgetter(1), group))) for key, group in groupby(pairs, itemgetter(0)))


def _pickled(key: int, value: object) -> pa.RecordBatch:
    return pa.record_batch({"key": pa.array([key], pa.int32()), "value": pa.array([pickle.dumps(value, 5)])})


def _unpickled(content: Any) -> Any:
    if isinstance(value := pickle.loads(content), DssError):
        raise value
    return value


def _pairs(batches: Batches) -> Iterator[tuple[int, Any]]:
    for batch in batches:
        for key, value in zip(batch["key"], batch["value"], strict=True):
            yield key.as_py(), _unpickled(value.as_buffer())


def _values(batches: Batches) -> Iterator[Any]:
    return map(itemgetter(1), _pairs(batches))
