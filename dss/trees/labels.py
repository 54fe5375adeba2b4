"""The best test on an input with labels: a branch for each, or for groups of them."""

import math

import numpy as np

from dss.jit import lean
from dss.trees.arrays import Codes, Floats
from dss.trees.measures import heavy, row_impurity, saved_by, split_information
from dss.trees.nodes import EPSILON, majority
from dss.trees.search import (
    BOTH,
    GAIN,
    LEFT,
    MERGED_GROUPS,
    MOST_FOR_GREEDY,
    MOST_TO_ENUMERATE,
    PENALTY,
    PLUGIN,
    RIGHT,
    SPLIT_INFORMATION,
    STATE,
    TWO_GROUPS,
    VALID,
    Here,
    Search,
    Sheet,
)


@lean
def score_labels(index: int, labels: Codes, width: int, here: Here, search: Search, sheet: Sheet) -> int:
    """Returns how many labels have cases. They stand in `sheet.labels` and, if grouped, their branches in `.groups`."""
    count = _tabulate(labels, width, here, sheet)
    before = row_impurity(sheet.sides, BOTH, search.measure, search.logs, here.whole)
    if count < 2:
        return count
    if search.grouping == TWO_GROUPS:
        if _two_groups(count, before, here, search, sheet):
            _score(sheet.scores[index], sheet.sides, 2, before, 0.0, here, search)
    elif search.grouping == MERGED_GROUPS and count <= MOST_FOR_GREEDY:
        _merge_groups(index, count, before, here, search, sheet)
    else:
        for row in range(count):
            sheet.groups[row] = row
        _score(sheet.scores[index], sheet.present, count, before, 0.0, here, search)
    return count


@lean
def _tabulate(labels: Codes, width: int, here: Here, sheet: Sheet) -> int:
    table, present, sides, classes = sheet.by_label, sheet.present, sheet.sides, len(here.sums)
    if len(here.targets):
        for case in range(len(labels)):
            table[labels[case] + 1, 0] += here.weights[case] * (here.targets[case] - here.mean)
            table[labels[case] + 1, 1] += here.weights[case]
    else:
        for case in range(len(labels)):
            table[np.uint32(labels[case] + 1), np.uint32(here.classes[case])] += here.weights[case]
    for c in range(classes + 1):
        table[0, c] = sides[BOTH, c] = 0.0

    count = 0
    # A small node finds its labels through its cases, so that a wide input costs it nothing.
    for i in range(min(width, len(labels))):
        slot = i + 1 if width <= len(labels) else labels[i] + 1
        if not len(here.targets):
            for c in range(classes):
                table[slot, classes] += table[slot, c]
        if table[slot, classes] > 0:
            for c in range(classes + 1):
                present[count, c] = table[slot, c]
                sides[BOTH, c] += table[slot, c]
                table[slot, c] = 0.0
            sheet.labels[count] = slot - 1
            count += 1
    return count


@lean
def _score(score: Floats, branches: Floats, count: int, before: float, bits: float, here: Here, search: Search) -> None:
    """Enters a split that takes `bits` to describe, if two of its branches have enough cases."""
    enough, known = 0, 0.0
    for row in range(count):
        enough += heavy(branches[row, -1], search.min_cases)
        known += branches[row, -1]
    if enough >= 2:
        saved = saved_by(branches, count, before, search, here.whole)
        if search.corrected and abs(saved * known / here.total) < EPSILON:
            saved = 0.0
        score[STATE], score[GAIN], score[PENALTY] = VALID, (saved - bits) / here.total, bits / here.total
        score[SPLIT_INFORMATION] = split_information(branches, count, here.total, search.logs, here.whole)


@lean
def _two_groups(count: int, before: float, here: Here, search: Search, sheet: Sheet) -> bool:
    """Leaves the best split in `sheet.groups` and `sheet.sides`, if there is one."""
    present, path, classes = sheet.present, sheet.path, len(here.sums)
    # Each method is a path of labels that change sides; the best point on it is then walked to again.
    orderly = count > MOST_FOR_GREEDY or (classes <= 2 and search.measure != PLUGIN)
    greedy, length = not orderly and count > MOST_TO_ENUMERATE, count - 1
    if orderly:
        # For two classes or a number, the best split lies along this order (Breiman and others, 1984).
        c = majority(here.sums)
        for row in range(count):
            sheet.by_label[row, 0] = present[row, c] / present[row, classes]
        _sort_rows(path, sheet.by_label, count)
    elif not greedy:
        # A Gray code meets every subset by moving one label at a time.
        length = (1 << count - 1) - 1
        for step in range(length):
            path[step] = 0
            while not (step + 1) >> path[step] & 1:
                path[step] += 1

    _all_right(count, sheet)
    best, record = -1, -math.inf
    for step in range(length):
        if greedy:
            path[step] = _best_to_move(count, before, here, search, sheet)
        _change_side(path[step], sheet)
        if heavy(sheet.sides[LEFT, -1], search.min_cases) and heavy(sheet.sides[RIGHT, -1], search.min_cases):
            saved = saved_by(sheet.sides, 2, before, search, here.whole)
            if saved - record > here.tolerance * here.total:
                best, record = step, saved
            elif greedy:
                break
    _all_right(count, sheet)
    for step in range(best + 1):
        _change_side(path[step], sheet)
    return best >= 0


