"""scikit-learn's X, y and sample_weight as the table that dss reads."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, check_array, column_or_1d

from dss.data.arrays import from_numpy, to_numpy
from dss.data.labels import unique_names
from dss.data.memory import from_memory
from dss.data.table import Batch, Cells, Field, Table
from dss.rules.model import Input
from dss.rules.values import Kind, format_ordered
from dss.text import clean, fold


def frame_or_array(X: Any) -> Any:
    """A data frame stays as it is, since an array would lose its columns' types."""
    if hasattr(X, "shape") and hasattr(X, "columns") and all(X.shape):
        return X
    # Left to itself, NumPy turns the numbers in a list of mixed rows into text.
    rows = np.array(X, object) if isinstance(X, list | tuple) else X
    return check_array(rows, dtype=None, ensure_all_finite=False, input_name="X")


def features(X: Any, names: Sequence[str], chosen: Iterable[int]) -> tuple[list[Field], list[Cells]]:
    """The chosen columns. One of numbers is declared so, which keeps it from being left out or read as codes."""
    chosen = list(chosen)
    if isinstance(X, np.ndarray) or hasattr(X, "iloc"):
        table = from_memory({index: getattr(X, "iloc", X)[:, index] for index in chosen})
        places: Iterable[int] = range(len(chosen))
    else:
        table, places = from_memory(X), chosen
    whole = next(table.batches()).columns
    fields, columns = [], []
    for index, place in zip(chosen, places, strict=True):
        cells = whole[place]
        numeric = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
        fields.append(Field(names[index], Kind.NUMBER) if numeric else replace(table.fields[place], name=names[index]))
        columns.append(cells)
    return fields, columns


def as_learned(cells: Cells, declared: Input) -> Cells:
    """To scikit-learn, False and True are 0 and 1, and a column of dummies may come as either."""
    if pa.types.is_boolean(cells.type) and declared.kind is Kind.NUMBER:
        return cells.cast(pa.int8())
    if set(declared.labels) == {"false", "true"} and (
        pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    ):
        return pc.index_in(cells.cast(pa.float64(), safe=False), pa.array([0.0, 1.0])).cast(pa.bool_())
    return cells


def weighted_table(fields: Sequence[Field], columns: Sequence[Cells], weights: NDArray[np.float64]) -> Table:
    """Rows of no weight are left out, or their values could still become thresholds and labels."""
    if not (counts := weights > 0).all():
        columns, weights = [cells.filter(from_numpy(counts)) for cells in columns], weights[counts]
    # Weights count as cases, and boosting's, which add up to one, would be too few for any test.
    batch = Batch(columns, from_numpy(weights / min(weights.mean(), 1)))
    return Table(fields, lambda: iter([batch]))


def target_name(y: Any, names: Iterable[str]) -> str:
    given, taken = getattr(y, "name", None), {fold(" ".join(name.split())) for name in names}
    name = (" ".join(clean(given).split()) if isinstance(given, str) else "") or "target"
    while fold(name) in taken:
        name += "_"
    return name


def target_values(y: Any) -> NDArray[Any]:
    values = np.asarray(y)
    if values.dtype.kind == "U" and isinstance(y, list | tuple):
        # A NaN among them has just become "nan".
        values = np.array(y, object)
    if values.dtype != object:
        assert_all_finite(values, input_name="y")
    column: NDArray[Any] = column_or_1d(values, warn=True)
    return column


def encode_classes(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The sorted classes, and each row's index among them."""
    if y.dtype != object:
        classes, codes = np.unique(y, return_inverse=True)
        return classes, codes.astype(np.int32)
    # NumPy would sort every row, comparing Python objects.
    try:
        coded = pa.array(y, from_pandas=True).dictionary_encode()
    except pa.ArrowException:
        raise ValueError("Unknown label type: y mixes types. Make its classes all text or all numbers.") from None
    if coded.null_count:
        raise ValueError("y has gaps (None or NaN). Leave those rows out, or give them a class.")
    classes, ranks = np.unique(np.array(coded.dictionary.to_pylist(), object), return_inverse=True)
    return classes, ranks.astype(np.int32)[to_numpy(coded.indices, np.int32)]


def class_labels(classes: NDArray[Any], gap_marks: Sequence[str]) -> list[str]:
    """What the rule file calls each class. One that reading would trim, or take for a gap, stands in quotes."""

    def label(value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, float) and value % 1:
            raise ValueError("Unknown label type: continuous. To predict a number, use RuleRegressor.")
        text = format_ordered(value) if isinstance(value, float) else str(value)
        return text if text and text == clean(text) and text not in gap_marks else ascii(text)

    return unique_names(map(label, classes.tolist()))
