"""How a table was read, as plain data."""

from typing import Any

import numpy as np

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
        "classes": dict(zip(target.labels, _counts(target), strict=True)) if target.labels else None,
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
        facts["counts"] = _counts(column)
    elif column.kind.ordered and not gaps.all():
        for key, end in (("min", np.nanmin(column.values)), ("max", np.nanmax(column.values))):
            facts[key] = float(end) if kind == "number" else format_ordered(from_number(column.kind, end))
    return facts


def _counts(column: Column) -> list[int]:
    return [int(count) for count in np.bincount(column.values + 1, minlength=len(column.labels) + 1)[1:]]
