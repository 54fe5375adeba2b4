"""Cuts a big tree down to what one picture can show."""

import heapq
from collections import Counter
from dataclasses import replace
from itertools import count

from dss.drawing.outline import Outline
from dss.text import counted

MOST_LEAVES = 60
MOST_LEVELS = 12
MOST_BRANCHES = 24


def folded(root: Outline) -> Outline:
    """A copy that opens the heaviest nodes first. Each node left shut says how many leaves it hides."""
    leaves = _leaf_counts(root)
    top, turn, shown = replace(root, children=[]), count(), 1
    waiting = [(0.0, next(turn), 0, root, top)]
    while waiting:
        _, _, level, node, copy = heapq.heappop(waiting)
        added = min(len(node.children), MOST_BRANCHES) - 1
        if not node.children:
            continue
        if level >= MOST_LEVELS or shown + added > MOST_LEAVES:
            copy.title, copy.remark = f"{node.title} …", f"{leaves[node]:,} leaves folded"
            continue
        shown += added
        ranked = sorted(node.children, key=_weight, reverse=True)
        rest = ranked[MOST_BRANCHES - 1 :] if len(ranked) > MOST_BRANCHES else []
        hidden = set(rest)
        for child in (child for child in node.children if child not in hidden):
            copy.children.append(replace(child, children=[]))
            heapq.heappush(waiting, (-_weight(child), next(turn), level + 1, child, copy.children[-1]))
        if rest:
            weights: Counter[str] = Counter()
            for child in rest:
                weights.update(child.weights)
            remark = f"{sum(leaves[child] for child in rest):,} leaves folded"
            copy.children.append(Outline("…", "", counted(len(rest), "other"), remark, weights))
    return top


def _weight(node: Outline) -> float:
    return sum(node.weights.values())


def _leaf_counts(root: Outline) -> dict[Outline, int]:
    leaves: dict[Outline, int] = {}
    for node in reversed(root.by_level()):
        leaves[node] = sum(leaves[child] for child in node.children) or 1
    return leaves
