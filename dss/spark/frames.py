"""DataFrames as dss needs them: opened from Parquet, with plain names, and as Arrow tables of a useful size."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

# Spark's batches of 10,000 rows are too small to pay for a round of NumPy calls.
BLOCK_BYTES = 16 << 20


def plain(frame: DataFrame) -> DataFrame:
    """With the columns named c0, c1 and so on: Spark reads a dot or a backtick in a name as syntax."""
    return frame.toDF(*map(plain_name, range(len(frame.columns))))


def plain_name(index: int) -> str:
    return f"c{index}"


def blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """The rows of a partition, with instants in UTC so that nothing depends on the session's time zone."""
    held, size = [], 0
    for batch in filter(len, batches):
        held.append(batch)
        if (size := size + batch.nbytes) >= BLOCK_BYTES:
            yield in_utc(pa.Table.from_batches(held))
            held, size = [], 0
    if held:
        yield in_utc(pa.Table.from_batches(held))


def in_utc(table: pa.Table) -> pa.Table:
    utc = pa.timestamp("us", "UTC")
    return table.cast(pa.schema(f.with_type(utc) if getattr(f.type, "tz", None) else f for f in table.schema))


def numbered(frame: DataFrame) -> DataFrame:
    """With a last column that rises from row to row. The order of rows settles that of labels, and some ties."""
    return frame.select("*", sql.monotonically_increasing_id())


def numbered_parquet(spark: SparkSession, path: str) -> DataFrame:
    """The same for a file, or for a folder's parts in the order of their names: Spark itself takes them by size."""
    if Path(path).exists():
        path = "file:" + re.sub(r"[][{}*?\\]", r"\\\g<0>", Path(path).resolve().as_posix())
    frame = spark.read.parquet(path)
    # pandas stores an index that has no name as a column.
    names = [name for name in frame.columns if not name.startswith("__index_level_")]
    metadata = frame.metadataColumn("_metadata")
    file, position = metadata["file_path"], metadata["row_index"]
    columns = [frame[f"`{name.replace('`', '``')}`"] for name in names]
    if len(frame.inputFiles()) > 1:
        files = sorted(row[0] for row in frame.select(file).distinct().collect())
        starts = spark.createDataFrame(pa.table({"file": files, "start": [n << 40 for n in range(len(files))]}))
        frame, position = frame.join(sql.broadcast(starts), file == starts["file"]), starts["start"] + position
    return frame.select(*columns, position)
