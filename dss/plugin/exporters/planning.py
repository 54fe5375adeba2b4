"""Rules as a list of steps, for a language that knows nothing of unknowns, defaults or new labels.

The first step that holds answers. A rule's step holds only if the rule does whatever the unknowns are. A guard answers
null where a rule might hold, and is put off until a later rule could give such a case another outcome.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from dss.api import Rules
from dss.rules.boxes import Box, holds, intersect
from dss.rules.conditions import (
    ALWAYS,
    OPPOSITE,
    And,
    Atom,
    Between,
    Compare,
    Condition,
    Member,
    Missing,
    Not,
    Or,
    atoms,
    tested_inputs,
)
from dss.rules.model import Outcome, Rule
from dss.rules.values import Kind, Value

# What a label or a text is when it is missing.
BLANK = ""
NEVER = Or(())

# Past this many comparisons of boxes for one rule, the guards are written without asking. That is always safe.
_MOST_PAIRS = 100


class Step(NamedTuple):
    """`condition` has no `Not`. A test of a missing number or date is false, and words are tested only by `Member`."""

    condition: Condition
    outcome: Outcome | None
    rule: Rule
    note: str


def steps(rules: Rules) -> list[Step]:
    """For a valid case they give the engine's decision or, only if it has unknowns, None."""
    found = []
    for step in _Planner(rules).plan():
        if step.condition != NEVER:
            found.append(step)
        if step.condition == ALWAYS:
            break
    return found


