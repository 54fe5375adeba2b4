"""Deciding at one node: whether to stop, and otherwise which input to test."""

import math

import numpy as np

from dss.jit import kernel, lean
from dss.trees.arrays import Floats
from dss.trees.cases import Cases
from dss.trees.cuts import score_cuts
from dss.trees.encoding import Inputs
from dss.trees.labels import score_labels
from dss.trees.nodes import EPSILON, MEAN, SQUARES, WEIGHT, total_and_error
from dss.trees.search import (
    BY_GAIN_RATIO,
    GAIN,
    IN_ORDER,
    NO_SPLIT,
    SPLIT_INFORMATION,
    STATE,
    UNDER_AVERAGE,
    UNTRIED,
    VALID,
    Here,
    Search,
    Sheet,
)

# Why a node is a leaf. It stands where the index of an input would.
PURE, TOO_FEW, TOO_DEEP, PURE_ENOUGH, NO_TEST, TOO_LITTLE_GAIN = range(-6, 0)


@lean
def reason_to_stop(weights: Floats, numeric: bool, depth: int, search: Search) -> int:
    """One of the reasons above, or 0."""
    total, error = (weights[WEIGHT], weights[SQUARES]) if numeric else total_and_error(weights)
    if error == 0 or (error < EPSILON and not numeric):
        return PURE
    if 2 * search.min_cases - total > EPSILON:
        return TOO_FEW
    if depth >= search.max_depth:
        return TOO_DEEP
    return PURE_ENOUGH if search.purity < 1 and not numeric and total - error > search.purity * total - EPSILON else 0


@kernel
def cases_at(cases: Cases, start: int, stop: int, weights: Floats, search: Search) -> Here:
    sums, total, mean = weights, total_and_error(weights)[0], 0.0
    tolerance = EPSILON if search.corrected else 1e-11
    classes, case_weights, targets = cases.classes[start:stop], cases.weights[start:stop], cases.targets[start:stop]
    if len(cases.targets):
        sums, total, mean = np.zeros(1), weights[WEIGHT], weights[MEAN]
        tolerance *= weights[SQUARES] / total
        # The mean is rounded, so the distances need not cancel. Taken for zero, their sum would pass for a gain.
        for case in range(len(targets)):
            sums[0] += case_weights[case] * (targets[case] - mean)
    return Here(classes, case_weights, targets, cases.unit, cases.whole, sums, total, mean, tolerance)


@lean
def best_input(cases: Cases, start: int, here: Here, inputs: Inputs, search: Search, sheet: Sheet) -> int:
    """The input to test, or the reason to stop. Leaves its working in `sheet.scores`."""
    scores, stop, holder = sheet.scores, start + len(here.classes), NO_TEST
    for index in search.order:
        scores[index, STATE] = UNTRIED if search.choice == IN_ORDER and holder >= 0 else NO_SPLIT
        if scores[index, STATE] == UNTRIED:
            continue
        if inputs.widths[index]:
            score_labels(index, cases.labels[inputs.rows[index], start:stop], inputs.widths[index], here, search, sheet)
        else:
            score_cuts(index, cases.lists[inputs.rows[index], start:stop], here, inputs, search, sheet)
        if search.choice == IN_ORDER and scores[index, STATE] == VALID:
            holder = index
    if search.choice != IN_ORDER:
        if search.corrected:
            _drop_under_average(scores, inputs)
        holder = _best(scores, here.tolerance, search)
    if holder >= 0 and search.min_gain > 0 and search.min_gain - scores[holder, GAIN] > here.tolerance:
        return TOO_LITTLE_GAIN
    return holder


@lean
def average_gain(scores: Floats, inputs: Inputs) -> float:
    """Of the inputs that can be tested, but for those whose many labels inflate their gain."""
    gains, count = 0.0, 0
    for index in range(len(scores)):
        if scores[index, STATE] >= UNDER_AVERAGE and not inputs.many_valued[index]:
            gains += scores[index, GAIN]
            count += 1
    return gains / count if count else math.inf


@lean
def _drop_under_average(scores: Floats, inputs: Inputs) -> None:
    """A lopsided test has a high ratio for nothing, so a test must first have about the average gain."""
    least = average_gain(scores, inputs) - 1e-3
    for index in range(len(scores)):
        if scores[index, STATE] == VALID and scores[index, GAIN] < least:
            scores[index, STATE] = UNDER_AVERAGE


@lean
def _best(scores: Floats, tolerance: float, search: Search) -> int:
    """By gain alone, a test that gains nothing still counts: only the next can show its worth, as in parity."""
    by_ratio = search.choice == BY_GAIN_RATIO
    holder, record = NO_TEST, 0.0 if by_ratio else -math.inf
    for index in search.order:
        if scores[index, STATE] == VALID:
            merit, information = scores[index, GAIN], scores[index, SPLIT_INFORMATION]
            if by_ratio:
                merit = merit / information if information else 0.0
            if merit - record > tolerance:
                holder, record = index, merit
    return holder