@lean
def _sort_rows(order: Codes, keys: Floats, count: int) -> None:
    """Fills `order` by the first column of `keys`, which it zeroes. Shell's sort, since NumPy's compiles slowly."""
    for row in range(count):
        order[row] = row
    gap = count
    while gap > 1:
        gap = max(gap * 4 // 9, 1)
        for i in range(gap, count):
            row, j = order[i], i
            while j >= gap and keys[order[j - gap], 0] > keys[row, 0]:
                order[j] = order[j - gap]
                j -= gap
            order[j] = row
    for row in range(count):
        keys[row, 0] = 0.0


@lean
def _all_right(count: int, sheet: Sheet) -> None:
    for row in range(count):
        sheet.groups[row] = RIGHT
    for c in range(sheet.sides.shape[1]):
        sheet.sides[LEFT, c], sheet.sides[RIGHT, c] = 0.0, sheet.sides[BOTH, c]


@lean
def _change_side(row: int, sheet: Sheet) -> None:
    side = sheet.groups[row]
    for c in range(sheet.sides.shape[1]):
        sheet.sides[side, c] -= sheet.present[row, c]
        sheet.sides[1 - side, c] += sheet.present[row, c]
    sheet.groups[row] = 1 - side


@lean
def _best_to_move(count: int, before: float, here: Here, search: Search, sheet: Sheet) -> int:
    best, record = -1, -math.inf
    for row in range(count):
        if sheet.groups[row] == RIGHT:
            _change_side(row, sheet)
            saved = saved_by(sheet.sides, 2, before, search, here.whole)
            _change_side(row, sheet)
            if best < 0 or saved - record > here.tolerance * here.total:
                best, record = row, saved
    return best


@lean
def _merge_groups(index: int, count: int, before: float, here: Here, search: Search, sheet: Sheet) -> None:
    """C5.0's way: keep merging the pair that loses least, and take the stage with the best ratio, net of its bits."""
    table, groups, losses, ways = sheet.present, sheet.path, sheet.losses, sheet.ways
    score, stage = sheet.scores[index], sheet.stage
    _partitions(count, ways)
    for a in range(count):
        groups[a] = a
        for b in range(a):
            losses[a, b] = losses[b, a] = _loss(a, b, here, search, sheet)
    record = -math.inf
    for size in range(count, 1, -1):
        keep, drop = 0, 1
        for a in range(size):
            for b in range(a):
                if losses[a, b] < losses[keep, drop] - EPSILON:
                    keep, drop = b, a
        stage[STATE] = 0
        _score(stage, table, size, before, math.log2(ways[size]), here, search)
        if stage[STATE] == VALID and stage[SPLIT_INFORMATION] and stage[GAIN] / stage[SPLIT_INFORMATION] > record:
            record = stage[GAIN] / stage[SPLIT_INFORMATION]
            for column in range(len(score)):
                score[column] = stage[column]
            for row in range(count):
                sheet.groups[row] = groups[row]
        # The last group moves into the place of the one that is merged away.
        last = size - 1
        for c in range(table.shape[1]):
            table[keep, c] += table[drop, c]
            table[drop, c] = table[last, c]
        for row in range(count):
            groups[row] = keep if groups[row] == drop else drop if groups[row] == last else groups[row]
        for a in range(last):
            losses[a, drop] = losses[drop, a] = losses[a, last]
        for a in range(last):
            losses[a, keep] = losses[keep, a] = _loss(a, keep, here, search, sheet)


@lean
def _loss(a: int, b: int, here: Here, search: Search, sheet: Sheet) -> float:
    """What keeping two groups apart saves."""
    sides = sheet.sides
    for c in range(sides.shape[1]):
        sides[LEFT, c], sides[RIGHT, c] = sheet.present[a, c], sheet.present[b, c]
        sides[BOTH, c] = sides[LEFT, c] + sides[RIGHT, c]
    whole = here.whole and a != b
    return saved_by(sides, 2, row_impurity(sides, BOTH, search.measure, search.logs, whole), search, whole)


@lean
def _partitions(count: int, ways: Floats) -> None:
    """The ways to part `count` labels into each number of groups: Stirling's numbers of the second kind."""
    ways[1] = 1.0
    for labels in range(2, count + 1):
        ways[labels] = 0.0
        for groups in range(labels, 1, -1):
            ways[groups] = groups * ways[groups] + ways[groups - 1]
