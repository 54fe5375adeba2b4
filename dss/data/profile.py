"""How a table was read, as plain data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Column
from dss.data.reading import Reading
from dss.rules.values import Kind, format_ordered, from_number


def describe(reading: Reading) -> dict[str, Any]:
    """A date or a number column has `min` and `max`; a label column has `counts`, in the order of its `labels`."""
    target = reading.dataset.target
    return {
        "rows": reading.rows,
        "cases": len(reading.dataset),
        "target": target.name,
        "classes": dict(zip(target.labels, target.counts().tolist(), strict=True)) if target.labels else None,
        "file": dict(reading.details),
        "columns": [_describe_column(column, reading.left_out.get(column.name)) for column in reading.columns],
        "notices": reading.notices,
    }


def _describe_column(column: Column, reason: str | None) -> dict[str, Any]:
    gaps = column.missing()
    if column.kind.ordered:
        kind = "number" if column.kind is Kind.NUMBER else "date"
    else:
        kind = "text" if reason else "label"
    facts: dict[str, Any] = {"name": column.name, "type": kind, "missing": int(gaps.sum())}
    facts |= {"labels": list(column.labels) if kind == "label" else [], "used": reason is None, "reason": reason}
    if kind == "label":
        facts["counts"] = column.counts().tolist()
    elif column.kind.ordered and not gaps.all():
        for key, end in (("min", np.nanmin(column.values)), ("max", np.nanmax(column.values))):
            facts[key] = float(end) if kind == "number" else shown_value(column, end)
    return facts


def shown_value(column: Column, value: float) -> str:
    """One of the column's `values`, which must be no gap."""
    return format_ordered(from_number(column.kind, value)) if column.kind.ordered else column.labels[int(value)]


def shown_rows(columns: Sequence[Column], rows: NDArray[Any]) -> dict[str, Any]:
    """The columns' names, and those rows' cells as they were read, with None for a gap."""
    cells = [
        [
            None if gap else shown_value(part, value)
            for value, gap in zip(part.values.tolist(), part.missing(), strict=True)
        ]
        for part in (column.take(rows) for column in columns)
    ]
    return {"columns": [column.name for column in columns], "rows": list(zip(*cells, strict=True))}
