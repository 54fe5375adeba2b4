"""How each column's values are spread over the classes, in few enough bars to draw."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Column
from dss.data.profile import shown_value
from dss.data.reading import Reading
from dss.drawing.style import main_classes
from dss.rules.values import Kind
from dss.text import counted

MOST_LABELS = 8
MOST_RANGES = 20

# The name of each bar, and the bar of each case, or -1 for a gap.
Bars = tuple[list[str], NDArray[Any]]


def distributions(reading: Reading) -> tuple[list[str], list[dict[str, Any] | None]]:
    """The classes that are told apart, and each column's bars with their rows by class. Text has none.

    A numeric target is cut at its quartiles. Rows with no target are not counted.
    """
    target = next(column for column in reading.columns if column.name == reading.dataset.target.name)
    known = ~target.missing()
    legend, classes = _quartiles(target.take(known)) if target.kind.ordered else _classes(target.take(known))

    def spread(column: Column) -> dict[str, Any]:
        names, bars = _ranges(column) if column.kind.ordered else _labels(column)
        cells = np.bincount((bars + 1) * len(legend) + classes, minlength=(len(names) + 1) * len(legend))
        gaps, *counts = cells.reshape(len(names) + 1, len(legend)).tolist()
        return {"bars": [{"label": name, "counts": row} for name, row in zip(names, counts, strict=True)], "gaps": gaps}

    return legend, [None if column.kind is Kind.TEXT else spread(column.take(known)) for column in reading.columns]


def _classes(target: Column) -> Bars:
    counts = target.counts().tolist()
    main = set(main_classes(dict(zip(target.labels, counts, strict=True))))
    return _gathered(target, [code for code, label in enumerate(target.labels) if label in main])


def _labels(column: Column) -> Bars:
    counts = column.counts()
    if len(counts) <= MOST_LABELS:
        return list(column.labels), column.values
    return _gathered(column, np.argsort(-counts, kind="stable")[: MOST_LABELS - 1].tolist())


def _gathered(column: Column, kept: Sequence[int]) -> Bars:
    """The `kept` labels, and then one bar for all the others."""
    places = np.append(np.full(len(column.labels), len(kept)), -1)
    places[list(kept)] = np.arange(len(kept))
    rest = len(column.labels) - len(kept)
    return [column.labels[code] for code in kept] + ([counted(rest, "other")] if rest else []), places[column.values]


def _quartiles(target: Column) -> Bars:
    if not len(target.values):
        return [], np.zeros(0, np.intp)
    tops = np.unique(np.quantile(target.values, [0.25, 0.5, 0.75, 1], method="lower"))
    ends = [shown_value(target, top) for top in tops.tolist()]
    names = [f"≤ {ends[0]}", *(f"> {low}, ≤ {high}" for low, high in pairwise(ends))]
    return names, np.searchsorted(tops, target.values)


def _ranges(column: Column) -> Bars:
    """A bar for each of a few values, or else for equal ranges that start at round numbers."""
    gaps = column.missing()
    starts = np.unique(column.values[~gaps])
    names = [shown_value(column, start) for start in starts[:MOST_RANGES].tolist()]
    if len(starts) > MOST_RANGES:
        low, high = starts[[0, -1]].tolist()
        starts = np.unique([low, *(edge for edge in _round_edges(low, high, column.kind) if low < edge <= high)])
        ends = [shown_value(column, start) for start in starts.tolist()]
        names = [*(f"{a} to under {b}" for a, b in pairwise(ends)), f"{ends[-1]} to {shown_value(column, high)}"]
    return names, np.where(gaps, -1, np.searchsorted(starts, column.values, "right") - 1)


def _round_edges(low: float, high: float, kind: Kind) -> list[float]:
    least = max(high / (MOST_RANGES - 1) - low / (MOST_RANGES - 1), 1e-300 if kind is Kind.NUMBER else 1)
    power = math.floor(math.log10(least))
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10.0**power) >= least)
    return [round((low // step + index) * step, -power) for index in range(1, MOST_RANGES)]
