"""Sets of cases as boxes, and the algebra on them. `boxes_space` puts inputs and conditions on these axes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from math import inf

# Strictly rising edges (start, stop, start, stop, ...) of runs that hold their start and not their stop.
Extent = tuple[float, ...]
# An extent for each dimension that is restricted. A box is never empty, and is never changed once made.
Box = dict[int, Extent]

EVERYTHING: Extent = (-inf, inf)


class OutOfSteps(Exception):
    """The question is open: nothing was proved either way."""


class Budget:
    """A limit on work, counted in steps and not in time so that an answer never depends on the machine."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps


def run(start: float, stop: float) -> Extent:
    return (start, stop) if start < stop else ()


def runs(extent: Extent) -> Iterator[tuple[float, float]]:
    return zip(extent[::2], extent[1::2], strict=True)


def holds(extent: Extent, place: float) -> bool:
    return bisect_right(extent, place) % 2 == 1


def complement(extent: Extent) -> Extent:
    extent = extent[1:] if extent and extent[0] == -inf else (-inf, *extent)
    return extent[:-1] if extent and extent[-1] == inf else (*extent, inf)


def common(one: Extent, other: Extent) -> Extent:
    if len(one) > len(other):
        one, other = other, one
    edges: list[float] = []
    for i in range(0, len(one), 2):
        start, stop = one[i], one[i + 1]
        first, last = bisect_right(other, start), bisect_left(other, stop)
        if first % 2:
            edges.append(start)
        edges += other[first:last]
        if last % 2:
            edges.append(stop)
    return tuple(edges)


def union(extents: Iterable[Extent]) -> Extent:
    edges: list[float] = []
    for start, stop in sorted(each for extent in extents for each in runs(extent)):
        if not edges or start > edges[-1]:
            edges += (start, stop)
        elif stop > edges[-1]:
            edges[-1] = stop
    return tuple(edges)


def without(extent: Extent, removed: Extent) -> Extent:
    return common(extent, complement(removed))


def intersect(one: Box, other: Box) -> Box | None:
    """The cases in both, or None if there are none."""
    both = dict(one)
    for dimension, extent in other.items():
        both[dimension] = common(both[dimension], extent) if dimension in both else extent
        if not both[dimension]:
            return None
    return both


def subtract(region: Box, box: Box) -> list[Box]:
    """The cases of `region` outside `box`, as boxes that do not overlap."""
    inside = intersect(region, box)
    if inside is None:
        return [region]
    pieces = []
    for dimension, extent in box.items():
        if outside := without(region.get(dimension, EVERYTHING), extent):
            pieces.append(region | {dimension: outside})
            region = region | {dimension: inside[dimension]}
    return pieces


def uncovered(region: Box, boxes: Sequence[Box], budget: Budget) -> Box | None:
    """Some part of `region` that lies in none of `boxes`, or None if they cover it. Raises OutOfSteps.

    This is satisfiability, and the search is that of Davis, Logemann and Loveland (1962).
    """
    pending = [(region, boxes)]
    while pending:
        region, boxes = pending.pop()
        budget.spend(len(region) // 16 + sum(map(len, boxes)) + 1)
        cutting = _cutting(region, boxes)
        if cutting is None:
            continue
        if not cutting:
            return region
        slabs: dict[int, list[Extent]] = {}
        for box in cutting:
            if len(box) == 1:
                ((dimension, extent),) = box.items()
                slabs.setdefault(dimension, []).append(extent)
        if slabs:
            # A box that restricts one dimension leaves no choice, so all such go at once.
            rest = intersect(region, {dimension: complement(union(each)) for dimension, each in slabs.items()})
            if rest is not None:
                pending.append((rest, [box for box in cutting if len(box) > 1]))
            continue
        # Starting from the middle halves a list of rules that is sorted, as those of a tree are.
        middle = len(cutting) // 2
        dimension, inside = next(iter(min(cutting[middle:] + cutting[:middle], key=len).items()))
        outside = without(region.get(dimension, EVERYTHING), inside)
        pending += [(region | {dimension: inside}, cutting), (region | {dimension: outside}, cutting)]
    return None


def _cutting(region: Box, boxes: Sequence[Box]) -> list[Box] | None:
    """The boxes that meet `region`, each with only the dimensions on which it cuts it. None if one covers it."""
    cutting = []
    for box in boxes:
        cuts = {}
        for dimension, extent in box.items():
            whole = region.get(dimension, EVERYTHING)
            part = common(whole, extent)
            if not part:
                break
            if part != whole:
                cuts[dimension] = part
        else:
            if not cuts:
                return None
            cutting.append(cuts)
    return cutting
