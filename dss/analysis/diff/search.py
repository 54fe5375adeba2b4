"""Finds the regions to which two rule sets give different results.

Boxes that both files have, in the same order, cannot differ among themselves: where two of them hold, the same one
comes first in each file. So only the other boxes are searched, and a small edit to a large file costs little.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from dss.analysis.cover import Steps, can_occur, mask_of
from dss.analysis.diff.joint import Joint, NoOutcome, Result, Side
from dss.rules.boxes import Box, Budget, OutOfSteps

MAX_REGIONS = 100_000


class Changed(NamedTuple):
    """Regions that do not overlap, by old and new result. Unless `complete`, there may be more."""

    regions: dict[tuple[Result, Result], list[Box]]
    complete: bool


def changed_regions(joint: Joint) -> Changed:
    old, new = joint.old, joint.new
    shared = _shared_boxes(old, new)
    in_old, in_new = [i for i, _ in shared], [j for _, j in shared]
    steps = Steps(len(old.results) + len(new.results))
    regions: dict[tuple[Result, Result], list[Box]] = {}
    complete, found = True, 0
    for search in (_Search(old, new, in_old, in_new, True), _Search(new, old, in_new, in_old, False)):
        for box in search.own_boxes():
            try:
                with steps.question() as budget:
                    for results, region in search.changes_in(box, budget):
                        if (found := found + 1) > MAX_REGIONS:
                            return Changed(regions, False)
                        regions.setdefault(results, []).append(region)
            except OutOfSteps:
                complete = False
    return Changed(regions, complete)


class _Search:
    """Follows the boxes that only `side` has through `other`. Two unshared boxes meet in the `forward` search."""

    def __init__(self, side: Side, other: Side, shared: list[int], twins: list[int], forward: bool) -> None:
        self._side, self._other, self._shared, self._twins, self._forward = side, other, shared, twins, forward
        size = len(other.results)
        self._twin_mask = mask_of(twins, size)
        by_result: dict[Result, list[int]] = {}
        for box, result in enumerate(other.results):
            by_result.setdefault(result, []).append(box)
        self._giving = lru_cache(256)(lambda result: mask_of(by_result.get(result, ()), size))
        self._comparable = (other.cover.all if forward else self._twin_mask) & ~self._giving(NoOutcome.INCOMPARABLE)

    def own_boxes(self) -> list[int]:
        shared, results = set(self._shared), self._side.results
        return [box for box, result in enumerate(results) if box not in shared and result is not NoOutcome.INCOMPARABLE]

    def changes_in(self, box: int, budget: Budget) -> Iterator[tuple[tuple[Result, Result], Box]]:
        cover, ours = self._side.cover, self._side.results[box]
        if (region := cover.within({}, cover.boxes[box])) is None:
            return
        earlier = cover.meeting(region) & ((1 << box) - 1)
        # Under rising thresholds, each box holds all those before it, but decides only a band.
        if (region := cover.narrowed(region, earlier)) is None or not can_occur(region, cover.defaults):
            return
        suspects = self._comparable & ~self._giving(ours)
        if above := bisect_left(self._shared, box):
            # Where a shared box from above this one holds, this one does not decide.
            suspects &= ~(self._twin_mask & ((2 << self._twins[above - 1]) - 1))
        for first, part in self._other.cover.partition(region, suspects, budget):
            theirs = NoOutcome.NO_RULE if first is None else self._other.results[first]
            for piece in cover.remainder(part, earlier, budget) if earlier else (part,):
                yield (ours, theirs) if self._forward else (theirs, ours), piece


def _shared_boxes(old: Side, new: Side) -> list[tuple[int, int]]:
    """The longest list of equal boxes with equal results that rises in both files, by patience sorting."""

    def keys(side: Side) -> Iterator[object]:
        return zip(side.results, (frozenset(box.items()) for box in side.cover.boxes), strict=True)

    places: dict[object, list[int]] = {}
    for j, key in reversed(list(enumerate(keys(new)))):
        places.setdefault(key, []).append(j)
    tops: list[int] = []
    ends: list[int] = []
    links: dict[int, tuple[int, int]] = {}
    for i, key in enumerate(keys(old)):
        if twins := places.get(key):
            j = twins.pop()
            pile = bisect_left(tops, j)
            links[i] = j, ends[pile - 1] if pile else -1
            tops[pile : pile + 1], ends[pile : pile + 1] = [j], [i]
    shared, i = [], ends[-1] if ends else -1
    while i >= 0:
        shared.append((i, links[i][0]))
        i = links[i][1]
    return shared[::-1]
