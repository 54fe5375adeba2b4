"""Rebuilds the tree behind learned rules, which also proves that they do not overlap and shows what they leave out."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dss.engine.index import Index
from dss.rules.boxes import Box, Extent, common, runs, subtract, union, without
from dss.rules.model import Evidence, Spread


class Leaf(NamedTuple):
    """`shares` holds, for each dimension, the product of the branch shares at the splits on it above the leaf.

    C4.5 weights a leaf by the shares at the splits that it cannot answer, so nothing else of the tree is kept.
    """

    shares: dict[int, float]
    proportions: tuple[tuple[str, float], ...]


class Splits:
    """The leaves, by box number, and the holes. Together they partition the space."""

    def __init__(self, leaves: dict[int, Leaf], holes: list[Box]) -> None:
        self.leaves = leaves
        self.last_leaf = max(leaves, default=-1)
        self.holes = holes
        self.hole_index = Index(holes)


NO_TREE = Splits({}, [{}])


class Node(NamedTuple):
    members: list[int]
    region: Box
    # The dimensions on which every member spans the region.
    settled: set[int]
    shares: dict[int, float]
    # Those of the nearest ancestor that has evidence, for an empty leaf to take.
    inherited: tuple[tuple[str, float], ...]


def weight_of(evidence: Evidence) -> float:
    return evidence.count if isinstance(evidence, Spread) else sum(evidence.values())


def class_weights(evidence: Iterable[Evidence]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for each in evidence:
        if not isinstance(each, Spread):
            for label, weight in each.items():
                weights[label] = weights.get(label, 0.0) + weight
    return weights


def proportions_of(evidence: Iterable[Evidence]) -> tuple[tuple[str, float], ...]:
    weights = class_weights(evidence)
    total = sum(weights.values())
    return tuple((label, weight / total) for label, weight in weights.items()) if total else ()


def rebuild(boxes: Mapping[int, Box], evidence: Mapping[int, Evidence], whole: Box) -> Splits:
    """The tree whose leaves are `boxes`, or NO_TREE. Leaves may be missing, and need not be in order."""
    clipped = {i: {d: common(extent, whole[d]) for d, extent in box.items()} for i, box in boxes.items()}
    clipped = {i: box for i, box in clipped.items() if all(box.values())}
    if not clipped:
        return NO_TREE
    weights = {i: weight_of(evidence[i]) for i in clipped}
    leaves: dict[int, Leaf] = {}
    holes: list[Box] = []
    pending = [Node(list(clipped), {}, set(), {}, ())]
    while pending:
        node = pending.pop()
        if len(node.members) == 1:
            (i,) = node.members
            if clipped[i] != node.region:
                holes.extend(subtract({d: whole[d] for d in clipped[i]} | node.region, clipped[i]))
            leaves[i] = Leaf(node.shares, proportions_of([evidence[i]]) or node.inherited)
            continue
        split = find_split(node, clipped, whole, holes)
        if split is None:
            return NO_TREE
        dimension, branches = split
        loads = [sum(map(weights.__getitem__, members)) for members in branches]
        total = sum(loads)
        inherited = proportions_of(evidence[i] for i in node.members) if total and not all(loads) else node.inherited
        for members, load in zip(branches, loads, strict=True):
            share = node.shares.get(dimension, 1.0) * (load / total if total else 1 / len(branches))
            region = node.region | {dimension: union({clipped[i][dimension] for i in members})}
            pending.append(Node(members, region, set(node.settled), node.shares | {dimension: share}, inherited))
    return Splits(leaves, holes)


def find_split(
    node: Node, boxes: Mapping[int, Box], whole: Box, holes: list[Box]
) -> tuple[int, list[list[int]]] | None:
    """The dimension that the node tests and the members of each branch. Moves what they lack from region to holes.

    A rule names an input only at its first test, so the node tests either one that is tested above it or the next
    that is written. Where several of those would do, the true one keeps each branch's rules together in the file.
    """
    scattered = None
    members = [boxes[i] for i in node.members]
    for dimension in members[0]:
        if dimension in node.settled:
            continue
        tested_above = dimension in node.region
        span = node.region.get(dimension) or whole[dimension]
        extents = [box.get(dimension, span) for box in members]
        if spanning := extents.count(span):
            if spanning == len(extents):
                node.settled.add(dimension)
            continue
        if lacking := without(span, covered := union(set(extents))):
            holes.append(node.region | {dimension: lacking})
            node.region[dimension] = covered
        branches = _apart(node.members, extents)
        if len(branches) > 1:
            together = _kept_together(branches)
            if len(together) > 1:
                return dimension, together
            scattered = scattered or (dimension, branches)
            if not tested_above:
                break
    return scattered


def _apart(members: list[int], extents: list[Extent]) -> list[list[int]]:
    """The finest grouping in which no two groups' extents meet, ordered by first member."""
    numbers = {extent: i for i, extent in enumerate(dict.fromkeys(extents))}
    leader = list(range(len(numbers)))

    def lead(i: int) -> int:
        while leader[i] != i:
            leader[i] = leader[leader[i]]
            i = leader[i]
        return i

    ordered = sorted((start, stop, i) for extent, i in numbers.items() for start, stop in runs(extent))
    reach, holder = ordered[0][0], 0
    for start, stop, i in ordered:
        if start < reach:
            leader[lead(i)] = lead(holder)
        if stop > reach:
            reach, holder = stop, i
    groups: dict[int, list[int]] = {}
    group_of = {extent: groups.setdefault(lead(i), []) for extent, i in numbers.items()}
    for member, extent in zip(members, extents, strict=True):
        group_of[extent].append(member)
    return list(groups.values())


def _kept_together(branches: list[list[int]]) -> list[list[int]]:
    """Joins the branches whose rules are interleaved in the file: what parts those lies deeper in the tree."""
    joined: list[list[int]] = []
    last = -1
    for members in branches:
        if members[0] > last:
            joined.append([])
        joined[-1] += members
        last = max(last, members[-1])
    return [sorted(members) for members in joined]
