"""The conditions of a rule that hold for a case."""

from dataclasses import dataclass
from typing import NamedTuple

from dss.engine.index import Point
from dss.engine.wording import SLOT, phrase
from dss.rules.boxes import Extent, holds
from dss.rules.boxes_space import Space
from dss.rules.conditions import And, Atom, Condition, Not, Or
from dss.rules.printer import format_condition


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """One test of one input. Rules that have the same test share one Step."""

    input: str
    dimension: int
    extent: Extent
    condition: str
    phrase: str
    shows_value: bool


class _Junction(NamedTuple):
    either: bool
    operands: list[Step | _Junction]


class Trail:
    """A rule's condition, with each NOT moved onto a test. `steps` is None if an OR makes them depend on the case."""

    __slots__ = ("_root", "steps")

    def __init__(self, root: Step | _Junction) -> None:
        self._root = root
        operands = [root] if isinstance(root, Step) or root.either else root.operands
        steps = [operand for operand in operands if isinstance(operand, Step)]
        self.steps = tuple(dict.fromkeys(steps)) if len(steps) == len(operands) else None

    def held(self, point: Point) -> tuple[Step, ...]:
        """The steps that are known to hold, for a rule that is possible."""
        if self.steps is not None:
            return tuple([step for step in self.steps if point[step.dimension] is not None])
        return tuple(dict.fromkeys(_held(self._root, point)[1]))

    def failed(self, point: Point) -> list[Step]:
        """The first step that is known to fail, or one for each side of an OR. Empty if the rule may hold."""
        return _failed(self._root, point)


def _failed(node: Step | _Junction, point: Point) -> list[Step]:
    if isinstance(node, Step):
        place = point[node.dimension]
        return [] if place is None or holds(node.extent, place) else [node]
    steps: list[Step] = []
    for operand in node.operands:
        failed = _failed(operand, point)
        if bool(failed) != node.either:
            return failed
        steps += failed
    return list(dict.fromkeys(steps))


def _held(node: Step | _Junction, point: Point) -> tuple[bool | None, list[Step]]:
    """Whether the node holds, or None if that is not known, and the steps that speak for it."""
    if isinstance(node, Step):
        place = point[node.dimension]
        truth = None if place is None else holds(node.extent, place)
        return truth, [node] if truth else []
    results = [_held(operand, point) for operand in node.operands]
    truths = {truth for truth, _ in results}
    truth = node.either if node.either in truths else None if None in truths else not node.either
    if truth is False:
        return False, []
    return truth, [step for each, steps in results if not node.either or each is truth for step in steps]


class Trails:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._steps: dict[tuple[Atom, bool], Step] = {}

    def of(self, condition: Condition) -> Trail:
        return Trail(self._node(condition, False))

    def _node(self, condition: Condition, negated: bool) -> Step | _Junction:
        if isinstance(condition, Not):
            return self._node(condition.operand, not negated)
        if not isinstance(condition, And | Or):
            return self._steps.get((condition, negated)) or self._step(condition, negated)
        junction = _Junction(isinstance(condition, Or) != negated, [])
        for operand in condition.operands:
            node = self._node(operand, negated)
            same = isinstance(node, _Junction) and node.either == junction.either
            junction.operands.extend(node.operands if same and isinstance(node, _Junction) else [node])
        return junction

    def _step(self, atom: Atom, negated: bool) -> Step:
        words = phrase(atom, negated)
        text = format_condition(Not(atom) if negated else atom)
        step = Step(atom.input, *self._space.locate(atom, negated), text, words, SLOT in words.replace("%%", ""))
        return self._steps.setdefault((atom, negated), step)
