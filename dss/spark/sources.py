"""Where the rows come from: a DataFrame, or Parquet at a URL or a path."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from dss.data.arrays import as_text
from dss.spark.files import ROW_BITS, File, Share, is_column, shared_schema
from dss.spark.frames import blocks, frame_blocks, plain, plain_name
from dss.spark.parts import Batches, Parts
from dss.spark.session import explained

_PARTITION_BYTES = 128 << 20


class Source(NamedTuple):
    """`parts` gives the columns at some places, and then a position for each row: their order settles that of labels.

    `keys` are the columns that are kept in folders' names, as in year=2024.
    """

    names: list[str]
    parts: Callable[[Sequence[int]], Parts[pa.Table]]
    keys: Sequence[str] = ()

    def texts(self, places: Sequence[int]) -> DataFrame:
        parts, names = self.parts(places), [*map(plain_name, places)]
        # Tasks cannot be sent the frame.
        read = parts.read

        def as_texts(batches: Batches) -> Iterator[pa.RecordBatch]:
            for block in read(batches):
                yield from pa.table([*map(as_text, block.columns[:-1])], names).to_batches()

        return parts.frame.mapInArrow(as_texts, ", ".join(f"{name} string" for name in names))


def of_frame(frame: DataFrame) -> Source:
    return Source(frame.columns, partial(_selected, plain(frame.select("*", sql.monotonically_increasing_id()))))


def of_url(spark: SparkSession, url: str) -> Source:
    """A folder's parts count in the order of their names, though Spark takes them by size."""
    with explained(f"Spark cannot read {url}", "Name a Parquet file or folder that every worker can reach."):
        # Unless it merges them, Spark drops any column that the first part lacks.
        frame = spark.read.parquet(url, mergeSchema=True)
        metadata, files = frame.metadataColumn("_metadata"), frame.inputFiles()
        names = list(filter(is_column, frame.columns))
        columns = [frame[f"`{name.replace('`', '``')}`"] for name in names]
        file, position = metadata["file_path"], metadata["row_index"]
        if len(files) > 1 and (urls := sorted(row[0] for row in frame.select(file).distinct().collect())):
            starts = spark.createDataFrame(pa.table({"file": urls, "start": np.arange(len(urls)) << ROW_BITS}))
            frame, position = frame.join(sql.broadcast(starts), file == starts["file"]), starts["start"] + position
        keys = [name for name in names if f"/{name}=" in files[0]]
        return Source(names, partial(_selected, plain(frame.select(*columns, position))), keys)


def _selected(frame: DataFrame, places: Sequence[int]) -> Parts[pa.Table]:
    return Parts(frame.select(*map(plain_name, places), frame.columns[-1]), frame_blocks)


def of_files(spark: SparkSession, files: Sequence[File]) -> Source:
    """Tasks read the files with Arrow, as learning in memory does. Spark lacks some of its types, and is slower."""
    schema, total = shared_schema(files), sum(file.size for file in files)
    tasks = max(math.ceil(total / _PARTITION_BYTES), spark.sparkContext.defaultParallelism)
    turns = [math.ceil(file.size * tasks / total) for file in files]
    shares = [Share(file, n, turn, turns[n]) for n, file in enumerate(files) for turn in range(turns[n])]
    frame = spark.range(len(shares), numPartitions=min(tasks, len(shares)))

    def parts(places: Sequence[int]) -> Parts[pa.Table]:
        return Parts(frame, partial(_read, shares, pa.schema(map(schema.field, places))))

    return Source(schema.names, parts, list(files[0].keys))


def _read(shares: Sequence[Share], schema: pa.Schema, ids: Batches) -> Iterator[pa.Table]:
    own = [shares[index] for batch in ids for index in batch["id"].to_pylist()]
    return blocks(batch for share in own for batch in share.batches(schema))
