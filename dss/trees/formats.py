"""A grown tree as an outline, a drawing or JSON. Nothing recurses, since it may be thousands of levels deep."""

import json
from collections.abc import Callable, Iterator

from dss.drawing.formats import DRAWINGS
from dss.drawing.outline import Outline
from dss.rules.printer import format_name, format_value
from dss.rules.values import Kind, format_ordered, from_number
from dss.trees.tree import Node, Tree


def tree_outline(tree: Tree) -> Outline:
    """A node's remark is its training weight and, at a leaf, the part that it gets wrong."""
    root = Outline("")
    pending: list[tuple[Outline, Node, Node | None]] = [(root, tree.root, None)]
    while pending:
        outline, node, parent = pending.pop()
        outline.weights = weights = dict(zip(tree.target.labels, node.weights, strict=False))
        outline.remark = f"{_count(node.weight)} case{'' if round(node.weight, 2) == 1 else 's'}"
        if node.input:
            outline.title = node.input.name
            for condition, branch, child in branch_tests(node):
                outline.children.append(Outline("", condition, branch))
                pending.append((outline.children[-1], child, node))
        elif isinstance(outcome := tree.decision(node, parent), str):
            outline.title = outcome
            if wrong := round(node.weight - weights[outcome], 2):
                outline.remark += f", {_count(wrong)} wrong"
        else:
            outline.title = format_ordered(outcome)
    return root


def _count(weight: float) -> str:
    return f"{weight:,.2f}".rstrip("0").removesuffix(".")


def tree_json(tree: Tree) -> str:
    pieces: list[str] = []
    pending: list[Node | str] = [tree.root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        fields: dict[str, object] = {"weights": [round(weight, 6) for weight in node.weights]}
        if node.mean is not None:
            fields["mean"] = node.mean
        if node.input is None:
            pieces.append(json.dumps(fields))
            continue
        fields["attribute"], kind, children = node.input.name, node.input.kind, node.children
        if kind.ordered:
            cuts = [cut if kind is Kind.NUMBER else format_ordered(from_number(kind, cut)) for cut in node.cuts]
            fields |= {"threshold": cuts[0]} if len(cuts) == 1 else {"thresholds": cuts}
        else:
            labels, children = named_branches(node)
            fields["values"] = labels
        pieces.append(json.dumps(fields, ensure_ascii=False)[:-1] + ', "children": [')
        pending.append("]}")
        pending += [piece for child in reversed(children) for piece in (child, ", ")][:-1]
    return "".join(pieces) + "\n"


def _drawn(draw: Callable[[Outline], str]) -> Callable[[Tree], str]:
    return lambda tree: draw(tree_outline(tree))


FORMATS = {suffix: _drawn(draw) for suffix, draw in DRAWINGS.items()} | {".json": tree_json}


def named_branches(node: Node) -> tuple[list[list[str]], list[Node]]:
    """The labels of each branch and its node. Each label that no case had gets an empty leaf of its own."""
    assert node.input is not None
    branches = dict(node.label_branches())
    if len(branches) > len(node.children):
        unreached, empty = branches.popitem()
        branches |= {(label,): empty for label in unreached}
    groups = sorted(branches)
    return [[node.input.labels[label] for label in group] for group in groups], [branches[group] for group in groups]


def branch_tests(node: Node) -> Iterator[tuple[str, str, Node]]:
    """Each branch of a test: its condition, the same in short, and the node that it leads to."""
    assert node.input is not None
    name = format_name(node.input.name)
    if not node.input.kind.ordered:
        for labels, child in zip(*named_branches(node), strict=True):
            listed = ", ".join(map(format_value, labels))
            yield f"{name} = {listed}" if len(labels) == 1 else f"{name} IN ({listed})", ", ".join(labels), child
        return
    cuts = [format_ordered(from_number(node.input.kind, cut)) for cut in node.cuts]
    for low, high, child in zip([None, *cuts], [*cuts, None], node.children, strict=True):
        if low and high:
            yield f"{low} < {name} <= {high}", f"> {low}, ≤ {high}", child
        elif high:
            yield f"{name} <= {high}", f"≤ {high}", child
        else:
            yield (f"{name} > {low}", f"> {low}", child) if low else ("TRUE", "any", child)
