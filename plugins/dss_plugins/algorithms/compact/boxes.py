"""The tests of one rule, chosen so that the rows which pass them gain the most, less a price for each test."""

from typing import NamedTuple

import numpy as np

from dss.plugin.kernels import fastest
from dss_plugins.algorithms.compact.cases import FIRST, RARE, Array, Cases
from dss_plugins.algorithms.compact.scanning import MOST_LISTED, MOST_TESTS, SLACK, best_change, tally, tally_by_columns


class Test(NamedTuple):
    """One condition: the codes that it admits, and its length, by which it is priced."""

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
        rows: Array = box[0].admits.take(self.cases.codes[box[0].input]).nonzero()[0]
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
            # No test can then afford to leave the seed out.
            scaled[rows.searchsorted(seed)] += 4 * won
            test = self._change((), rows, scaled, price / 4)[1]
            if test is None:
                break
            kept = test.admits.take(self.cases.codes[test.input].take(rows)).nonzero()[0]
            rows, gains = rows.take(kept), gains.take(kept)
            if old := tests.get(test.input):
                # Too great a length, so that `refine` finds the test again and measures it.
                test = Test(test.input, test.admits & old.admits, old.length + test.length)
                if test.admits[RARE] and self.cases.sizes[test.input] - test.admits.sum() > MOST_LISTED:
                    break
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

    def loosened(self, box: Box, random: np.random.RandomState) -> Box:
        """With one test widened or, if that is on labels, dropped."""
        place = random.randint(len(box))
        test, others = box[place], box[:place] + box[place + 1 :]
        size, admits = self.cases.sizes[test.input], test.admits.copy()
        inside = admits[FIRST:].nonzero()[0]
        if not self.cases.ordered[test.input] or not len(inside):
            return others
        reach = 1 + random.randint(1 + size // 8)
        admits[FIRST:size][max(inside[0] - reach, 0) : inside[-1] + reach + 1] = True
        return (*others, test._replace(admits=admits))

    def _change(self, box: Box, rows: Array, gains: Array, price: float) -> tuple[int, Test | None]:
        cases = self.cases
        inputs, lengths = np.array([test.input for test in box], np.intp), np.array([test.length for test in box])
        admits = np.array([test.admits for test in box], bool).reshape(len(box), self.width)
        sums = np.zeros((len(box) + 1, len(cases.sizes), self.width))
        self._tally(self.by_row, rows, gains, inputs, admits, sums)
        chosen = np.zeros(self.width, bool)
        place, tested, length = self._best_change(sums, cases.sizes, cases.ordered, inputs, lengths, price, chosen)
        return place, Test(tested, chosen, length) if tested >= 0 else None
