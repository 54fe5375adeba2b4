"""Sending coded rows down the tests that the levels have chosen so far."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dss.spark.coding import Block
from dss.trees.arrays import Floats, Ints

GAP = -1


class Test(NamedTuple):
    """`sides` has the branch for each code of the input, and `shares` each branch's part of a row with a gap there."""

    input: int
    sides: NDArray[np.int8]
    shares: tuple[float, ...]


def children(node: int) -> tuple[int, int]:
    """Nodes are numbered as in a heap, from 1 at the root, so a node's number spells out its path."""
    return 2 * node, 2 * node + 1


def depth(node: int) -> int:
    return node.bit_length() - 1


def route(
    block: Block, weights: Floats | None, tests: Mapping[int, Test], wanted: Collection[int]
) -> Iterator[tuple[int, Ints, Floats | None]]:
    """The rows at each `wanted` node, and their weights, with None for all ones.

    As in the grower, a branch's own rows come first and its part of the unknown ones after.
    """
    on_the_way = {node >> up for node in wanted for up in range(node.bit_length())}
    pending = [(1, np.arange(len(block.classes)), weights)]
    while pending:
        node, rows, weights = pending.pop()
        if node in wanted:
            yield node, rows, weights
            continue
        test = tests[node]
        sides = test.sides[block.codes[test.input][rows]]
        unknown = np.flatnonzero(sides == GAP)
        for side, child in enumerate(children(node)):
            if child not in on_the_way:
                continue
            own, share = np.flatnonzero(sides == side), test.shares[side]
            taken = np.concatenate([own, unknown]) if share and len(unknown) else own
            parts = None if weights is None else weights[taken]
            if len(taken) > len(own):
                parts = np.ones(len(taken)) if parts is None else parts
                parts[len(own) :] *= share
            if len(taken):
                pending.append((child, rows[taken], parts))
