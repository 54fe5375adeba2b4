"""An ordered list of boxes that answers two questions of a region: which boxes meet it, and what they leave of it.

A set of boxes is a mask, whose bit `i` stands for box `i`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import or_

from dss.engine.engine import Engine
from dss.engine.index import Index, Point
from dss.engine.splits import rebuild
from dss.rules.boxes import Box, Budget, Extent, holds, intersect, runs, subtract, uncovered, without
from dss.rules.boxes_space import PRESENT, Space

STEPS = 200_000
STEPS_A_BOX = 200
# All questions together may take as many steps as this many of the hardest, and after that each has only a few.
HARD_QUESTIONS = 4
LAST_STEPS = 1_000
# Up to this many boxes, looking at each is quicker than any shortcut.
_FEW = 12
# The steps that a look-up in the index counts as.
_QUERY = 30

# The boxes that are the leaves of a tree, and its holes.
Tree = tuple[Collection[int], Sequence[Box]]
# A dimension, its cuts, the pyramid of their masks, and the answers so far.
_Test = tuple[int, list[float], list[list[int]], dict[Extent, int]]


class Steps:
    """Shares out the work, so that one hard question does not starve the rest, and many do not take long."""

    def __init__(self, boxes: int) -> None:
        self._each = STEPS + STEPS_A_BOX * boxes
        self._left = HARD_QUESTIONS * self._each

    @contextmanager
    def question(self) -> Iterator[Budget]:
        given = min(self._each, max(self._left, LAST_STEPS))
        budget = Budget(given)
        try:
            yield budget
        finally:
            self._left -= given - budget.steps


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(numbers: Iterable[int], size: int) -> int:
    bits = bytearray(size // 8 + 1)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")


def defaults_of(space: Space) -> dict[int, tuple[int, float]]:
    """For each dimension of IS MISSING whose input has a default: the input's dimension, and the default's place."""
    axes = {flag: (space.dimensions[name], space.axes[space.dimensions[name]]) for name, flag in space.missing.items()}
    return {f: (d, axis.place(axis.input.default)) for f, (d, axis) in axes.items() if axis.input.default is not None}


def can_occur(region: Box, defaults: Mapping[int, tuple[int, float]]) -> bool:
    """An input that is missing has its default, and no other value."""
    return all(
        flag not in region or holds(region[flag], PRESENT) or dimension not in region or holds(region[dimension], place)
        for flag, (dimension, place) in defaults.items()
    )


class Cover:
    """A region must lie within `space.whole` on each dimension that it names. `tree` is called only if it can help."""

    def __init__(
        self, boxes: Sequence[Box], space: Space, tree: Callable[[], Tree] | None = None, index: Index | None = None
    ) -> None:
        self.boxes = boxes
        self.space = space
        self.defaults = defaults_of(space)
        self._make_tree = tree
        self._index = index or Index(boxes)
        self._blocks: list[tuple[int, int, list[_Test]]] = [
            (start, everything, [(d, cuts, _pyramid(masks), {}) for d, cuts, masks in tests])
            for start, everything, tests in self._index.blocks
        ]
        self._catch_all = mask_of((i for i, box in enumerate(boxes) if not box), len(boxes))
        self._origin = [domain[0] if domain else 0.0 for domain in space.whole.values()]
        self._leaves = 0
        self._holes: Cover | None = None
        self.all = (1 << len(boxes)) - 1

    @classmethod
    def of(cls, engine: Engine) -> Cover:
        layout = engine.layout
        return cls(layout.boxes, layout.space, lambda: (layout.splits.leaves, layout.splits.holes), layout.index)

    def within(self, region: Box, box: Box) -> Box | None:
        """The part of `region` in `box`, or None if no case can lie there."""
        whole = self.space.whole
        both = intersect({d: whole[d] for d in box} | region, box)
        return None if both is None or (self.defaults and not can_occur(both, self.defaults)) else both

    def meeting(self, region: Box) -> int:
        whole, found = self.space.whole, 0
        for start, mask, tests in self._blocks:
            for dimension, cuts, pyramid, known in tests:
                extent = region.get(dimension) or whole[dimension]
                admitted = known.get(extent)
                if admitted is None:
                    admitted = known[extent] = _admitted(extent, cuts, pyramid)
                mask &= admitted
                if not mask:
                    break
            else:
                found |= mask << start
        return found

    def escapes(self, region: Box, mask: int, budget: Budget) -> bool:
        """Whether some case of `region` lies in no box of `mask`. Raises OutOfSteps."""
        settled, corner = self._guess(region, mask, budget)
        return (corner if settled else next(self.remainder(region, mask, budget), None)) is not None

    def partition(self, region: Box, wanted: int, budget: Budget) -> Iterator[tuple[int | None, Box]]:
        """The parts of `region` in which a box of `wanted` is the first to hold, then with None those in no box."""
        rivals = self.meeting(region)
        covering = next((i for i in islice(members(rivals), 3) if not self._subtract(region, self.boxes[i])), None)
        if covering is not None:
            rivals &= (2 << covering) - 1
        leaves = self._leaves_among(rivals)
        for box in members(rivals & wanted):
            budget.spend(10)
            if (both := self.within(region, self.boxes[box])) is not None:
                earlier = (rivals & ~leaves if leaves >> box & 1 else rivals) & ((1 << box) - 1)
                for part in self.remainder(both, earlier, budget) if earlier else (both,):
                    yield box, part
        if covering is None and not rivals & self._catch_all:
            yield from ((None, part) for part in self._remainder(region, rivals, rivals, budget))

    def remainder(self, region: Box, mask: int, budget: Budget) -> Iterator[Box]:
        """The cases of `region` in no box of `mask`, as boxes that do not overlap. Raises OutOfSteps."""
        meeting = mask and self.meeting(region)
        return self._remainder(region, mask & meeting, meeting, budget)

    def _remainder(self, region: Box, mask: int, meeting: int, budget: Budget) -> Iterator[Box]:
        pending = [(region, mask)]
        if self._leaves_among(mask) and self._holes:
            # What some leaves of a tree do not hold lies in its other leaves and its holes.
            rest = [self.boxes[i] for i in members(meeting & self._leaves & ~mask)]
            rest += [self._holes.boxes[i] for i in members(self._holes.meeting(region))]
            budget.spend(len(rest))
            parts = (self.within(region, box) for box in reversed(rest))
            pending = [(part, mask & ~self._leaves) for part in parts if part is not None]
        while pending:
            region, mask = pending.pop()
            budget.spend(_QUERY)
            if not can_occur(region, self.defaults):
                continue
            mask = mask and mask & self.meeting(region)
            if not mask:
                yield region
            elif (free := self._free_part(region, mask, budget)) is not None:
                if can_occur(free, self.defaults):
                    yield free
                pending += [(part, mask) for part in self._subtract(region, free)]

    def narrowed(self, region: Box, mask: int) -> Box | None:
        """`region` without those of the last few boxes of `mask` that leave it in one piece, or None if it is gone."""
        for _ in range(min(_FEW, mask.bit_count())):
            last = mask.bit_length() - 1
            parts = self._subtract(region, self.boxes[last])
            if not parts:
                return None
            region, mask = parts[0] if len(parts) == 1 else region, mask ^ (1 << last)
        return region

    def _subtract(self, region: Box, box: Box) -> list[Box]:
        return subtract({d: self.space.whole[d] for d in box} | region, box)

    def _leaves_among(self, mask: int) -> int:
        """The tree is not built until a question comes that it can help with."""
        if self._holes is None and mask.bit_count() > _FEW:
            leaves, holes = self._make_tree() if self._make_tree else ((), ())
            if not leaves:
                leaves, holes = self._tree_among_overlaps()
            self._leaves, self._holes = mask_of(leaves, len(self.boxes)), Cover(holes, self.space)
        return mask & self._leaves

    def _tree_among_overlaps(self) -> Tree:
        """A table typed by hand may be a tree but for a few exceptions, which are the boxes that overlap the most."""
        valid = {i: part for i, box in enumerate(self.boxes) if (part := self.within({}, box))}
        kept = 0
        for i in sorted(valid, key=lambda i: self.meeting(valid[i]).bit_count()):
            kept |= 0 if self.meeting(valid[i]) & kept else 1 << i
        splits = rebuild({i: valid[i] for i in members(kept)}, {i: {} for i in valid}, self.space.whole)
        return splits.leaves, splits.holes

    def _free_part(self, region: Box, mask: int, budget: Budget) -> Box | None:
        whole = self.space.whole
        settled, corner = self._guess(region, mask, budget) if mask.bit_count() > _FEW else (False, None)
        if not settled:
            budget.spend(mask.bit_count())
            boxes = [self.boxes[i] for i in members(mask)]
            return uncovered({d: whole[d] for box in boxes for d in box} | region, boxes, budget)
        if corner is None:
            return None
        # Shrinks the region around the corner until it meets nothing.
        while mask:
            budget.spend(_QUERY)
            box = self.boxes[mask.bit_length() - 1]
            d = next(d for d, extent in box.items() if not holds(extent, corner[d]))
            rest = without(region.get(d) or whole[d], box[d])
            region = region | {d: next(run for run in runs(rest) if holds(run, corner[d]))}
            mask &= self.meeting(region)
        return region

    def _guess(self, region: Box, mask: int, budget: Budget) -> tuple[bool, Point | None]:
        """Tries a few corners. Gives whether that settles the matter, and any case of `region` in no box of `mask`."""
        pending = [region]
        for _ in range(_FEW):
            region, corner = pending.pop(0), self._origin.copy()
            for dimension, extent in region.items():
                corner[dimension] = extent[0]
            for flag, (dimension, place) in self.defaults.items():
                corner[dimension] = corner[dimension] if corner[flag] == PRESENT else place
            budget.spend(_QUERY)
            holding = mask & self._index.joined(self._index.admitting(corner))
            if not holding:
                return True, corner
            # A later box tends to be the wider one, since otherwise the earlier one would shadow it.
            parts = self._subtract(region, self.boxes[holding.bit_length() - 1])
            pending += [part for part in parts if can_occur(part, self.defaults)]
            if not pending:
                return True, None
        return False, None


def _pyramid(masks: list[int]) -> list[list[int]]:
    """Each level joins the masks of the one below in pairs, so that any stretch is a union of few."""
    levels = [masks]
    while len(levels[-1]) > 1:
        levels.append(list(map(or_, levels[-1][::2], levels[-1][1::2], strict=False)))
    return levels


def _admitted(extent: Extent, cuts: list[float], pyramid: list[list[int]]) -> int:
    mask = 0
    for i in range(0, len(extent), 2):
        first, last = bisect_right(cuts, extent[i]), bisect_left(cuts, extent[i + 1]) + 1
        for level in pyramid:
            if first & 1:
                mask |= level[first]
            if last & 1:
                mask |= level[last - 1]
            first, last = (first + 1) >> 1, last >> 1
            if first >= last:
                break
    return mask
