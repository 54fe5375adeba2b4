"""The table as the search sees it: a small code for each cell, and what each outcome would earn on each row."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss.plugin.algorithms import Column, Dataset

Array = NDArray[Any]

# The code of a gap, and of the labels that are too rare to name. The ranges of an ordered input also start at FIRST.
GAP, RARE, FIRST = 0, 1, 2
# A code is one byte.
MOST_KEYS = 250
LEAST_RANGES = 48
SCARCE_KEYS = 32
# A larger table is sampled.
MOST_ROWS = 400_000
MOST_REWARDS = 20_000_000
# Up to this many cells, plain Python ends sooner than Numba would load.
TINY = 3_000


@dataclass(frozen=True)
class Coding:
    """Code `FIRST + i` stands for the label with index `keys[i]`, or the values above `keys[i - 1]` up to `keys[i]`."""

    column: Column
    keys: Array
    # Whether each value of an ordered input has a code of its own.
    complete: bool = False

    @classmethod
    def of(cls, column: Column, rows: Array, ranges: int, scarce: Array) -> Coding:
        """`scarce` are rows whose values deserve finer ranges than the rest."""
        values = column.values[rows]
        if column.kind.ordered:
            values = np.sort(values[~np.isnan(values)])
            distinct = np.unique(values)
            if len(distinct) <= ranges:
                return cls(column, distinct, complete=True)
            # Even steps through the rows, and through the distinct values in case a few of them fill most rows.
            steps = np.linspace(0, 1, ranges // 2)
            by_rows = values[((steps[1:] - 1 / ranges) * (len(values) - 1)).astype(int)]
            keys = np.union1d(by_rows, distinct[(steps * (len(distinct) - 1)).astype(int)])
            if len(marks := np.intersect1d(column.values[scarce], distinct)):
                places = distinct.searchsorted(marks[np.linspace(0, len(marks) - 1, SCARCE_KEYS // 2).astype(int)])
                keys = np.union1d(keys, distinct[np.append(places, np.maximum(places - 1, 0))])
            return cls(column, keys)
        counts = np.bincount(values[values >= 0])
        commonest = np.argsort(-counts, kind="stable")[:MOST_KEYS]
        # Among many labels, a rule that named the rare ones would only be reciting rows.
        return cls(column, np.sort(commonest[counts[commonest] >= (1 if np.count_nonzero(counts) <= 32 else 5)]))

    def codes(self, rows: Array) -> Array:
        values = self.column.values[rows]
        if self.column.kind.ordered:
            return np.where(np.isnan(values), GAP, FIRST + np.searchsorted(self.keys[:-1], values)).astype(np.uint8)
        codes: Array = self.label_codes()[values]
        return codes

    def label_codes(self) -> Array:
        """The code of each label, and last that of a gap."""
        codes = np.full(len(self.column.labels) + 1, RARE, np.uint8)
        codes[self.keys], codes[-1] = FIRST + np.arange(len(self.keys)), GAP
        return codes


@dataclass(frozen=True)
class Cases:
    """`codes` is inputs by rows, and `rewards` is classes by rows and sums to the count of real rows.

    The real rows come first, and are the table's `rows`. Between them they stand for `weight` cases.
    """

    codings: tuple[Coding, ...]
    rows: Array
    weight: float
    codes: Array
    rewards: Array

    @classmethod
    def of(cls, data: Dataset) -> Cases:
        classes, count = data.target.values, len(data.target.labels)
        rows, weights = _sample(classes, data.weights, min(MOST_ROWS, MOST_REWARDS // count))
        # In a long table, a whole class can be too small to fill one range.
        counts = np.bincount(classes[rows])
        scarce = rows[counts[classes[rows]] < len(rows) / 100] if len(rows) > 10_000 else rows[:0]
        ranges = min(max(len(rows) // 200, LEAST_RANGES), MOST_KEYS - (SCARCE_KEYS if len(scarce) else 0))
        codings = tuple(Coding.of(column, rows, ranges, scarce) for column in data.inputs)
        codes = np.array([coding.codes(rows) for coding in codings], np.uint8).reshape(len(codings), len(rows))
        # Weights count as cases, but uneven ones, such as costs make, tell less than their sum (Kish, 1965).
        given = data.weights[data.weights > 0]
        weight = len(rows) * given.mean() ** 2 / np.average(given, weights=given)
        return cls(codings, rows, float(weight), codes, _rewards(classes[rows], weights, count))

    def thinned(self, most: int) -> Cases:
        """About `most` of the real rows, or all if there are no more."""
        classes = self.rewards.argmax(0)
        kept, weights = _sample(classes, self.rewards.max(0), most)
        weight, rewards = self.weight * len(kept) / len(self.rows), _rewards(classes[kept], weights, len(self.rewards))
        return Cases(self.codings, self.rows[kept], weight, self.codes.take(kept, 1), rewards)

    @cached_property
    def sizes(self) -> Array:
        """How many codes each input has."""
        return np.array([FIRST + len(coding.keys) for coding in self.codings], np.intp)

    @cached_property
    def ordered(self) -> Array:
        return np.array([coding.column.kind.ordered for coding in self.codings], bool)

    @property
    def tiny(self) -> bool:
        return len(self.rows) * len(self.codings) <= TINY


def _rewards(classes: Array, weights: Array, count: int) -> Array:
    rewards = np.zeros((count, len(classes)))
    rewards[classes, np.arange(len(classes))] = weights / weights.mean()
    return rewards


def _sample(classes: Array, weights: Array, most: int) -> tuple[Array, Array]:
    """Rows and their new weights. Heavy rows and those of rare classes have the best chances, and weigh less for it."""
    rows = np.flatnonzero(weights > 0)
    if len(rows) <= most:
        return rows, weights[rows]
    roots = np.sqrt(np.bincount(classes, weights))
    chances = np.minimum(1, most * weights[rows] / roots[classes[rows]] / roots.sum())
    # A second sample, taken from the first, draws afresh.
    drawn = np.random.RandomState(most).random_sample(len(rows)) < chances
    return rows[drawn], weights[rows[drawn]] / chances[drawn]
