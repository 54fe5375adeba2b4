"""Optional steps between reading and learning. Each says what it did."""

import logging
from dataclasses import replace

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.text import counted

log = logging.getLogger("dss")


def fill_commonest(data: Dataset) -> Dataset:
    """Each missing value becomes its column's commonest, by weight; the lowest or first declared wins a tie."""
    columns = list(data.inputs)
    filled: dict[str, int] = {}
    for index, column in enumerate(columns):
        missing = column.missing()
        if missing.any() and not missing.all():
            values, codes = np.unique(column.values[~missing], return_inverse=True)
            commonest = values[np.bincount(codes, data.weights[~missing]).argmax()]
            columns[index] = replace(column, values=np.where(missing, commonest, column.values))
            filled[column.name] = int(missing.sum())
    if filled:
        cells = counted(sum(filled.values()), "missing value")
        log.warning("filled %s with the column's commonest value, in %s", cells, _some(list(filled)))
    return replace(data, inputs=tuple(columns))


def bin_numbers(data: Dataset, bins: int) -> Dataset:
    """Each number or date becomes the top of its range, of which a column has up to `bins`, of about equal weight."""
    names = [column.name for column in data.inputs if column.kind.ordered]
    if not names:
        return data
    log.warning("binned %s into at most %d ranges of about equal size", _some(names), bins)
    columns = tuple(_binned(column, data, bins) if column.kind.ordered else column for column in data.inputs)
    return replace(data, inputs=columns, unlabelled=())


def _binned(column: Column, data: Dataset, bins: int) -> Column:
    known = ~column.missing()
    values, codes = np.unique(column.values[known], return_inverse=True)
    if len(values) <= bins:
        return column
    below = np.cumsum(np.bincount(codes, data.weights[known]))
    tops: list[int] = []
    # Each range takes its share of what is left, so one very common value does not use up several ranges.
    for left in range(bins, 1, -1):
        start, done = (tops[-1] + 1, below[tops[-1]]) if tops else (0, 0.0)
        candidates = below[start : len(values) - left + 1]
        tops.append(start + int(np.abs(candidates - done - (below[-1] - done) / left).argmin()))
    tops.append(len(values) - 1)
    result = column.values.copy()
    result[known] = values[tops][np.searchsorted(tops, codes)]
    return replace(column, values=result)


def _some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
