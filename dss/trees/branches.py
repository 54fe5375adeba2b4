"""Sending cases down the branches of a test, which growing and pruning both do."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dss.jit import kernel, lean
from dss.trees.arrays import Codes, Floats, Ints
from dss.trees.nodes import EPSILON


class Groups(NamedTuple):
    """The branches that cases took, in order. Group g fills `starts[g]:starts[g + 1]`; one more holds the unknowns.

    `shares` is the part of each unknown case that a group receives, and `weights` includes those parts.
    """

    branches: Codes
    starts: Ints
    shares: Floats
    weights: Floats
    largest: int


@kernel
def group_cases(taken: Codes, weights: Floats, width: int, places: Codes) -> Groups:
    """Groups cases by the branch that each has `taken`, from 0 to `width` - 1, or -1 if unknown.

    Rewrites `taken` as group numbers, and fills `places` with each case's position in a stable sort by group.
    With no `weights`, each case weighs 1.
    """
    counts = np.zeros(width + 1, np.int64)
    sums = np.zeros(width + 1)
    _count(taken, counts)
    for case in range(len(weights)):
        sums[np.uint32(taken[case] + 1)] += weights[case]
    for slot in range(0 if len(weights) else width + 1):
        sums[slot] = counts[slot]
    known = 0.0
    for slot in range(1, width + 1):
        known += sums[slot]
    # With no known weight to go by, unknown cases spread evenly over every branch.
    evenly = known < EPSILON and counts[0] > 0
    size = 0
    for slot in range(1, width + 1):
        size += evenly or counts[slot] > 0

    branches, starts = np.zeros(size, np.int32), np.zeros(size + 2, np.int64)
    shares, totals = np.zeros(size), np.zeros(size)
    group_of = np.zeros(width + 1, np.int32)
    group, largest, record = 0, 0, 0.0
    for slot in range(1, width + 1):
        if evenly or counts[slot] > 0:
            branches[group] = slot - 1
            starts[group + 1] = starts[group] + counts[slot]
            if evenly:
                shares[group] = 1 / width
            elif counts[0] > 0 and sums[slot] / known > EPSILON:
                shares[group] = sums[slot] / known
            totals[group] = sums[slot] + shares[group] * sums[0]
            if record - totals[group] < EPSILON:
                largest, record = group, totals[group]
            group_of[slot], counts[slot] = group, starts[group]
            group += 1
    starts[size + 1] = len(taken)
    group_of[0], counts[0] = size, starts[size]

    for case in range(len(taken)):
        own = np.uint32(taken[case] + 1)
        taken[case], places[case] = group_of[own], counts[own]
        counts[own] += 1
    return Groups(branches, starts, shares, totals, largest)


@lean
def _count(taken: Codes, counts: Ints) -> None:
    if len(counts) != 3:
        for case in range(len(taken)):
            counts[np.uint32(taken[case] + 1)] += 1
        return
    # Two branches are counted many cases at a time.
    unknown = right = 0
    for case in range(len(taken)):
        unknown += int(taken[case] < 0)
        right += int(taken[case] > 0)
    counts[0], counts[1], counts[2] = unknown, len(taken) - unknown - right, right


@lean
def move(values: NDArray[Any], places: Codes, spare: NDArray[Any]) -> None:
    for case in range(len(values)):
        spare[np.uint32(places[case])] = values[case]
    copy_into(values, spare)


@lean
def copy_into(target: NDArray[Any], source: NDArray[Any]) -> None:
    """Fills `target` from the start of `source`. Numba's slice assignment is far slower, to run and to compile."""
    for i in range(len(target)):
        target[i] = source[i]


class Share(NamedTuple):
    """A branch's cases within its parent's arrays: `start:stop` whole, and the part `share` of `unknown:end`."""

    start: int
    stop: int
    unknown: int
    end: int
    share: float


@lean
def share_of(groups: Groups, group: int, offset: int) -> Share:
    starts, share = groups.starts, groups.shares[group]
    end = offset + starts[-1]
    return Share(offset + starts[group], offset + starts[group + 1], offset + starts[-2] if share else end, end, share)


@lean
def join(target: NDArray[Any], source: NDArray[Any], part: Share) -> None:
    """Fills `target` with the whole cases of `source`, then its shared ones."""
    whole = part.stop - part.start
    copy_into(target[:whole], source[part.start :])
    copy_into(target[whole:], source[part.unknown :])


@kernel
def joined_weights(weights: Floats, part: Share) -> Floats:
    whole = part.stop - part.start
    result = np.empty(whole + part.end - part.unknown)
    join(result, weights, part)
    for case in range(whole, len(result)):
        result[case] *= part.share
    return result
