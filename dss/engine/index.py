"""Finds the boxes that hold a case, with one bisection and one AND for each input."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import inf
from operator import xor
from typing import Any, NamedTuple

from dss.rules.boxes import Box

# A place on each dimension, or None where it is unknown.
Point = list[Any]

# Masks grow with the boxes and so does their number, so only blocks of a fixed size keep memory linear.
BLOCK = 2048


class Block(NamedTuple):
    """Bit `i` of a mask stands for box `start + i`.

    `tests` holds, for each dimension that some box restricts, its cuts and the boxes that admit each piece.
    """

    start: int
    everything: int
    tests: list[tuple[int, list[float], list[int]]]


class Index:
    def __init__(self, boxes: Sequence[Box]) -> None:
        self.blocks = [_block(start, boxes[start : start + BLOCK]) for start in range(0, len(boxes), BLOCK)]

    def first(self, point: Point) -> int:
        """The first box that holds a point with no unknowns, or -1."""
        for start, mask, tests in self.blocks:
            for dimension, cuts, masks in tests:
                mask &= masks[bisect_right(cuts, point[dimension])]
                if not mask:
                    break
            else:
                return start + (mask & -mask).bit_length() - 1
        return -1

    def admitting(self, point: Point) -> tuple[int, ...]:
        """For each block, the mask of the boxes that agree with all that is known of the point."""
        found = []
        for _, mask, tests in self.blocks:
            for dimension, cuts, masks in tests:
                place = point[dimension]
                if place is not None:
                    mask &= masks[bisect_right(cuts, place)]
                    if not mask:
                        break
            found.append(mask)
        return tuple(found)

    def lowest(self, masks: tuple[int, ...]) -> int:
        """The first box of `admitting`'s answer, or -1."""
        for block, mask in zip(self.blocks, masks, strict=True):
            if mask:
                return block.start + (mask & -mask).bit_length() - 1
        return -1

    def joined(self, masks: tuple[int, ...]) -> int:
        """`admitting`'s answer as one mask, whose bit `i` stands for box `i`."""
        return sum(mask << block.start for block, mask in zip(self.blocks, masks, strict=True) if mask)

    def members(self, masks: tuple[int, ...]) -> list[int]:
        """Every box of `admitting`'s answer, in order."""
        boxes = []
        for block, mask in zip(self.blocks, masks, strict=True):
            start = block.start
            while mask:
                bit = mask.bit_length() - 1
                boxes.append(start + bit)
                mask ^= 1 << bit
        boxes.sort()
        return boxes


def _block(start: int, boxes: Sequence[Box]) -> Block:
    everything = (1 << len(boxes)) - 1
    # Crossing one of its edges takes a box in or out. A box is in from the start unless it restricts the dimension.
    flips: dict[int, dict[float, int]] = {}
    for i, box in enumerate(boxes):
        bit = 1 << i
        for dimension, extent in box.items():
            at = flips.get(dimension) or flips.setdefault(dimension, {-inf: everything})
            at[-inf] ^= bit
            for edge in extent:
                at[edge] = at.get(edge, 0) ^ bit
    tests = []
    for dimension, at in flips.items():
        edges = sorted(at.keys() - {inf})
        tests.append((dimension, edges[1:], list(accumulate(map(at.__getitem__, edges), xor))))
    return Block(start, everything, tests)
