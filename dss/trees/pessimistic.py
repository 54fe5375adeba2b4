"""C4.5's pruning (Quinlan, 1993, chapter 4): collapse, then pessimistic pruning with subtree raising."""

import math
from typing import NamedTuple

import numpy as np

from dss.jit import kernel, lean
from dss.trees.arrays import Codes, Floats, Ints
from dss.trees.branches import Groups, Share, group_cases, join, joined_weights, move, share_of
from dss.trees.cases import Spare
from dss.trees.nodes import (
    BRANCH,
    CHILDREN,
    CUT,
    EPSILON,
    FIRST_CHILD,
    INPUT,
    ROUTE,
    STEP,
    Nodes,
    copy_node,
    follow_route,
    total_and_error,
    with_room,
)

# A simpler tree wins even if it is charged this much more.
SLACK = 0.1 + EPSILON

_ENTER, _REFILL, _LEAVE = range(3)
KEPT, MADE_LEAF, RAISED = range(3)

# For a node whose working is kept: its step, the verdict, and its charges as a leaf, as it is, and raised.
Comparison = tuple[int, int, float, float, float]


class Pessimism(NamedTuple):
    confidence: float
    z: float  # the normal quantile at 1 - confidence
    raising: bool


class Training(NamedTuple):
    """The cases, by row, to send through tests that were grown elsewhere."""

    keys: Codes
    widths: Ints
    classes: Codes
    complete: bool  # whether no value is unknown
    unit: bool  # whether, besides, every weight is 1


@kernel
def collapse(nodes: Nodes) -> Floats:
    """Makes a leaf of each node whose subtree makes no fewer training errors than it would. Returns those errors."""
    errors = np.zeros(len(nodes.links))
    for node in range(len(errors) - 1, -1, -1):
        own = total_and_error(nodes.weights[node])[1]
        first, children = nodes.links[node, FIRST_CHILD], nodes.links[node, CHILDREN]
        errors[node] = 0.0 if children else own
        for child in range(first, first + children):
            errors[node] += errors[child]
        if errors[node] >= own - 1e-3:
            nodes.links[node, CHILDREN] = 0
    return errors


@lean
def charge(weights: Floats | list[float], pessimism: Pessimism) -> float:
    """What a leaf with these class weights is charged."""
    total, error = total_and_error(weights)
    return error_limit(total, error, pessimism)


@lean
def error_limit(total: float, error: float, pessimism: Pessimism) -> float:
    """The upper confidence limit on the errors among cases of which the weight `error` was wrong."""
    if total < EPSILON:
        return 0.0
    if error >= 1:
        return error + _margin(total, error, pessimism.z)
    # The normal approximation fails below one error, so interpolate from the exact limit for none.
    faultless = total * (1 - math.pow(pessimism.confidence, 1 / total))
    return error + faultless + error * (_margin(total, 1.0, pessimism.z) - faultless)


@lean
def _margin(total: float, error: float, z: float) -> float:
    if error + 0.5 >= total:
        return max(total - error, 0.0)
    rate = (error + 0.5) / total
    spread = z * math.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
    return total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total) - error


@kernel
def prune(
    nodes: Nodes, training: Training, rows: Codes, weights: Floats, pessimism: Pessimism, spare: Spare
) -> tuple[Nodes, list[Comparison]]:
    """Prunes from the leaves up, reordering `rows` and `weights`.

    Once a node is pruned, its subtree's charge stands in `charges`.
    """
    size = len(nodes.links)
    charges, comparisons = np.zeros(size), [(0, KEPT, 0.0, 0.0, 0.0)]
    steps = [(_ENTER, 0, 0, rows, weights, Share(0, len(rows), 0, 0, 0.0))]
    while steps:
        step, node, largest, rows, weights, part = steps.pop()
        first, children = nodes.links[node, FIRST_CHILD], nodes.links[node, CHILDREN]
        if step == _LEAVE:
            as_leaf, as_is = charge(nodes.weights[node], pessimism), 0.0
            for child in range(first, first + children):
                as_is += charges[child]
            raised, verdict, watched = math.inf, KEPT, int(nodes.links[node, STEP])
            if pessimism.raising and nodes.links[largest, CHILDREN]:
                bar = math.inf if watched else as_is
                raised = _charge_raised(nodes, charges, largest, training, rows, weights, part, pessimism, bar, spare)
            charges[node] = as_is
            if as_leaf - as_is < SLACK and as_leaf - raised < SLACK:
                nodes.links[node, CHILDREN], charges[node], verdict = 0, as_leaf, MADE_LEAF
            elif raised - as_is < SLACK:
                branch, verdict = nodes.links[node, BRANCH], RAISED
                copy_node(nodes, largest, nodes, node)
                nodes.links[node, BRANCH], nodes.links[node, STEP] = branch, watched
                steps.append((_REFILL, node, 0, rows, weights, Share(0, len(rows), 0, 0, 0.0)))
            if watched:
                comparisons.append((watched, verdict, as_leaf, as_is, raised))
            continue

        if step == _REFILL:
            _tally(training.classes, rows, weights, part, nodes.weights[node])
        if children == 0:
            charges[node] = charge(nodes.weights[node], pessimism)
            continue
        rows, weights = _gather(rows, weights, part)
        groups = _route(nodes, node, training, rows, weights, spare)
        if step == _REFILL:
            # New cases may take branches that had no node, so the children move to a fresh block.
            found, first, size = _children(nodes, node, groups), size, size + len(groups.branches)
            nodes = with_room(nodes, size)
            if size > len(charges):
                charges = np.concatenate((charges, np.zeros(size)))
            for group in range(len(found)):
                if found[group] >= 0:
                    copy_node(nodes, found[group], nodes, first + group)
                nodes.links[first + group, BRANCH] = groups.branches[group]
            nodes.links[node, FIRST_CHILD], nodes.links[node, CHILDREN] = first, len(found)
        steps.append((_LEAVE, node, first + groups.largest, rows, weights, share_of(groups, groups.largest, 0)))
        for group in range(len(groups.branches)):
            steps.append((step, first + group, 0, rows, weights, share_of(groups, group, 0)))
    return nodes, comparisons[1:]


