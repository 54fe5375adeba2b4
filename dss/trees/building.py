"""From a dataset to a tree: encode, grow, collapse, prune."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from dss.data.dataset import Dataset
from dss.jit import fastest
from dss.trees.arrays import Floats
from dss.trees.encoding import Encoded, encode
from dss.trees.growing import grow_nodes, grow_subtree
from dss.trees.nodes import BRANCH, Nodes
from dss.trees.pessimistic import Pessimism, Training, collapse, prune
from dss.trees.splits import BY_GAIN, BY_GAIN_RATIO, IN_ORDER, Search
from dss.trees.tree import Node, Tree

log = logging.getLogger("dss")

# Up to this many cells, the kernels finish as plain Python sooner than Numba loads.
TINY = 5_000

_CHOICES = {"order": IN_ORDER, "gain": BY_GAIN, "gain ratio": BY_GAIN_RATIO}


@dataclass(frozen=True)
class Growth:
    """How to grow.

    `choice` picks a node's test: the first input that separates its cases, or the best by gain or by gain ratio.
    `order` names the inputs to try first; the rest follow in the table's order, and the earliest wins a tie.
    `thresholds` cuts a numeric input in two; without it, each distinct value has a branch, so bin such inputs first.
    `min_cases` is the weight that two branches must have. `collapse` undoes tests that fix no training error.
    """

    choice: Literal["order", "gain", "gain ratio"]
    order: tuple[str, ...] = ()
    thresholds: bool = True
    min_cases: float = 0
    collapse: bool = False


@dataclass(frozen=True)
class Pessimistic:
    """C4.5's pruning. A lower `confidence`, from 0.5 down, prunes more."""

    confidence: float = 0.25
    raising: bool = True


def build_tree(data: Dataset, growth: Growth, pruner: Pessimistic | None = None) -> Tree:
    tiny = len(data) * (len(data.inputs) + 2) <= TINY
    pool = ThreadPoolExecutor(_cores())
    try:
        log.info("sorting the columns")
        encoded, cases = encode(data, growth.thresholds, pool)
        search = Search(_CHOICES[growth.choice], _order(data, growth), float(growth.min_cases), _logs(len(data)))
        nodes = grow_nodes(cases, len(data.target.labels), encoded.inputs, search, fastest(grow_subtree, tiny), pool)
    finally:
        pool.shutdown(cancel_futures=True)
    del cases
    if growth.collapse:
        fastest(collapse, tiny)(nodes)
    if pruner:
        log.info("pruning the tree")
        # J48 holds the confidence in 32 bits.
        confidence = float(np.float32(pruner.confidence))
        pessimism = Pessimism(confidence, NormalDist().inv_cdf(1 - confidence), pruner.raising)
        classes = np.array(data.target.values, np.int32)
        training = Training(encoded.keys, encoded.inputs.widths, classes, encoded.complete)
        rows, weights = np.arange(len(data), dtype=np.int32), np.array(data.weights, np.float64)
        nodes = fastest(prune, tiny)(nodes, training, rows, weights, pessimism)
    return _decode(nodes, data, encoded)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _order(data: Dataset, growth: Growth) -> np.ndarray:
    places = {column.name: index for index, column in enumerate(data.inputs)}
    return np.array([places[name] for name in dict.fromkeys([*growth.order, *places])], np.int64)


def _logs(rows: int) -> Floats:
    counts = np.arange(rows + 1.0)
    counts[1:] *= np.log2(counts[1:])
    return counts


def _decode(nodes: Nodes, data: Dataset, encoded: Encoded) -> Tree:
    root = Node(nodes.weights[0].tolist())
    pending = [(0, root)]
    while pending:
        place, node = pending.pop()
        index, cut, first, count, _ = nodes.links[place].tolist()
        if not count:
            continue
        node.input = data.inputs[index]
        node.children = [Node(weights) for weights in nodes.weights[first : first + count].tolist()]
        pending.extend(enumerate(node.children, first))
        branches = nodes.links[first : first + count, BRANCH].tolist()
        if cut >= 0:
            node.cuts = (_lowered(nodes.thresholds[place], encoded.distinct(index)[cut], data, index),)[: count - 1]
        elif node.input.kind.ordered:
            # A value that no case here had joins the next range up.
            node.cuts = tuple(encoded.distinct(index)[branches[:-1]].tolist())
        else:
            node.groups = tuple((branch,) for branch in branches)
    return Tree(root, data.target)


def _lowered(midpoint: float, labelled: float, data: Dataset, index: int) -> float:
    """The largest value in the whole table that is not above the midpoint, so that a threshold is a real value."""
    others = data.unlabelled[index].values if data.unlabelled else np.empty(0)
    return float(others.max(initial=labelled, where=others <= midpoint))
