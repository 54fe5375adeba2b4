"""Two rule sets in one space, although their inputs, types, ranges and labels may differ."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import cache
from math import inf
from typing import NamedTuple

from dss.analysis.cover import Cover, Tree
from dss.analysis.regions import unlisted
from dss.engine.engine import Engine
from dss.engine.values import BadValue
from dss.rules.boxes import Box, Extent, complement, run, runs, union, without
from dss.rules.boxes_space import Axis, Space
from dss.rules.conditions import And, Atom, Member, Missing
from dss.rules.model import Input, Outcome, Rule, RuleSet
from dss.rules.values import DAY, Kind

_FAMILIES = ({Kind.NUMBER, Kind.INTEGER}, {Kind.DATE, Kind.DATETIME})


class NoOutcome(Enum):
    NO_RULE = "no_rule"
    INVALID = "invalid"
    # Such as a label that is new to an open set: no one region has the answer.
    INCOMPARABLE = "incomparable"


Result = Outcome | NoOutcome


class Pair(NamedTuple):
    """One input, as each file declares it."""

    old: Input | None
    new: Input | None

    @property
    def latest(self) -> Input:
        return next(each for each in (self.new, self.old) if each)


class Joint:
    """Dimension `i` is `pairs[i]`. Its axis has each value that either file accepts, as far as their types agree."""

    def __init__(self, old: Engine, new: Engine) -> None:
        self.pairs = _paired(old, new)
        inputs: list[Input] = []
        mentions: list[Atom] = []
        for pair in self.pairs:
            sides = [(engine, each.name) for engine, each in zip((old, new), pair, strict=True) if each][::-1]
            declared, words = _joint_input(sides)
            inputs.append(declared)
            mentions += [Member(declared.name, words)] if declared.kind is Kind.TEXT else []
            mentions += [Missing(declared.name) for engine, name in sides if name in engine.layout.space.missing]
        self.space = Space(RuleSet(None, tuple(inputs), new.ruleset.target, (Rule(And(tuple(mentions)), ""),)))
        self.old = Side(old, self.space, [pair.old for pair in self.pairs])
        self.new = Side(new, self.space, [pair.new for pair in self.pairs])


class Side:
    """One file's boxes in the joint space, below boxes for the values that it has no place for."""

    def __init__(self, engine: Engine, space: Space, inputs: list[Input | None]) -> None:
        layout = engine.layout
        self._moves: dict[int, tuple[int, Callable[[Extent], Extent]]] = {}
        self.refused: dict[NoOutcome, dict[int, Extent]] = {NoOutcome.INVALID: {}, NoOutcome.INCOMPARABLE: {}}
        for dimension, (declared, axis) in enumerate(zip(inputs, space.axes, strict=True)):
            if declared is not None:
                move = self._of_order if axis.input.kind.ordered else self._of_words
                self._moves[layout.space.dimensions[declared.name]] = dimension, move(engine, declared, axis, dimension)
                if declared.name in layout.space.missing:
                    self._moves[layout.space.missing[declared.name]] = space.missing[axis.input.name], _same
        refusals = [(why, {d: extent}) for why, each in self.refused.items() for d, extent in each.items() if extent]
        self.results: list[Result] = [why for why, _ in refusals]
        self.results += map(layout.outcomes.__getitem__, layout.rule_of)
        self.rule_of = [-1] * len(refusals) + layout.rule_of

        def tree() -> Tree:
            return [leaf + len(refusals) for leaf in layout.splits.leaves], [*map(self._moved, layout.splits.holes)]

        if not refusals and all(move == (dimension, _same) for dimension, move in self._moves.items()):
            self.cover = Cover(layout.boxes, space, lambda: (layout.splits.leaves, layout.splits.holes), layout.index)
        else:
            self.cover = Cover([*(box for _, box in refusals), *map(self._moved, layout.boxes)], space, tree)

    def _moved(self, box: Box) -> Box:
        """Unlike other boxes, this may be empty, and then meets nothing."""
        return {self._moves[d][0]: self._moves[d][1](extent) for d, extent in box.items()}

    def _of_order(self, engine: Engine, declared: Input, axis: Axis, dimension: int) -> Callable[[Extent], Extent]:
        unit = int(DAY) if declared.kind is Kind.DATETIME else 1

        @cache
        def whole_units(extent: Extent) -> Extent:
            edges = tuple(edge if math.isinf(edge) else float(-(-math.ceil(edge) // unit)) for edge in extent)
            return union(run(*each) for each in runs(edges))

        move = _same if declared.kind is axis.input.kind else whole_units
        self.refused[NoOutcome.INVALID][dimension] = without(axis.domain, move(Axis(declared).domain))
        return move

    def _of_words(self, engine: Engine, declared: Input, axis: Axis, dimension: int) -> Callable[[Extent], Extent]:
        words = [*axis.words, unlisted(axis.words)] if axis.input.kind is Kind.TEXT else axis.words
        readings = [_reading(engine, declared.name, word) for word in words]
        if declared.kind.ordered and axis.input.kind is Kind.TEXT:
            # Among all other texts, some spell a number or a date.
            readings[-1] = NoOutcome.INCOMPARABLE
        for why, refused in self.refused.items():
            if why is NoOutcome.INVALID or declared.name in engine.tested:
                refused[dimension] = union((i + 0.0, i + 1.0) for i, reading in enumerate(readings) if reading is why)
        if not declared.kind.ordered and readings == list(range(len(words))):
            return _same
        placed = sorted((reading, i) for i, reading in enumerate(readings) if isinstance(reading, float))

        @cache
        def move(extent: Extent) -> Extent:
            if extent and extent[-1] == inf:
                return complement(move(complement(extent)))
            spans = (
                placed[bisect_left(placed, (start,)) : bisect_left(placed, (stop,))] for start, stop in runs(extent)
            )
            return union((i + 0.0, i + 1.0) for span in spans for _, i in span)

        return move


def _same(extent: Extent) -> Extent:
    return extent


def _reading(engine: Engine, name: str, word: str) -> float | NoOutcome:
    try:
        place = engine.reader.readers[engine.layout.space.dimensions[name]].read(word).place
    except BadValue:
        return NoOutcome.INVALID
    return NoOutcome.INCOMPARABLE if place is None else place


def _paired(old: Engine, new: Engine) -> list[Pair]:
    """Two names are one input if each file takes the other's spelling for its own."""
    left = {each.name: each for each in old.ruleset.inputs}
    pairs = []
    for declared in new.ruleset.inputs:
        name = old.match_input(declared.name)
        pairs.append(Pair(left.pop(name) if name and new.match_input(name) == declared.name else None, declared))
    return pairs + [Pair(declared, None) for declared in left.values()]


def _joint_input(sides: list[tuple[Engine, str]]) -> tuple[Input, tuple[str, ...]]:
    """The input that spans the one or two declarations, and its words."""
    axes = [engine.layout.space.axes[engine.layout.space.dimensions[name]] for engine, name in sides]
    first, last = axes[0].input, axes[-1].input
    kinds = {first.kind, last.kind}
    default = first.default if (first.default, first.kind) == (last.default, last.kind) else None
    if any(kinds <= family for family in _FAMILIES):
        kind = first.kind if len(kinds) == 1 else Kind.INTEGER if Kind.INTEGER in kinds else Kind.DATE
        low = None if first.low is None or last.low is None else min(first.low, last.low)
        high = None if first.high is None or last.high is None else max(first.high, last.high)
        return replace(first, kind=kind, low=low, high=high, default=default), ()
    words = tuple(dict.fromkeys(word for axis in axes for word in axis.words))
    if Kind.LABELS not in kinds or Kind.TEXT in kinds:
        return Input(first.name, Kind.TEXT, default=default), words
    # A label that is only spelt anew, as in another case, is still one label.
    distinct: dict[object, str] = {}
    for word in words:
        readings = tuple(_reading(engine, name, word) for engine, name in sides)
        distinct.setdefault(word if any(isinstance(each, NoOutcome) for each in readings) else readings, word)
    return Input(first.name, Kind.LABELS, tuple(distinct.values()), default=default), ()
