"""Chooses the rules for a class that describe it in the fewest bits."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss_plugins.algorithms.c45rules.cases import Cases, Floats, Scales
from dss_plugins.algorithms.c45rules.simplifying import Candidate

# Quinlan's allowance for inputs that repeat one another, which make rules look dearer than they are.
THEORY_WEIGHT = 0.5
MOST_TO_ENUMERATE = 10
# Few enough to stay in the processor's cache.
_CELLS_AT_ONCE = 1 << 16

Subset = NDArray[np.bool_]


def best_subset(rules: Sequence[Candidate], cases: Cases) -> list[Candidate]:
    if not rules:
        return []
    search = _Search(rules, cases)
    subsets = search.all_subsets() if len(rules) <= MOST_TO_ENUMERATE else search.local_bests()
    _, best = min(subsets, key=lambda found: found[0])
    return [rule for rule, chosen in zip(rules, best, strict=True) if chosen]


def rule_bits(rule: Candidate, cases: Cases) -> float:
    """The order of a rule's tests says nothing, so it earns a credit."""
    count = len(rule.tests)
    return sum(map(cases.bits, rule.tests)) + math.log2(count) - math.log2(math.factorial(count))


def exception_bits(covered: Floats, everyone: Floats) -> Floats:
    """What it takes to point out the false positives and negatives, given the weights of the class and of the rest.

    The larger side is coded as if it held half of the errors (Quinlan, 1995). That penalises lopsided errors, and
    rules that get nearly every row wrong.
    """
    (hits, false_positives), (false_negatives, rejections) = covered.T.clip(0), (everyone - covered).T.clip(0)
    inside, outside = hits + false_positives, false_negatives + rejections
    half, larger = (false_positives + false_negatives) / 2, inside >= outside
    among_covered = _side_bits(false_positives, inside, np.where(larger, half, false_positives))
    return among_covered + _side_bits(false_negatives, outside, np.where(larger, false_negatives, half))


def _side_bits(errors: Floats, cases: Floats, expected: Floats) -> Floats:
    share = (expected / np.maximum(cases, 1e-12)).clip(1e-12, 1 - 1e-12)
    bits: Floats = -errors * np.log2(share) - (cases - errors) * np.log2(1 - share)
    return bits


class _Search:
    """Rows that the same rules cover form a group. Adding or removing a rule touches only its own groups."""

    def __init__(self, rules: Sequence[Candidate], cases: Cases) -> None:
        by_row = Scales(cases, rules[0].label).by_row
        patterns = np.zeros((math.ceil(len(rules) / 8), len(by_row)), np.uint8)
        for index, rule in enumerate(rules):
            patterns[index // 8] |= cases.flags(rule.rows).view(np.uint8) << (7 - index % 8)
        keys = np.ascontiguousarray(patterns.T).view(f"V{len(patterns)}").ravel()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        self._patterns = np.ascontiguousarray(patterns.T[first])
        self._weights = np.column_stack([np.bincount(group, weights) for weights in by_row.T]).astype(float)
        self._groups = [np.flatnonzero(cases.flags(rule.rows)[first]) for rule in rules]
        self._bits = np.array([rule_bits(rule, cases) for rule in rules])
        self._everyone = by_row.sum(axis=0)
        self._order_bits = np.cumsum(np.log2(np.arange(len(rules) + 1).clip(1)))

    def all_subsets(self) -> Iterator[tuple[float, Subset]]:
        subsets = (np.arange(2 ** len(self._bits))[:, None] >> np.arange(len(self._bits)) & 1).astype(bool)
        covered = (subsets @ self._covers(np.arange(len(self._weights))).T > 0) @ self._weights
        return zip(self._cost(subsets @ self._bits, subsets.sum(axis=1), covered).tolist(), subsets, strict=True)

    def local_bests(self) -> Iterator[tuple[float, Subset]]:
        draws = np.random.RandomState(1).random_sample((11, len(self._bits)))
        return (self._climb(draw < tenths / 10) for tenths, draw in enumerate(draws))

    def _climb(self, chosen: Subset) -> tuple[float, Subset]:
        """Adds or removes the one rule that saves the most bits, for as long as one saves any."""
        depth = np.zeros(len(self._weights), np.int32)
        for rule in np.flatnonzero(chosen).tolist():
            depth[self._groups[rule]] += 1
        # By rule, the weights among its rows that no chosen rule covers, and that just one does.
        bare, single = (self._by_rule(np.flatnonzero(depth == level)) for level in (0, 1))
        covered = self._weights[depth > 0].sum(axis=0)
        cost = float(self._cost(self._bits @ chosen, chosen.sum(), covered))
        while True:
            steps = np.where(chosen, -1, 1)
            after = covered + np.where(chosen[:, None], -single, bare)
            costs = self._cost(self._bits @ chosen + steps * self._bits, chosen.sum() + steps, after)
            rule = int(costs.argmin())
            if costs[rule] >= cost:
                return cost, chosen
            groups, step = self._groups[rule], int(steps[rule])
            others = depth[groups] - chosen[rule]
            alone, paired = (self._by_rule(groups[others == level]) for level in (0, 1))
            bare, single = bare - step * alone, single + step * (alone - paired)
            depth[groups] += step
            chosen[rule], covered, cost = step > 0, after[rule], float(costs[rule])

    def _cost(self, bits: Any, rules: Any, covered: Floats) -> Floats:
        """Rounded, so that the first of equals wins."""
        theory = THEORY_WEIGHT * (bits - self._order_bits[rules])
        cost: Floats = np.round(theory + exception_bits(covered, self._everyone), 6)
        return cost

    def _covers(self, groups: NDArray[np.intp]) -> NDArray[np.uint8]:
        return np.unpackbits(self._patterns[groups], axis=1, count=len(self._bits))

    def _by_rule(self, groups: NDArray[np.intp]) -> Floats:
        """The weights of those of `groups` that each rule covers."""
        total, step = np.zeros((len(self._bits), 2)), _CELLS_AT_ONCE // len(self._bits) + 1
        for start in range(0, len(groups), step):
            part = groups[start : start + step]
            total += (self._weights[part].T @ self._covers(part)).T
        return total
