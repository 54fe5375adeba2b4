"""Parquet, whose columns already have types."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet

from dss.plugin.loaders import Batch, Field, ReadOptions, Source, Table

_BATCH_ROWS = 1 << 16


def read(source: Source, options: ReadOptions) -> Table:
    with _opened(source) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        cells = file.metadata.num_rows * file.metadata.num_columns
        source.limit_size(unpacked=sum(group.total_byte_size for group in groups), cells=cells)
        # pandas stores an index that has no name as a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]

    def batches() -> Iterator[Batch]:
        with _opened(source) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=names):
                yield Batch(batch.columns)

    return Table([Field(name) for name in names], batches)


@contextmanager
def _opened(source: Source) -> Iterator[pyarrow.parquet.ParquetFile]:
    content = source.content
    try:
        with pyarrow.parquet.ParquetFile(
            pa.BufferReader(content) if isinstance(content, bytes) else content, pre_buffer=False
        ) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise source.error(
            "bad-parquet", f"cannot read this Parquet file: {error}", "Get a whole copy of it."
        ) from None
