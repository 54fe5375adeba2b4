"""The best threshold on a numeric input, in one pass over its sorted list."""

import math
from typing import NamedTuple

import numpy as np

from dss.jit import lean
from dss.trees.arrays import Floats, Ints
from dss.trees.cases import CASE_MASK, RANK_SHIFT, UNKNOWN_RANK
from dss.trees.encoding import Inputs
from dss.trees.measures import heavy, impurity, row_impurity, saved_by, split_information, term
from dss.trees.nodes import EPSILON
from dss.trees.search import (
    ABOVE,
    BELOW,
    BOTH,
    BOUND,
    CUTS,
    ENTROPY,
    GAIN,
    INNER_CUTS,
    LEFT,
    NOT_WORTH_IT,
    PENALTY,
    PLUGIN,
    RIGHT,
    SPLIT_INFORMATION,
    STATE,
    STOP,
    VALID,
    Here,
    Search,
    Sheet,
)
from dss.trees.survey import add_up, apart, block_size, bound_blocks, class_of, first_above, mark_blocks


class _Walk(NamedTuple):
    cuts: int
    best: int  # how many entries are on the left of the best cut, or 0
    below: float  # their weight
    saved: float
    sure: bool  # whether the blocks that were passed over cannot have changed the result


@lean
def score_cuts(index: int, entries: Ints, here: Here, inputs: Inputs, search: Search, sheet: Sheet) -> None:
    sides, width = sheet.sides, len(here.sums)
    count = _sum_known(entries, here, sides)
    known, least = sides[BOTH, width], search.min_cases
    if search.corrected:
        # Against thin slices, each side needs a tenth of the average class, up to 25 cases.
        tenth = 0.1 * known / width
        least = least if tenth - least < EPSILON else 25.0 if tenth - 25 > EPSILON else tenth
        if 2 * least - count > EPSILON:
            return
    if count == 0 or entries[0] >> RANK_SHIFT == entries[count - 1] >> RANK_SHIFT:
        return

    before = row_impurity(sides, BOTH, search.measure, search.logs, here.whole)
    for c in range(width + 1):
        sheet.marks[0, c] = 0.0
    sheet.blocks[0, STOP], sheet.blocks[0, BOUND] = count - 1, math.inf
    blocks, floor = 1, -math.inf
    if search.measure == ENTROPY and count > 4 * block_size(count, width) and not sheet.traced.shape[1]:
        blocks = mark_blocks(index, entries[:count], here, inputs, sheet)
        floor = bound_blocks(blocks, before, least, here, search, sheet)
    while True:
        walk = _walk(index, entries, blocks, floor, before, least, here, inputs, search, sheet)
        if walk.sure:
            break
        floor = -math.inf
    if walk.cuts == 0:
        return

    # Naming one of many cuts costs bits, which stops an input with many values from winning by chance (Quinlan, 1996).
    score = sheet.scores[index]
    score[PENALTY] = math.log2(walk.cuts) / here.total if search.corrected else 0.0
    score[GAIN], score[CUTS] = walk.saved / here.total - score[PENALTY], walk.cuts
    score[STATE] = NOT_WORTH_IT if walk.best == 0 or (search.corrected and score[GAIN] < EPSILON) else VALID
    if walk.best:
        sides[LEFT, width], sides[RIGHT, width] = walk.below, known - walk.below
        score[SPLIT_INFORMATION] = split_information(sides, 2, here.total, search.logs, here.whole)
        score[BELOW], score[ABOVE] = entries[walk.best - 1] >> RANK_SHIFT, entries[walk.best] >> RANK_SHIFT