class _Planner:
    def __init__(self, rules: Rules) -> None:
        self._layout = layout = rules.engine.layout
        self._inputs = {declared.name: declared for declared in rules.ruleset.inputs}
        self._defaults = {layout.inputs[d]: each.place for d, each in rules.engine.reader.defaults.items()}
        self._marks = sorted(
            mark for mark in rules.engine.reader.gaps if isinstance(mark, float) and math.isfinite(mark)
        )
        self._boxes: list[list[Box]] = [[] for _ in layout.rules]
        for box, rule in zip(layout.boxes, layout.rule_of, strict=True):
            self._boxes[rule].append(box)
        # These shrink as guards take cases away.
        self._may_lack = self._inputs.keys() - self._defaults
        self._may_be_new = {name for name, declared in self._inputs.items() if declared.open}

    def plan(self) -> Iterator[Step]:
        layout = self._layout
        leaves = {layout.rule_of[box] for box in layout.splits.leaves}
        # The rules that still lack a guard. No two leaves of the tree overlap.
        open_leaves: list[int] = []
        open_others: list[int] = []
        for position, rule in enumerate(layout.rules):
            for earlier in [open_others] if position in leaves else [open_others, open_leaves]:
                yield from self._guards(earlier, position)
            yield from self._new_label_guards(position, set(tested_inputs(rule.condition)) - _needed(rule.condition))
            condition = self._lower(rule.condition, False, False)
            name = layout.names[position]
            yield Step(condition, rule.outcome, rule, f"{name}: {rule.because}" if rule.because else name)
            (open_leaves if position in leaves else open_others).append(position)

    def _guards(self, earlier: list[int], position: int) -> Iterator[Step]:
        """Takes from `earlier` the rules that must be guarded above this one."""
        boxes, outcomes, kept = self._boxes, self._layout.outcomes, []
        crowded = len(boxes[position]) * sum(len(boxes[other]) for other in earlier) > _MOST_PAIRS
        for other in earlier:
            if not crowded and all(intersect(a, b) is None for a in boxes[other] for b in boxes[position]):
                kept.append(other)
            elif not crowded and outcomes[other] == outcomes[position]:
                kept.append(other)
                yield from self._new_label_guards(other, set(tested_inputs(self._layout.rules[other].condition)))
            else:
                yield self._guard(other)
        earlier[:] = kept

    def _guard(self, position: int) -> Step:
        rule, note = self._layout.rules[position], f"{self._layout.names[position]} might hold"
        names = tested_inputs(rule.condition)
        if all(name not in self._may_lack and name not in self._may_be_new for name in names):
            return Step(NEVER, None, rule, note)
        if len(names) > 1 or any(isinstance(atom, Missing) for atom in atoms(rule.condition)):
            return Step(self._lower(rule.condition, False, True), None, rule, note)
        (name,) = names
        declared, lacks = self._inputs[name], name in self._may_lack
        unknown = self._missing(name, False) if declared.kind.ordered else self._words(name, (), False, lacks, True)
        self._may_lack.discard(name)
        self._may_be_new.discard(name)
        return Step(unknown, None, rule, note)

    def _new_label_guards(self, position: int, names: set[str]) -> Iterator[Step]:
        """The engine may withhold its answer if a possible rule so much as tests an input with a new label."""
        for name in sorted(names & self._may_be_new):
            new = self._words(name, (), False, False, True)
            self._may_be_new.remove(name)
            yield Step(new, None, self._layout.rules[position], f"{name} has a new label")

    def _lower(self, condition: Condition, negated: bool, hopeful: bool) -> Condition:
        """Where it holds for sure or, if `hopeful`, where unknowns leave it a chance."""
        if isinstance(condition, Not):
            return self._lower(condition.operand, not negated, hopeful)
        if isinstance(condition, And | Or):
            operands = [self._lower(operand, negated, hopeful) for operand in condition.operands]
            return _join(And if isinstance(condition, And) != negated else Or, operands)
        name, ordered = condition.input, self._inputs[condition.input].kind.ordered
        if isinstance(condition, Missing):
            negated ^= condition.negated
            return self._missing(name, negated) if ordered else Member(name, (BLANK,), negated)
        default = self._defaults.get(name)
        if default is None:
            if_missing = hopeful and name in self._may_lack
        else:
            if_missing = holds(self._layout.space.locate(condition, negated)[1], default)
        if ordered:
            test = _opposite(condition) if negated else condition
            if if_missing:
                return _join(Or, [test, self._missing(name, False)])
            marks = self._marks_of(name)
            passing = tuple(mark for mark in marks if holds(self._layout.space.locate(condition, negated)[1], mark))
            return _join(And, [test, Member(name, passing, True)]) if passing else test
        if isinstance(condition, Compare):
            condition = Member(name, (condition.value,), condition.operator == "!=")
        assert isinstance(condition, Member)
        return self._words(name, condition.values, condition.negated != negated, if_missing, hopeful)

    def _marks_of(self, name: str) -> tuple[float, ...]:
        """The numbers, such as -999, that the file's header says stand for a gap."""
        return tuple(self._marks) if self._inputs[name].kind in (Kind.NUMBER, Kind.INTEGER) else ()

    def _missing(self, name: str, negated: bool) -> Condition:
        marked = [Member(name, marks, negated)] if (marks := self._marks_of(name)) else []
        return _join(And if negated else Or, [Missing(name, negated), *marked])

    def _words(self, name: str, words: tuple[Value, ...], excluded: bool, if_missing: bool, if_new: bool) -> Condition:
        listed = dict.fromkeys(word for word in words if word != BLANK)
        if name in self._may_be_new and excluded != if_new:
            # A new label falls on the side that is not listed.
            listed = dict.fromkeys(label for label in self._inputs[name].labels if label not in listed)
            excluded = if_new
        values = (*listed, BLANK) if if_missing != excluded else (*listed,)
        return Member(name, values, excluded) if values else ALWAYS if excluded else NEVER


def _needed(condition: Condition, negated: bool = False) -> set[str]:
    """The inputs that must have a known value for it to hold for sure."""
    if isinstance(condition, Not):
        return _needed(condition.operand, not negated)
    if not isinstance(condition, And | Or):
        return set() if isinstance(condition, Missing) else {condition.input}
    each = [_needed(operand, negated) for operand in condition.operands] or [set()]
    return set.union(*each) if isinstance(condition, And) != negated else set.intersection(*each)


def _opposite(atom: Atom) -> Condition:
    if isinstance(atom, Between):
        below = Compare(atom.input, "<" if atom.low_closed else "<=", atom.low)
        return Or((below, Compare(atom.input, ">" if atom.high_closed else ">=", atom.high)))
    if isinstance(atom, Compare):
        return Compare(atom.input, OPPOSITE[atom.operator], atom.value)
    assert isinstance(atom, Member)
    return Member(atom.input, atom.values, not atom.negated)


def _join(junction: type[And] | type[Or], operands: list[Condition]) -> Condition:
    settling = NEVER if junction is And else ALWAYS
    if settling in operands:
        return settling
    flat = dict.fromkeys(
        part for each in operands for part in (each.operands if isinstance(each, junction) else [each])
    )
    return next(iter(flat)) if len(flat) == 1 else junction(tuple(flat))
