"""The rest of the tree: one task grows and prunes each subtree whose rows fit, with the ordinary grower."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dss.data.dataset import Column
from dss.spark.coding import Block, dataset
from dss.spark.plan import Plan
from dss.trees.building import build_tree
from dss.trees.pruners import input_uses
from dss.trees.tree import Node, Tree

# Prunes a tree, given how often the unpruned one tests each input.
Prune = Callable[[Tree, Counter[str]], Tree]


class Subtree(NamedTuple):
    """`nodes` is flat, depth first, since pickling recurses. `uses` counts the tests before pruning."""

    nodes: list[tuple[Any, ...]]
    uses: Counter[str]

    def root(self, inputs: Sequence[Column]) -> Node:
        columns, built = {column.name: column for column in inputs}, list[Node]()
        for weights, name, cuts, groups, others in reversed(self.nodes):
            children = [] if name is None else [built.pop(), built.pop()]
            built.append(Node(weights, columns.get(name), cuts, groups, children, others))
        return built.pop()


def send(plan: Plan, blocks: Iterator[Block]) -> Iterable[tuple[int, Block]]:
    return ((key, block.take(rows)) for block in blocks for key, rows, _ in plan.rows(block))


def finish(plan: Plan, prune: Prune, key: int, pieces: Iterator[Block]) -> Subtree:
    block = Block(*map(np.hstack, zip(*pieces, strict=True)))
    block = block.take(np.argsort(block.positions, kind="stable"))
    # Going down again from the table's order gives the rows the order and weights that one machine would.
    ((_, rows, weights),) = plan.rows(block, only=key)
    block, weights = block.take(rows), np.ones(len(rows)) if weights is None else weights
    tree = build_tree(dataset(plan.inputs, block.codes, plan.target, block.classes, weights), plan.growth_below(key))
    uses = input_uses(tree)
    # The whole tree tests an input no less often, so what is too dear here is too dear there.
    nodes = prune(tree, uses).nodes()
    return Subtree([(n.weights, n.input and n.input.name, n.cuts, n.groups, n.others) for n in nodes], uses)
