"""One rule a leaf, with the bounds on an input merged into a range and sibling leaves of one outcome merged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from dss.collector import without_collections
from dss.data.dataset import Column
from dss.rules.conditions import Between, Compare, Condition, Member, all_of
from dss.rules.evidence import class_evidence, spread_evidence
from dss.rules.model import Evidence, Outcome, Rule
from dss.rules.tag import and_terms, tag_of_terms
from dss.rules.values import from_number
from dss.trees.tree import Node, Tree

# A list of more labels than this is written as NOT IN the others, where that is shorter.
LONG_LIST = 50


@dataclass(slots=True)
class Branch:
    """The values that lead from a test to the branches `below` or, if there are none, to a leaf."""

    column: Column
    labels: list[int]
    low: float
    high: float
    below: list[Branch]
    outcome: Outcome
    cases: list[Node]


class Bound(NamedTuple):
    """All that the tests on a path say of one input."""

    labels: tuple[int, ...]
    low: float
    high: float
    condition: Condition
    terms: set[str]


@without_collections()
def tree_to_rules(tree: Tree) -> tuple[Rule, ...]:
    """Each rule names its inputs in the order of their first test, from which the engine rebuilds the splits."""
    branches: dict[Node, list[Branch]] = {}
    for node in tree.tests_upward():
        branches[node] = _merged(_branches(tree, node, branches))

    rules: list[Rule] = []
    bound_of = cache(_bound)
    top = _branch(tree, tree.target, (), tree.root, None, branches)
    pending: list[tuple[Branch, dict[str, Bound]]] = [(top, {})]
    while pending:
        branch, path = pending.pop()
        if not branch.below:
            condition = all_of([bound.condition for bound in path.values()])
            tag = tag_of_terms(set().union(*[bound.terms for bound in path.values()]), branch.outcome)
            evidence = _evidence(branch.cases, tree.target.labels)
            rules.append(Rule(condition, branch.outcome, f"r{len(rules) + 1}", None, evidence, tag))
        for child in reversed(branch.below):
            column, labels, low, high = child.column, tuple(child.labels), child.low, child.high
            if outer := path.get(column.name):
                labels = labels and tuple(sorted(set(labels).intersection(outer.labels)))
                low, high = max(low, outer.low), min(high, outer.high)
            if labels or (column.kind.ordered and low < high):
                pending.append((child, {**path, column.name: bound_of(column, labels, low, high)}))
    return tuple(rules)


def _bound(column: Column, labels: tuple[int, ...], low: float, high: float) -> Bound:
    condition = in_range(column, low, high) if column.kind.ordered else _among(column, labels)
    return Bound(labels, low, high, condition, and_terms(condition))


def in_range(column: Column, low: float, high: float) -> Condition:
    """That the column's value is above `low` and up to `high`. One of the two may be infinite."""
    if low == -math.inf:
        return Compare(column.name, "<=", from_number(column.kind, high))
    if high == math.inf:
        return Compare(column.name, ">", from_number(column.kind, low))
    return Between(column.name, from_number(column.kind, low), from_number(column.kind, high), False, True)


def _among(column: Column, labels: tuple[int, ...]) -> Condition:
    if len(labels) == 1:
        return Compare(column.name, "=", column.labels[labels[0]])
    negated = len(labels) > max(LONG_LIST, len(column.labels) / 2)
    listed = sorted(set(range(len(column.labels))).difference(labels)) if negated else labels
    return Member(column.name, tuple(column.labels[label] for label in listed), negated)


def _branch(
    tree: Tree,
    column: Column,
    labels: tuple[int, ...],
    child: Node,
    parent: Node | None,
    branches: dict[Node, list[Branch]],
) -> Branch:
    below = branches[child] if child.children else []
    outcome = below[0].outcome if below else tree.decision(child, parent)
    if len(below) == 1:
        # All its leaves have merged, so its test decides nothing.
        below = below[0].below
    return Branch(column, [*labels], -math.inf, math.inf, below, outcome, [child])


def _branches(tree: Tree, node: Node, branches: dict[Node, list[Branch]]) -> list[Branch]:
    assert node.input is not None
    if not node.input.kind.ordered:
        return [_branch(tree, node.input, labels, child, node, branches) for labels, child in node.label_branches()]
    ranges = [_branch(tree, node.input, (), child, node, branches) for child in node.children]
    for place, cut in enumerate(node.cuts):
        ranges[place].high = ranges[place + 1].low = cut
    return ranges


def _merged(branches: list[Branch]) -> list[Branch]:
    """Leaves of one outcome merge: any of them under a test on labels, but only neighbours among ranges."""
    merged: list[Branch] = []
    leaves: dict[Outcome, Branch] = {}
    ordered = branches[0].column.kind.ordered
    for branch in branches:
        if ordered and (branch.below or branch.outcome not in leaves):
            leaves.clear()
        if branch.below or (first := leaves.setdefault(branch.outcome, branch)) is branch:
            merged.append(branch)
        else:
            first.high = branch.high
            first.cases += branch.cases
            first.labels += branch.labels
    if ordered:
        return merged
    for leaf in leaves.values():
        leaf.labels.sort()
    return sorted(merged, key=lambda branch: branch.labels[:1])


def _evidence(nodes: Sequence[Node], classes: Sequence[str]) -> Evidence:
    weights = nodes[0].weights if len(nodes) == 1 else [*map(sum, zip(*[node.weights for node in nodes], strict=True))]
    if classes or not weights[0]:
        return class_evidence(classes, weights)
    mean = sum(node.weight / weights[0] * (node.mean or 0) for node in nodes)
    squares = sum(node.squares + node.weight * ((node.mean or 0) - mean) ** 2 for node in nodes)
    return spread_evidence(weights[0], mean, math.sqrt(squares / weights[0]))
