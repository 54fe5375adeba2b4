"""How the declarations of two rule sets differ, and how their treatment of unknown inputs does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from dss.analysis.diff.joint import Joint, NoOutcome, Pair, Side
from dss.analysis.regions import Case, Regions, merged, unlisted
from dss.engine.decision import Decision
from dss.engine.engine import Engine
from dss.engine.wording import listed
from dss.rules.boxes import Box, holds
from dss.rules.boxes_space import PRESENT
from dss.rules.model import Input, Target
from dss.rules.printer import format_name, format_value
from dss.rules.values import Kind, Value
from dss.text import counted

# Of the cases that are tried in search of one that shows a difference.
_TRIES = 60
_REGIONS = 100


@dataclass(frozen=True, slots=True)
class Note:
    """A change that is no region of complete cases. If it `differs`, some case gets another answer for it.

    `answers` holds the old and the new answer to the `example`, for the report.
    """

    code: str
    input: str | None
    message: str
    differs: bool = False
    example: Case | None = None
    answers: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__ if name != "answers"}


class Notes:
    def __init__(self, old: Engine, new: Engine, joint: Joint, regions: Regions) -> None:
        self._old, self._new, self._joint, self._regions = old, new, joint, regions

    def declarations(self) -> Iterator[Note]:
        """One that `differs` does so for a complete case."""
        for dimension, pair in enumerate(self._joint.pairs):
            name = pair.latest.name
            if pair.old is None or pair.new is None:
                how, other = ("added", "old") if pair.new else ("removed", "new")
                message = f"the input {format_name(name)} was {how}, so the {other} rules refuse a case that gives it"
                yield Note(f"input-{how}", name, message, True, {name: self._regions.value(dimension)})
            elif changes := list(_input_changes(pair.old, pair.new)):
                differs = self._accept_differently(dimension, pair.old, pair.new)
                example = (
                    self._witness({name: value} for value in self._odd_values(dimension, pair)) if differs else None
                )
                yield Note("input-changed", name, f"{format_name(name)}: {'; '.join(changes)}", differs, example)
        old, new = self._old.ruleset.target, self._new.ruleset.target
        changes = list(_type_changes(old, new))
        if _costs(old) != _costs(new):
            changes.append(f"COST was {_costs_text(old)} and is {_costs_text(new)}")
        if changes:
            yield Note("target-changed", None, f"DECIDE {format_name(new.name)}: {'; '.join(changes)}")

    def unknowns(self, missing: list[Box], alike: bool) -> list[Note]:
        """`missing` are the changed regions that hold no complete case, and `alike` says that there are no others."""
        notes = [*self._missing(missing), *self._defaults(), *self._estimates()]
        return [*map(self._answered, self._policies() if alike and not notes else notes)]

    def _answered(self, note: Note) -> Note:
        if note.example is None:
            return note
        decisions = (engine.decide(note.example, ignore_extra=True) for engine in (self._old, self._new))
        return replace(note, answers=tuple(map(_answer, decisions)))

    def _missing(self, missing: list[Box]) -> Iterator[Note]:
        space, regions = self._joint.space, self._regions
        values = {flag: space.dimensions[name] for name, flag in space.missing.items()}
        absent = [{values[d] for d in values.keys() & box.keys() if not holds(box[d], PRESENT)} for box in missing]
        sent = [{d: box[d] for d in box.keys() - gone} for box, gone in zip(missing, absent, strict=True)]
        for box in sorted(merged(sent, space.whole), key=len)[:_REGIONS]:
            message = f"other rules apply when {regions.text(box)}"
            yield Note("missing-changed", None, message, True, self._witness([regions.example(box, self._tested())]))

    def _defaults(self) -> Iterator[Note]:
        for dimension, (old, new) in enumerate(self._joint.pairs):
            tested = old and new and (old.name in self._old.tested or new.name in self._new.tested)
            if old and new and tested and old.default != new.default:
                message = (
                    f"a case without {format_name(new.name)} {_default(old, 'got')} and now {_default(new, 'gets')}"
                )
                sides = (self._joint.old, self._joint.new)
                boxes = (box for side in sides for box in side.cover.boxes if dimension in box)
                yield Note("default-changed", new.name, message, True, self._witness(self._partial(boxes, dimension)))

    def _policies(self) -> Iterator[Note]:
        """A policy that changes no outcome still binds estimates, and still refuses a new label."""
        axes = self._joint.space.axes
        old, new = _policy_boxes(self._old, self._joint.old), _policy_boxes(self._new, self._joint.new)
        boxes = [dict(box) for box in old | new if box not in old or box not in new]
        opened = [d for d, pair in enumerate(self._joint.pairs) if all(each and each.open for each in pair)]
        misspelt = (
            case | {axes[d].input.name: unlisted(axes[d].words)}
            for box in boxes
            for d in filter(box.__contains__, opened)
            for case in self._partial([box], d)
        )
        # With an input of the policy unknown, a case from any other rule may come within its reach.
        tested = dict.fromkeys(d for box in boxes for d in box if d < len(axes))
        others = (case for box in self._joint.new.cover.boxes for d in tested for case in self._partial([box], d))
        witnesses = map(self._witness, (self._partial(boxes), misspelt, others))
        if (example := next((case for case in witnesses if case is not None), None)) is not None:
            message = "the policies are not the same, so a case with an unknown or a new label can get another answer"
            yield Note("policies-changed", None, message, True, example)

    def _estimates(self) -> Iterator[Note]:
        old, new = _supported(self._old, self._joint.old), _supported(self._new, self._joint.new)
        if not old and not new:
            return
        keys = [key for key in old | new if old.get(key) != new.get(key)]
        if keys:
            sides = [counted(sum(key in side for key in keys), "learned rule") for side in (old, new)]
            cause = f"the evidence is not the same ({sides[0]} before, {sides[1]} now)"
        elif _costs(self._old.ruleset.target) != _costs(self._new.ruleset.target):
            keys, cause = list(new), "the costs are not the same"
        else:
            return
        example = self._witness(self._partial(dict(box) for box, _ in keys))
        message = f"{cause}, so a case with unknowns {'may get' if example is None else 'can get'} another estimate"
        yield Note("estimates-changed", None, message, example is not None, example)

    def _accept_differently(self, dimension: int, old: Input, new: Input) -> bool:
        """Whether the two part ways on values that no region of the joint space shows."""
        if old.kind is not new.kind and (old.kind.ordered or new.kind.ordered):
            return True
        if old.kind is new.kind and old.open != new.open:
            return True
        return bool(self._unplaced(self._joint.old, dimension) or self._unplaced(self._joint.new, dimension))

    def _unplaced(self, side: Side, dimension: int) -> tuple[float, ...]:
        return side.refused[NoOutcome.INCOMPARABLE].get(dimension, ())

    def _odd_values(self, dimension: int, pair: Pair) -> Iterator[Any]:
        """Values that only one of the two declarations is likely to have a place for."""
        for side in (self._joint.old, self._joint.new):
            if unplaced := self._unplaced(side, dimension):
                yield self._regions.value(dimension, unplaced)
        for engine, declared in zip((self._old, self._new), pair, strict=True):
            assert declared is not None
            value = Regions(engine.layout.space).value(engine.layout.space.dimensions[declared.name])
            if declared.kind is Kind.NUMBER:
                yield from (value + 0.5, value - 0.5)
            yield value.replace("T00", "T12") if declared.kind is Kind.DATETIME else value
        yield unlisted(self._joint.space.axes[dimension].words)

    def _tested(self) -> list[int]:
        names = self._old.tested | self._new.tested
        return [d for d, pair in enumerate(self._joint.pairs) if any(each and each.name in names for each in pair)]

    def _partial(self, boxes: Iterable[Box], dimension: int | None = None) -> Iterator[Case]:
        """Cases in the boxes that lack one input: that of `dimension`, or each that the box restricts in turn."""
        space, tested = self._joint.space, self._tested()
        for box in boxes:
            if (region := self._joint.new.cover.within({}, box)) is not None:
                case = self._regions.example(region, tested)
                for left_out in [d for d in region if d < len(space.axes)] if dimension is None else [dimension]:
                    yield {name: value for name, value in case.items() if name != space.axes[left_out].input.name}

    def _witness(self, cases: Iterable[Case]) -> Case | None:
        """The first case that gets another decision or status."""
        for case in islice(cases, _TRIES):
            old, new = (engine.decide(case, ignore_extra=True) for engine in (self._old, self._new))
            if (old.decision, old.status) != (new.decision, new.status):
                return case
        return None


def _answer(decision: Decision) -> str:
    if decision.decision is None:
        return decision.status.replace("_", " ")
    return format_value(decision.decision) + ("" if decision.status == "decided" else f" ({decision.status})")


def _supported(engine: Engine, side: Side) -> dict[tuple[frozenset[Any], Any], Any]:
    """The evidence behind each box of a learned rule."""
    evidence = engine.layout.evidence
    boxes = zip(side.cover.boxes, side.results, side.rule_of, strict=True)
    return {
        (frozenset(box.items()), result): evidence[rule]
        for box, result, rule in boxes
        if rule >= 0 and evidence[rule] is not None
    }


def _policy_boxes(engine: Engine, side: Side) -> dict[frozenset[Any], None]:
    boxes = zip(side.cover.boxes, side.rule_of, strict=True)
    return {frozenset(box.items()): None for box, rule in boxes if rule >= 0 and engine.layout.evidence[rule] is None}


def _input_changes(old: Input, new: Input) -> Iterator[str]:
    yield from _type_changes(old, new)
    if (old.low, old.high) != (new.low, new.high):
        yield f"the range was {_range(old)} and is {_range(new)}"
    if old.fixed != new.fixed:
        yield f"it is {'now' if new.fixed else 'no longer'} FIXED"
    if old.default != new.default:
        yield f"DEFAULT was {_value(old.default)} and is {_value(new.default)}"


def _type_changes(old: Input | Target, new: Input | Target) -> Iterator[str]:
    if old.name != new.name:
        yield f"it was called {format_name(old.name)}"
    if old.kind is not new.kind:
        yield f"it was {old.kind} and is {new.kind}".replace(Kind.LABELS, "a set of labels")
        return
    for verb, labels, others in (("gains", new.labels, set(old.labels)), ("loses", old.labels, set(new.labels))):
        if only := [format_value(label) for label in labels if label not in others]:
            yield f"it {verb} {listed(only, most=8)}"
    if old.labels != new.labels and set(old.labels) == set(new.labels):
        yield "its labels are in another order"
    if old.open != new.open:
        yield f"the set is now {'open' if new.open else 'closed'}"


def _range(declared: Input) -> str:
    text = "..".join("" if end is None else format_value(end) for end in (declared.low, declared.high))
    return "unlimited" if text == ".." else text


def _value(value: Value | None) -> str:
    return "none" if value is None else format_value(value)


def _default(declared: Input, verb: str) -> str:
    return f"{verb} {'no default' if declared.default is None else format_value(declared.default)}"


def _costs(target: Target) -> dict[str, float]:
    return {label: cost for label, cost in target.costs.items() if cost != 1}


def _costs_text(target: Target) -> str:
    return f"{{{', '.join(f'{format_value(label)}: {format_value(cost)}' for label, cost in _costs(target).items())}}}"
