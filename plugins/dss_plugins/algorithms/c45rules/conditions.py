"""The tests on a tree's paths, and the conditions that they become."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from dss.plugin.algorithms import (
    Column,
    Compare,
    Condition,
    Dataset,
    Missing,
    Tree,
    all_of,
    in_range,
)


class Test(NamedTuple):
    """`value` is a threshold or, with `=`, the index of a label. An unknown fails every test."""

    column: Column
    operator: str
    value: float


Path = tuple[Test, ...]


def paths(tree: Tree) -> dict[int, list[Path]]:
    """By class, the path to each leaf that a whole case reached."""
    found: dict[int, list[Path]] = {}
    pending = [(tree.root, Path())]
    while pending:
        node, path = pending.pop()
        if node.input:
            tests = [Test(node.input, operator, cut) for cut in node.cuts for operator in ("<=", ">")]
            tests += [Test(node.input, "=", label) for (label,) in node.groups]
            pending += [(child, (*path, test)) for test, child in zip(tests, node.children, strict=True)][::-1]
        elif path and node.weight >= 1:
            found.setdefault(tree.target.labels.index(str(tree.outcome(node))), []).append(path)
    return found


def telling_gaps(data: Dataset) -> set[Column]:
    """The inputs whose absence says more about the class than it costs to describe (Schwarz's criterion)."""

    def surprise(rows: np.ndarray) -> float:
        weights = np.bincount(data.target.values[rows], data.weights[rows])
        weights = weights[weights > 0]
        return float(weights @ np.log(weights.sum() / weights))

    gapped = {column: gaps for column in data.inputs if (gaps := column.missing()).any()}
    price = (len(np.unique(data.target.values)) - 1) / 2 * math.log1p(data.weights.sum())
    whole = surprise(np.ones(len(data), bool))
    return {column for column, gaps in gapped.items() if whole - surprise(gaps) - surprise(~gaps) > price}


def written(path: Path, guarded: Container[Column]) -> Condition:
    """A rule fails where a `guarded` input is unknown. For any other, the engine's estimate makes better decisions."""
    by_column: dict[Column, list[Test]] = {}
    for test in path:
        by_column.setdefault(test.column, []).append(test)
    conditions: list[Condition] = []
    for column, tests in by_column.items():
        if column in guarded:
            conditions.append(Missing(column.name, negated=True))
        conditions.append(_merged(column, tests))
    return all_of(conditions)


def _merged(column: Column, tests: Sequence[Test]) -> Condition:
    if not column.kind.ordered:
        return Compare(column.name, "=", column.labels[int(tests[0].value)])
    low = max((test.value for test in tests if test.operator == ">"), default=-math.inf)
    high = min((test.value for test in tests if test.operator == "<="), default=math.inf)
    return in_range(column, low, high)
