"""Finds which rules are the first to hold for some filling of a case's unknowns, and whether a filling has none."""

from typing import NamedTuple

from dss.engine.index import Point
from dss.engine.layout import Layout
from dss.engine.splits import NO_TREE, Splits
from dss.rules.boxes import Box, Budget, OutOfSteps, intersect, uncovered

STEPS = 100_000
STEPS_A_BOX = 100
# Beyond this many earlier boxes, deciding one filling is cheaper than looking at each.
_MANY = 8


class Possible(NamedTuple):
    """Unless `proved`, the steps ran out, and the boxes or the gap that were still in question are counted in."""

    boxes: list[int]
    gap: bool
    proved: bool = True


def find_possible(layout: Layout, point: Point, candidates: list[int], declared: bool = True) -> Possible:
    """`candidates` are the boxes that agree with what is known.

    Unless the known values are all `declared` ones, what was proved of the tree does not reach the point.
    """
    splits = layout.splits if declared else NO_TREE
    if not splits.holes and all(map(splits.leaves.__contains__, candidates)):
        return Possible(candidates, False)
    return _Search(layout, splits, point, candidates).run()


class _Search:
    """Works on the unknown dimensions alone, since every candidate holds on the others."""

    def __init__(self, layout: Layout, splits: Splits, point: Point, candidates: list[int]) -> None:
        self.layout = layout
        self.splits = splits
        self.point = point
        self.parts = {box: self._unknown_part(layout.boxes[box]) for box in candidates}
        self.region = {d: layout.space.whole[d] for part in self.parts.values() for d in part}
        holes = splits.hole_index.members(splits.hole_index.admitting(point))
        self.holes = [self._unknown_part(splits.holes[hole]) for hole in holes]
        self.steps = STEPS + STEPS_A_BOX * len(candidates)
        self.budget = Budget(self.steps)
        self.proved = True

    def run(self) -> Possible:
        layout, leaves = self.layout, self.splits.leaves
        possible: list[int] = []
        earlier: list[Box] = []
        # Leaves never overlap, so only the boxes outside the tree can shadow one.
        outside: list[Box] = []
        for box, part in self.parts.items():
            start = intersect(self.region, part)
            if start is None:
                continue
            if box in leaves:
                first = self._escapes(box, [start], outside)
            elif possible and layout.rule_of[possible[-1]] == layout.rule_of[box]:
                first = True
            elif box > self.splits.last_leaf:
                first = self._escapes(box, self._holes_in(start), outside)
            else:
                first = self._escapes(box, [start], earlier)
            if first:
                possible.append(box)
                earlier.append(part)
                if box not in leaves:
                    outside.append(part)
            if start == self.region:
                return Possible(possible, False, self.proved)
        self.budget = Budget(self.steps)
        gap = self._escapes(-1, self._holes_in(self.region), outside)
        return Possible(possible, gap, self.proved)

    def _unknown_part(self, box: Box) -> Box:
        return {d: extent for d, extent in box.items() if self.point[d] is None}

    def _holes_in(self, region: Box) -> list[Box]:
        self.budget.steps -= len(self.holes)
        if self.budget.steps < 0 and self.holes:
            return [region]
        return [both for hole in self.holes if (both := intersect(region, hole)) is not None]

    def _escapes(self, box: int, regions: list[Box], rivals: list[Box]) -> bool:
        """Whether some filling in `regions` is in none of `rivals`, and so is decided by `box`."""
        try:
            return any(
                (len(rivals) > _MANY and self._first_at_corner(region) == box)
                or uncovered(region, rivals, self.budget) is not None
                for region in regions
            )
        except OutOfSteps:
            self.proved = False
            return True

    def _first_at_corner(self, region: Box) -> int:
        whole = self.layout.space.whole
        corner = [(region.get(d) or whole[d] or (0.0,))[0] if at is None else at for d, at in enumerate(self.point)]
        return self.layout.index.first(corner)
