"""A dataset as the arrays that the kernels read: every value becomes a label's index or a number's rank."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.errors import DataError, Problem
from dss.jit import fastest, kernel, read_only
from dss.trees.arrays import Bytes, Codes, Floats, Ints
from dss.trees.cases import CASE_MASK, CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, UNKNOWN_RANK, Cases

# J48 never cuts between values this close.
GAP = 1e-5

_LARGEST = 2**63 - 1
_TILE = 2048


class Inputs(NamedTuple):
    """What the grower knows of each input."""

    rows: Ints  # its row in `Cases.labels` or `Cases.lists`
    widths: Ints  # its number of labels, or 0 if it is cut at thresholds
    offsets: Ints  # where its distinct values start in `values`
    reaches: Ints  # values more ranks apart than this are further apart than GAP
    many_valued: Ints
    values: Floats


@dataclass(frozen=True)
class Encoded:
    inputs: Inputs
    keys: Codes  # input by row: the label or rank, or -1 if unknown
    sizes: Ints  # how many distinct values each ordered input has
    complete: bool

    def distinct(self, index: int) -> Floats:
        return self.inputs.values[self.inputs.offsets[index] :][: self.sizes[index]]


def encode(data: Dataset, thresholds: bool, gap: bool, pool: Executor, tiny: bool) -> tuple[Encoded, Cases]:
    """Without `thresholds`, each distinct value of a numeric input acts as a label. With `gap`, GAP applies."""
    if len(data) >= CASE_MASK:
        hint = "Learn from a sample, or use --algorithm sprint."
        raise DataError(Problem("too-many-rows", f"a tree is grown from fewer than {CASE_MASK:,} rows", hint))
    cut = np.array([thresholds and column.kind.ordered for column in data.inputs], bool)
    rows = np.where(cut, np.cumsum(cut), np.cumsum(~cut)) - 1
    keys = np.empty((len(cut), len(data)), np.int32)
    lists = np.empty((cut.sum(), len(data)), np.int64)
    numeric = data.target.kind.ordered
    classes = np.zeros(len(data), np.int32) if numeric else np.array(data.target.values, np.int32)
    short = classes.astype(np.uint8) & CLASS_MASK

    # Each ordered input has room for a value a row, of which only the part that is used takes up memory.
    room = np.array([len(data) * column.kind.ordered for column in data.inputs], np.int64)
    offsets, values = np.cumsum(room) - room, np.empty(room.sum())

    def rank(index: int) -> tuple[int, int]:
        if not data.inputs[index].kind.ordered:
            keys[index] = data.inputs[index].values
            return 0, 0
        entries = lists[rows[index]] if cut[index] else np.empty(len(data), np.int64)
        distinct = values[offsets[index] :]
        size = _rank(data.inputs[index], short, keys[index], entries, distinct, tiny)
        return size, fastest(_reach, tiny)(distinct[:size]) if gap else 0

    sizes, reaches = np.array([*pool.map(rank, range(len(cut)))], np.int64).reshape(-1, 2).T.copy()
    widths = np.where(cut, 0, np.maximum(sizes, [len(column.labels) or 1 for column in data.inputs])).astype(np.int64)
    many_valued = 0.3 * (len(data) + (len(data.unlabelled[0].values) if data.unlabelled else 0)) - widths <= 1e-6
    inputs = Inputs(rows, widths, offsets, reaches, (many_valued & ~many_valued.all()).astype(np.int64), values)
    weights = np.array(data.weights, np.float64)
    unit = bool((weights == 1).all())
    whole = unit or bool(weights.sum() <= 8 * len(weights) and (weights % 1 == 0).all())
    targets = np.array(data.target.values if numeric else (), np.float64)
    cases = Cases(classes, weights, targets, keys[~cut], lists, unit, whole)
    return Encoded(inputs, keys, sizes, complete=bool(keys.min(initial=0) >= 0)), cases


def _rank(column: Column, classes: Bytes, keys: Codes, entries: Ints, distinct: Floats, tiny: bool) -> int:
    """Fills an ordered column's `keys`, its sorted list and its `distinct` values, and returns their number.

    Sorting words that hold a value's leading bits above its row is several times as fast as `argsort`.
    """
    values = read_only(np.asarray(column.values, np.float64))
    row_mask = (1 << len(values).bit_length()) - 1
    fastest(_sortable, tiny)(values, row_mask, entries)
    entries.sort()
    count = fastest(_ranked, tiny)(values, classes, row_mask, entries, keys, distinct)
    if count < 0:
        # Some values differ only in the bits that made way. The rest are in order, which a merge sort exploits.
        order = entries & row_mask
        entries[:] = order[np.argsort(values[order], kind="stable")]
        count = fastest(_ranked, tiny)(values, classes, row_mask, entries, keys, distinct)
    return count


@kernel
def _sortable(values: Floats, row_mask: int, words: Ints) -> None:
    bits = values.view(np.int64)
    for row in range(len(values)):
        word = bits[row] ^ (bits[row] >> 63 & _LARGEST) if values[row] == values[row] else _LARGEST
        words[row] = word & ~row_mask | row


@kernel
def _ranked(values: Floats, classes: Bytes, row_mask: int, entries: Ints, keys: Codes, distinct: Floats) -> int:
    """Turns sorted words into entries. Returns the number of distinct values, or -1 if they are out of order."""
    count, last, fetched = 0, -np.inf, np.empty(_TILE)
    for start in range(0, len(entries), _TILE):
        tile = entries[start : start + _TILE]
        # The cache misses overlap best in loops that do nothing else.
        for i in range(len(tile)):
            row = tile[i] & row_mask
            fetched[i], tile[i] = values[np.uint32(row)], np.int64(classes[np.uint32(row)]) << CLASS_SHIFT | row
        for i in range(len(tile)):
            value = fetched[i]
            if value < last:
                return -1
            distinct[count] = value
            count += int(value > last or (count == 0 and value == value))
            tile[i] |= (count - 1 if value == value else UNKNOWN_RANK) << RANK_SHIFT
            last = value
    for i in range(len(entries)):
        rank = entries[i] >> RANK_SHIFT
        keys[np.uint32(entries[i] & CASE_MASK)] = -1 if rank == UNKNOWN_RANK else rank
    return count


@kernel
def _reach(values: Floats) -> int:
    close = reach = beyond = 0
    for i in range(len(values) - 1):
        if values[i] + GAP >= values[i + 1]:
            beyond = max(beyond, i + 1)
            while beyond < len(values) and values[beyond] <= values[i] + GAP:
                beyond += 1
            close, reach = close + 1, max(reach, beyond - i)
    # The gap would make a column of tiny or densely packed values impossible to split, so that one has none.
    return 0 if close > 0.9 * (len(values) - 1) else reach
