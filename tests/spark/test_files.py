"""A folder of Parquet is read as one table. No JVM."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dss.errors import DataError

pytest.importorskip("pyspark")

from dss.spark.files import Share, find_parts, shared_schema


def read(folder, parts):
    for name, columns in parts.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(columns) if isinstance(columns, str) else pq.write_table(pa.table(columns), path)
    files = find_parts(str(folder))
    schema = shared_schema(files)
    batches = [batch for number, file in enumerate(files) for batch in Share(file, number, 0, 1).batches(schema)]
    return pa.Table.from_batches(batches).select(schema.names).to_pydict()


def test_parts_at_any_depth_share_the_types_that_hold_them_all(tmp_path):
    parts = {
        "0.parquet": {"x": pa.nulls(1), "y": pa.array(["a"]).dictionary_encode()},
        "1 [%20]:.parquet": {"y": ["b"], "x": [1]},
        "2.parquet": "",
        "3.parquet": {"x": pa.nulls(0), "y": pa.nulls(0)},
        "later/0.parquet": {"x": [2.5], "y": ["c"], "__index_level_0__": [7]},
        "_temporary/0.parquet": {"x": [9], "y": ["z"]},
        "_SUCCESS": "done",
        ".0.parquet.crc": "crc",
    }
    assert read(tmp_path, parts) == {"x": [None, 1, 2.5], "y": ["a", "b", "c"]}


def test_only_the_folders_inside_the_table_name_cells_and_those_stay_text(tmp_path):
    parts = {f"zip={cell}/_k=1/part": {"y": ["a"]} for cell in ("012", "__HIVE_DEFAULT_PARTITION__", "a%2Fb=")}
    assert read(tmp_path / "run=1", parts) == {"y": ["a"] * 3, "zip": ["012", None, "a/b="], "_k": ["1"] * 3}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "no Parquet file here"),
        ({"a.csv": "x,y"}, "a.csv: cannot read this file"),
        ({"a": {"y": [1]}, "b": {"x": [1], "y": [1]}}, 'b: only one of this part and .*a has the column "x"'),
        ({"a": {"y": [1]}, "b": {"y": ["one"]}}, "b: this part is unlike those before it: .*int64 vs string"),
        ({"a": pa.table([[1], [2]], ["y", "y"])}, "two columns have one name"),
    ],
)
def test_what_is_not_one_table_is_refused(tmp_path, parts, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, parts)
