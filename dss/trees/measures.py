"""Split measures. Each is a term for every class, and an impurity made of those terms and their rows' weight.

Impurity is weighted, so that branches add up, and may lack a constant that cancels in a gain.
"""

import math

import numpy as np

from dss.jit import lean
from dss.trees.arrays import Floats
from dss.trees.nodes import EPSILON
from dss.trees.search import ENTROPY, PLUGIN, Measure, Search


@lean
def x_log_x(x: float, logs: Floats, whole: bool) -> float:
    if whole:
        return logs[np.uint64(np.int64(x))]  # type: ignore[no-any-return]
    return x * math.log2(x) if x >= EPSILON else 0.0


@lean
def term(amount: float, measure: int, logs: Floats, whole: bool) -> float:
    return x_log_x(amount, logs, whole) if measure == ENTROPY else amount * amount


@lean
def impurity(weight: float, terms: float, measure: int, logs: Floats, whole: bool) -> float:
    if measure == ENTROPY:
        return x_log_x(weight, logs, whole) - terms
    return -terms / weight if weight > 0 else 0.0


@lean
def row_impurity(table: Floats, row: int, measure: int, logs: Floats, whole: bool) -> float:
    terms = 0.0
    for c in range(table.shape[1] - 1):
        terms += term(table[row, c], measure, logs, whole)
    return impurity(table[row, -1], terms, measure, logs, whole)


@lean
def saved_by(branches: Floats, count: int, before: float, search: Search, whole: bool) -> float:
    """The impurity that the first `count` rows of `branches` save, as a split of cases that had `before`."""
    if search.measure == PLUGIN:
        return _ask(search.plugin, branches, count)
    for row in range(count):
        before -= row_impurity(branches, row, search.measure, search.logs, whole)
    return before


@lean
def _ask(plugin: Measure | None, branches: Floats, count: int) -> float:
    # Numba drops the call, which it could not compile, when there is no plugin.
    if plugin is None:
        return 0.0
    return float(plugin(np.maximum(branches[:count, :-1], 0)) * branches[:count, -1].sum())


@lean
def split_information(branches: Floats, count: int, total: float, logs: Floats, whole: bool) -> float:
    """The entropy of the branches' weights, with the unknown cases as one more branch."""
    bits, unknown = x_log_x(total, logs, whole), total
    for row in range(count):
        bits -= x_log_x(branches[row, -1], logs, whole)
        unknown -= branches[row, -1]
    bits -= x_log_x(unknown, logs, whole)
    return bits / total if abs(bits) >= EPSILON else 0.0


@lean
def heavy(weight: float, least: float) -> bool:
    """Whether a branch has enough cases."""
    return weight > 0 and least - weight < EPSILON
