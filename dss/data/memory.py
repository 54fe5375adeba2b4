"""Tables that are already in memory: pandas, Polars, Arrow, and lists of dicts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from dss.data.arrays import as_text, chunks, strings
from dss.data.cells import GAPS
from dss.data.table import Batch, Field, Table
from dss.errors import DataError, Problem
from dss.rules.values import Kind


def from_memory(given: Any) -> Table:
    if isinstance(given, Table):
        return given
    names, columns = _columns(given)
    if len({len(column) for column in columns}) > 1:
        raise DataError(Problem("ragged-table", "the columns differ in length", "Give each a value for every row."))
    fields = [_field(str(name), column) for name, column in zip(names, columns, strict=True)]
    return Table(fields, lambda: iter([Batch(columns)]))


def from_records(records: Sequence[Mapping[Any, Any]]) -> dict[Any, pa.Array]:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: _array([record.get(name) for record in records]) for name in names}


def is_spark_frame(given: Any) -> bool:
    return type(given).__module__.startswith("pyspark.sql.") and hasattr(given, "mapInArrow")


def _columns(given: Any) -> tuple[Iterable[Any], list[Any]]:
    if type(given).__module__.startswith("pyspark."):
        # It offers Arrow's stream, and would bring every row to this machine.
        hint = "On Spark, score a DataFrame or learn from it with sprint. Otherwise, collect a sample with toArrow()."
        raise DataError(Problem("spark-table", "this needs the rows on one machine, and Spark holds them", hint))
    if type(given).__module__.partition(".")[0] == "pandas" and hasattr(given, "columns"):
        levels = [name for name in given.index.names if name is not None and name not in given.columns]
        pairs = [*((name, given.index.get_level_values(name)) for name in levels), *given.items()]
        return [name for name, _ in pairs], [_array(values) for _, values in pairs]
    if isinstance(given, Mapping) and all(hasattr(v, "__len__") and not isinstance(v, str) for v in given.values()):
        return given, [_array(values) for values in given.values()]
    if isinstance(given, list | tuple) and all(isinstance(record, Mapping) for record in given):
        return _columns(from_records(given))
    if hasattr(given, "__arrow_c_stream__") and hasattr(given, "schema"):
        table = given.to_arrow() if hasattr(given, "to_arrow") else pa.table(given)
        return table.column_names, table.columns
    hint = "Give a path, a pandas, Polars or Arrow table, or a list of dicts."
    raise DataError(Problem("not-a-table", f"cannot read a table from this {type(given).__name__}", hint))


def _array(values: Any) -> pa.Array:
    try:
        array = pa.array(values, from_pandas=True)
        if isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType) and hasattr(values, "map"):
            # The periods of pandas, and the intervals of pandas.cut.
            return pa.array(values.map(str, na_action="ignore"), from_pandas=True)
        # Arrow would take True among floats for 1.0.
        if not (isinstance(values, list) and pa.types.is_floating(array.type) and bool in set(map(type, values))):
            return array
    except pa.ArrowException, OverflowError, TypeError, UnicodeError:
        pass
    return strings(map(_text, values))


def _text(value: Any) -> str | None:
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>")):
        return None
    return str(value).lower() if isinstance(value, bool) else str(value)


def _field(name: str, column: Any) -> Field:
    """A categorical column declares its labels, unless a blank among them shows that it is only packed text."""
    if not pa.types.is_dictionary(column.type) or not len(column):
        return Field(name)
    labels = as_text(pa.chunked_array([part.dictionary for part in chunks(column)])).unique().drop_null().to_pylist()
    if any(label.strip() in GAPS for label in labels):
        return Field(name)
    return Field(name, Kind.LABELS, labels)
