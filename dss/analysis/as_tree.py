"""Any rule set as an equivalent decision tree."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from dss.analysis.cover import can_occur, defaults_of
from dss.analysis.regions import Regions
from dss.drawing.outline import Outline, outline_nodes
from dss.engine.engine import Engine
from dss.engine.splits import Node, find_split
from dss.engine.wording import value_text
from dss.errors import Problem, RuleFileError
from dss.rules.boxes import Box, Budget, Extent, OutOfSteps, common, holds, union, without
from dss.rules.conditions import Between
from dss.rules.model import Spread
from dss.rules.printer import format_condition, format_name

MAX_NODES = 50_000
# Beyond those, so that the tree of a learned file always fits.
NODES_A_RULE = 3
# A step is a look at one box, at a node where the rules overlap.
STEPS = 300_000
STEPS_A_RULE = 50

NO_RULE = "(no rule)"


class _Open(NamedTuple):
    """A node yet to be filled in. `boxes` are those that meet its region, cut down to it, by number."""

    node: Outline
    region: Box
    boxes: dict[int, Box]


class RuleTree(NamedTuple):
    """`tests` hold the dimension and the extent that lead into each node but the root."""

    engine: Engine
    root: Outline
    tests: dict[Outline, tuple[int, Extent]]

    def reached(self, case: Mapping[str, Any]) -> list[int]:
        """The nodes that a valid case gets to, by their places in `by_level`. An unknown takes every branch."""
        point, reached = self.engine.locate(case)[0], [self.root]
        for node in reached:
            for child in node.children:
                dimension, extent = self.tests[child]
                if (place := point[dimension]) is None or holds(extent, place):
                    reached.append(child)
        positions = {node: position for position, node in enumerate(self.root.by_level())}
        return [positions[node] for node in reached]


def as_tree(engine: Engine) -> Outline:
    return rule_tree(engine).root


def rule_tree(engine: Engine) -> RuleTree:
    """A leaf is a rule's outcome, or a gap. Raises RuleFileError if the tree would be too large."""
    rules = len(engine.ruleset.rules)
    limit = MAX_NODES + NODES_A_RULE * rules
    try:
        builder = _Builder(engine, Budget(limit), Budget(STEPS + STEPS_A_RULE * rules))
        return RuleTree(engine, builder.build(), builder.tests)
    except OutOfSteps:
        message = f"these rules make too large a tree (the limit is {limit:,} nodes, and the work for that many)"
        hint = "A tree repeats later rules under each way to miss an earlier one, so try it on fewer rules."
        raise RuleFileError(Problem("tree-too-large", message, hint, engine.ruleset.source)) from None


def tree_nodes(root: Outline) -> list[dict[str, Any]]:
    """For JSON. A leaf names its rule; where none holds, it has no outcome either."""
    nodes = outline_nodes(root)
    for node in nodes:
        rule = node.pop("remark") or None
        if "outcome" in node:
            node |= {"outcome": rule and node["outcome"], "rule": rule}
    return nodes


class _Builder:
    def __init__(self, engine: Engine, nodes: Budget, steps: Budget) -> None:
        self._layout = engine.layout
        self._space = engine.layout.space
        self._regions = Regions(self._space, engine.ruleset)
        self._defaults = defaults_of(self._space)
        self._inputs = [*self._space.dimensions, *self._space.missing]
        self._nodes, self._steps = nodes, steps
        self._leaves: dict[int, list[Outline]] = {}
        self.tests: dict[Outline, tuple[int, Extent]] = {}

    def build(self) -> Outline:
        root, whole = Outline(NO_RULE), self._space.whole
        boxes = {i: {d: common(each, whole[d]) for d, each in box.items()} for i, box in enumerate(self._layout.boxes)}
        pending = [_Open(root, {}, {i: box for i, box in boxes.items() if all(box.values())})]
        while pending:
            pending += self._fill(*pending.pop())
        self._weigh(root)
        return root

    def _fill(self, node: Outline, region: Box, boxes: dict[int, Box]) -> Iterator[_Open]:
        whole, rule_of = self._space.whole, self._layout.rule_of
        cutting, covering = {}, None
        for i, box in boxes.items():
            if all(extent == (region.get(d) or whole[d]) for d, extent in box.items()):
                covering = i
                break
            if not self._defaults or can_occur(region | box, self._defaults):
                cutting[i] = box
        if not cutting or (covering is not None and rule_of[next(iter(cutting))] == rule_of[covering]):
            if covering is not None:
                self._make_leaf(node, rule_of[covering])
            return
        dimension, extents = self._split(region, cutting)
        rest = without(region.get(dimension) or whole[dimension], union(extents))
        node.title = self._inputs[dimension]
        for extent, members in [*extents.items(), *([(rest, None)] if rest else [])]:
            below = region | {dimension: extent}
            if can_occur(below, self._defaults):
                self._nodes.spend(1)
                kept = {i: part for i in members or cutting if (part := _cut(boxes[i], dimension, extent)) is not None}
                node.children.append(self._branch(dimension, extent, region))
                self.tests[node.children[-1]] = dimension, extent
                yield _Open(node.children[-1], below, kept if covering is None else kept | {covering: {}})

    def _split(self, region: Box, boxes: dict[int, Box]) -> tuple[int, dict[Extent, list[int] | None]]:
        """A dimension, and extents on it with the boxes in each, where that is known.

        Rules that form a tree part as its test parts them. Otherwise the first rule has its next test made.
        """
        whole = self._space.whole
        split = find_split(Node(list(boxes), dict(region), set(), {}, ()), boxes, whole, []) if len(boxes) > 1 else None
        if split is not None:
            return split[0], {union({boxes[i][split[0]] for i in members}): members for members in split[1]}
        self._steps.spend(len(boxes))
        first = next(iter(boxes.values()))
        dimension = next(d for d, extent in first.items() if extent != (region.get(d) or whole[d]))
        return dimension, {first[dimension]: None}

    def _branch(self, dimension: int, extent: Extent, region: Box) -> Outline:
        test, name = self._regions.test(dimension, extent, region.get(dimension)), format_name(self._inputs[dimension])
        condition = format_condition(test)
        short = (
            condition.replace(f" {name} ", " … ") if isinstance(test, Between) else condition.removeprefix(f"{name} ")
        )
        return Outline(NO_RULE, condition, short)

    def _make_leaf(self, node: Outline, rule: int) -> None:
        node.title, node.remark = value_text(self._layout.outcomes[rule]), self._layout.names[rule]
        self._leaves.setdefault(rule, []).append(node)

    def _weigh(self, root: Outline) -> None:
        """A rule's evidence does not say how its cases divide, so a rule with several leaves gives them none."""
        for rule, (leaf, *others) in self._leaves.items():
            evidence = self._layout.evidence[rule]
            if evidence and not others and not isinstance(evidence, Spread):
                leaf.weights = evidence
        for node in reversed(root.by_level()):
            if node.children:
                weights: Counter[str] = Counter()
                for child in node.children:
                    weights.update(child.weights)
                node.weights = weights


def _cut(box: Box, dimension: int, extent: Extent) -> Box | None:
    if dimension not in box:
        return box
    part = common(box[dimension], extent)
    return box if part == box[dimension] else box | {dimension: part} if part else None
