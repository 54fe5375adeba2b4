"""Finds the parts of a rule's condition that add nothing to the rest of it."""

from collections.abc import Iterator, Sequence

from dss.analysis.cover import can_occur, defaults_of
from dss.rules.boxes import Box, Budget, intersect, subtract, uncovered, without
from dss.rules.boxes_space import MISSING, Space
from dss.rules.conditions import ALWAYS, And, Atom, Condition, Not, Or


class IdleParts:
    """A test that only a new label can fail is not idle, since it keeps a misspelt label from buying a decision."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.wide = space.whole | {d: (0.0, axis.other + 1) for d, axis in enumerate(space.axes) if axis.input.open}
        self._defaults = defaults_of(space)
        # An input that is missing has its default, and no other value.
        self._impossible = [
            box
            for flag, (d, place) in self._defaults.items()
            for box in subtract({flag: (MISSING, MISSING + 1)}, {d: (place, space.axes[d].above(place))})
        ]

    def holds_for_new_labels(self, boxes: Sequence[Box]) -> bool:
        parts = (intersect({d: self.wide[d] for d in box}, box) for box in boxes)
        return any(part is not None and can_occur(part, self._defaults) for part in parts)

    def plainly_none(self, condition: Condition, boxes: Sequence[Box]) -> bool:
        """True of the usual rule: tests of different inputs, joined by AND, each of which can fail."""
        operands = condition.operands if isinstance(condition, And) else (condition,)
        if len(boxes) != 1 or len(boxes[0]) != len(operands) or self._defaults.keys() & boxes[0].keys():
            return False
        wide = self.wide
        return all(isinstance(operand, Atom) for operand in operands) and all(
            extent[0] > wide[d][0] or extent[-1] < wide[d][-1] or without(wide[d], extent)
            for d, extent in boxes[0].items()
        )

    def find(self, condition: Condition, budget: Budget) -> Iterator[Condition]:
        """Parts that can all go together. The rule must be able to hold. Raises OutOfSteps."""
        idle: list[Condition] = []
        if condition != ALWAYS:
            root = condition if isinstance(condition, And) else And((condition,))
            self._prune(root, False, [], self._impossible, idle, budget)
        return reversed(idle)

    def _prune(
        self,
        node: Condition,
        negated: bool,
        needed: list[Condition],
        excluded: list[Box],
        idle: list[Condition],
        budget: Budget,
    ) -> Condition:
        """`node` without its idle parts. It has a say only where all of `needed` hold, and outside `excluded`."""
        if isinstance(node, Not):
            return Not(self._prune(node.operand, not negated, needed, excluded, idle, budget))
        if not isinstance(node, And | Or):
            return node
        conjunction = isinstance(node, And) != negated
        kept = list(node.operands)
        boxes = [self._boxes([Not(operand) if negated else operand], budget) for operand in kept]
        for i in reversed(range(len(kept))):
            signed = [Not(operand) if negated else operand for operand in kept]
            if conjunction:
                needs, excludes = needed + signed[:i] + signed[i + 1 :], excluded
                regions, rivals = self._boxes(needs, budget), excludes + boxes[i]
            else:
                needs, excludes = needed, excluded + [box for each in boxes[:i] + boxes[i + 1 :] for box in each]
                regions, rivals = self._boxes([*needs, signed[i]], budget), excludes
            wide = {d: self.wide[d] for box in regions + rivals for d in box}
            parts = (part for region in regions if (part := intersect(wide, region)) is not None)
            if all(uncovered(part, rivals, budget) is None for part in parts):
                idle.append(kept.pop(i))
                del boxes[i]
            elif not isinstance(kept[i], Atom):
                kept[i] = self._prune(kept[i], negated, needs, excludes, idle, budget)
                boxes[i] = self._boxes([Not(kept[i]) if negated else kept[i]], budget)
        return type(node)(tuple(kept))

    def _boxes(self, conditions: list[Condition], budget: Budget) -> list[Box]:
        budget.spend(5 * len(conditions))
        boxes = self._space.boxes(And(tuple(conditions)))
        budget.spend(5 * sum(map(len, boxes)))
        return boxes
