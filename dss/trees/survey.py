"""A quick pass over a sorted list, which marks it off into blocks and bounds what any cut in each block can save."""

import math

import numpy as np

from dss.jit import lean
from dss.trees.arrays import Floats, Ints
from dss.trees.branches import copy_into
from dss.trees.cases import CASE_MASK, CLASS_MASK, CLASS_SHIFT, RANK_SHIFT
from dss.trees.encoding import GAP, Inputs
from dss.trees.measures import heavy, x_log_x
from dss.trees.search import BOTH, BOUND, INNER_CUTS, MOST_BLOCKS, STOP, Here, Search, Sheet


@lean
def apart(low: int, high: int, values: Floats, offset: int, reach: int) -> bool:
    """Whether a cut may pass between two neighbouring ranks."""
    if reach and low < high <= low + reach:
        return bool(values[offset + low] + GAP < values[offset + high])
    return low < high


@lean
def class_of(entry: int, here: Here) -> int:
    if len(here.sums) > CLASS_MASK + 1:
        return int(here.classes[np.uint32(entry & CASE_MASK)])
    return int(entry >> CLASS_SHIFT & CLASS_MASK)


@lean
def add_up(entries: Ints, here: Here, sums: Floats) -> None:
    """Adds the entries' cases to a row of `Sheet`. Two classes are summed in registers, several times as fast."""
    if len(here.sums) != 2:
        total = 0.0
        for i in range(len(entries)):
            case = np.uint32(entries[i] & CASE_MASK)
            weight = 1.0 if here.unit else here.weights[case]
            amount = weight * (here.targets[case] - here.mean) if len(here.targets) else weight
            sums[np.uint32(class_of(entries[i], here))] += amount
            total += weight
    elif here.unit:
        count = 0
        for i in range(len(entries)):
            count += entries[i] >> CLASS_SHIFT & 1
        total = len(entries)
        sums[0], sums[1] = sums[0] + (total - count), sums[1] + count
    else:
        first = second = 0.0
        for i in range(len(entries)):
            weight = here.weights[np.uint32(entries[i] & CASE_MASK)]
            part = weight * (entries[i] >> CLASS_SHIFT & 1)
            first, second = first + (weight - part), second + part
        total = first + second
        sums[0], sums[1] = sums[0] + first, sums[1] + second
    sums[-1] += total


@lean
def first_above(entries: Ints, start: int, rank: int) -> int:
    """The first place from `start` on with a higher rank, found in steps that double and then halve."""
    step = 1
    while start + step <= len(entries) and entries[start + step - 1] >> RANK_SHIFT <= rank:
        start, step = start + step, 2 * step
    while step > 1:
        step //= 2
        if start + step <= len(entries) and entries[start + step - 1] >> RANK_SHIFT <= rank:
            start += step
    return start


@lean
def block_size(count: int, classes: int) -> int:
    """Longer blocks take fewer logarithms, and shorter ones have tighter bounds."""
    return max(16, 4 * classes, int(math.sqrt(count) / 2), count // MOST_BLOCKS + 1)


@lean
def mark_blocks(index: int, entries: Ints, here: Here, inputs: Inputs, sheet: Sheet) -> int:
    """Returns the number of blocks. Each but the last ends at a cut, and the next row of `marks` sums up to there."""
    values, offset, reach, marks = inputs.values, inputs.offsets[index], inputs.reaches[index], sheet.marks
    size, count = block_size(len(entries), len(here.sums)), len(entries)
    block = start = 0
    while True:
        stop, cuts = min(start + size, count), 0
        part = entries[start:stop]
        for i in range(len(part) - 1):
            cuts += apart(part[i] >> RANK_SHIFT, part[i + 1] >> RANK_SHIFT, values, offset, reach)
        while stop < count:
            low, high = entries[stop - 1] >> RANK_SHIFT, entries[stop] >> RANK_SHIFT
            if apart(low, high, values, offset, reach):
                break
            stop = first_above(entries, stop, high)
        if stop == count:
            sheet.blocks[block, STOP], sheet.blocks[block, INNER_CUTS] = count - 1, cuts
            sheet.blocks[block, BOUND] = math.inf if cuts else -math.inf
            return block + 1
        sheet.blocks[block, STOP], sheet.blocks[block, INNER_CUTS] = stop, cuts + 1
        copy_into(marks[block + 1], marks[block])
        add_up(entries[start:stop], here, marks[block + 1])
        block, start = block + 1, stop


@lean
def bound_blocks(blocks: int, before: float, least: float, here: Here, search: Search, sheet: Sheet) -> float:
    """Bounds the entropy that each block's cuts save. Returns an amount under which a cut cannot matter.

    Wherever a cut falls in a block, the cases before the block are on its left and those after it on its right.
    Each case within adds at least the bits of its class, at the largest share that the class can have on either side.
    """
    marks, both, width, logs, whole = sheet.marks, sheet.sides[BOTH], len(here.sums), search.logs, here.whole
    best = left = cuts = 0.0
    for block in range(blocks - 1):
        above, earlier = both[width] - marks[block + 1, width], left
        left, right = x_log_x(marks[block + 1, width], logs, whole), x_log_x(above, logs, whole)
        for c in range(width):
            left -= x_log_x(marks[block + 1, c], logs, whole)
            right -= x_log_x(both[c] - marks[block + 1, c], logs, whole)
        sheet.blocks[block, BOUND] = math.inf
        lone = sheet.blocks[block, INNER_CUTS] == 1
        below, bound = (marks[block + 1, width], before - left) if lone else (marks[block, width], before - earlier)
        if heavy(below, least) and heavy(above, least):
            for c in range(0 if lone else width):
                share = max(marks[block + 1, c] / below, (both[c] - marks[block, c]) / above)
                if 0 < share < 1 and marks[block + 1, c] > marks[block, c]:
                    bound += (marks[block + 1, c] - marks[block, c]) * math.log2(share)
            # The allowance covers rounding, and the slivers of weight that `x_log_x` counts as nothing.
            sheet.blocks[block, BOUND] = bound - right + 1e-11 * here.total + 1e-4 * width
            best, cuts = max(best, before - left - right), cuts + sheet.blocks[block, INNER_CUTS]
    # Each tolerance of headroom gives the near-ties one more chance to settle.
    floor = best - 300 * here.tolerance * here.total
    return max(floor, math.log2(cuts) - 8 * here.tolerance * here.total) if search.corrected and cuts else floor
