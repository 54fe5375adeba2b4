"""Pruners that work from the leaves up, weighing each node as a leaf against its subtree."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from dss.data.dataset import Dataset
from dss.data.folds import stratified_sample
from dss.errors import OptionError, Problem
from dss.trees.counting import errors_made, recount
from dss.trees.pessimistic import SLACK, Pessimism, charge
from dss.trees.settings import Grow
from dss.trees.tree import Node, Tree


def prune_upward(
    tree: Tree,
    method: str,
    as_leaf: Callable[[Node], float],
    as_test: Callable[[Node, list[float]], float],
    slack: float = 1e-9,
) -> Tree:
    """Makes a leaf of each node that costs no more as one. `as_test` is given the costs of the pruned children."""
    costs: dict[Node, float] = {}
    for node in tree.tests_upward():
        leaf = as_leaf(node)
        costs[node] = as_test(node, [costs.pop(child) if child in costs else as_leaf(child) for child in node.children])
        pruned = leaf - costs[node] < slack
        node.note(f"{method} pruning", "made a leaf" if pruned else "kept", as_a_leaf=leaf, as_a_subtree=costs[node])
        if pruned:
            node.make_leaf()
            costs[node] = leaf
    return tree


def need_classes(data: Dataset, method: str) -> None:
    if data.target.kind.ordered:
        message = f'{method} pruning needs classes, and "{data.target.name}" is a number'
        raise OptionError(Problem("bad-option", message, "Use cost-complexity, reduced-error or none."))


@dataclass(frozen=True)
class Pessimistic:
    """C4.5's pruning. A lower `confidence`, from 0.5 down, prunes more. Only `build_tree` can do the raising."""

    confidence: float = 0.25
    raising: bool = True

    def settings(self, data: Dataset) -> Pessimism:
        need_classes(data, "pessimistic")
        # J48 holds the confidence in 32 bits.
        confidence = float(np.float32(self.confidence))
        return Pessimism(confidence, NormalDist().inv_cdf(1 - confidence), self.raising)

    def __call__(self, data: Dataset, grow: Grow) -> Tree:
        limits = self.settings(data)
        return prune_upward(grow(data), "pessimistic", lambda n: charge(n.weights, limits), lambda _, c: sum(c), SLACK)


def laplace(data: Dataset, grow: Grow) -> Tree:
    """Niblett and Bratko (1986): a node's expected error rate, against its children's by their shares."""
    need_classes(data, "laplace")
    classes = len(data.target.labels)

    def static(node: Node) -> float:
        return (node.error + classes - 1) / (node.weight + classes)

    def backed_up(node: Node, errors: list[float]) -> float:
        return sum(child.weight * error for child, error in zip(node.children, errors, strict=True)) / node.weight

    return prune_upward(grow(data), "laplace", static, backed_up)


def mdl(data: Dataset, grow: Grow) -> Tree:
    """SLIQ's full pruning (Mehta, Agrawal and Rissanen, 1996): a bit for each node and error, and the test's cost."""
    need_classes(data, "mdl")
    tree = grow(data)
    return prune_by_length(tree, input_uses(tree))


def input_uses(tree: Tree) -> Counter[str]:
    return Counter(node.input.name for node in tree.nodes() if node.input)


def prune_by_length(tree: Tree, uses: Counter[str]) -> Tree:
    """`uses` says how often the unpruned tree tests each input."""

    def as_test(node: Node, costs: list[float]) -> float:
        return 1 + (math.log(uses[node.input.name]) if node.input and node.groups else 1) + sum(costs)

    return prune_upward(tree, "MDL", lambda node: 1 + node.error, as_test)


@dataclass(frozen=True)
class ReducedError:
    """Quinlan (1987): grows on most rows, and keeps the tests that help on the others. The leaves then count all."""

    holdout: float = 1 / 3
    seed: int = 1

    def __call__(self, data: Dataset, grow: Grow) -> Tree:
        held = stratified_sample(data, self.holdout, self.seed)
        held &= not held.all()
        tree = grow(data.take(~held))
        errors = errors_made(tree, data.take(held))

        def as_test(node: Node, below: list[float]) -> float:
            made, saved = errors[node]
            return made - saved - sum(errors[child][0] - cost for child, cost in zip(node.children, below, strict=True))

        # A numeric target may be so small that every saving is under a fixed slack.
        slack = 1e-12 * min(tree.root.error or 1, 1)
        prune_upward(tree, "reduced-error", lambda node: errors[node][0], as_test, slack)
        recount(tree, data)
        return tree
