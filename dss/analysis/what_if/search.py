"""Finds the change of the fewest inputs, and then the nearest, after which a case is decided another way.

The search is best-first over regions. It starts from the boxes of the wanted rules, and tries the point of a region
that is nearest to the case. If a rule with another outcome is in the way there, the region is cut around that rule.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import accumulate, count
from math import inf
from operator import or_
from typing import Any, NamedTuple, cast

from dss.analysis.cover import members
from dss.analysis.what_if.atlas import Atlas
from dss.engine.index import Point
from dss.engine.verdict import Judge
from dss.rules.boxes import EVERYTHING, Box, Budget, Extent, OutOfSteps, common, holds, intersect, uncovered, without
from dss.rules.boxes_space import MISSING, PRESENT
from dss.rules.model import Outcome

# Leaving an input out is the last resort.
FARTHEST = 1e6
_STEPS_A_REGION = 10


class Move(NamedTuple):
    """`places` holds the new place on each dimension that changes, which is None for one that becomes unknown."""

    inputs: int
    distance: float
    places: dict[int, float | None]
    outcome: Outcome


class Search:
    """The what-ifs of one valid case. `new` lists the dimensions that are unknown because their label is new."""

    def __init__(self, atlas: Atlas, judge: Judge, point: Point, new: tuple[int, ...]) -> None:
        self._atlas, self._judge, self._point, self._new = atlas, judge, point, new
        self._layout = atlas.layout
        self._whole = atlas.layout.space.whole
        self._failing = atlas.failing(point)
        # The dimensions that may be unknown after a change.
        self._loose = {d for d, place in enumerate(point) if place is None}.union(atlas.flags)
        self._budget = Budget(0)
        self._proved = True

    def smallest(self, wanted: int, steps: int) -> tuple[Move | None, bool]:
        """A move into one of the `wanted` boxes, and whether it is proved that no smaller one exists, or none at all.

        One rule that is sure to hold is quick to find. With unknowns, several rules that agree may together need less.
        One input is nearly always enough for that, and masks rule out most of its values, so it is tried first.
        """
        best, self._proved = None, True
        try:
            self._budget = Budget(steps)
            best = self._search(wanted, None, jointly=False)
            if self._loose and (wanted := wanted & self._atlas.agreeing):
                self._budget = Budget(steps // 10)
                best = self._search(0, best, jointly=True, seeds=self._openings(wanted), most=1)
                # One input is settled now, and no change of more is smaller than two at no distance.
                if best is None or best[:2] > (2, 0.0):
                    best = self._search(wanted, best, jointly=True)
        except OutOfSteps:
            return best, False
        return best, self._proved

    def _search(
        self,
        wanted: int,
        best: Move | None,
        *,
        jointly: bool,
        seeds: Iterable[tuple[Box, Outcome]] = (),
        most: float = inf,
    ) -> Move | None:
        """Starts from the `wanted` boxes and the `seeds`, and changes at `most` so many inputs."""
        bound = min((best.inputs, best.distance) if best else (inf, inf), (most, inf))
        levels = enumerate(self._starts(wanted, jointly))
        # A box waits as its number, with a bound on its distance, since most never come up.
        heap: list[tuple[int, float, int, Any]] = []
        seen, order, level = set(), count(len(self._layout.boxes)), -1

        def consider(region: Box, outcome: Outcome) -> None:
            self._budget.spend(_STEPS_A_REGION)
            if (key := (outcome, frozenset(region.items()))) not in seen:
                seen.add(key)
                if move := self._nearest(region, outcome):
                    heappush(heap, (move.inputs, move.distance, next(order), (region, move)))

        for seed in seeds:
            consider(*seed)
        while True:
            if (not heap or heap[0][0] > level) and level < bound[0] and (following := next(levels, None)):
                level, distances = following
                for box, distance in distances.items():
                    heappush(heap, (level, distance, box, None))
                continue
            if not heap or heap[0][:2] >= bound:
                return best
            _, _, box, found = heappop(heap)
            if found is None:
                if (start := self._inside(box, jointly)) is not None:
                    consider(start, self._atlas.outcomes[box])
                continue
            region, move = found
            parts = self._remedies(region, move, jointly)
            if parts is None:
                return cast(Move, move)
            for part in parts:
                consider(part, move.outcome)

    @cached_property
    def _lines(self) -> dict[int, int]:
        """For each input that may change, the boxes that agree with all the other known values."""
        atlas = self._atlas
        failing = atlas.failing(self._point, [d for d, place in enumerate(self._point) if place is None])
        fails = [failing.get(d, 0) for d in range(len(atlas.scales))]
        before, after = ([*accumulate(each, or_, initial=0)] for each in (fails, fails[::-1]))
        return {d: atlas.everything ^ (before[d] | after[-2 - d]) for d in sorted(self._failing.keys() - atlas.fixed)}

    def _openings(self, wanted: int) -> Iterator[tuple[Box, Outcome]]:
        """Regions that hold every change of one input that could work.

        Leaves never overlap, so one with another outcome is in the way wherever no rule above the tree covers for it.
        """
        atlas = self._atlas
        above = ~atlas.leaves & (1 << atlas.leaves.bit_length()) - 1
        for d, line in self._lines.items():
            left = wanted & line
            while left:
                self._budget.spend(1)
                outcome = atlas.outcomes[left.bit_length() - 1]
                giving = left & atlas.giving(outcome)
                left ^= giving
                if d in atlas.flags:
                    yield {}, outcome
                    continue
                walls = without(atlas.reach(d, line & atlas.leaves & ~giving), atlas.reach(d, giving & above))
                if (room := without(self._whole[d], walls)) and (room := common(room, atlas.reach(d, giving))):
                    yield {d: room}, outcome

    def _starts(self, wanted: int, jointly: bool) -> Iterator[dict[int, float]]:
        """The wanted boxes that no input fails, then one, and so on, each with a lower bound on its distance."""
        failing = self._atlas.failing(self._point, self._loose) if jointly and wanted else self._failing
        for d in self._atlas.fixed.intersection(failing):
            wanted &= ~failing[d]
        # `before[j]` holds the boxes that just one fewer of the first j inputs fail.
        first, before = wanted, [0] * len(failing)
        while wanted:
            row = [first]
            for fails, fewer in zip(failing.values(), before, strict=False):
                row.append(row[-1] ^ (row[-1] ^ fewer) & fails)
            first, before, level = 0, row, row[-1]
            wanted ^= level
            self._budget.spend(level.bit_count())
            distances: dict[int, float] = {}
            for d, fails in failing.items():
                if fails & level:
                    self._add_distances(distances, d, fails & level)
            yield distances or dict.fromkeys(members(level), 0.0)

    def _add_distances(self, distances: dict[int, float], d: int, mask: int) -> None:
        place, scale, boxes = self._point[d], self._atlas.scales[d], self._layout.boxes
        if d in self._loose or not scale:
            for box in members(mask):
                distances[box] = distances.get(box, 0.0) + (d not in self._loose)
            return
        for box in members(mask):
            extent = boxes[box][d]
            gap = extent[0] - place if place < extent[0] else place - extent[-1] if place > extent[-1] else 0.0
            distances[box] = distances.get(box, 0.0) + gap / scale

    def _inside(self, box: int, jointly: bool) -> Box | None:
        """The valid part of a box. A dimension that a region names must be known."""
        region = {}
        for d, extent in self._layout.boxes[box].items():
            valid = common(extent, self._whole[d])
            if not valid:
                return None
            if valid != self._whole[d] and not (jointly and d in self._loose):
                region[d] = valid
        return region

    def _nearest(self, region: Box, outcome: Outcome) -> Move | None:
        atlas, point = self._atlas, self._point
        inputs, distance = 0, 0.0
        places: dict[int, float | None] = {}
        for d in sorted({atlas.owners[d] for d in region}):
            extent, flag = region.get(d), atlas.flags.get(d, -1)
            states = region.get(flag)
            if _fits(extent, point[d]) and _fits(states, point[flag]):
                continue
            if d in atlas.fixed or not self._whole[d]:
                return None
            inputs += 1
            if _fits(states, PRESENT):
                places[d], gap = self._closest(d, extent or self._whole[d])
                state = PRESENT
            elif _fits(extent, atlas.defaults.get(d)):
                places[d], gap, state = atlas.defaults.get(d), FARTHEST, MISSING
            else:
                return None
            distance += gap
            if flag >= 0:
                places[flag] = state
        return Move(inputs, distance, places, outcome)

    def _closest(self, d: int, extent: Extent) -> tuple[float, float]:
        place, scale = self._point[d], self._atlas.scales[d]
        if place is None:
            return extent[0], 0.0
        at = bisect_right(extent, place)
        if at % 2:
            return place, 0.0
        if not scale:
            return extent[0], 1.0
        below = [-self._layout.space.axes[d].above(-extent[at - 1])] if at else []
        gap, closest = min((abs(each - place), each) for each in (*below, *extent[at : at + 1]))
        return closest, gap / scale

    def _remedies(self, region: Box, move: Move, jointly: bool) -> list[Box] | None:
        """None if the move works. Otherwise, the parts of the region that avoid what is in its way."""
        point = moved(self._point, move)
        obstacle = self._obstacle(point, move.outcome, jointly)
        if obstacle is None:
            new = tuple([d for d in self._new if d not in move.places])
            if not new or self._judge.settle(point, new).status == "decided":
                return None
            # A rule that tests a new label decides nothing. Other ways round that rule are not looked for.
            self._proved = False
            return [region | {d: self._whole[d]} for d in new]
        parts = []
        for d, extent in obstacle.items():
            span = region.get(d) or self._whole[d]
            if outside := without(span, extent):
                parts.append(region | {d: outside})
                if d not in self._loose:
                    region = region | {d: common(span, extent)}
        return parts

    def _obstacle(self, point: Point, outcome: Outcome, jointly: bool) -> Box | None:
        """The box of a rule with another outcome, or of a gap, that is the first to hold for some filling."""
        index, boxes, outcomes = self._layout.index, self._layout.boxes, self._atlas.outcomes
        if not self._loose:
            first = index.first(point)
            return None if outcomes[first] == outcome else boxes[first]
        unknown = {d: self._whole[d] for d in self._loose if point[d] is None}
        candidates = index.joined(index.admitting(point))
        self._budget.spend(candidates.bit_count() // 8)
        agreeing: list[Box] = []
        for box in members(candidates | 1 << len(boxes)):
            cases = boxes[box] if box < len(boxes) else {}
            part = intersect(unknown, {d: extent for d, extent in cases.items() if d in unknown})
            if part is None:
                continue
            if box < len(boxes) and outcomes[box] == outcome:
                if part == unknown:
                    break
                agreeing.append({d: extent for d, extent in part.items() if d in cases})
            elif (free := uncovered(part, agreeing, self._budget)) is not None:
                filling = [free[d][0] if place is None else place for d, place in enumerate(point)]
                return self._unshadowed(box, cases, filling, outcome) if jointly else cases
        return None

    def _unshadowed(self, box: int, cases: Box, filling: Point, outcome: Outcome) -> Box:
        """A part of `cases` around `filling` in which no earlier rule gives the outcome."""
        atlas, boxes = self._atlas, self._layout.boxes
        rivals = atlas.outside_tree if box in self._layout.splits.leaves else range(len(boxes))
        rivals = rivals[: bisect_right(rivals, box)]
        self._budget.spend(len(rivals))
        for rival in rivals:
            if atlas.outcomes[rival] == outcome and intersect(cases, boxes[rival]) is not None:
                d = next(d for d, extent in boxes[rival].items() if not holds(extent, filling[d]))
                cases = cases | {d: without(cases.get(d, EVERYTHING), boxes[rival][d])}
        return cases


def moved(point: Point, move: Move) -> Point:
    return [move.places.get(d, place) for d, place in enumerate(point)]


def _fits(extent: Extent | None, place: float | None) -> bool:
    return extent is None or (place is not None and holds(extent, place))
