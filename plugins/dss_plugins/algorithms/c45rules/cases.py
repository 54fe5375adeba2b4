"""Sets of training rows, held as one bit a row."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss.plugin.algorithms import Column, Dataset
from dss_plugins.algorithms.c45rules.conditions import Test

Rows = NDArray[np.uint64]
Floats = NDArray[np.float64]

_WORD = 64


class Cases:
    """The rows are sorted by class and weight, so that nearly every word can be weighed by counting its bits."""

    def __init__(self, data: Dataset) -> None:
        order = np.lexsort((data.weights, data.target.values))
        self.classes, self.weights = data.target.values[order], data.weights[order]
        self.by_class = np.bincount(self.classes, self.weights, len(data.target.labels))
        self.everyone = pack(np.ones(len(data), bool))
        self._values = {column: column.values[order] for column in data.inputs}
        self._passing: dict[Test, Rows] = {}
        self._bits: dict[Column, float] = {}

    def passing(self, test: Test) -> Rows:
        if test not in self._passing:
            compare: Any = {"=": np.equal, "<=": np.less_equal, ">": np.greater}[test.operator]
            self._passing[test] = pack(compare(self._values[test.column], test.value))
        return self._passing[test]

    def flags(self, rows: Rows) -> NDArray[np.bool_]:
        return np.unpackbits(rows.view(np.uint8), count=len(self.weights)).view(bool)

    def bits(self, test: Test) -> float:
        """What it takes to name the input, and then its label or threshold."""
        column = test.column
        if column not in self._bits:
            known = ~column.missing()
            counts = np.unique(column.values[known], return_counts=True)[1]
            shares = counts / counts.sum()
            value = 1 + math.log2(max(len(counts) - 1, 1)) / 2 if column.kind.ordered else -shares @ np.log2(shares)
            self._bits[column] = math.log2(len(self._values)) + float(value)
        return self._bits[column]


class Scales:
    """Weighs sets of rows: those of one class, and the rest."""

    def __init__(self, cases: Cases, label: int) -> None:
        own = cases.classes == label
        self.by_row = np.column_stack([cases.weights * own, cases.weights * ~own])
        by_bit = np.pad(self.by_row, ((0, -len(own) % _WORD), (0, 0)), "edge").reshape(-1, _WORD, 2)
        mixed = (by_bit != by_bit[:, :1]).any(axis=(1, 2))
        self._by_word = by_bit[:, 0] * ~mixed[:, None]
        self._mixed, self._by_mixed_bit = np.flatnonzero(mixed), by_bit[mixed].reshape(-1, 2)

    def weigh(self, sets: Rows) -> Floats:
        """The two weights for each row of `sets`, rounded so that the order of adding never breaks a tie."""
        loose = np.unpackbits(sets.take(self._mixed, axis=-1).view(np.uint8), axis=-1)
        weights: Floats = np.bitwise_count(sets) @ self._by_word + loose @ self._by_mixed_bit
        return weights.round(9)


def pack(flags: NDArray[np.bool_]) -> Rows:
    packed = np.zeros(math.ceil(len(flags) / _WORD), np.uint64)
    packed.view(np.uint8)[: math.ceil(len(flags) / 8)] = np.packbits(flags)
    return packed
