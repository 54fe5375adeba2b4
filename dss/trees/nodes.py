"""A tree in flat arrays, as the kernels grow and prune it.

Node 0 is the root, and a node's children are neighbours, in branch order. A branch that no case took has no node,
so a test on a column of many labels costs no more than the cases that reach it.
"""

from typing import NamedTuple

import numpy as np

from dss.jit import kernel, lean
from dss.trees.arrays import Codes, Floats

# J48 treats weights and gains this close as equal.
EPSILON = 1e-6

# The columns of `Nodes.links`. A numeric test sends ranks up to CUT down branch 0; a test on labels has CUT -1.
# A test on groups of labels has its ROUTE at that place in `Nodes.routes`. STEP numbers a node whose working is kept.
INPUT, CUT, ROUTE, FIRST_CHILD, CHILDREN, STEP, BRANCH = range(7)

# The columns of `Nodes.weights` for a numeric target; otherwise it has one for each class.
WEIGHT, MEAN, SQUARES = range(3)


class Nodes(NamedTuple):
    """A route is a count, the branch for any label not listed, then that many pairs of a label and its branch."""

    links: Codes
    thresholds: Floats
    weights: Floats
    routes: Codes


@kernel
def new_nodes(capacity: int, columns: int, routes: Codes) -> Nodes:
    return Nodes(np.zeros((capacity, BRANCH + 1), np.int32), np.zeros(capacity), np.zeros((capacity, columns)), routes)


@lean
def copy_node(source: Nodes, old: int, target: Nodes, new: int) -> None:
    for column in range(BRANCH + 1):
        target.links[new, column] = source.links[old, column]
    target.thresholds[new] = source.thresholds[old]
    for c in range(source.weights.shape[1]):
        target.weights[new, c] = source.weights[old, c]


@kernel
def with_room(nodes: Nodes, needed: int) -> Nodes:
    """`nodes`, or a larger copy whose new rows are weightless leaves."""
    if needed <= len(nodes.links):
        return nodes
    larger = new_nodes(2 * needed, nodes.weights.shape[1], nodes.routes)
    for node in range(len(nodes.links)):
        copy_node(nodes, node, larger, node)
    return larger


@kernel
def follow_route(route: Codes, width: int, labels: Codes) -> None:
    """Replaces each known label by its branch."""
    branches = np.zeros(width, np.int32)
    for label in range(width):
        branches[label] = route[1]
    for pair in range(route[0]):
        branches[route[2 + 2 * pair]] = route[3 + 2 * pair]
    for case in range(len(labels)):
        if labels[case] >= 0:
            labels[case] = branches[labels[case]]


@lean
def majority(weights: Floats | list[float]) -> int:
    """The heaviest class; the earliest wins a tie."""
    holder, record = 0, 0.0
    for c in range(len(weights)):
        if weights[c] - record > EPSILON:
            holder, record = c, weights[c]
    return holder


@lean
def total_and_error(weights: Floats | list[float]) -> tuple[float, float]:
    total = 0.0
    for weight in weights:
        total += weight
    return total, total - weights[majority(weights)]
