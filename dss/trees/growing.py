"""The one grower. Threads grow disjoint subtrees, so the tree does not depend on their number or timing."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from dss.jit import kernel
from dss.threads import SMALL_JOB
from dss.trees.arrays import Codes
from dss.trees.branches import Share, copy_into, share_of
from dss.trees.cases import Cases, Spare, new_spare, partition, take_cut, tally, with_unknowns
from dss.trees.cuts import threshold_between
from dss.trees.encoding import Inputs
from dss.trees.labels import score_labels
from dss.trees.nodes import (
    BRANCH,
    CHILDREN,
    CUT,
    FIRST_CHILD,
    INPUT,
    ROUTE,
    STEP,
    Nodes,
    follow_route,
    new_nodes,
    with_room,
)
from dss.trees.search import ABOVE, BELOW, EACH_LABEL, Search, Sheet, new_sheet
from dss.trees.splits import best_input, cases_at, reason_to_stop

log = logging.getLogger("dss")


class Bud(NamedTuple):
    """A node that is still to be grown."""

    node: int
    depth: int
    cases: Cases
    part: Share


class Grown(NamedTuple):
    nodes: Nodes
    size: int
    buds: list[Bud]
    sheet: Sheet


@kernel
def grow_subtree(root: Bud, columns: int, inputs: Inputs, search: Search, hand_back: int, spare: Spare) -> Grown:
    """Grows one subtree, but for the nodes below its root with over `hand_back` cases, which others may take up.

    With a `hand_back` of -1 that is a single node, whose working is then left on the sheet.
    """
    numeric = len(root.cases.targets) > 0
    nodes, size, routed = new_nodes(16, columns, np.zeros(1, np.int32)), 1, 1
    sheet = new_sheet(inputs.widths, 1 if numeric else columns, hand_back < 0)
    buds = [Bud(0, root.depth, root.cases, root.part)]
    handed_back = buds[:0]
    while buds:
        bud = buds.pop()
        node, depth, cases, part = bud
        start, stop, count = part.start, part.stop, part.stop - part.start + part.end - part.unknown
        if node and count > hand_back:
            handed_back.append(bud)
            continue
        tally(cases, part, nodes.weights[node])
        nodes.links[node, INPUT] = reason_to_stop(nodes.weights[node], numeric, depth, search)
        if nodes.links[node, INPUT] < 0:
            continue
        if part.unknown < part.end:
            cases, start, stop = with_unknowns(cases, part), 0, count
        here = cases_at(cases, start, stop, nodes.weights[node], search)
        index = nodes.links[node, INPUT] = best_input(cases, start, here, inputs, search, sheet)
        if index < 0:
            continue

        row, cut, width, taken = inputs.rows[index], -1, inputs.widths[index], spare.taken[:count]
        if width == 0:
            below, above = int(sheet.scores[index, BELOW]), int(sheet.scores[index, ABOVE])
            values, width = inputs.values[inputs.offsets[index] :], 2
            nodes.thresholds[node], cut = threshold_between(values, below, above, not search.corrected)
            take_cut(cases.lists[row, start:stop], cut, taken)
        else:
            copy_into(taken, cases.labels[row, start:stop])
            if search.grouping != EACH_LABEL:
                # Scoring it again brings back the groups, which later inputs have overwritten.
                present = score_labels(index, taken, width, here, search, sheet)
                nodes, nodes.links[node, ROUTE] = _with_route(nodes, routed, present, sheet), routed
                follow_route(nodes.routes[routed:], width, taken)
                routed += 2 + 2 * present
        groups = partition(cases, start, stop, width, spare)
        if nodes.links[node, ROUTE]:
            nodes.routes[nodes.links[node, ROUTE] + 1] = groups.branches[groups.largest]
        children = len(groups.branches)
        nodes = with_room(nodes, size + children)
        nodes.links[node, CUT], nodes.links[node, FIRST_CHILD], nodes.links[node, CHILDREN] = cut, size, children
        # The largest child is grown last, which frees its parent's arrays soonest.
        for turn in range(children):
            group = (groups.largest + turn) % children
            nodes.links[size + group, BRANCH] = groups.branches[group]
            buds.append(Bud(size + group, depth + 1, cases, share_of(groups, group, start)))
        size += children
    return Grown(nodes, size, handed_back, sheet)


@kernel
def _with_route(nodes: Nodes, start: int, count: int, sheet: Sheet) -> Nodes:
    routes: Codes = nodes.routes
    if start + 2 + 2 * count > len(routes):
        routes = np.zeros(2 * (start + 2 + 2 * count), np.int32)
        copy_into(routes[:start], nodes.routes)
    routes[start] = count
    for pair in range(count):
        routes[start + 2 + 2 * pair], routes[start + 3 + 2 * pair] = sheet.labels[pair], sheet.groups[pair]
    return Nodes(nodes.links, nodes.thresholds, nodes.weights, routes)


class Grower:
    """Hands out subtrees to `run`, which is `grow_subtree` with its settings, and joins them into one tree."""

    def __init__(self, cases: Cases, run: Callable[[Bud, int, Spare], Grown]) -> None:
        self._rows = rows = len(cases.classes)
        self._grow, self._own = run, threading.local()
        self._buds = deque([Bud(0, 0, cases, Share(0, rows, rows, rows, 0.0))])
        self._hand_back = max(rows // 64, SMALL_JOB // (len(cases.lists) + len(cases.labels) + 1))
        self._weight = float(cases.weights.sum()) or 1.0
        self._weighed = slice(0, 1) if len(cases.targets) else slice(None)
        self._pieces: list[Nodes] = []
        self._grafts: list[tuple[int, int]] = []
        self._size = self._routed = 0

    def watch(self, most: int) -> list[tuple[int, Sheet]]:
        """Grows up to `most` nodes one at a time, level by level. Returns each with its working."""
        watched: list[tuple[int, Sheet]] = []
        while self._buds and len(watched) < most:
            bud = self._buds.popleft()
            grown = self._run(bud, -1)
            watched.append((bud.node, grown.sheet))
            grown.nodes.links[0, STEP] = len(watched)
            self._buds += sorted(self._graft(bud.node, grown), key=lambda child: child.node)
        return watched

    def finish(self, pool: Executor) -> Nodes:
        """The whole tree, in which a child comes after its parent."""
        finished: SimpleQueue[tuple[int, Future[Grown]]] = SimpleQueue()
        running, settled = 0, 0.0
        while self._buds or running:
            while self._buds:
                bud = self._buds.popleft()
                job = pool.submit(self._run, bud, self._hand_back)
                job.add_done_callback(lambda job, node=bud.node: finished.put((node, job)))  # type: ignore[misc]
                running += 1
            node, job = finished.get()
            self._buds += self._graft(node, job.result())
            running -= 1
            piece = self._pieces[-1]
            settled += piece.weights[piece.links[:, CHILDREN] == 0, self._weighed].sum()
            log.info("growing the tree, %d%%", 100 * settled / self._weight)

        tree = Nodes(*(np.concatenate(arrays) for arrays in zip(*self._pieces, strict=True)))
        for node, root in self._grafts:
            tree.links[node, :BRANCH] = tree.links[root, :BRANCH]
            tree.thresholds[node], tree.weights[node] = tree.thresholds[root], tree.weights[root]
        return tree

    def _run(self, bud: Bud, hand_back: int) -> Grown:
        # A thread keeps its working space, since the system takes long to clear fresh memory.
        if not hasattr(self._own, "spare"):
            self._own.spare = new_spare(self._rows)
        return self._grow(bud, hand_back, self._own.spare)

    def _graft(self, node: int, grown: Grown) -> list[Bud]:
        (links, thresholds, weights, routes), size, start = grown.nodes, grown.size, self._size
        links[:size, FIRST_CHILD] += start
        links[links[:, ROUTE] > 0, ROUTE] += self._routed
        self._pieces.append(Nodes(links[:size], thresholds[:size], weights[:size], routes))
        self._grafts.append((node, start))
        self._size += size
        self._routed += len(routes)
        return [bud._replace(node=start + bud.node) for bud in grown.buds]
