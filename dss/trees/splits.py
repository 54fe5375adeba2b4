"""Scoring each input as a test at one node, and choosing among them (Quinlan, 1993, as J48 does it)."""

import math
from typing import NamedTuple

import numpy as np

from dss.jit import kernel
from dss.trees.arrays import Codes, Floats, Ints
from dss.trees.cases import CASE_MASK, RANK_SHIFT, UNKNOWN_RANK, Cases
from dss.trees.encoding import GAP, Inputs
from dss.trees.nodes import EPSILON

IN_ORDER, BY_GAIN, BY_GAIN_RATIO = range(3)

# The columns of a table of scores, which has a row for each input. BELOW and ABOVE are the ranks beside the cut.
VALID, GAIN, SPLIT_INFORMATION, BELOW, ABOVE = range(5)


class Search(NamedTuple):
    """How to look for a test."""

    choice: int
    order: Ints  # the inputs, in the order that settles ties
    min_cases: float
    logs: Floats  # x log x for whole numbers up to the row count


class Sheet(NamedTuple):
    """Working space for scoring."""

    scores: Floats
    by_label: Floats  # label by class, with unknowns first; all zero between uses
    known: Floats
    left: Floats
    terms: Floats


@kernel
def new_sheet(inputs: Inputs, classes: int) -> Sheet:
    widest = 0
    for width in inputs.widths:
        widest = max(widest, width)
    scores, by_label = np.zeros((len(inputs.rows), 5)), np.zeros((widest + 1, classes))
    return Sheet(scores, by_label, np.zeros(classes), np.zeros(classes), np.zeros(classes))


@kernel
def x_log_x(x: float, logs: Floats, whole: bool) -> float:
    if whole:
        return logs[np.uint64(np.int64(x))]  # type: ignore[no-any-return]
    return x * math.log2(x) if x >= EPSILON else 0.0


@kernel
def best_input(
    cases: Cases, start: int, stop: int, weights: Floats, inputs: Inputs, search: Search, sheet: Sheet
) -> int:
    """The input to test at a node with these class `weights`, or -1. Leaves its working in `sheet.scores`."""
    classes, case_weights = cases.classes[start:stop], cases.weights[start:stop]
    for index in search.order:
        row, score = inputs.rows[index], sheet.scores[index]
        score[VALID] = 0
        if inputs.widths[index]:
            labels = cases.labels[row, start:stop]
            _score_labels(
                labels, inputs.widths[index], classes, case_weights, cases.unit, weights, search, sheet, score
            )
        else:
            values, reach = inputs.values[inputs.offsets[index] :], inputs.reaches[index]
            entries = cases.lists[row, start:stop]
            _score_cuts(entries, values, reach, classes, case_weights, cases.unit, weights, search, sheet, score)
        if search.choice == IN_ORDER and score[VALID]:
            return int(index)
    if search.choice == BY_GAIN_RATIO:
        return _by_gain_ratio(sheet.scores, search.order, inputs.many_valued)
    return _by_gain(sheet.scores, search.order)


@kernel
def _by_gain(scores: Floats, order: Ints) -> int:
    """A test with no gain still counts: only a second test can show what the first is worth, as in parity."""
    holder, record = -1, -1.0
    for index in order:
        if scores[index, VALID] and scores[index, GAIN] - record > EPSILON:
            holder, record = index, scores[index, GAIN]
    return holder


@kernel
def _by_gain_ratio(scores: Floats, order: Ints, many_valued: Ints) -> int:
    """The best ratio among the tests of at least average gain, since a lopsided test has a high ratio for nothing."""
    gains, count = 0.0, 0
    for index in order:
        if scores[index, VALID] and not many_valued[index]:
            gains += scores[index, GAIN]
            count += 1
    holder, record = -1, 0.0
    for index in order:
        gain, information = scores[index, GAIN], scores[index, SPLIT_INFORMATION]
        if count and scores[index, VALID] and gain >= gains / count - 1e-3:
            ratio = gain / information if information else 0.0
            if ratio - record > EPSILON:
                holder, record = index, ratio
    return holder


@kernel
def _known_cases(
    weights: Floats, unknown: Floats, known: Floats, logs: Floats, whole: bool
) -> tuple[float, float, float]:
    """Fills `known` by class. Returns the node's weight, the known weight, and the bits in the known cases' classes."""
    total = known_total = bits = 0.0
    for c in range(len(weights)):
        known[c] = max(weights[c] - unknown[c], 0.0)
        total += weights[c]
        known_total += known[c]
        bits -= x_log_x(known[c], logs, whole)
    return total, known_total, bits + x_log_x(known_total, logs, whole)


