"""The best threshold on a numeric input, in one pass over its sorted list."""

import math

import numpy as np

from dss.jit import lean
from dss.trees.arrays import Floats, Ints
from dss.trees.cases import CASE_MASK, RANK_SHIFT, UNKNOWN_RANK
from dss.trees.encoding import GAP, Inputs
from dss.trees.measures import heavy, impurity, row_impurity, saved_by, split_information, term
from dss.trees.nodes import EPSILON
from dss.trees.search import (
    ABOVE,
    BELOW,
    CUTS,
    GAIN,
    NOT_WORTH_IT,
    PENALTY,
    PLUGIN,
    SPLIT_INFORMATION,
    STATE,
    VALID,
    Here,
    Search,
    Sheet,
)

_LEFT, _RIGHT, _BOTH = range(3)


@lean
def score_cuts(index: int, entries: Ints, here: Here, inputs: Inputs, search: Search, sheet: Sheet) -> None:
    classes, weights, targets, sides, terms = here.classes, here.weights, here.targets, sheet.sides, sheet.terms
    measure, logs, whole, width = search.measure, search.logs, here.whole, len(here.sums)
    count = _sum_known(entries, here, sides)
    known, least = sides[_BOTH, width], search.min_cases
    if search.corrected:
        # Against thin slices, each side needs a tenth of the average class, up to 25 cases.
        tenth = 0.1 * known / width
        least = least if tenth - least < EPSILON else 25.0 if tenth - 25 > EPSILON else tenth
        if 2 * least - count > EPSILON:
            return
    if count == 0 or entries[0] >> RANK_SHIFT == entries[count - 1] >> RANK_SHIFT:
        return

    # `terms` are as of the last cut; only the classes that have moved since are redone.
    left_terms = right_terms = 0.0
    for c in range(width):
        sides[_LEFT, c] = terms[_LEFT, c] = 0.0
        terms[_RIGHT, c] = term(sides[_BOTH, c], measure, logs, whole)
        right_terms += terms[_RIGHT, c]
    before = row_impurity(sides, _BOTH, measure, logs, whole)
    values, offset, reach = inputs.values, inputs.offsets[index], inputs.reaches[index]
    record = 0.0 if search.corrected else -math.inf
    below = best_below = 0.0
    cuts = best = last_cut = 0
    for i in range(1, count):
        case = entries[i - 1] & CASE_MASK
        weight = 1.0 if here.unit else weights[case]
        sides[_LEFT, np.uint32(classes[case])] += weight * (targets[case] - here.mean) if len(targets) else weight
        below += weight
        low, high = entries[i - 1] >> RANK_SHIFT, entries[i] >> RANK_SHIFT
        if high - low <= reach and (high == low or values[offset + low] + GAP >= values[offset + high]):
            continue
        if not (heavy(below, least) and heavy(known - below, least)):
            continue
        moved = i - last_cut
        for j in range(min(moved, width)):
            k = np.uint32(classes[entries[last_cut + j] & CASE_MASK] if moved < width else j)
            left = term(sides[_LEFT, k], measure, logs, whole)
            right = term(sides[_BOTH, k] - sides[_LEFT, k], measure, logs, whole)
            left_terms += left - terms[_LEFT, k]
            right_terms += right - terms[_RIGHT, k]
            terms[_LEFT, k], terms[_RIGHT, k] = left, right
        saved = before - impurity(below, left_terms, measure, logs, whole)
        saved -= impurity(known - below, right_terms, measure, logs, whole)
        if measure == PLUGIN:
            saved = _saved_by_plugin(sides, below, search)
        if cuts < sheet.traced.shape[1]:
            sheet.traced[index, cuts, 0], sheet.traced[index, cuts, 1] = low, high
            sheet.traced[index, cuts, 2] = saved / here.total
        cuts, last_cut = cuts + 1, i
        if saved - record > here.tolerance * here.total:
            best, best_below, record = i, below, saved
    if cuts == 0:
        return

    # Naming one of many cuts costs bits, which stops an input with many values from winning by chance (Quinlan, 1996).
    score = sheet.scores[index]
    score[PENALTY] = math.log2(cuts) / here.total if search.corrected else 0.0
    score[GAIN], score[CUTS] = record / here.total - score[PENALTY], cuts
    score[STATE] = NOT_WORTH_IT if best == 0 or (search.corrected and score[GAIN] < EPSILON) else VALID
    if best:
        sides[_LEFT, width], sides[_RIGHT, width] = best_below, known - best_below
        score[SPLIT_INFORMATION] = split_information(sides, 2, here.total, logs, whole)
        score[BELOW], score[ABOVE] = entries[best - 1] >> RANK_SHIFT, entries[best] >> RANK_SHIFT


@lean
def _sum_known(entries: Ints, here: Here, sides: Floats) -> int:
    """Counts the entries with a known value, which come first, and sums them by class."""
    for c in range(len(here.sums)):
        sides[_BOTH, c] = here.sums[c]
    sides[_BOTH, -1], count = here.total, len(entries)
    while count and entries[count - 1] >> RANK_SHIFT == UNKNOWN_RANK:
        count -= 1
        case = entries[count] & CASE_MASK
        weight = here.weights[case]
        sides[_BOTH, here.classes[case]] -= weight * (here.targets[case] - here.mean) if len(here.targets) else weight
        sides[_BOTH, -1] -= weight
    return count


@lean
def _saved_by_plugin(sides: Floats, below: float, search: Search) -> float:
    sides[_LEFT, -1] = below
    for c in range(sides.shape[1]):
        sides[_RIGHT, c] = sides[_BOTH, c] - sides[_LEFT, c]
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