@lean
def _walk(
    index: int,
    entries: Ints,
    blocks: int,
    floor: float,
    before: float,
    least: float,
    here: Here,
    inputs: Inputs,
    search: Search,
    sheet: Sheet,
) -> _Walk:
    """Tries each cut in turn, but for the blocks that cannot beat the record or the `floor`.

    A cut must beat the record by a tolerance, so one under the floor can still sway which near-tie wins.
    That doubt ends once every record that those cuts might have set has led to the same one.
    """
    weights, targets, sides, terms = here.weights, here.targets, sheet.sides, sheet.terms
    measure, logs, whole, width = search.measure, search.logs, here.whole, len(here.sums)
    values, offset, reach = inputs.values, inputs.offsets[index], inputs.reaches[index]
    known, tolerance = sides[BOTH, width], here.tolerance * here.total
    record = 0.0 if search.corrected else -math.inf
    peak, sure, best_below = floor, floor <= record, 0.0
    sheet.records[0], rivals = floor, 1
    cuts = best = stop = 0
    for block in range(blocks):
        last_cut, stop = stop, int(sheet.blocks[block, STOP])
        if sheet.blocks[block, BOUND] <= (record + tolerance if sure else peak):
            cuts += int(sheet.blocks[block, INNER_CUTS])
            continue
        # `terms` are as of the last cut; only the classes that have moved since are redone.
        below, left_terms, right_terms = sheet.marks[block, width], 0.0, 0.0
        for c in range(width):
            sides[LEFT, c] = sheet.marks[block, c]
            terms[LEFT, c] = term(sides[LEFT, c], measure, logs, whole)
            terms[RIGHT, c] = term(sides[BOTH, c] - sides[LEFT, c], measure, logs, whole)
            left_terms += terms[LEFT, c]
            right_terms += terms[RIGHT, c]
        for i in range(last_cut + 1, stop + 1):
            case = np.uint32(entries[i - 1] & CASE_MASK)
            weight = 1.0 if here.unit else weights[case]
            amount = weight * (targets[case] - here.mean) if len(targets) else weight
            sides[LEFT, np.uint32(class_of(entries[i - 1], here))] += amount
            below += weight
            low, high = entries[i - 1] >> RANK_SHIFT, entries[i] >> RANK_SHIFT
            if not (apart(low, high, values, offset, reach) and heavy(below, least) and heavy(known - below, least)):
                continue
            moved = i - last_cut
            for j in range(min(moved, width)):
                k = np.uint32(class_of(entries[last_cut + j], here) if moved < width else j)
                left = term(sides[LEFT, k], measure, logs, whole)
                right = term(sides[BOTH, k] - sides[LEFT, k], measure, logs, whole)
                left_terms += left - terms[LEFT, k]
                right_terms += right - terms[RIGHT, k]
                terms[LEFT, k], terms[RIGHT, k] = left, right
            saved = before - impurity(below, left_terms, measure, logs, whole)
            saved -= impurity(known - below, right_terms, measure, logs, whole)
            if measure == PLUGIN:
                saved = _saved_by_plugin(sides, below, search)
            if cuts < sheet.traced.shape[1]:
                sheet.traced[index, cuts, 0], sheet.traced[index, cuts, 1] = low, high
                sheet.traced[index, cuts, 2] = saved / here.total
            cuts, last_cut = cuts + 1, i
            if saved - record > tolerance:
                best, best_below, record = i, below, saved
            if saved > peak:
                peak = saved
                if not sure and rivals < len(sheet.records):
                    rivals = _follow_records(sheet.records, rivals, saved, floor, tolerance)
                    sure = rivals == 1
    return _Walk(cuts, best, best_below, record, sure or (search.corrected and peak <= math.log2(max(cuts, 1))))


@lean
def _follow_records(records: Floats, count: int, saved: float, floor: float, tolerance: float) -> int:
    """Updates what the record may be, for a cut that is the best so far. The floor stands for anything up to it."""
    kept = 0
    for j in range(count):
        records[kept] = records[j]
        kept += int(saved - records[j] <= tolerance)
    if kept < count or records[0] == floor:
        records[kept], kept = saved, kept + 1
    return kept


@lean
def _sum_known(entries: Ints, here: Here, sides: Floats) -> int:
    """Counts the entries with a known value, which come first, and sums them by class."""
    count, width = len(entries), len(here.sums)
    for c in range(width + 1):
        sides[BOTH, c] = 0.0
    if count and entries[count - 1] >> RANK_SHIFT == UNKNOWN_RANK:
        count = first_above(entries, 0, UNKNOWN_RANK - 1)
        add_up(entries[count:], here, sides[BOTH])
    for c in range(width):
        sides[BOTH, c] = here.sums[c] - sides[BOTH, c]
    sides[BOTH, width] = here.total - sides[BOTH, width]
    return count


@lean
def _saved_by_plugin(sides: Floats, below: float, search: Search) -> float:
    sides[LEFT, -1] = below
    for c in range(sides.shape[1]):
        sides[RIGHT, c] = sides[BOTH, c] - sides[LEFT, c]
    return saved_by(sides, 2, 0.0, search, False)


@lean
def threshold_between(values: Floats, below: int, above: int, tidy: bool) -> tuple[float, int]:
    """The midpoint of two ranks' values, and the last rank that it admits."""
    threshold = values[below] / 2 + values[above] / 2
    if tidy and 1e-10 < abs(threshold) < 1e12:
        # Halving leaves noise, as in 2.4499999999999997.
        scale = 10.0 ** (12 - math.ceil(math.log10(abs(threshold))))
        rounded = math.floor(threshold * scale + 0.5) / scale
        threshold = rounded if values[below] <= rounded < values[above] else threshold
    if not values[below] <= threshold < values[above]:
        threshold = values[below]
    while above - below > 1:
        middle = (below + above) // 2
        if values[middle] <= threshold:
            below = middle
        else:
            above = middle
    return threshold, below
