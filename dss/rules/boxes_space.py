"""The space of a rule set's cases: an axis for each input, on which a condition is a union of boxes."""

import math
import sys
from collections.abc import Iterable
from datetime import UTC, date, datetime
from math import inf
from typing import cast

from dss.errors import Problem, RuleFileError
from dss.rules.boxes import Box, Budget, Extent, OutOfSteps, complement, intersect, run, union
from dss.rules.conditions import And, Atom, Between, Compare, Condition, Member, Missing, Not, Or, atoms
from dss.rules.model import Input, RuleSet
from dss.rules.values import Kind, Value, to_number
from dss.text import fold

MAX_BOXES_IN_A_RULE = 10_000
MAX_EXTRA_BOXES_IN_A_FILE = 200_000

# The places on the dimension that says whether an input was sent.
PRESENT, MISSING = 0.0, 1.0

_ENDS = {
    Kind.DATE: (to_number(date.min), to_number(date.max)),
    Kind.DATETIME: (to_number(datetime.min.replace(tzinfo=UTC)), to_number(datetime.max.replace(tzinfo=UTC))),
}


class Axis:
    """An input's values as places on a line.

    A label's place is its position. A text's is its position among the `words` that rules mention, case-folded.
    `other` is the place of every other word. It lies in the `domain` of a text, and outside that of a set.
    """

    def __init__(self, declared: Input, texts: tuple[str, ...] = ()) -> None:
        self.input = declared
        self.words = texts if declared.kind is Kind.TEXT else declared.labels
        self.places = {word: float(i) for i, word in enumerate(self.words)}
        self.other = float(len(self.words))
        self.domain: Extent
        if declared.kind.ordered:
            low, high = _ENDS.get(declared.kind, (-sys.float_info.max, sys.float_info.max))
            low = low if declared.low is None else declared.low
            high = high if declared.high is None else declared.high
            self.domain = run(self.at_least(low), self.above(high))
        else:
            self.domain = run(0.0, self.other + (declared.kind is Kind.TEXT))

    def place(self, value: Value) -> float:
        if isinstance(value, str):
            return self.places.get(fold(value) if self.input.kind is Kind.TEXT else value, self.other)
        return float(to_number(value))

    def at_least(self, place: float) -> float:
        """The first place from this one on that a value can have."""
        return place if self.input.kind is Kind.NUMBER else float(math.ceil(place))

    def above(self, place: float) -> float:
        """The next place that a value can have. Neighbouring floats have no gap, just as neighbouring days."""
        following = math.nextafter(place, inf)
        return following if following == inf else self.at_least(following)

    def extent(self, atom: Compare | Between | Member) -> Extent:
        if isinstance(atom, Between):
            start = (self.at_least if atom.low_closed else self.above)(self.place(atom.low))
            return run(start, (self.above if atom.high_closed else self.at_least)(self.place(atom.high)))
        if isinstance(atom, Member):
            listed = union(run(self.at_least(at), self.above(at)) for at in map(self.place, atom.values))
            return complement(listed) if atom.negated else listed
        place = self.place(atom.value)
        start, stop = self.at_least(place), self.above(place)
        if atom.operator == "!=":
            return complement(run(start, stop))
        ends = {"=": (start, stop), "<": (-inf, start), "<=": (-inf, stop), ">": (stop, inf), ">=": (start, inf)}
        return run(*ends[atom.operator])


