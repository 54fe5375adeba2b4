"""The conditions of one rule, chosen so that the rows which meet them gain the most, less a price for each condition."""

from typing import NamedTuple

import numpy as np

from dss.plugin.kernels import fastest, kernel, lean
from dss_plugins.algorithms.compact.cases import FIRST, GAP, RARE, Array, Cases
from dss_plugins.algorithms.compact.tune import P

MOST_TESTS = 10
MOST_LISTED = 12
# Sums of gains that differ by less are equal.
SLACK = 1e-7


class Test(NamedTuple):
    """One condition: the codes that it admits, and its length, which is 1 and a little for each further part."""

    input: int
    admits: Array
    length: float


Box = tuple[Test, ...]


def length_of(box: Box) -> float:
    return sum(test.length for test in box)


class Fitter:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.by_row = np.ascontiguousarray(cases.codes.T)
        self.width = int(cases.sizes.max(initial=0))
        self._tally = tally_by_columns if cases.tiny else fastest(tally, False)
        self._best_change = fastest(best_change, cases.tiny)

    def rows_in(self, box: Box) -> Array:
        if not box:
            return np.arange(len(self.by_row))
        rows = box[0].admits.take(self.cases.codes[box[0].input]).nonzero()[0]
        for test in box[1:]:
            rows = rows[test.admits.take(self.cases.codes[test.input].take(rows))]
        return rows

    def grow(self, gains: Array, seed: int, price: float, caution: float) -> Box:
        """Narrows a box around the row `seed`, and returns its best stage.

        At each step the losses are scaled to `caution` times the gains, so that a test is judged by how well it parts
        the two, even while no box yet pays.
        """
        rows = (gains != 0).nonzero()[0]
        gains = gains.take(rows)
        tests: dict[int, Test] = {}
        best: Box = ()
        record = -np.inf
        for _ in range(MOST_TESTS + 1):
            wins = np.maximum(gains, 0)
            won, net = wins.sum(), gains.sum()
            cost = price * length_of(box := tuple(tests.values()))
            if box and net - cost > record:
                best, record = box, net - cost
            if won - cost - price <= max(record, 0) or won - net < SLACK or len(box) == MOST_TESTS:
                break
            scaled = wins + (gains - wins) * min(caution * won / (won - net), 2)
            scaled[rows.searchsorted(seed)] += 4 * won
            test = self._change((), rows, scaled, price / 4)[1]
            if test is None:
                break
            kept = test.admits.take(self.cases.codes[test.input].take(rows)).nonzero()[0]
            rows, gains = rows.take(kept), gains.take(kept)
            if old := tests.get(test.input):
                test = Test(test.input, test.admits & old.admits, old.length + test.length - 1 + P["extra"])
            tests[test.input] = test
        return best if record > -price else ()

    def refine(self, box: Box, gains: Array, price: float) -> Box:
        """Adds, drops or replaces one test at a time, while that pays."""
        rows = (gains != 0).nonzero()[0]
        gains = gains.take(rows)
        while True:
            place, test = self._change(box, rows, gains, price)
            if place < 0:
                return box
            box = box[:place] + ((test,) if test else ()) + box[place + 1 :]

    def _change(self, box: Box, rows: Array, gains: Array, price: float) -> tuple[int, Test | None]:
        cases = self.cases
        inputs, lengths = np.array([test.input for test in box], np.intp), np.array([test.length for test in box])
        admits = np.array([test.admits for test in box], bool).reshape(len(box), self.width)
        sums = np.zeros((len(box) + 1, len(cases.sizes), self.width))
        self._tally(self.by_row, rows, gains, inputs, admits, sums)
        chosen = np.zeros(self.width, bool)
        place, tested, length = self._best_change(
            sums, cases.sizes, cases.ordered, inputs, lengths, price, P["extra"], chosen
        )
        return place, Test(tested, chosen, length) if tested >= 0 else None


@kernel
def tally(codes: Array, rows: Array, gains: Array, inputs: Array, admits: Array, sums: Array) -> None:
    """Sums gains by input and code: in `sums[t]` of the rows that fail only test t, and last of those that fail none."""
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
    sums: Array, sizes: Array, ordered: Array, inputs: Array, lengths: Array, price: float, extra: float, chosen: Array
) -> tuple[int, int, float]:
    """The place of the test to change (past the end to add one; -1 for no change), its new input (-1 to drop it) and
    its length. Its codes go in `chosen`."""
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
                gain, parts = _best_range(gains[:size], price * extra, admits)
            else:
                gain, parts = _best_labels(gains[:size], whole, price * extra, admits)
            length = 1 + extra * (parts - 1)
            if parts and gain + refund - price * length > record:
                record, best = gain + refund - price * length + SLACK, (place, tested, length)
                for code in range(len(chosen)):
                    chosen[code] = code < size and admits[code]
    return best


@lean
def _best_range(gains: Array, charge: float, admits: Array) -> tuple[float, int]:
    """The gain of the best run of codes, with or without the gaps, and the count of its bounds and the like."""
    size = len(gains)
    record, low, high, gain = -charge, size, size, 0.0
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
    admits[GAP] = gains[GAP] > charge
    parts = int(FIRST < low < size) + int(high < size) + int(admits[GAP])
    return gain + gains[GAP] * admits[GAP], max(parts, 1)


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