@kernel
def _charge_raised(
    nodes: Nodes,
    charges: Floats,
    top: int,
    training: Training,
    rows: Codes,
    weights: Floats,
    own: Share,
    pessimism: Pessimism,
    to_beat: float,
    spare: Spare,
) -> float:
    """The charge of the subtree at `top` if it took all of `rows`, or infinity once that is sure to lose."""
    total, part = 0.0, Share(0, len(rows), 0, 0, 0.0)
    if training.complete:
        # With no shares to recompute, the subtree's `own` cases stay where they are: only the others need sending.
        total, part = charges[top], Share(0, own.start, own.stop, len(rows), 1.0)
    by_class = np.zeros(nodes.weights.shape[1])
    pending = [(top, rows, weights, part)]
    while pending:
        node, rows, weights, part = pending.pop()
        if node >= 0 and nodes.links[node, CHILDREN]:
            rows, weights = _gather(rows, weights, part)
            groups = _route(nodes, node, training, rows, weights, spare)
            found = _children(nodes, node, groups)
            for group in range(len(found)):
                pending.append((found[group], rows, weights, share_of(groups, group, 0)))
            continue
        _tally(training.classes, rows, weights, part, by_class)
        if training.complete and node >= 0:
            total -= charges[node]
            for c in range(len(by_class)):
                by_class[c] += nodes.weights[node, c]
        # More cases never lower a leaf's charge, so the total only grows.
        total += charge(by_class, pessimism)
        if total - to_beat >= SLACK:
            return math.inf
    return total


@kernel
def _gather(rows: Codes, weights: Floats, part: Share) -> tuple[Codes, Floats]:
    if part.unknown == part.end:
        return rows[part.start : part.stop], weights[part.start : part.stop]
    joined = joined_weights(weights, part)
    joined_rows = np.empty(len(joined), np.int32)
    join(joined_rows, rows, part)
    return joined_rows, joined


@lean
def _tally(classes: Codes, rows: Codes, weights: Floats, part: Share, by_class: Floats) -> None:
    for c in range(len(by_class)):
        by_class[c] = 0.0
    for case in range(part.start, part.stop):
        by_class[classes[rows[case]]] += weights[case]
    for case in range(part.unknown, part.end):
        by_class[classes[rows[case]]] += weights[case] * part.share


@kernel
def _route(nodes: Nodes, node: int, training: Training, rows: Codes, weights: Floats, spare: Spare) -> Groups:
    """Reorders the cases by the branch that they take at `node`."""
    index, cut = nodes.links[node, INPUT], nodes.links[node, CUT]
    keys, taken = training.keys[index], spare.taken[: len(rows)]
    for case in range(len(rows)):
        taken[case] = keys[np.uint32(rows[case])]
    for case in range(len(rows) if cut >= 0 else 0):
        taken[case] = int(taken[case] > cut) - int(taken[case] < 0)
    if nodes.links[node, ROUTE]:
        follow_route(nodes.routes[nodes.links[node, ROUTE] :], training.widths[index], taken)
    weights = weights[: 0 if training.unit else len(weights)]
    groups = group_cases(taken, weights, training.widths[index] if cut < 0 else 2, spare.places)
    move(rows, spare.places, spare.codes)
    move(weights, spare.places, spare.floats)
    return groups


@kernel
def _children(nodes: Nodes, node: int, groups: Groups) -> Ints:
    """The child of `node` on each group's branch, or -1."""
    found = np.zeros(len(groups.branches), np.int64)
    child = nodes.links[node, FIRST_CHILD]
    end = child + nodes.links[node, CHILDREN]
    for group in range(len(found)):
        while child < end and nodes.links[child, BRANCH] < groups.branches[group]:
            child += 1
        found[group] = child if child < end and nodes.links[child, BRANCH] == groups.branches[group] else -1
    return found
