"""Parquet, whose columns already have types."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from dss.plugin.loaders import Batch, Field, ReadOptions, Source, Table

_BATCH_ROWS = 1 << 16


def read(source: Source, options: ReadOptions) -> Table:
    with _opened(source) as file:
        groups = [*map(file.metadata.row_group, range(file.num_row_groups))]
        cells = file.metadata.num_rows * file.metadata.num_columns
        source.limit_size(unpacked=sum(group.total_byte_size for group in groups), cells=cells)
        if source.uploaded:
            parts = (group.column(index) for group in groups for index in range(group.num_columns))
            coded = {p.path_in_schema for p in parts if p.physical_type == "BYTE_ARRAY" and p.has_dictionary_page}
            _limit_repeated_text(source, [name for name in file.schema_arrow.names if name in coded])
        # pandas stores an index that has no name as a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]

    def batches() -> Iterator[Batch]:
        with _opened(source) as file:
            for batch in file.iter_batches(_BATCH_ROWS, columns=names):
                yield Batch(batch.columns)

    return Table([Field(name) for name in names], batches)


def _limit_repeated_text(source: Source, names: list[str]) -> None:
    """The size that a file states counts a text once, however many rows hold it."""
    size = 0
    with _opened(source, names) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=names):
            for cells in (cells for cells in batch.columns if pa.types.is_dictionary(cells.type)):
                size += pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
            source.limit_size(unpacked=size)


@contextmanager
def _opened(source: Source, coded: list[str] | None = None) -> Iterator[pyarrow.parquet.ParquetFile]:
    content = source.content
    try:
        with pyarrow.parquet.ParquetFile(
            pa.BufferReader(content) if isinstance(content, bytes) else content, pre_buffer=False, read_dictionary=coded
        ) as file:
            yield file
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise source.error(
            "bad-parquet", f"cannot read this Parquet file: {error}", "Get a whole copy of it."
        ) from None
