"""A tree as indented text or as JSON. Neither recurses, since a tree may be thousands of levels deep."""

import json
from collections.abc import Callable, Iterator

from dss.rules.printer import format_name, format_value
from dss.rules.values import Kind, format_ordered, from_number
from dss.trees.tree import Node, Tree


def tree_text(tree: Tree) -> str:
    """A line for each branch. A leaf shows its outcome, then its training weight / the part that it gets wrong."""
    lines: list[str] = []
    pending: list[tuple[str, int, Node, Node | None]] = [("TRUE", -1, tree.root, None)]
    while pending:
        test, depth, node, parent = pending.pop()
        if node.children:
            pending += [(test, depth + 1, child, node) for test, child in reversed(list(branch_tests(node)))]
        else:
            test += f": {leaf_text(tree, node, parent)}"
        if parent or not node.children:
            lines.append("|   " * depth + test)
    return "\n".join(lines) + "\n"


def leaf_text(tree: Tree, node: Node, parent: Node | None) -> str:
    outcome, cases = tree.outcome(node, parent), format_ordered(round(node.weight, 2))
    if not isinstance(outcome, str):
        return f"{outcome:.6g} ({cases})"
    wrong = round(node.weight - node.weights[tree.target.labels.index(outcome)], 2)
    return f"{format_value(outcome)} ({cases}{f'/{format_ordered(wrong)}' if wrong else ''})"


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
            labels, children = _label_branches(node)
            fields["values"] = labels
        pieces.append(json.dumps(fields, ensure_ascii=False)[:-1] + ', "children": [')
        pending.append("]}")
        pending += [piece for child in reversed(children) for piece in (child, ", ")][:-1]
    return "".join(pieces) + "\n"


FORMATS: dict[str, Callable[[Tree], str]] = {".txt": tree_text, ".json": tree_json}


def _label_branches(node: Node) -> tuple[list[list[str]], list[Node]]:
    """The labels of each branch and its node. Each label that no case had gets an empty leaf of its own."""
    assert node.input is not None
    branches = dict(node.label_branches())
    if len(branches) > len(node.children):
        unreached, empty = branches.popitem()
        branches |= {(label,): empty for label in unreached}
    groups = sorted(branches)
    return [[node.input.labels[label] for label in group] for group in groups], [branches[group] for group in groups]


def branch_tests(node: Node) -> Iterator[tuple[str, Node]]:
    """Each branch of a test, as a condition and the node that it leads to."""
    assert node.input is not None
    name = format_name(node.input.name)
    if node.input.kind.ordered:
        cuts = [format_ordered(from_number(node.input.kind, cut)) for cut in node.cuts]
        for low, high, child in zip([None, *cuts], [*cuts, None], node.children, strict=True):
            yield f"{name} > {low}" if high is None else f"{f'{low} < ' if low else ''}{name} <= {high}", child
        return
    for labels, child in zip(*_label_branches(node), strict=True):
        listed = ", ".join(map(format_value, labels))
        yield f"{name} = {listed}" if len(labels) == 1 else f"{name} IN ({listed})", child
