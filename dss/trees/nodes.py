"""A tree in flat arrays, as the kernels grow and prune it.

Node 0 is the root, and a node's children are neighbours, in branch order. A branch that no case took has no node,
so a test on a column of many labels costs no more than the cases that reach it.
"""

from typing import NamedTuple

import numpy as np

from dss.jit import kernel
from dss.trees.arrays import Codes, Floats

# J48 treats weights and gains this close as equal.
EPSILON = 1e-6

# The columns of `Nodes.links`. A numeric test sends ranks up to CUT down branch 0; a test on labels has CUT -1.
INPUT, CUT, FIRST_CHILD, CHILDREN, BRANCH = range(5)


class Nodes(NamedTuple):
    links: Codes
    thresholds: Floats
    weights: Floats


@kernel
def new_nodes(capacity: int, classes: int) -> Nodes:
    return Nodes(np.zeros((capacity, 5), np.int32), np.zeros(capacity), np.zeros((capacity, classes)))


@kernel
def copy_node(source: Nodes, old: int, target: Nodes, new: int) -> None:
    for column in range(5):
        target.links[new, column] = source.links[old, column]
    target.thresholds[new] = source.thresholds[old]
    for c in range(source.weights.shape[1]):
        target.weights[new, c] = source.weights[old, c]


@kernel
def with_room(nodes: Nodes, needed: int) -> Nodes:
    """`nodes`, or a larger copy whose new rows are weightless leaves."""
    if needed <= len(nodes.links):
        return nodes
    larger = new_nodes(2 * needed, nodes.weights.shape[1])
    for node in range(len(nodes.links)):
        copy_node(nodes, node, larger, node)
    return larger


@kernel
def majority(weights: Floats | list[float]) -> int:
    """The heaviest class; the earliest wins a tie."""
    holder, record = 0, 0.0
    for c in range(len(weights)):
        if weights[c] - record > EPSILON:
            holder, record = c, weights[c]
    return holder


@kernel
def total_and_error(weights: Floats) -> tuple[float, float]:
    total = 0.0
    for weight in weights:
        total += weight
    return total, total - weights[majority(weights)]
