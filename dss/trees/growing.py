"""The one grower. Threads grow disjoint subtrees, so the tree does not depend on their number or timing."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, Future
from queue import SimpleQueue

import numpy as np

from dss.jit import kernel
from dss.trees.arrays import Floats
from dss.trees.branches import Share, share_of
from dss.trees.cases import Cases, new_spare, partition, tally, with_unknowns
from dss.trees.encoding import Inputs
from dss.trees.nodes import (
    BRANCH,
    CHILDREN,
    CUT,
    EPSILON,
    FIRST_CHILD,
    INPUT,
    Nodes,
    new_nodes,
    total_and_error,
    with_room,
)
from dss.trees.splits import ABOVE, BELOW, Search, best_input, new_sheet

log = logging.getLogger("dss")

# A node that is still to be grown, with its cases.
Bud = tuple[int, Cases, Share]
Grown = tuple[Nodes, int, list[Bud]]


@kernel
def grow_subtree(root: Cases, part: Share, classes: int, inputs: Inputs, search: Search, hand_back: int) -> Grown:
    """Grows one subtree, but for the nodes below its root with over `hand_back` cases, which others may take up.

    Returns the nodes, how many there are, and those buds.
    """
    nodes, size = new_nodes(16, classes), 1
    sheet, spare = new_sheet(inputs, classes), new_spare(0)
    buds = [(0, root, part)]
    handed_back = buds[:0]
    while buds:
        node, cases, part = buds.pop()
        count = part.stop - part.start + part.end - part.unknown
        if node and count > hand_back:
            handed_back.append((node, cases, part))
            continue
        tally(cases, part, nodes.weights[node])
        total, error = total_and_error(nodes.weights[node])
        if 2 * search.min_cases - total > EPSILON or error < EPSILON:
            continue
        start, stop = part.start, part.stop
        if part.unknown < part.end:
            cases, start, stop = with_unknowns(cases, part), 0, count
        index = best_input(cases, start, stop, nodes.weights[node], inputs, search, sheet)
        if index < 0:
            continue

        cut, width = -1, inputs.widths[index]
        if width == 0:
            values, score = inputs.values[inputs.offsets[index] :], sheet.scores[index]
            nodes.thresholds[node], cut = _midpoint(values, int(score[BELOW]), int(score[ABOVE]))
            width = 2
        if count > len(spare.taken):
            spare = new_spare(count)
        groups = partition(cases, start, stop, inputs.rows[index], cut, width, spare)
        children = len(groups.branches)
        nodes = with_room(nodes, size + children)
        links = nodes.links[node]
        links[INPUT], links[CUT], links[FIRST_CHILD], links[CHILDREN] = index, cut, size, children
        # The largest child is grown last, which frees its parent's arrays soonest.
        for turn in range(children):
            group = (groups.largest + turn) % children
            nodes.links[size + group, BRANCH] = groups.branches[group]
            buds.append((size + group, cases, share_of(groups, group, start)))
        size += children
    return nodes, size, handed_back


@kernel
def _midpoint(values: Floats, below: int, above: int) -> tuple[float, int]:
    """The threshold between two ranks, and the last rank that it admits."""
    threshold = values[below] / 2 + values[above] / 2
    if not values[below] <= threshold < values[above]:
        threshold = values[below]
    while above - below > 1:
        middle = (below + above) // 2
        if values[middle] <= threshold:
            below = middle
        else:
            above = middle
    return threshold, below


def grow_nodes(
    cases: Cases, classes: int, inputs: Inputs, search: Search, run: Callable[..., Grown], pool: Executor
) -> Nodes:
    """The whole tree, in which a child comes after its parent. `run` is `grow_subtree`, plain or compiled."""
    rows = len(cases.classes)
    hand_back = max(rows // 64, 2000 // (len(inputs.rows) + 1), 200)
    finished: SimpleQueue[tuple[int, Future[Grown]]] = SimpleQueue()

    def start(node: int, cases: Cases, part: Share) -> None:
        job = pool.submit(run, cases, part, classes, inputs, search, hand_back)
        job.add_done_callback(lambda job: finished.put((node, job)))

    pieces: list[Nodes] = []
    grafts: list[tuple[int, int]] = []
    size, running, settled, total = 0, 1, 0.0, float(cases.weights.sum())
    start(0, cases, Share(0, rows, rows, rows, 0.0))
    while running:
        bud, job = finished.get()
        nodes, used, buds = job.result()
        piece = Nodes(nodes.links[:used], nodes.thresholds[:used], nodes.weights[:used])
        piece.links[:, FIRST_CHILD] += size
        pieces.append(piece)
        grafts.append((bud, size))
        for node, its_cases, part in buds:
            start(size + node, its_cases, part)
        size += used
        running += len(buds) - 1
        settled += piece.weights[piece.links[:, CHILDREN] == 0].sum()
        log.info("growing the tree, %d%%", 100 * settled / (total or 1))

    tree = Nodes(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))
    for bud, root in grafts:
        tree.links[bud, :BRANCH] = tree.links[root, :BRANCH]
        tree.thresholds[bud], tree.weights[bud] = tree.thresholds[root], tree.weights[root]
    return tree
