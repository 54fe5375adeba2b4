"""A Parquet file, or a folder of parts, as one table. The driver reads only the files' footers."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from dss.errors import DataError, Problem

# A position is a file's number above a row's.
ROW_BITS = 40
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_ONE_TABLE = "Keep one table in the folder, or merge its parts in a DataFrame and learn from that."


class File(NamedTuple):
    """`keys` are the cells that its folders' names give to all its rows, as in year=2024."""

    path: Path
    size: int
    keys: dict[str, str | None]

    @contextmanager
    def opened(self) -> Iterator[pyarrow.parquet.ParquetFile]:
        try:
            with pyarrow.parquet.ParquetFile(self.path, coerce_int96_timestamp_unit="us") as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            hint = "Check that it is a whole Parquet file, and that every worker can reach it."
            raise DataError(Problem("bad-parquet", f"cannot read this file: {error}", hint, str(self.path))) from None

    def schema(self) -> pa.Schema:
        with self.opened() as file:
            own = [field.with_nullable(True) for field in file.schema_arrow if is_column(field.name)]
        # One part may have packed a column that another has not.
        own = [field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field for field in own]
        return pa.schema([*(f for f in own if f.name not in self.keys), *((key, pa.string()) for key in self.keys)])


def is_column(name: str) -> bool:
    """pandas stores an index that has no name as a column."""
    return not name.startswith("__index_level_")


def find_parts(path: str) -> list[File]:
    """At any depth, in the order of their names. As in Spark, _SUCCESS and the like and empty files are not parts."""
    root = Path(path).absolute()
    if root.is_file():
        return [File(root, root.stat().st_size, {})]
    files = []
    names = glob.glob("**", root_dir=root, recursive=True)  # noqa: PTH207
    for found in map(Path, sorted(names)):
        hidden = any(name.startswith("_") and "=" not in name for name in found.parts)
        if not hidden and (root / found).is_file() and (size := (root / found).stat().st_size):
            pairs = (map(unquote, name.split("=", 1)) for name in found.parent.parts if "=" in name)
            files.append(File(root / found, size, {key: None if cell == _NULL_KEY else cell for key, cell in pairs}))
    if not files:
        hint = "Name a Parquet file, or a folder of them, that every worker can reach."
        raise DataError(Problem("no-file", "there is no Parquet file here", hint, path))
    return files


def shared_schema(files: Sequence[File]) -> pa.Schema:
    """With types that hold every part's cells: pandas writes whole numbers as floats in a part that has a gap."""
    shared = files[0].schema()
    if len(set(shared.names)) < len(shared):
        raise DataError(Problem("repeated-column", "two columns have one name", "Rename one.", str(files[0].path)))
    for file in files[1:]:
        schema = file.schema()
        if odd := set(schema.names) ^ set(shared.names):
            message = f'only one of this part and {files[0].path} has the column "{min(odd)}"'
            raise DataError(Problem("unlike-parts", message, _ONE_TABLE, str(file.path)))
        try:
            shared = pa.unify_schemas([shared, schema], promote_options="permissive")
        except pa.ArrowException as error:
            message = f"this part is unlike those before it: {error}"
            raise DataError(Problem("unlike-parts", message, _ONE_TABLE, str(file.path))) from None
    return shared


class Share(NamedTuple):
    """Of a file's row groups, one in every `turns`."""

    file: File
    number: int
    turn: int
    turns: int

    def batches(self, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """These columns, and then the rows' positions."""
        keys, placed = self.file.keys, schema.append(pa.field("", pa.int64()))
        stored = [name for name in schema.names if name not in keys]
        with self.file.opened() as file:
            sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
            for group in range(self.turn, len(sizes), self.turns):
                end = (self.number << ROW_BITS) + sum(sizes[:group])
                for batch in file.iter_batches(row_groups=[group], columns=stored, use_threads=False):
                    cells = [
                        pa.repeat(keys[name], len(batch)) if name in keys else batch[name] for name in schema.names
                    ]
                    yield pa.record_batch([*cells, np.arange(end, end := end + len(batch))], schema=placed)
