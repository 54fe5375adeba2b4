"""Pruners that drop the subtrees which fix the least error for each leaf (Breiman and others, 1984, chapter 3)."""

import heapq
import logging
import math
from dataclasses import dataclass

import numpy as np

from dss.data.dataset import Dataset
from dss.data.folds import stratified_folds
from dss.trees.counting import errors_saved
from dss.trees.settings import Grow
from dss.trees.tree import Node, Tree

log = logging.getLogger("dss")

# More folds than it takes to test this many rows would not change the choice.
ENOUGH_ROWS = 50_000


def link_strengths(tree: Tree) -> dict[Node, float]:
    """For each test, the price of a leaf, in error for each case, at which it or a test above it stops paying."""
    own: dict[Node, float] = {}
    # The links that remain to be cut below a node, strongest first: minus the strength, the error and the leaves.
    heaps: dict[Node, list[tuple[float, float, int]]] = {}
    tests = tree.tests_upward()
    for node in tests:
        below = sorted((heaps.pop(child, []) for child in node.children), key=len)
        heap = heaps[node] = below.pop()
        for link in (link for smaller in below for link in smaller):
            heapq.heappush(heap, link)
        fixed, leaves = node.error - sum(child.error for child in node.children), max(len(node.children) - 1, 1)
        while heap and -heap[0][0] >= fixed / leaves:
            _, more_fixed, more_leaves = heapq.heappop(heap)
            fixed, leaves = fixed + more_fixed, leaves + more_leaves
        heapq.heappush(heap, (-fixed / leaves, fixed, leaves))
        own[node] = max(fixed / leaves / tree.root.weight, 0.0)
    for node in reversed(tests):
        own |= {child: min(own[child], own[node]) for child in node.children if child in own}
    return own


def cut_links(strengths: dict[Node, float], price: float, method: str, **figures: float) -> None:
    for node, strength in strengths.items():
        node.note(method, "made a leaf" if strength <= price else "kept", error_fixed_per_leaf=strength, **figures)
        if strength <= price:
            node.make_leaf()


@dataclass(frozen=True)
class CostComplexity:
    """CART's pruning, at the price for a leaf that does best in cross-validation."""

    folds: int = 10
    seed: int = 1

    def __call__(self, data: Dataset, grow: Grow) -> Tree:
        tree = grow(data)
        if strengths := link_strengths(tree):
            price = self._price(data, grow, np.unique([0.0, *strengths.values()]))
            cut_links(strengths, price, "cost-complexity pruning", price_of_a_leaf=price)
        return tree

    def _price(self, data: Dataset, grow: Grow, steps: np.ndarray) -> float:
        # Between two steps the pruned tree is the same, and their geometric mean stands for them.
        prices = np.append(np.sqrt(steps[:-1] * steps[1:]), math.inf)
        folds, saved = stratified_folds(data, self.folds, self.seed), np.zeros(len(prices))
        for fold in range(min(self.folds, len(data), math.ceil(self.folds * ENOUGH_ROWS / len(data)))):
            log.info("choosing how far to prune, fold %d", fold + 1)
            trial = grow(data.take(folds != fold))
            strengths, savings = link_strengths(trial), errors_saved(trial, data.take(folds == fold))
            # A test's saving counts at every price below its strength.
            first_without = np.searchsorted(prices, list(strengths.values()))
            lost = np.cumsum(np.bincount(first_without, [savings[node] for node in strengths], len(prices)))
            saved += lost[-1] - lost
        best = np.flatnonzero(saved >= saved.max() * (1 - 1e-9))[-1]
        return float(prices[best] if best < len(steps) - 1 else steps[best])


def prune_globally(tree: Tree) -> Tree:
    """C5.0's last step: cuts the weakest links for as long as the training error stays within its standard error."""
    errors = sum(node.error for node in tree.nodes() if not node.children)
    allowance = math.sqrt(max(errors * (1 - errors / (tree.root.weight or 1)), 0))
    strengths, price = link_strengths(tree), -1.0
    added: dict[float, float] = {}
    for node, strength in strengths.items():
        added[strength] = added.get(strength, 0.0) + node.error - sum(child.error for child in node.children)
    spent = 0.0
    for strength in sorted(added):
        if spent + added[strength] > allowance:
            break
        spent += added[strength]
        price = strength
    cut_links(strengths, price, "global pruning", errors_allowed=allowance, errors_added_in_all=spent)
    return tree
