"""The cases at a node, with each numeric input kept sorted, as in SPRINT (Shafer, Agrawal and Mehta, 1996).

A node owns one range of positions in every array. Cases are numbered from the start of that range, so that a small
node reads only memory that is close together.
"""

from typing import NamedTuple

import numpy as np

from dss.jit import kernel, lean
from dss.trees.arrays import Codes, Floats, Ints
from dss.trees.branches import Groups, Share, copy_into, group_cases, join, joined_weights, move
from dss.trees.nodes import MEAN, SQUARES, WEIGHT

# An entry of a sorted list is a value's rank, above the case's class, above its number. An unknown has the last rank.
# Having the class at hand spares a cache miss for each entry, where there are no more classes than fit.
RANK_SHIFT, CLASS_SHIFT = 34, 29
CLASS_MASK = 2 ** (RANK_SHIFT - CLASS_SHIFT) - 1
CASE_MASK = UNKNOWN_RANK = 2**CLASS_SHIFT - 1


class Cases(NamedTuple):
    classes: Codes
    weights: Floats
    targets: Floats  # empty unless the target is a number
    labels: Codes  # a row for each input with labels
    lists: Ints  # a row for each numeric input
    unit: bool  # whether every weight is 1
    whole: bool  # whether every weight is a small whole number


class Spare(NamedTuple):
    """Working space for `partition`, as long as the table. Only the part that is used takes up memory."""

    taken: Codes
    places: Codes
    codes: Codes
    floats: Floats
    entries: Ints


def new_spare(size: int) -> Spare:
    taken, places, codes = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    return Spare(taken, places, codes, np.empty(size), np.empty(size, np.int64))


@lean
def tally(cases: Cases, part: Share, weights: Floats) -> None:
    """Fills a node's row of `Nodes.weights`."""
    for start, stop, share in ((part.start, part.stop, 1.0), (part.unknown, part.end, part.share)):
        if not len(cases.targets):
            for case in range(start, stop):
                weights[np.uint32(cases.classes[case])] += share if cases.unit else cases.weights[case] * share
            continue
        # West's update (1979) gives equal values a spread of exactly zero, however far they are from zero.
        for case in range(start, stop):
            weight, distance = cases.weights[case] * share, cases.targets[case] - weights[MEAN]
            if weight > 0:
                weights[WEIGHT] += weight
                weights[MEAN] += distance * (weight / weights[WEIGHT])
                weights[SQUARES] += weight * distance * (cases.targets[case] - weights[MEAN])


@lean
def take_cut(entries: Ints, cut: int, taken: Codes) -> None:
    """Fills in each case's branch at a test on a sorted list."""
    for entry in entries:
        rank = entry >> RANK_SHIFT
        taken[np.uint64(entry & CASE_MASK)] = -1 if rank == UNKNOWN_RANK else int(rank > cut)


@kernel
def partition(cases: Cases, start: int, stop: int, width: int, spare: Spare) -> Groups:
    """Reorders a node's cases, in place, by their branches in `spare.taken`."""
    taken, places = spare.taken[: stop - start], spare.places[: stop - start]
    groups = group_cases(taken, cases.weights[start : start if cases.unit else stop], width, places)

    if len(cases.targets):
        move(cases.targets[start:stop], places, spare.floats)
    else:
        move(cases.classes[start:stop], places, spare.codes)
    if not cases.unit:
        move(cases.weights[start:stop], places, spare.floats)
    for other in range(len(cases.labels)):
        move(cases.labels[other, start:stop], places, spare.codes)
    if len(groups.branches) == 2 and groups.starts[2] == stop - start:
        for other in range(len(cases.lists)):
            _halve_list(cases.lists[other, start:stop], places, groups.starts[1], spare.entries)
    elif len(cases.lists):
        # A case's group and new number share a word, so that each list entry costs one look-up.
        moves = spare.floats.view(np.int64)
        for case in range(stop - start):
            group = np.int64(taken[case])
            moves[case] = group << RANK_SHIFT | places[case] - groups.starts[group]
        for other in range(len(cases.lists)):
            _partition_list(cases.lists[other, start:stop], moves, groups.starts.copy(), spare.entries)
    return groups


@lean
def _halve_list(entries: Ints, places: Codes, middle: int, spare: Ints) -> None:
    """Writes each entry to both sides and steps on in one, since a jump would be mispredicted."""
    # The cache misses overlap best in a loop that does nothing else.
    for i in range(len(entries)):
        entries[i] = entries[i] & ~CASE_MASK | np.int64(places[np.uint32(entries[i] & CASE_MASK)])
    right = 0
    for i in range(len(entries)):
        entry = entries[i]
        entries[np.uint64(i - right)], spare[np.uint64(right)] = entry, entry - middle
        right += int(entry & CASE_MASK >= middle)
    copy_into(entries[middle:], spare)


@lean
def _partition_list(entries: Ints, moves: Ints, next_place: Ints, spare: Ints) -> None:
    for i in range(len(entries)):
        entry = entries[i]
        destination = moves[np.uint64(entry & CASE_MASK)]
        group = np.uint64(destination >> RANK_SHIFT)
        spare[np.uint64(next_place[group])] = entry & ~CASE_MASK | destination & CASE_MASK
        next_place[group] += 1
    copy_into(entries, spare)


@kernel
def with_unknowns(cases: Cases, part: Share) -> Cases:
    """A branch's own cases and its part of the unknown ones, in new arrays."""
    weights = joined_weights(cases.weights, part)
    classes = np.empty(len(weights), np.int32)
    labels = np.empty((len(cases.labels), len(weights)), np.int32)
    lists = np.empty((len(cases.lists), len(weights)), np.int64)
    targets = np.empty(len(weights) if len(cases.targets) else 0)
    join(classes, cases.classes, part)
    join(targets, cases.targets, part)
    for row in range(len(labels)):
        join(labels[row], cases.labels[row], part)
    for row in range(len(lists)):
        _merge(cases.lists[row, part.start : part.stop], cases.lists[row, part.unknown : part.end], lists[row])
    return Cases(classes, weights, targets, labels, lists, False, False)


@lean
def _merge(own: Ints, shared: Ints, merged: Ints) -> None:
    """Merges two sorted lists, numbering the shared cases after the branch's own.

    Each step waits for the last, so working from both ends at once is twice as fast.
    """
    i, j, last_i, last_j = 0, 0, len(own) - 1, len(shared) - 1
    while i <= last_i and j <= last_j:
        a, b = own[np.uint64(i)], shared[np.uint64(j)] + len(own)
        merged[np.uint64(i + j)], took = min(a, b), int(a < b)
        if i < last_i and j < last_j:
            a, b = own[np.uint64(last_i)], shared[np.uint64(last_j)] + len(own)
            merged[np.uint64(last_i + last_j + 1)] = max(a, b)
            last_i, last_j = last_i - int(a >= b), last_j - int(a < b)
        i, j = i + took, j + 1 - took
    copy_into(merged[i + j : last_i + 1 + j], own[i:])
    for rest in range(j, last_j + 1):
        merged[i + rest] = shared[rest] + len(own)
