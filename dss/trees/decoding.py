"""From the kernels' arrays back to nodes that name inputs, labels and values."""

from collections.abc import Sequence
from dataclasses import dataclass

from dss.collector import without_collections
from dss.data.dataset import Dataset
from dss.trees.encoding import Encoded
from dss.trees.nodes import BRANCH, Nodes
from dss.trees.steps import Step
from dss.trees.tree import Node


@dataclass(frozen=True)
class Decoder:
    data: Dataset
    encoded: Encoded
    lowering: bool

    @without_collections()
    def root(self, nodes: Nodes, steps: Sequence[Step]) -> Node:
        (root,) = self.leaves(nodes, 0, 1)
        pending = [(0, root)]
        while pending:
            place, node = pending.pop()
            first, step = self.expand(nodes, place, node)
            node.step = steps[step - 1] if step else None
            pending += enumerate(node.children, first)
        return root

    def leaves(self, nodes: Nodes, first: int, count: int) -> list[Node]:
        rows = nodes.weights[first : first + count].tolist()
        if self.data.target.kind.ordered:
            return [Node([weight], mean=mean, squares=squares) for weight, mean, squares in rows]
        return [Node(weights) for weights in rows]

    def expand(self, nodes: Nodes, place: int, node: Node) -> tuple[int, int]:
        """Gives `node` its test, and its children as leaves. Returns the first child's place, and the node's step."""
        index, cut, route, first, count, step, _ = nodes.links[place].tolist()
        if not count:
            return first, step
        node.input, node.children = self.data.inputs[index], self.leaves(nodes, first, count)
        if cut >= 0:
            node.cuts = (self._threshold(float(nodes.thresholds[place]), index, cut),)[: count - 1]
            return first, step
        branches = nodes.links[first : first + count, BRANCH].tolist()
        if node.input.kind.ordered:
            # A value that no case here had joins the next range up.
            node.cuts = tuple(self.encoded.distinct(index)[branches[:-1]].tolist())
        elif route:
            size, others, *pairs = nodes.routes[route : route + 2 + 2 * nodes.routes[route]].tolist()
            groups: dict[int, list[int]] = {branch: [] for branch in branches}
            for pair in range(size):
                groups.get(pairs[2 * pair + 1], []).append(pairs[2 * pair])
            node.groups = tuple(tuple(sorted(group)) for group in groups.values())
            node.others = branches.index(others) if others in branches else None
        else:
            node.groups = tuple((branch,) for branch in branches)
        return first, step

    def _threshold(self, midpoint: float, index: int, cut: int) -> float:
        """C4.5 lowers the midpoint to the largest value in the whole table that is not above it."""
        if not self.lowering:
            return midpoint
        largest = self.encoded.inputs.values[self.encoded.inputs.offsets[index] + cut]
        if self.data.unlabelled:
            others = self.data.unlabelled[index].values
            largest = others.max(initial=largest, where=others <= midpoint)
        return float(largest)
