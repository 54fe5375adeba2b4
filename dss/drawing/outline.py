"""A tree in words, whether it was grown or worked out from rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False, slots=True)
class Outline:
    """A node. `title` is the input that it tests or, at a leaf, its outcome.

    `condition` leads to it from its parent, in the rule language, and `branch` is the same without the input's name.
    `remark` is a short second line, such as a count or a rule's name, and `weights` are the cases by class.
    """

    title: str
    condition: str = "TRUE"
    branch: str = ""
    remark: str = ""
    weights: Mapping[str, float] = field(default_factory=dict)
    children: list[Outline] = field(default_factory=list, repr=False)

    def by_level(self) -> list[Outline]:
        """This node and all below it, each before its children."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    def _repr_svg_(self) -> str:
        from dss.drawing.svg import outline_svg

        return outline_svg(self)


def outline_nodes(root: Outline) -> list[dict[str, Any]]:
    """For JSON, and flat since a tree may be thousands of levels deep. The root is first; children are positions."""
    positions = {node: position for position, node in enumerate(root.by_level())}
    return [
        {"condition": node.condition, "branch": node.branch, "remark": node.remark}
        | {"weights": {label: weight for label, weight in node.weights.items() if weight}}
        | (
            {"input": node.title, "children": [positions[child] for child in node.children]}
            if node.children
            else {"outcome": node.title}
        )
        for node in positions
    ]


def outline_text(root: Outline) -> str:
    """A line for each branch, ending at a leaf in its outcome."""
    lines: list[str] = []
    pending = [(node, 0) for node in reversed(root.children or [root])]
    while pending:
        node, depth = pending.pop()
        ending = "" if node.children else f": {node.title}" + (f" ({node.remark})" if node.remark else "")
        lines.append("|   " * depth + node.condition + ending)
        pending += [(child, depth + 1) for child in reversed(node.children)]
    return "\n".join(lines) + "\n"
