"""The kernels that find the best change to one test of a rule, from a single pass over the rows."""

import numpy as np

from dss.plugin.kernels import kernel, lean
from dss_plugins.algorithms.compact.cases import FIRST, GAP, RARE, Array

MOST_TESTS = 10
MOST_LISTED = 12
# A test has length 1, and this much more for a second bound, each further label, or admitting gaps.
FURTHER_PART = 0.15
# Sums of gains that differ by less are equal.
SLACK = 1e-7


@kernel
def tally(codes: Array, rows: Array, gains: Array, inputs: Array, admits: Array, sums: Array) -> None:
    """Sums gains by input and code: in `sums[t]` for rows that fail test t alone, and last for rows that fail none.

    `codes` is rows by inputs. Unsigned indices spare the compiled code a check for negative ones.
    """
    tests = len(inputs)
    for at in range(len(rows)):
        row = np.uint64(rows[at])
        failures, failed = 0, 0
        for test in range(tests):
            fails = not admits[test, codes[row, np.uint64(inputs[test])]]
            failures += fails
            failed += fails * (tests - test)
        if failures < 2:
            part, gain = np.uint64(tests - failed), gains[at]
            for place in range(codes.shape[1]):
                sums[part, place, codes[row, place]] += gain


def tally_by_columns(codes: Array, rows: Array, gains: Array, inputs: Array, admits: Array, sums: Array) -> None:
    """The same sums, for when `tally` is not worth compiling and too slow as it is."""
    codes = codes[rows]
    fails = ~admits[np.arange(len(inputs)), codes[:, inputs]]
    near = fails.sum(1) < 2
    parts = np.column_stack([fails[near], np.ones(near.sum(), bool)]).argmax(1)
    np.add.at(sums, (parts[:, None], np.arange(codes.shape[1]), codes[near]), gains[near, None])


@kernel
def best_change(
    sums: Array, sizes: Array, ordered: Array, inputs: Array, lengths: Array, price: float, chosen: Array
) -> tuple[int, int, float]:
    """The place of the test to change, its new input and its length. Its codes go in `chosen`.

    A place past the end adds a test, and -1 changes nothing. An input of -1 drops the test.
    """
    tests = len(inputs)
    now = sums[tests, 0].sum()
    record, best = now + SLACK, (-1, -1, 0.0)
    gains, admits = np.zeros(len(chosen)), np.zeros(len(chosen), np.bool_)
    for place in range(tests + (tests < MOST_TESTS)):
        refund = price * lengths[place] if place < tests else 0.0
        whole = now + sums[place, 0].sum() if place < tests else now
        if place < tests and whole + refund > record:
            record, best = whole + refund + SLACK, (place, -1, 0.0)
        for tested in range(len(sizes)):
            taken = False
            for other in range(tests):
                taken |= other != place and inputs[other] == tested
            if taken:
                continue
            size, ceiling = sizes[tested], 0.0
            for code in range(size):
                gains[code] = sums[tests, tested, code] + (sums[place, tested, code] if place < tests else 0.0)
                ceiling += max(gains[code], 0.0)
            if ceiling + refund - price <= record:
                continue
            if ordered[tested]:
                gain, parts = _best_range(gains[:size], price * FURTHER_PART, admits)
            else:
                gain, parts = _best_labels(gains[:size], whole, price * FURTHER_PART, admits)
            length = 1 + FURTHER_PART * (parts - 1)
            if parts and gain + refund - price * length > record:
                record, best = gain + refund - price * length + SLACK, (place, tested, length)
                for code in range(len(chosen)):
                    chosen[code] = code < size and admits[code]
    return best


@lean
def _best_range(gains: Array, charge: float, admits: Array) -> tuple[float, int]:
    """The gain of the best run of codes, with or without the gaps, and the count of its bounds and the like."""
    size = len(gains)
    gaps = gains[GAP] > charge
    # One part comes free, and the gaps may have taken it.
    record, low, high, gain = 0.0 if gaps else -charge, size, size, 0.0
    # A run's gain is the difference of two running totals (Kadane's method). Each bound is charged for.
    total, start, below, floor = 0.0, FIRST, 0.0, 0.0
    for code in range(FIRST, size):
        if total + charge < floor:
            start, below, floor = code, total, total + charge
        total += gains[code]
        value = total - floor - (charge if code + 1 < size else 0.0)
        if value > record + SLACK:
            record, low, high, gain = value, start, code + 1, total - below
    for code in range(size):
        admits[code] = low <= code < high
    admits[GAP] = gaps
    parts = int(FIRST < low < size) + int(high < size) + int(gaps)
    return gain + gains[GAP] * gaps, max(parts, 1)


@lean
def _best_labels(gains: Array, whole: float, charge: float, admits: Array) -> tuple[float, int]:
    """The gain of the best set of labels, and how many it lists: those that it admits, or else those that it bars."""
    inside, outside = 0.0, whole
    for code in range(len(gains)):
        if code != RARE:
            inside += max(gains[code] - charge, 0.0)
            outside += max(-gains[code] - charge, 0.0)
    barring = outside > inside + SLACK
    sign = -1.0 if barring else 1.0
    admits[:] = barring
    gain, listed = whole if barring else 0.0, 0
    while listed < MOST_LISTED:
        best, record = -1, charge
        for code in range(len(gains)):
            if code != RARE and admits[code] == barring and sign * gains[code] > record:
                best, record = code, sign * gains[code]
        if best < 0:
            break
        admits[best] = not barring
        gain += record
        listed += 1
    return gain, listed
