"""Regions of cases for people: as conditions in the rule language, and as plain example cases."""

import math
import sys
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from math import inf
from typing import Any, cast

from dss.engine.wording import plain_number
from dss.rules.boxes import Box, Extent, common, holds, runs, union, without
from dss.rules.boxes_space import MISSING, PRESENT, Axis, Space
from dss.rules.conditions import Between, Compare, Condition, Member, Missing, Or, all_of, atoms
from dss.rules.model import RuleSet
from dss.rules.printer import format_condition, format_name, format_value
from dss.rules.values import DAY, Kind, Ordered, Value, format_ordered, from_number, to_number
from dss.text import fold

Case = dict[str, Any]

_SOME_DAY = datetime(2024, 1, 1, tzinfo=UTC)
_LAST_INSTANT = math.nextafter(to_number(datetime.max.replace(tzinfo=UTC)), 0)


class Regions:
    """Words for the boxes of `space`, which must meet its `whole`. Texts are spelt as `rulesets` spell them."""

    def __init__(self, space: Space, *rulesets: RuleSet) -> None:
        self.space = space
        self._flagged = {flag: name for name, flag in space.missing.items()}
        self._spellings = _spellings(rulesets)
        self._texts: dict[tuple[int, Extent], str] = {}
        self._values: dict[tuple[int, Extent], Any] = {}

    def text(self, box: Box) -> str:
        """The condition of one of the boxes that `merged` gives."""
        texts = []
        for key in sorted(box.items()):
            if key not in self._texts:
                test = self.test(*key)
                self._texts[key] = f"({format_condition(test)})" if isinstance(test, Or) else format_condition(test)
            texts.append(self._texts[key])
        return " AND ".join(texts) or "TRUE"

    def test(self, dimension: int, extent: Extent, given: Extent | None = None) -> Condition:
        """The condition on one input. It leaves out a bound that the declaration, or what is `given`, sets anyway."""
        domain = given or self.space.whole[dimension]
        inside, outside = common(extent, domain), without(domain, extent)
        if not outside:
            return all_of([])
        if dimension in self._flagged:
            return Missing(self._flagged[dimension], holds(inside, PRESENT))
        axis = self.space.axes[dimension]
        if not axis.input.kind.ordered:
            negated = holds(inside, axis.other) or (axis.input.kind is Kind.LABELS and _length(inside) > 3)
            negated &= axis.input.kind is Kind.TEXT or _length(outside) < _length(inside)
            places = [at for start, stop in runs(outside if negated else inside) for at in range(int(start), int(stop))]
            return self._among(axis, places, negated)
        if all(axis.above(start) == stop for start, stop in runs(inside)):
            return self._among(axis, inside[::2], False)
        if all(axis.above(start) == stop for start, stop in runs(outside)) and len(inside) > 2:
            return self._among(axis, outside[::2], True)
        ranges = [_range(axis, start, stop, domain) for start, stop in runs(inside)]
        return ranges[0] if len(ranges) == 1 else Or(tuple(ranges))

    def example(self, box: Box, also: Iterable[int] = ()) -> Case:
        """A case in `box`, ready for JSON. It gives only the inputs that the box restricts, and those of `also`.

        An input that must be missing is null.
        """
        space, case = self.space, {}
        for dimension in sorted({*box, *also}):
            if dimension not in self._flagged:
                case[space.axes[dimension].input.name] = self.value(dimension, box.get(dimension))
            elif not holds(box.get(dimension, (PRESENT, MISSING)), PRESENT):
                case[self._flagged[dimension]] = None
            elif self._flagged[dimension] not in case:
                case[self._flagged[dimension]] = self.value(space.dimensions[self._flagged[dimension]])
        return case

    def value(self, dimension: int, extent: Extent | None = None) -> Any:
        """A plain value of an input within `extent`, ready for JSON."""
        axis = self.space.axes[dimension]
        key = dimension, extent or axis.domain
        if key not in self._values:
            start, stop = (common(key[1], axis.domain) or (axis.other, inf))[:2]
            value = self._at(axis, plain_place(axis, start, stop))
            if isinstance(value, float):
                self._values[key] = plain_number(value)
            else:
                self._values[key] = value if isinstance(value, str) else format_ordered(value)
        return self._values[key]

    def _among(self, axis: Axis, places: Sequence[float], negated: bool) -> Condition:
        values = tuple(self._at(axis, place) for place in places)
        name = axis.input.name
        return Member(name, values, negated) if len(values) > 1 else Compare(name, "!=" if negated else "=", values[0])

    def _at(self, axis: Axis, place: float) -> Value:
        if axis.input.kind.ordered:
            return _ordered(axis, place)
        if place == axis.other:
            return unlisted(axis.words)
        word = axis.words[int(place)]
        return self._spellings.get((axis.input.name, word), word) if axis.input.kind is Kind.TEXT else word


