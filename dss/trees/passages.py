"""The way into each node of a drawn tree, as plain data from which the node's cases can be found again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dss.data.dataset import Column, Dataset
from dss.trees.arrays import Floats
from dss.trees.formats import named_branches
from dss.trees.tree import Node, Tree


class Passage(NamedTuple):
    """The cases of the node `parent` whose `input` is among `labels` or, with none, above `low` and up to `high`.

    A case whose value is unknown goes in with this `share` of its weight.
    """

    parent: int
    input: str
    labels: Sequence[str]
    low: float | None
    high: float | None
    share: float

    def admits(self, column: Column) -> np.ndarray:
        if not column.kind.ordered:
            wanted = set(self.labels)
            return np.isin(column.values, [code for code, label in enumerate(column.labels) if label in wanted])
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return (column.values > low) & (column.values <= high)


def passages(tree: Tree, data: Dataset) -> tuple[list[Node], list[Passage]]:
    """The nodes in the order of their outline's levels, and the passage into each one but the root."""
    columns = {column.name: column for column in data.inputs}
    stand_ins = {used: _stand_in(used, columns[used.name]) for used in {node.input for node in tree.nodes()} if used}
    nodes, ways = [tree.root], []

    def load(node: Node) -> float:
        return float(np.dot(node.weights, tree.costs)) if tree.costs else node.weight

    for place, node in enumerate(nodes):
        if node.input is None:
            continue
        for labels, low, high, child in _branches(node, node.input):
            way = Passage(place, node.input.name, labels, low, high, load(child) / (load(node) or 1))
            if stand_in := stand_ins[node.input]:
                way = way._replace(share=float(way.admits(stand_in)[0]))
            nodes.append(child)
            ways.append(way)
    return nodes, ways


def path_to(node: int, ways: Sequence[Passage]) -> list[Passage]:
    """From the root down."""
    path = []
    while node:
        path.append(ways[node - 1])
        node = path[-1].parent
    return path[::-1]


def shares_along(path: Sequence[Passage], data: Dataset) -> Floats:
    """How much of each row gets to the end of the path."""
    columns, shares = {column.name: column for column in data.inputs}, np.ones(len(data))
    for way in path:
        shares *= np.where(columns[way.input].missing(), way.share, way.admits(columns[way.input]))
    return shares


def _branches(node: Node, column: Column) -> Iterator[tuple[Sequence[str], float | None, float | None, Node]]:
    if column.kind.ordered:
        yield from zip([()] * len(node.children), (None, *node.cuts), (*node.cuts, None), node.children, strict=True)
    else:
        yield from ((labels, None, None, child) for labels, child in zip(*named_branches(node), strict=True))


def _stand_in(used: Column, read: Column) -> Column | None:
    """The value that filled the column's gaps before the tree was grown, if one did, as a column of one row."""
    if len(used.values) != len(read.values):
        return None
    filled = used.take(np.flatnonzero(read.missing())[:1])
    return None if filled.missing().all() else filled
