"""What every search for a what-if needs to know of a rule set. A set of boxes is a mask, with a bit for each."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection
from functools import cached_property, reduce
from itertools import accumulate, compress
from math import inf
from operator import and_, ne, or_
from typing import Any

from dss.analysis.cover import mask_of
from dss.engine.engine import Engine
from dss.engine.index import Point
from dss.rules.boxes import EVERYTHING, Extent, union
from dss.rules.boxes_space import Axis
from dss.rules.model import Outcome
from dss.rules.values import DAY, Kind

_YEAR = {Kind.DATE: 365.0, Kind.DATETIME: 365 * DAY}


class Atlas:
    def __init__(self, engine: Engine) -> None:
        self.layout = layout = engine.layout
        space = layout.space
        self.flags = {space.dimensions[name]: flag for name, flag in space.missing.items()}
        # The input that each dimension tells of.
        self.owners = [*range(len(space.axes)), *self.flags]
        self.defaults = {d: default.place for d, default in engine.reader.defaults.items()}
        self.fixed = {d for d, axis in enumerate(space.axes) if axis.input.fixed}
        self.outcomes: list[Any] = [layout.outcomes[rule] for rule in layout.rule_of]
        self.everything = (1 << len(layout.boxes)) - 1
        self._tests = []
        edges: dict[int, list[float]] = {}
        for start, everything, tests in layout.index.blocks:
            for d, cuts, masks in tests:
                low, high = space.whole[d] or (0.0, 0.0)
                spanning = reduce(and_, masks[bisect_right(cuts, low) : bisect_left(cuts, high) + 1], everything)
                self._tests.append((d, cuts, masks, spanning, everything, start))
                edges.setdefault(d, []).extend(cuts[:1] + cuts[-1:])
        self.scales = [_scale(axis, edges.get(d) or [0.0]) for d, axis in enumerate(space.axes)]
        self._by_class: dict[str, int] = {}
        for box, outcome in enumerate(self.outcomes if layout.target.labels else ()):
            self._by_class[outcome] = self._by_class.get(outcome, 0) | 1 << box

    def giving(self, outcome: Outcome) -> int:
        if isinstance(outcome, str):
            return self._by_class.get(outcome, 0)
        return self.under(outcome, or_equal=True) ^ self.under(outcome)

    def reach(self, dimension: int, boxes: int) -> Extent:
        """The places on a dimension that some of the boxes admit."""
        extents = []
        for d, cuts, masks, spanning, everything, start in self._tests if boxes else ():
            if d == dimension and (part := boxes >> start & everything):
                if part & spanning:
                    return EVERYTHING
                boxes ^= part << start
                held = [False, *map(bool, map(part.__and__, masks)), False]
                extents.append(tuple(compress([-inf, *cuts, inf], map(ne, held, held[1:], strict=False))))
        # What is left lies in blocks that never test the dimension.
        return EVERYTHING if boxes else union(extents)

    def failing(self, point: Point, ignored: Collection[int] = ()) -> dict[int, int]:
        """For each input, the boxes that it is not sure to satisfy."""
        failing: dict[int, int] = {}
        for d, cuts, masks, spanning, everything, start in self._tests:
            if d not in ignored:
                place, owner = point[d], self.owners[d]
                admitting = spanning if place is None else masks[bisect_right(cuts, place)]
                failing[owner] = failing.get(owner, 0) | (everything ^ admitting) << start
        return failing

    def under(self, number: float, *, or_equal: bool = False) -> int:
        """The boxes whose outcome is less than `number`."""
        find = bisect_right if or_equal else bisect_left
        return sum(masks[find(outcomes, number)] << start for start, outcomes, masks in self._ranked)

    @cached_property
    def _ranked(self) -> list[tuple[int, list[float], list[int]]]:
        ranked = []
        for start, everything, _ in self.layout.index.blocks:
            pairs = sorted((self.outcomes[start + i], 1 << i) for i in range(everything.bit_length()))
            masks = list(accumulate((bit for _, bit in pairs), or_, initial=0))
            ranked.append((start, [outcome for outcome, _ in pairs], masks))
        return ranked

    @cached_property
    def agreeing(self) -> int:
        """The boxes whose outcome another box has too."""
        counts = Counter(self.outcomes)
        return mask_of((box for box, outcome in enumerate(self.outcomes) if counts[outcome] > 1), len(self.outcomes))

    @cached_property
    def leaves(self) -> int:
        return mask_of(self.layout.splits.leaves, len(self.outcomes))

    @cached_property
    def outside_tree(self) -> list[int]:
        return [box for box in range(len(self.outcomes)) if box not in self.layout.splits.leaves]


def _scale(axis: Axis, edges: list[float]) -> float:
    """The move that counts as much as a change of label, or 0 for an input that has no order."""
    declared = axis.input
    if not declared.kind.ordered:
        return 0.0
    low, high = min(edges), max(edges)
    if declared.low is not None and declared.high is not None:
        scale = declared.high - declared.low
    elif high > axis.above(low):
        scale = high - low
    else:
        # A lone threshold has no spread. One that is only just above zero is the edge of `> 0`.
        scale = _YEAR.get(declared.kind) or abs(round(high, 300))
    return min(scale, 1e300) or 1.0
