"""DataFrames as dss needs them: with plain names, and as Arrow tables of a useful size."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

# Spark's batches of 10,000 rows are too small to pay for a round of NumPy calls.
BLOCK_BYTES = 16 << 20


def plain(frame: DataFrame) -> DataFrame:
    """With the columns named c0, c1 and so on: Spark reads a dot or a backtick in a name as syntax."""
    return frame.toDF(*map(plain_name, range(len(frame.columns))))


def plain_name(index: int) -> str:
    return f"c{index}"


def blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, size = [], 0
    for batch in filter(len, batches):
        held.append(batch)
        if (size := size + batch.nbytes) >= BLOCK_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def frame_blocks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    return map(in_utc, blocks(batches))


def in_utc(table: pa.Table) -> pa.Table:
    """Spark labels instants with the session's time zone, on which nothing may depend."""
    utc = pa.timestamp("us", "UTC")
    return table.cast(pa.schema(f.with_type(utc) if getattr(f.type, "tz", None) else f for f in table.schema))
