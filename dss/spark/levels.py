"""One level of the tree: each partition counts classes by node, input and value, and each node's test is chosen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.spark.coding import Block, dataset
from dss.spark.plan import Plan
from dss.spark.routing import GAP, Test
from dss.trees.arrays import Floats, Ints
from dss.trees.building import build_tree
from dss.trees.nodes import EPSILON
from dss.trees.tree import Node

# The stand-in for a node grows with the square of the inputs that it holds.
_INPUTS_AT_ONCE = 10


class Counts(NamedTuple):
    """The cells of a node's table that are not zero."""

    cells: Ints
    sums: Floats


class Split(NamedTuple):
    """A node with leaves for children and no `input` yet, its test on codes, and how many rows reach each child."""

    node: Node
    test: Test
    rows: tuple[int, ...]


def table_shape(plan: Plan) -> tuple[int, int]:
    """A node's table has a column for each input's codes, and a row of weights for each class.

    A last row makes each column add up to its count of rows, and so needs no counting while every weight is 1.
    """
    return len(plan.target.labels) + 1, _starts(plan)[-1]


def _starts(plan: Plan) -> list[int]:
    return np.cumsum([0, *(len(column.values) for column in plan.inputs)]).tolist()  # type: ignore[no-any-return]


def count(plan: Plan, blocks: Iterator[Block]) -> Iterable[tuple[int, Counts]]:
    shape, starts = table_shape(plan), _starts(plan)
    tables: dict[int, Floats] = defaultdict(lambda: np.zeros(shape))
    for block in blocks:
        for key, rows, weights in plan.rows(block):
            table, firsts = tables[key], block.classes[rows].astype(np.int64) * shape[1]
            for codes, start in zip(block.codes, starts, strict=False):
                taken = codes[rows]
                np.add.at(table.reshape(-1)[start:], firsts + taken, 1.0 if weights is None else weights)
                if weights is not None:
                    np.add.at(table[-1, start:], taken, 1 - weights)
    for key, table in tables.items():
        cells = np.flatnonzero(table)
        yield key, Counts(cells, table.reshape(-1)[cells])


def choose(plan: Plan, key: int, pieces: Iterator[Counts]) -> Split | None:
    """The grower's own choice at this node, or None for a leaf."""
    table = np.zeros(table_shape(plan))
    for cells, sums in pieces:
        table.reshape(-1)[cells] += sums
    tables = [table[:, start:stop] for start, stop in pairwise(_starts(plan))]
    places = {column.name: index for index, column in enumerate(plan.inputs)}
    node, growth = Node(), replace(plan.growth, max_depth=1)
    # The best input so far meets the next few, and so wins ties as it would against all at once.
    for first in range(0, len(tables), _INPUTS_AT_ONCE):
        last = min(first + _INPUTS_AT_ONCE, len(tables))
        rivals = [*([places[node.input.name]] if node.input else []), *range(first, last)]
        cases = _stand_in(plan, rivals, [tables[index][:-1] for index in rivals])
        node = build_tree(cases, growth if last == len(tables) else replace(growth, min_gain=0)).root
    if node.input is None:
        return None
    index = places[node.input.name]
    return _split(node, index, plan.inputs[index], tables[index])


def _stand_in(plan: Plan, inputs: Sequence[int], tables: Sequence[Floats]) -> Dataset:
    """A few weighted cases with the node's own weight for every input, value and class: all that a test is scored by.

    Each input lays its values end to end along a class's weight, and a case is a stretch on which none changes.
    """
    # Weightless gaps make the cases outnumber the labels, as the node's rows do. With fewer, ties fall otherwise.
    padding = plan.most_labels()
    codes, classes, weights = [np.zeros((len(inputs), padding), int)], [np.zeros(padding, int)], [np.zeros(padding)]
    for label in np.flatnonzero(tables[0].any(axis=1)):
        present = [np.flatnonzero(table[label]) for table in tables]
        ends = [np.cumsum(table[label, held]) for table, held in zip(tables, present, strict=True)]
        stops = np.unique(np.concatenate(ends))
        codes.append(np.array([p.take(e.searchsorted(stops), mode="clip") for p, e in zip(present, ends, strict=True)]))
        classes.append(np.full(len(stops), label))
        weights.append(np.diff(stops, prepend=0))
    legends = [plan.inputs[index] for index in inputs]
    return dataset(legends, np.hstack(codes), plan.target, np.hstack(classes), np.hstack(weights))


def _split(node: Node, index: int, legend: Column, table: Floats) -> Split:
    values = legend.values
    second = values > node.cuts[0] if node.cuts else np.isin(values, node.label_branches()[1][0])
    sides = second.astype(np.int8)
    sides[0] = GAP
    known = np.array([table[:-1, sides == side].sum() for side in (0, 1)])
    shares = tuple(share if share > EPSILON else 0.0 for share in (known / known.sum()).tolist())
    rows = (table[:, sides == side].sum() + bool(share) * table[:, 0].sum() for side, share in enumerate(shares))
    return Split(replace(node, input=None), Test(index, sides, shares), tuple(round(float(each)) for each in rows))
