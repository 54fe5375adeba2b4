"""A dataset as the arrays that the kernels read: every value becomes a label's index or a number's rank."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.trees.arrays import Codes, Floats, Ints
from dss.trees.cases import RANK_SHIFT, UNKNOWN_RANK, Cases

# J48 never cuts between values this close.
GAP = 1e-5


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
    complete: bool

    def distinct(self, index: int) -> Floats:
        return self.inputs.values[self.inputs.offsets[index] : self.inputs.offsets[index + 1]]


def encode(data: Dataset, thresholds: bool, gap: bool, pool: Executor) -> tuple[Encoded, Cases]:
    """Without `thresholds`, each distinct value of a numeric input acts as a label. With `gap`, GAP applies."""
    cut = np.array([thresholds and column.kind.ordered for column in data.inputs], bool)
    rows = np.where(cut, np.cumsum(cut), np.cumsum(~cut)) - 1
    keys = np.empty((len(cut), len(data)), np.int32)
    lists = np.empty((cut.sum(), len(data)), np.int64)

    def rank(index: int) -> Floats:
        return _rank(data.inputs[index], keys[index], lists[rows[index]] if cut[index] else None)

    distinct = list(pool.map(rank, range(len(cut))))
    sizes = np.array([len(values) for values in distinct], np.int64)
    widths = np.where(cut, 0, np.maximum(sizes, [len(column.labels) or 1 for column in data.inputs])).astype(np.int64)
    many_valued = 0.3 * (len(data) + (len(data.unlabelled[0].values) if data.unlabelled else 0)) - widths <= 1e-6
    inputs = Inputs(
        rows=rows,
        widths=widths,
        offsets=np.concatenate([[0], np.cumsum(sizes)]),
        reaches=np.array([_reach(values) if gap else 0 for values in distinct], np.int64),
        many_valued=(many_valued & ~many_valued.all()).astype(np.int64),
        values=np.concatenate([np.empty(0), *distinct]),
    )
    weights = np.array(data.weights, np.float64)
    unit = bool((weights == 1).all())
    whole = unit or bool(weights.sum() <= 8 * len(weights) and (weights % 1 == 0).all())
    numeric = data.target.kind.ordered
    classes = np.zeros(len(data), np.int32) if numeric else np.array(data.target.values, np.int32)
    targets = np.array(data.target.values if numeric else (), np.float64)
    cases = Cases(classes, weights, targets, keys[~cut], lists, unit, whole)
    return Encoded(inputs, keys, complete=bool(keys.min(initial=0) >= 0)), cases


def _rank(column: Column, keys: Codes, entries: Ints | None) -> Floats:
    """Fills the column's `keys` and its sorted list, and returns its distinct values."""
    if not column.kind.ordered:
        keys[:] = column.values
        return np.empty(0)
    missing = column.missing()
    known = len(keys) - np.count_nonzero(missing)
    order, values = _sorted(column.values if known == len(keys) else np.where(missing, np.inf, column.values), entries)
    ranks = np.full(len(keys), -1, np.int32)
    ranks[: min(known, 1)] = 0
    fresh = np.ones(known, bool)
    np.not_equal(values[1:known], values[: max(known - 1, 0)], out=fresh[1:])
    np.cumsum(fresh[1:], dtype=np.int32, out=ranks[1:known])
    keys[order] = ranks
    distinct: Floats = values[:known][fresh]
    if entries is not None:
        ranks[known:] = UNKNOWN_RANK
        entries |= np.left_shift(ranks, RANK_SHIFT, out=values.view(np.int64), dtype=np.int64)
    return distinct


def _sorted(values: Floats, out: Ints | None) -> tuple[Ints, Floats]:
    """The order of the rows, in `out`, and their values in it.

    Sorting words that hold a value's leading bits above its row is several times as fast as `argsort`.
    """
    bits, row_mask = values.view(np.int64), (1 << len(values).bit_length()) - 1
    order: Ints = np.right_shift(bits, 63, out=out)
    order &= 2**63 - 1
    order ^= bits
    order &= ~row_mask
    order |= np.arange(len(values), dtype=np.int32)
    order.sort()
    order &= row_mask
    values = values[order]
    if (values[1:] < values[:-1]).any():
        # Some values differ only in the bits that made way.
        mended = np.argsort(values, kind="stable")
        order[:], values = order[mended], values[mended]
    return order, values


def _reach(values: Floats) -> int:
    close = np.flatnonzero(values[:-1] + GAP >= values[1:])
    # The gap would make a column of tiny or densely packed values impossible to split, so that one has none.
    if len(close) == 0 or len(close) > 0.9 * (len(values) - 1):
        return 0
    return int((np.searchsorted(values, values[close] + GAP, "right") - close).max())
