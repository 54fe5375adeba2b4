"""A finished decision tree, in the terms of its dataset."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from dss.data.dataset import Column
from dss.rules.evidence import readable
from dss.trees.nodes import majority, total_and_error
from dss.trees.steps import Comparison, Step


@dataclass(eq=False, slots=True)
class Node:
    """A leaf, or a test of `input` with a child for each branch.

    A test on an ordered input has `cuts`: child i takes the values above cut i - 1, up to and including cut i.
    A test on labels has `groups`: the labels of each child, by index. Labels in no group go to the child `others`
    or, if that is None, to a leaf that no case reached.

    `weights` are the training cases by class. For a numeric target there is one, with the `mean` of the cases and
    the sum of their `squares` about it. Leave the root's empty, and dss counts them all.
    """

    weights: list[float] = field(default_factory=list)
    input: Column | None = field(default=None, repr=False)
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    children: list[Node] = field(default_factory=list, repr=False)
    others: int | None = None
    mean: float | None = None
    squares: float = 0.0
    step: Step | None = field(default=None, repr=False)

    @property
    def weight(self) -> float:
        return sum(self.weights)

    @property
    def error(self) -> float:
        """As a leaf: the weight outside its commonest class, or the squared error."""
        return total_and_error(self.weights)[1] if self.mean is None else self.squares

    def make_leaf(self) -> None:
        self.input, self.cuts, self.groups, self.children, self.others = None, (), (), [], None

    def note(self, method: str, verdict: str, **figures: float) -> None:
        """Adds a pruner's comparison to the node's working, if that is kept."""
        if self.step:
            self.step.pruning.append(Comparison(method, figures, verdict))

    def label_branches(self) -> list[tuple[tuple[int, ...], Node]]:
        """The branches of a test on labels, with every label in one of them."""
        assert self.input is not None
        branches = list(zip(self.groups, self.children, strict=True))
        rest = set(range(len(self.input.labels))).difference(*self.groups)
        if self.others is not None:
            branches[self.others] = tuple(sorted(rest.union(self.groups[self.others]))), self.children[self.others]
        elif rest:
            branches.append((tuple(sorted(rest)), Node([0.0] * len(self.weights), mean=self.mean)))
        return branches


@dataclass(frozen=True, eq=False)
class Tree:
    """`costs` are those of missing each class, if they differ. `steps` hold the working, if it was asked for."""

    root: Node
    target: Column
    costs: tuple[float, ...] = ()
    steps: tuple[Step, ...] = ()

    def nodes(self) -> Iterator[Node]:
        """Every node, depth first, each before its children."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def tests_upward(self) -> list[Node]:
        """The nodes that are not leaves, each after all those below it."""
        return [node for node in self.nodes() if node.children][::-1]

    def outcome(self, node: Node, parent: Node | None = None) -> str | float:
        """What the node would decide as a leaf. With no cases of its own, it goes by its parent's."""
        node = node if any(node.weights) or parent is None else parent
        if node.mean is not None:
            return node.mean
        weights = [w * cost for w, cost in zip(node.weights, self.costs, strict=True)] if self.costs else node.weights
        return self.target.labels[majority(weights)]

    def decision(self, node: Node, parent: Node | None = None) -> str | float:
        """The outcome as rules and drawings give it, with a number rounded to suit the target's spread."""
        outcome = self.outcome(node, parent)
        if isinstance(outcome, str):
            return outcome
        return readable(outcome, math.sqrt(self.root.squares / (self.root.weight or 1)))
