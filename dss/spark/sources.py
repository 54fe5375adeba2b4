"""Where the rows come from: a DataFrame, or Parquet."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from dss.errors import DataError, Problem
from dss.spark.frames import blocks, in_utc, plain, plain_name
from dss.spark.parts import Batches, Parts

_PARTITION_BYTES = 128 << 20
# A position is a file's number above a row's.
_ROW_BITS = 40


@dataclass(frozen=True)
class Source:
    """`frame` has plain names, and a last column that rises from row to row: their order settles that of labels.

    Tasks read the `files` themselves, if there are any. Arrow is several times as fast as the way through the JVM.
    """

    names: list[str]
    frame: DataFrame
    files: Sequence[Path] = ()

    @classmethod
    def of_frame(cls, frame: DataFrame) -> "Source":
        return cls(frame.columns, plain(frame.select("*", sql.monotonically_increasing_id())))

    @classmethod
    def of_parquet(cls, spark: SparkSession, path: str) -> "Source":
        """A folder's parts count in the order of their names, though Spark takes them by size."""
        if local := Path(path).exists():
            path = "file:" + re.sub(r"[][{}*?\\]", r"\\\g<0>", Path(path).resolve().as_posix())
        frame = spark.read.parquet(path)
        # pandas stores an index that has no name as a column.
        names = [name for name in frame.columns if not name.startswith("__index_level_")]
        columns, urls = [frame[f"`{name.replace('`', '``')}`"] for name in names], sorted(frame.inputFiles())
        # Only Spark knows the columns that are kept in folders' names, as in year=2024.
        if local and not any("=" in url for url in urls):
            files = [Path(url2pathname(urlsplit(url).path)) for url in urls]
            return cls(names, cls.of_frame(frame.select(*columns)).frame, files)
        metadata = frame.metadataColumn("_metadata")
        file, position = metadata["file_path"], metadata["row_index"]
        if len(urls) > 1:
            urls = sorted(row[0] for row in frame.select(file).distinct().collect())
            starts = spark.createDataFrame(pa.table({"file": urls, "start": np.arange(len(urls)) << _ROW_BITS}))
            frame, position = frame.join(sql.broadcast(starts), file == starts["file"]), starts["start"] + position
        return cls(names, plain(frame.select(*columns, position)))

    def parts(self, places: Sequence[int]) -> Parts[pa.Table]:
        """These columns, and then the positions."""
        frame = self.frame.select(*map(plain_name, [*places, len(self.names)]))
        if not self.files:
            return Parts(frame, blocks)
        spark, sizes = frame.sparkSession, [file.stat().st_size for file in self.files]
        tasks = max(math.ceil(sum(sizes) / _PARTITION_BYTES), spark.sparkContext.defaultParallelism)
        shares = [
            _Share(file, number, turn, turns)
            for number, (file, size) in enumerate(zip(self.files, sizes, strict=True))
            for turns in [math.ceil(size * tasks / sum(sizes))]
            for turn in range(turns)
        ]
        schema = in_utc(frame.limit(0).toArrow()).schema
        read = partial(_read, shares, [self.names[place] for place in places], schema)
        return Parts(spark.range(len(shares), numPartitions=min(tasks, len(shares))), read)


class _Share(NamedTuple):
    """Of a file's row groups, one in every `turns`."""

    file: Path
    number: int
    turn: int
    turns: int

    def batches(self, names: list[str], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        try:
            with pyarrow.parquet.ParquetFile(self.file, coerce_int96_timestamp_unit="us") as file:
                sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
                for group in range(self.turn, len(sizes), self.turns):
                    end = (self.number << _ROW_BITS) + sum(sizes[:group])
                    for batch in file.iter_batches(row_groups=[group], columns=names, use_threads=False):
                        positions = np.arange(end, end := end + len(batch))
                        yield pa.record_batch([*batch.select(names).columns, positions], schema.names).cast(schema)
        except (pa.ArrowException, OSError, KeyError) as error:
            hint = "Check that every part is whole and has the same columns, and that every worker can reach it."
            raise DataError(Problem("bad-parquet", f"cannot read this part: {error}", hint, str(self.file))) from None


def _read(shares: Sequence[_Share], names: list[str], schema: pa.Schema, ids: Batches) -> Iterator[pa.Table]:
    own = [shares[index] for batch in ids for index in batch["id"].to_pylist()]
    return blocks(batch for share in own for batch in share.batches(names, schema))
