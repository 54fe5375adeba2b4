"""A finished decision tree, in the terms of its dataset."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dss.data.dataset import Column
from dss.trees.nodes import majority


@dataclass(eq=False, slots=True)
class Node:
    """A leaf, or a test of `input` with a child for each branch.

    A test on an ordered input has `cuts`: child i takes the values above cut i - 1, up to and including cut i.
    A test on labels has `groups`: the labels of each child, by index. Labels in no group reached no training case.
    `weights` are the training cases by class.
    """

    weights: list[float]
    input: Column | None = field(default=None, repr=False)
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    children: list["Node"] = field(default_factory=list, repr=False)

    @property
    def empty(self) -> bool:
        return not any(self.weights)

    def outcome(self, parent: "Node | None" = None) -> int:
        """The class that the node would decide as a leaf. With no cases of its own, it goes by its parent's."""
        return majority((parent if parent and self.empty else self).weights)

    def unreached(self) -> list[int]:
        """The labels that no child takes."""
        assert self.input is not None
        return sorted(set(range(len(self.input.labels))).difference(*self.groups))


@dataclass(frozen=True, eq=False)
class Tree:
    root: Node
    target: Column

    def nodes(self) -> Iterator[Node]:
        """Every node, depth first, each before its children."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))
