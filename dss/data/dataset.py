"""Typed columns: what loaders make, and what algorithms and the table engine read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dss.rules.values import Kind


@dataclass(frozen=True, eq=False)
class Column:
    """One typed column.

    An ordered kind holds float64 on the axis of `to_number`, with NaN for a gap.
    LABELS and TEXT hold int32 indices into `labels`, with -1 for a gap.
    Only a column that is read for scoring has `unreadable` cells: row to text, with a gap in their place.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    unreadable: Mapping[int, str] = field(default_factory=dict)

    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.values) if self.kind.ordered else self.values < 0

    def counts(self) -> NDArray[np.intp]:
        """The rows that have each label."""
        return np.bincount(self.values + 1, minlength=len(self.labels) + 1)[1:]

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """The cases to learn from. Every row has a target, and `inputs` holds only the columns to use.

    `names` lists every column but the target in the table's order, those left out too.
    `unlabelled` holds the same inputs for the rows that had no target, if any: C4.5 takes thresholds from them.
    """

    name: str
    inputs: tuple[Column, ...]
    target: Column
    weights: NDArray[np.float64]
    names: tuple[str, ...]
    unlabelled: tuple[Column, ...] = ()

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: NDArray[Any]) -> Self:
        """The given rows, by index or mask, with every label still declared."""
        inputs = tuple(column.take(rows) for column in self.inputs)
        return replace(self, inputs=inputs, target=self.target.take(rows), weights=self.weights[rows], unlabelled=())