class Space:
    """Dimension `i` is the value of input `i`. After those comes one for each input that IS MISSING tests.

    Boxes are not cut down to the declared ranges and labels: intersect them with `whole` for that.
    """

    def __init__(self, ruleset: RuleSet) -> None:
        texts: dict[str, dict[str, None]] = {each.name: {} for each in ruleset.inputs if each.kind is Kind.TEXT}
        self.dimensions = {each.name: i for i, each in enumerate(ruleset.inputs)}
        self.missing: dict[str, int] = {}
        for atom in (atom for rule in ruleset.rules for atom in atoms(rule.condition)):
            if isinstance(atom, Missing):
                self.missing.setdefault(atom.input, len(self.dimensions) + len(self.missing))
            elif atom.input in texts and not isinstance(atom, Between):
                values = atom.values if isinstance(atom, Member) else (atom.value,)
                texts[atom.input].update((fold(cast(str, value)), None) for value in values)
        self.axes = [Axis(each, tuple(texts.get(each.name, ()))) for each in ruleset.inputs]
        self.whole: Box = {i: axis.domain for i, axis in enumerate(self.axes)}
        self.whole.update(dict.fromkeys(self.missing.values(), (PRESENT, MISSING + 1)))
        # The rules of a tree repeat their ancestors' tests, and so share one extent for each.
        self._located: dict[Atom, tuple[int, Extent]] = {}

    def locate(self, atom: Atom, negated: bool = False) -> tuple[int, Extent]:
        """The dimension that `atom` tests, and where on it the atom holds."""
        located = self._located.get(atom)
        if located is None:
            if isinstance(atom, Missing):
                located = self.missing[atom.input], (-inf, MISSING) if atom.negated else (MISSING, inf)
            else:
                dimension = self.dimensions[atom.input]
                located = dimension, self.axes[dimension].extent(atom)
            self._located[atom] = located
        return (located[0], complement(located[1])) if negated else located

    def boxes(self, condition: Condition, negated: bool = False) -> list[Box]:
        """Boxes, which may overlap, of the cases for which `condition` holds. Raises OutOfSteps past the limit.

        The box of a plain conjunction has its dimensions in the order in which they are written.
        """
        if isinstance(condition, Not):
            return self.boxes(condition.operand, not negated)
        if isinstance(condition, And | Or):
            operands = (self.boxes(operand, negated) for operand in condition.operands)
            return (_all_of if isinstance(condition, And) != negated else _any_of)(operands)
        dimension, extent = self.locate(condition, negated)
        return [{dimension: extent}] if extent else []

    def rule_boxes(self, ruleset: RuleSet) -> list[list[Box]]:
        """The boxes of each rule. Raises RuleFileError at the rule that takes them past a limit."""
        found = []
        extra = Budget(MAX_EXTRA_BOXES_IN_A_FILE)
        for rule, name in zip(ruleset.rules, ruleset.rule_names(), strict=True):
            try:
                found.append(self.boxes(rule.condition))
                extra.spend(max(len(found[-1]) - 1, 0))
            except OutOfSteps:
                limit = f"{MAX_EXTRA_BOXES_IN_A_FILE:,} in a file" if extra.steps < 0 else f"{MAX_BOXES_IN_A_RULE:,}"
                message = (
                    f"rule {name} has too many alternatives once its ORs are multiplied out (the limit is {limit})"
                )
                hint = "Put the cases that it excludes in rules of their own above it, or join values with IN."
                raise RuleFileError(Problem("too-many-boxes", message, hint, ruleset.source, rule.line)) from None
        return found


def _any_of(operands: Iterable[list[Box]]) -> list[Box]:
    boxes: list[Box] = []
    slabs: dict[int, list[Extent]] = {}
    for operand in operands:
        for box in operand:
            if len(box) == 1:
                ((dimension, extent),) = box.items()
                slabs.setdefault(dimension, []).append(extent)
            else:
                boxes.append(box)
        if len(boxes) + len(slabs) > MAX_BOXES_IN_A_RULE:
            raise OutOfSteps
    return [{dimension: union(extents)} for dimension, extents in slabs.items()] + boxes


def _all_of(operands: Iterable[list[Box]]) -> list[Box]:
    extents: dict[int, list[Extent]] = {}
    choices = []
    budget = Budget(50 * MAX_BOXES_IN_A_RULE)
    for operand in operands:
        if len(operand) == 1:
            for dimension, extent in operand[0].items():
                extents.setdefault(dimension, []).append(extent)
        else:
            budget.spend(len(operand))
            choices.append(operand)
    base = {
        dimension: each[0] if len(each) == 1 else complement(union(map(complement, each)))
        for dimension, each in extents.items()
    }
    boxes = [base] if all(base.values()) else []
    for choice in sorted(choices, key=len):
        budget.spend(len(boxes) * len(choice))
        product: dict[frozenset[tuple[int, Extent]], Box] = {}
        for box in boxes:
            met = [both for option in choice if (both := intersect(box, option)) is not None]
            # A box that already lies within one option gains nothing from the others.
            product.update((frozenset(both.items()), both) for both in ([box] if box in met else met))
            if len(product) > MAX_BOXES_IN_A_RULE:
                raise OutOfSteps
        boxes = list(product.values())
    return boxes
