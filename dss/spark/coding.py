"""The second pass: each cell becomes a small whole number, with 0 for a gap."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import is_text, to_numpy
from dss.data.columns import ColumnReader
from dss.data.conventions import Conventions
from dss.data.dataset import Column, Dataset
from dss.data.memory import from_memory
from dss.data.opening import OpenTable
from dss.data.options import ReadOptions
from dss.engine.table.kernels import find_pieces, padded
from dss.errors import DataError, Problem
from dss.jit import compiled, read_only
from dss.spark.survey import comparable
from dss.trees.arrays import Floats, Ints

Small = NDArray[np.uint16]

_EXAMPLES = 2_000
# More than the driver ever codes, so that it need not load Numba.
_MANY_CELLS = 50_000


class Block(NamedTuple):
    """Some rows that have a class."""

    codes: Small  # input by row
    classes: Small
    positions: Ints

    def take(self, rows: Ints) -> Block:
        return Block(self.codes.take(rows, axis=1), self.classes[rows], self.positions[rows])

    def __reduce__(self) -> tuple[Any, ...]:
        """Every pass copies the block out of the JVM, which takes longer than counting it. This halves its bytes."""
        steps = np.diff(self.positions, prepend=self.positions[:1])
        return _unpacked, ([*map(_narrowed, (*self.codes, self.classes, steps))], self.positions[:1].sum())


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.uint8) if len(values) and values.min() >= 0 and values.max() < 256 else values


def _unpacked(arrays: Sequence[NDArray[Any]], first: int) -> Block:
    *codes, classes, steps = arrays
    rows = np.array(codes, np.uint16).reshape(len(codes), len(classes))
    return Block(rows, classes.astype(np.uint16), first + np.cumsum(steps, dtype=np.int64))


def dataset(
    legends: Sequence[Column], codes: NDArray[Any], target: Column, classes: NDArray[Any], weights: Floats
) -> Dataset:
    inputs = tuple(legend.take(row) for legend, row in zip(legends, codes, strict=True))
    return Dataset("part", inputs, target.take(classes + 1), weights, tuple(column.name for column in inputs))


@dataclass(frozen=True)
class Lookup:
    """For a column whose every different cell is known. The `legend` has the value for each code."""

    legend: Column
    cells: pa.Array
    codes: Small

    @classmethod
    def of(cls, cells: pa.Array, read: Column) -> Lookup:
        """`read` starts with what the reader made of `cells`."""
        values = read.values[: len(cells)]
        if not read.kind.ordered:
            legend = np.arange(-1, len(read.labels), dtype=np.int32)
            return cls(replace(read, values=legend), cells, (values + 1).astype(np.uint16))
        distinct = np.unique(values[~np.isnan(values)])
        return cls(replace(read, values=np.append(np.nan, distinct)), cells, _ranks(distinct, values))

    def encode(self, cells: pa.ChunkedArray) -> Small:
        places = pc.index_in(comparable(cells), value_set=self.cells)
        if places.null_count:
            message = f'column "{self.legend.name}" changed between two passes over the table'
            raise DataError(Problem("table-changed", message, "Write the table to Parquet, and learn from that."))
        return self.codes.take(to_numpy(places, np.int32))

    def threshold(self, cut: float) -> float:
        return cut


@dataclass(frozen=True)
class Ranges:
    """For numbers or dates with too many values. Each range ends at one of the `cuts`, and the `legend` numbers them.

    Where the cells are text, the `examples` show every task the same decimal mark, unit and order of day and month.
    """

    legend: Column
    cuts: Floats
    examples: pa.Array
    options: ReadOptions

    @classmethod
    def of(cls, sample: pa.Array, read: Column, count: int, options: ReadOptions) -> Ranges:
        examples = sample.drop_null().take(np.arange(min(_EXAMPLES, len(sample) - sample.null_count)))
        uncut = cls(read, np.empty(0), examples, options)
        values = uncut._values(pa.chunked_array([sample]))
        values = np.sort(values[~np.isnan(values)])
        cuts = np.unique(values[np.arange(1, count) * len(values) // count]) if len(values) else values
        return replace(uncut, legend=replace(read, values=np.append(np.nan, np.arange(len(cuts) + 1))), cuts=cuts)

    def encode(self, cells: pa.ChunkedArray) -> Small:
        return _ranks(self.cuts, self._values(cells))

    def threshold(self, cut: float) -> float:
        """For a cut between the numbers of two ranges."""
        return float(self.cuts[int(cut)])

    def _values(self, cells: pa.ChunkedArray) -> Floats:
        name, kind, examples = self.legend.name, self.legend.kind, pa.chunked_array([self.examples])
        table = OpenTable(from_memory({name: self.examples}))
        reader = ColumnReader(Conventions(table, self.options, lambda: iter([[examples], [cells]])), 0)
        if is_text(examples):
            reader.ordered(examples, kind)
        column = reader.ordered(cells, kind)
        if column.unreadable:
            text = min(column.unreadable.items())[1][:60]
            hint = f"Correct it, or add --missing {shlex.quote(text)} if it marks a gap."
            raise DataError(Problem("stray-value", f'column "{name}" holds {kind.lower()}s, but also "{text}"', hint))
        return column.values


def _ranks(tops: Floats, values: Floats) -> Small:
    if len(values) < _MANY_CELLS:
        return np.where(np.isnan(values), 0, np.searchsorted(tops, values) + 1).astype(np.uint16)
    # The engine's bisection is ten times as fast. It counts the cuts up to a value, and a top is in its own range.
    ranks = np.empty(len(values), np.uint32)
    with np.errstate(over="ignore"):
        cuts = padded(np.nextafter(tops, np.inf))
    compiled(find_pieces)(read_only(values), cuts, 1, 0, ranks)
    return ranks.astype(np.uint16)


def encode(inputs: Sequence[Lookup | Ranges], target: Lookup, table: pa.Table) -> Block:
    """`table` has the inputs, the target, and the rows' positions."""
    *cells, classes, positions = table.columns
    codes = np.empty((len(inputs), len(table)), np.uint16)
    for index, coder in enumerate(inputs):
        codes[index] = coder.encode(cells[index])
    classes = target.encode(classes)
    block = Block(codes, classes - 1, to_numpy(positions, np.int64))
    return block if classes.all() else block.take(np.flatnonzero(classes))
