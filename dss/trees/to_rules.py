"""One rule a leaf, with the bounds on an input merged into a range and sibling leaves of one outcome merged."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dss.data.dataset import Column
from dss.rules.conditions import Between, Compare, Condition, Member, all_of
from dss.rules.evidence import class_evidence, learned_rule, spread_evidence
from dss.rules.model import Evidence, Outcome, Rule
from dss.rules.values import from_number
from dss.trees.tree import Node, Tree

# A list of more labels than this is written as NOT IN the others, where that is shorter.
LONG_LIST = 50


@dataclass(frozen=True, slots=True)
class Branch:
    """The values that lead from a test to a subtree or, if that is None, to a leaf."""

    column: Column
    labels: tuple[int, ...]
    low: float
    high: float
    subtree: Node | None
    outcome: Outcome
    cases: Sequence[Node]

    def within(self, outer: "Branch") -> "Branch":
        labels = tuple(sorted(set(self.labels) & set(outer.labels)))
        return replace(self, labels=labels, low=max(self.low, outer.low), high=min(self.high, outer.high))

    def condition(self) -> Condition:
        name, kind, labels = self.column.name, self.column.kind, self.column.labels
        if not kind.ordered:
            if len(self.labels) == 1:
                return Compare(name, "=", labels[self.labels[0]])
            negated = len(self.labels) > max(LONG_LIST, len(labels) / 2)
            listed = sorted(set(range(len(labels))).difference(self.labels)) if negated else self.labels
            return Member(name, tuple(labels[label] for label in listed), negated)
        if self.low == -math.inf:
            return Compare(name, "<=", from_number(kind, self.high))
        if self.high == math.inf:
            return Compare(name, ">", from_number(kind, self.low))
        return Between(name, from_number(kind, self.low), from_number(kind, self.high), False, True)


def tree_to_rules(tree: Tree) -> tuple[Rule, ...]:
    """Each rule names its inputs in the order of their first test, from which the engine rebuilds the splits."""
    branches: dict[Node, list[Branch]] = {}
    for node in tree.tests_upward():
        branches[node] = _merged(list(_branches(tree, node, branches)))

    rules: list[Rule] = []
    top = _branch(tree, tree.target, (), tree.root, None, branches)
    pending: list[tuple[Branch, dict[str, tuple[Branch, Condition]]]] = [(top, {})]
    while pending:
        branch, path = pending.pop()
        if branch.subtree is None:
            condition = all_of([condition for _, condition in path.values()])
            evidence = _evidence(branch.cases, tree.target.labels)
            rules.append(learned_rule(condition, branch.outcome, evidence, f"r{len(rules) + 1}"))
            continue
        for child in reversed(branches[branch.subtree]):
            name = child.column.name
            narrowed = child.within(path[name][0]) if name in path else child
            if narrowed.labels or (child.column.kind.ordered and narrowed.low < narrowed.high):
                pending.append((child, {**path, name: (narrowed, narrowed.condition())}))
    return tuple(rules)


def _branch(
    tree: Tree,
    column: Column,
    labels: tuple[int, ...],
    child: Node,
    parent: Node | None,
    below: dict[Node, list[Branch]],
) -> Branch:
    subtree, outcome = child if child.children else None, tree.decision(child, parent)
    if subtree and len(below[child]) == 1:
        # All its leaves have merged, so its test decides nothing.
        subtree, outcome = below[child][0].subtree, below[child][0].outcome
    return Branch(column, labels, -math.inf, math.inf, subtree, outcome, (child,))


def _branches(tree: Tree, node: Node, below: dict[Node, list[Branch]]) -> Iterator[Branch]:
    assert node.input is not None
    if node.input.kind.ordered:
        for low, high, child in zip((-math.inf, *node.cuts), (*node.cuts, math.inf), node.children, strict=True):
            yield replace(_branch(tree, node.input, (), child, node, below), low=low, high=high)
    else:
        yield from (_branch(tree, node.input, labels, child, node, below) for labels, child in node.label_branches())


def _merged(branches: list[Branch]) -> list[Branch]:
    """Leaves of one outcome merge: any of them under a test on labels, but only neighbours among ranges."""
    runs: dict[object, list[Branch]] = {}
    key: object = None
    for place, branch in enumerate(branches):
        if branch.subtree:
            key = branch.subtree
        elif not branch.column.kind.ordered:
            key = branch.outcome
        elif not place or branches[place - 1].subtree or branches[place - 1].outcome != branch.outcome:
            key = place
        runs.setdefault(key, []).append(branch)
    return sorted((_union(run) for run in runs.values()), key=lambda branch: branch.labels[:1])


def _union(run: list[Branch]) -> Branch:
    if len(run) == 1:
        return run[0]
    labels = tuple(sorted(label for branch in run for label in branch.labels))
    return replace(run[0], labels=labels, high=run[-1].high, cases=[node for branch in run for node in branch.cases])


def _evidence(nodes: Sequence[Node], classes: Sequence[str]) -> Evidence:
    weights = [sum(weights) for weights in zip(*(node.weights for node in nodes), strict=True)]
    if classes or not weights[0]:
        return class_evidence(classes, weights)
    mean = sum(node.weight / weights[0] * (node.mean or 0) for node in nodes)
    squares = sum(node.squares + node.weight * ((node.mean or 0) - mean) ** 2 for node in nodes)
    return spread_evidence(weights[0], mean, math.sqrt(squares / weights[0]))
