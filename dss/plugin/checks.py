"""Checks what another package hands over, since the core trusts its own types and a fault would surface far away."""

import math
import operator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from numpy.typing import NDArray

from dss.api import parse
from dss.data.dataset import Column, Dataset
from dss.errors import RuleFileError
from dss.plugin.declarations import rule_set
from dss.rules.conditions import tested_inputs
from dss.rules.model import Rule, RuleSet
from dss.rules.printer import format_ruleset
from dss.rules.values import from_number
from dss.trees.tree import Node, Tree


def read_only(data: Dataset) -> Dataset:
    """dss goes on to count and test the rules on these arrays, so a change to them must fail."""

    def locked(values: NDArray[Any]) -> NDArray[Any]:
        view = values.view()
        view.flags.writeable = False
        return view

    target, *inputs = (replace(column, values=locked(column.values)) for column in (data.target, *data.inputs))
    return replace(data, inputs=tuple(inputs), target=target, weights=locked(data.weights))


def checked_model(model: object, data: Dataset, trees: bool) -> Tree | RuleSet:
    """Raises TypeError or ValueError. NumPy's numbers become Python's, and names are spelt as in the table."""
    if isinstance(model, Tree):
        _check_tree(model, data)
        return model
    if not isinstance(model, RuleSet):
        raise TypeError(f"it returned {type(model).__name__}, and not a Tree or a RuleSet")
    if trees:
        raise TypeError("it returned a RuleSet, so its Algorithm needs trees=False")
    return _checked_rules(model, data)


def _checked_rules(model: RuleSet, data: Dataset) -> RuleSet:
    """The parser is the judge, with the sets of labels closed so that it refuses a label which the table lacks."""
    if not model.rules:
        raise ValueError("it returned no rules")
    names = {column.name for column in data.inputs}
    for number, rule in enumerate(model.rules, 1):
        if not isinstance(rule, Rule):
            raise TypeError(f"its rule {number} is {type(rule).__name__}, and not a Rule")
        try:
            unknown = [name for name in tested_inputs(rule.condition) if name not in names]
        except AttributeError:
            raise TypeError(f"its rule {number} has {rule.condition!r} for a condition") from None
        if unknown:
            raise ValueError(f"its rule {number} tests {unknown[0]!r}, which is not among the inputs")
    declared = rule_set(data, [replace(rule, evidence=None, tag=None) for rule in model.rules])
    closed = replace(declared, inputs=tuple(replace(each, open=False) for each in declared.inputs))
    try:
        return replace(declared, rules=parse(format_ruleset(closed)).ruleset.rules)
    except RuleFileError as error:
        first = error.problems[0]
        raise ValueError(first.message + (f", in `{first.excerpt.strip()}`" if first.excerpt else "")) from None


def _check_tree(tree: Tree, data: Dataset) -> None:
    if not _alike(tree.target, data.target):
        raise ValueError("its tree's target is not the dataset's")
    columns, seen = {column.name: column for column in data.inputs}, set()
    for node in tree.nodes():
        if not isinstance(node, Node):
            raise TypeError(f"its tree holds {type(node).__name__} in place of a Node")
        if node in seen:
            raise ValueError("its tree holds one Node in two places")
        seen.add(node)
        node.weights, node.children = list(map(float, node.weights)), list(node.children)
        if tree.root.weights:
            _check_weights(node, data.target)
        if node.input is None and not (node.children or len(node.cuts) or len(node.groups)):
            continue
        if node.input is None or not node.children:
            raise ValueError("a test needs an input and children, and a leaf has neither; make_leaf() clears both")
        if not isinstance(node.input, Column) or not _alike(node.input, columns.get(node.input.name)):
            name = getattr(node.input, "name", node.input)
            raise ValueError(f"its tree tests {name!r}, which is not a Column of the dataset's inputs")
        (_check_cuts if node.input.kind.ordered else _check_groups)(node, node.input)


def _alike(one: object, other: Column | None) -> bool:
    if not (isinstance(one, Column) and other):
        return False
    return one is other or (one.name, one.kind, one.labels) == (other.name, other.kind, other.labels)


def _check_weights(node: Node, target: Column) -> None:
    numeric = target.kind.ordered
    fits = len(node.weights) == (1 if numeric else len(target.labels)) and (node.mean is not None) == numeric
    figures = (*node.weights, node.squares, abs(node.mean or 0))
    if not (fits and all(0 <= figure < math.inf for figure in figures)):
        wanted = "one weight and a mean" if numeric else "a weight for each class, and no mean"
        raise ValueError(f"a node has the weights {node.weights}; give each {wanted}, or leave the root's empty")


def _check_cuts(node: Node, column: Column) -> None:
    node.cuts = tuple(map(float, node.cuts))
    rising = all(low < high for low, high in pairwise((-math.inf, *node.cuts, math.inf)))
    if len(node.groups) or not rising or len(node.children) != len(node.cuts) + 1:
        raise ValueError(
            f"a test on {column.name!r} needs finite, rising cuts, one child more than cuts, and no groups"
        )
    for cut in node.cuts:
        # A date past the calendar's end fails here, where the plugin gets the blame.
        from_number(column.kind, cut)


def _check_groups(node: Node, column: Column) -> None:
    wanted = f"a test on {column.name!r} needs a group of label indices for each child, none in two groups, and no cuts"
    try:
        node.groups = tuple(tuple(map(operator.index, group)) for group in node.groups)
    except TypeError:
        raise TypeError(wanted) from None
    listed = [label for group in node.groups for label in group]
    apart = len(listed) == len({label for label in listed if 0 <= label < len(column.labels)})
    if len(node.cuts) or not (apart and all(node.groups)) or len(node.groups) != len(node.children):
        raise ValueError(wanted)
    if node.others not in (None, *range(len(node.children))):
        raise ValueError(f"in a test on {column.name!r}, `others` is not the index of a child")
