"""The driver's part of SPRINT (Shafer, Agrawal and Mehta, 1996). It holds the tree, and never a row."""

import logging
import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from dss.spark import levels, subtrees
from dss.spark.coding import Block
from dss.spark.parts import Parts
from dss.spark.plan import Plan
from dss.spark.routing import children, depth
from dss.text import counted
from dss.trees.pruners import input_uses
from dss.trees.tree import Node, Tree

log = logging.getLogger("dss")

# The counts that a task holds at once. A level that needs more takes several passes.
CELLS_AT_ONCE = 2**25
# A task's values by default, for which the grower needs about half a gigabyte.
TASK_CELLS = 10_000_000
# Of all the pruned subtrees: about a million nodes, which is as many as a rule file may hold.
MOST_BYTES = 64 << 20


class Bud(NamedTuple):
    number: int
    node: Node
    rows: int


def grow(blocks: Parts[Block], plan: Plan, root: Bud, prune: subtrees.Prune, task_rows: int | None) -> Tree:
    # Among fewer rows than labels, the grower's ties depend on the rows' order, which counts do not keep.
    task_rows = max(task_rows or TASK_CELLS // (len(plan.inputs) + 1), plan.most_labels())
    level, small, tests = [root], list[Bud](), dict(plan.tests)
    while level := [bud for bud in level if _may_split(bud, plan)]:
        small += [bud for bud in level if bud.rows <= task_rows]
        large, level = [bud for bud in level if bud.rows > task_rows], []
        for bud, split in _splits(blocks, replace(plan, tests=tests), large):
            tests[bud.number] = split.test
            _become(bud.node, split.node)
            bud.node.input = plan.inputs[split.test.input]
            level += map(Bud, children(bud.number), split.node.children, split.rows, strict=False)

    tree = Tree(root.node, plan.target)
    uses = input_uses(tree) + _finish(blocks, replace(plan, tests=tests), small, prune, task_rows)
    return prune(tree, uses)


def _may_split(bud: Bud, plan: Plan) -> bool:
    """Saves a pass over a node that is plainly a leaf. The grower knows the other reasons to stop."""
    return bool(plan.inputs) and bud.node.error > 0 and depth(bud.number) != plan.growth.max_depth


def _splits(blocks: Parts[Block], plan: Plan, buds: list[Bud]) -> list[tuple[Bud, levels.Split]]:
    rows, columns = levels.table_shape(plan)
    at_once, splits = max(CELLS_AT_ONCE // (rows * columns), 1), []
    for first in range(0, len(buds), at_once):
        batch = buds[first : first + at_once]
        log.info("counting level %d of the tree, at %s", depth(batch[0].number) + 1, counted(len(batch), "node"))
        job = replace(plan, nodes=[bud.number for bud in batch])
        found = blocks.shuffle(partial(levels.count, job), partial(levels.choose, job))
        splits += [(bud, split) for key, bud in enumerate(batch) if (split := found[key])]
    return splits


def _finish(blocks: Parts[Block], plan: Plan, buds: list[Bud], prune: subtrees.Prune, task_rows: int) -> Counter[str]:
    if not buds:
        return Counter()
    log.info("growing %s", counted(len(buds), "subtree"))
    # The largest start first, so that no core is left with one at the end.
    buds = sorted(buds, key=lambda bud: -bud.rows)
    job = replace(plan, nodes=[bud.number for bud in buds])
    # Noise splits off many small subtrees, which take turns in a task.
    tasks = min(len(buds), 2 * math.ceil(sum(bud.rows for bud in buds) / task_rows))
    found = blocks.shuffle(partial(subtrees.send, job), partial(subtrees.finish, job, prune), tasks, MOST_BYTES)
    for key, subtree in found.items():
        _become(buds[key].node, subtree.root(plan.inputs))
    return sum((subtree.uses for subtree in found.values()), Counter[str]())


def _become(node: Node, grown: Node) -> None:
    node.weights, node.input, node.children = grown.weights, grown.input, grown.children
    node.cuts, node.groups, node.others = grown.cuts, grown.groups, grown.others