def merged(boxes: Iterable[Box], whole: Box) -> list[Box]:
    """The same valid cases, with boxes that differ in one dimension joined. Each keeps only what restricts it."""
    boxes = list(boxes)
    dimensions = sorted({dimension for box in boxes for dimension in box})
    rows = [tuple([common(box[d], whole[d]) if d in box else whole[d] for d in dimensions]) for box in boxes]
    rows = [row for row in dict.fromkeys(rows) if all(row)]
    turn = fruitless = 0
    while len(rows) > 1 and fruitless < len(dimensions):
        turn = (turn - 1) % len(dimensions)
        groups: dict[tuple[Extent, ...], list[tuple[Extent, ...]]] = {}
        for row in rows:
            groups.setdefault(row[:turn] + row[turn + 1 :], []).append(row)
        fruitless += 1
        if len(groups) < len(rows):
            fruitless = 1
            rows = [
                (*rest[:turn], union(row[turn] for row in group), *rest[turn:]) if len(group) > 1 else group[0]
                for rest, group in groups.items()
            ]
    return [{d: extent for d, extent in zip(dimensions, row, strict=True) if extent != whole[d]} for row in rows]


def shares(boxes: Sequence[Box], whole: Box) -> list[float]:
    """How much of the space each box takes. Numbers have no scale, so each stretch between two edges counts alike."""
    used = {each for box in boxes for each in box.items()}
    found: dict[int, set[float]] = {}
    for dimension, extent in used:
        found.setdefault(dimension, set(whole[dimension])).update(extent)
    edges = {dimension: sorted(each) for dimension, each in found.items()}
    share = {
        (d, extent): _length([bisect_left(edges[d], edge) for edge in extent]) / (len(edges[d]) - 1)
        for d, extent in used
    }
    return [math.prod(map(share.__getitem__, box.items())) for box in boxes]


def plain_place(axis: Axis, start: float, stop: float) -> float:
    """A round place from `start` to under `stop`, both within the domain. It stays near a bound that stands alone."""
    kind = axis.input.kind
    if not kind.ordered:
        return start
    if kind in (Kind.DATE, Kind.DATETIME):
        day = DAY if kind is Kind.DATETIME else 1.0
        low, high = start > axis.domain[0], stop < axis.domain[1]
        middle = (start + stop) / 2 if low and high else start + 31 * day if low else stop - day
        middle = middle if low or high else to_number(_SOME_DAY) / DAY * day
        middle = max(start, min(middle, axis.domain[1] - day))
        month = (middle // day - from_number(Kind.DATE, middle // day).day + 1) * day  # type: ignore[union-attr]
        choices = [month, *(middle // unit * unit for unit in (day, DAY / 24, 60e6, 1e6) if unit <= day)]
    else:
        low, high = start > -sys.float_info.max, stop < inf
        first = start if low else stop - max(abs(stop) / 2, 2) if high else 0.0
        last = stop if high else first + max(abs(first), 2)
        if not 0 < last - first < 1e300:
            return start
        coarsest = -math.floor(math.log10(last - first))
        choices = [round(first / 2 + last / 2, digits) + 0.0 for digits in range(coarsest, coarsest + 3)]
    return next((at for at in choices if start <= at < stop and axis.at_least(at) == at), start)


def unlisted(words: Iterable[str]) -> str:
    """A word that is none of `words`."""
    taken = set(map(fold, words))
    return next(word for n in count(1) if (word := "other" if n == 1 else f"other {n}") not in taken)


def case_text(case: Mapping[str, Any]) -> str:
    """A case much as a TEST would give it."""
    pairs = [
        f"{format_name(name)} missing" if value is None else f"{format_name(name)} = {format_value(value)}"
        for name, value in case.items()
    ]
    return ", ".join(pairs) or "nothing given"


def _length(extent: Sequence[float]) -> float:
    return sum(extent[1::2]) - sum(extent[::2])


def _ordered(axis: Axis, place: float) -> Ordered:
    return from_number(axis.input.kind, min(place, _LAST_INSTANT) if axis.input.kind is Kind.DATETIME else place)


def _range(axis: Axis, start: float, stop: float, domain: Extent) -> Condition:
    name = axis.input.name
    if axis.above(start) == stop:
        return Compare(name, "=", _ordered(axis, start))
    if start == domain[0]:
        high, closed = _edge(axis, stop)
        return Compare(name, "<=" if closed else "<", high)
    low, opened = _edge(axis, start)
    if stop == domain[-1]:
        return Compare(name, ">" if opened else ">=", low)
    high, closed = _edge(axis, stop)
    return Between(name, low, high, not opened, closed)


def _edge(axis: Axis, edge: float) -> tuple[Ordered, bool]:
    """The rounder of the values on the two sides of an edge, and whether it is the one below."""
    at, below = _ordered(axis, edge), _ordered(axis, -axis.above(-edge))
    rounder = len(format_ordered(below).rstrip("0")) < len(format_ordered(at).rstrip("0"))
    return (below, True) if rounder and axis.input.kind is not Kind.DATE else (at, False)


def _spellings(rulesets: Iterable[RuleSet]) -> dict[tuple[str, str], str]:
    spellings: dict[tuple[str, str], str] = {}
    for ruleset in rulesets:
        texts = {each.name for each in ruleset.inputs if each.kind is Kind.TEXT}
        for atom in (atom for rule in ruleset.rules if texts for atom in atoms(rule.condition)):
            if atom.input in texts and isinstance(atom, Compare | Member):
                for text in cast(tuple[str, ...], atom.values if isinstance(atom, Member) else (atom.value,)):
                    spellings.setdefault((atom.input, fold(text)), text)
    return spellings