@kernel
def _split_information(total: float, known: float, branch_terms: float, logs: Floats, whole: bool) -> float:
    """The entropy of the branches' weights, with the unknown cases as one more branch."""
    bits = x_log_x(total, logs, whole) - branch_terms - x_log_x(total - known, logs, whole)
    return bits / total if abs(bits) >= EPSILON else 0.0


@kernel
def _score_labels(
    labels: Codes,
    width: int,
    classes: Codes,
    case_weights: Floats,
    unit: bool,
    weights: Floats,
    search: Search,
    sheet: Sheet,
    score: Floats,
) -> None:
    """Scores a test with one branch for each label."""
    table, logs = sheet.by_label, search.logs
    for case in range(len(labels)):
        table[np.uint32(labels[case] + 1), np.uint32(classes[case])] += case_weights[case]
    total, known, bits = _known_cases(weights, table[0], sheet.known, logs, unit)
    for c in range(len(weights)):
        table[0, c] = 0.0

    branch_terms, heavy = 0.0, 0
    # A small node finds its labels through its cases, so that a wide input costs it nothing.
    for i in range(min(width, len(labels))):
        slot = i + 1 if width <= len(labels) else labels[i] + 1
        branch = 0.0
        for c in range(len(weights)):
            branch += table[slot, c]
            bits += x_log_x(table[slot, c], logs, unit)
            table[slot, c] = 0.0
        branch_terms += x_log_x(branch, logs, unit)
        heavy += branch > 0 and search.min_cases - branch < EPSILON
    if heavy >= 2:
        saved = (bits - branch_terms) * known / total
        score[VALID], score[GAIN] = 1, saved / known if abs(saved) >= EPSILON else 0.0
        score[SPLIT_INFORMATION] = _split_information(total, known, branch_terms, logs, unit)


@kernel
def _score_cuts(
    entries: Ints,
    values: Floats,
    reach: int,
    classes: Codes,
    case_weights: Floats,
    unit: bool,
    weights: Floats,
    search: Search,
    sheet: Sheet,
    score: Floats,
) -> None:
    """Scores the best threshold on a sorted list."""
    left, by_class, terms, logs = sheet.left, sheet.known, sheet.terms, search.logs
    for c in range(len(weights)):
        left[c] = 0.0
    count = len(entries)
    while count and entries[count - 1] >> RANK_SHIFT == UNKNOWN_RANK:
        count -= 1
        case = entries[count] & CASE_MASK
        left[classes[case]] += case_weights[case]
    total, known, bits = _known_cases(weights, left, by_class, logs, unit)
    least = 0.1 * known / len(weights)
    least = search.min_cases if least - search.min_cases < EPSILON else 25.0 if least - 25 > EPSILON else least
    if count == 0 or 2 * least - count > EPSILON or entries[0] >> RANK_SHIFT == entries[count - 1] >> RANK_SHIFT:
        return

    # `terms` holds each class's x log x on both sides, as of the last cut; only classes that moved are redone.
    class_terms = 0.0
    for c in range(len(weights)):
        left[c] = 0.0
        terms[c] = x_log_x(by_class[c], logs, unit)
        class_terms += terms[c]
    below = best_below = record = 0.0
    cuts = best = last_cut = 0
    for i in range(1, count):
        case = entries[i - 1] & CASE_MASK
        weight = 1.0 if unit else case_weights[case]
        left[np.uint32(classes[case])] += weight
        below += weight
        low, high = entries[i - 1] >> RANK_SHIFT, entries[i] >> RANK_SHIFT
        if high - low <= reach and (high == low or values[low] + GAP >= values[high]):
            continue
        if least - below >= EPSILON or least - (known - below) >= EPSILON:
            continue
        moved = i - last_cut
        for j in range(min(moved, len(weights))):
            k = np.uint32(classes[entries[last_cut + j] & CASE_MASK] if moved < len(weights) else j)
            term = x_log_x(left[k], logs, unit) + x_log_x(by_class[k] - left[k], logs, unit)
            class_terms += term - terms[k]
            terms[k] = term
        cuts, last_cut = cuts + 1, i
        saved = bits + class_terms - x_log_x(below, logs, unit) - x_log_x(known - below, logs, unit)
        if saved - record > EPSILON * total:
            best, best_below, record = i, below, saved

    # Naming one of many cuts costs bits, which stops an input with many values from winning by chance (Quinlan, 1996).
    gain = (record - math.log2(cuts)) / total if best else 0.0
    if gain >= EPSILON:
        branch_terms = x_log_x(best_below, logs, unit) + x_log_x(known - best_below, logs, unit)
        score[VALID], score[GAIN] = 1, gain
        score[SPLIT_INFORMATION] = _split_information(total, known, branch_terms, logs, unit)
        score[BELOW], score[ABOVE] = entries[best - 1] >> RANK_SHIFT, entries[best] >> RANK_SHIFT
