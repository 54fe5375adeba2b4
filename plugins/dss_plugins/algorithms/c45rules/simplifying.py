"""Drops from each path the tests that do not earn their place."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from dss.plugin.algorithms import Pessimism, error_limit
from dss_plugins.algorithms.c45rules.cases import Cases, Rows, Scales
from dss_plugins.algorithms.c45rules.conditions import Path, Test


class Candidate(NamedTuple):
    """A rule for the class `label`, with the `rows` that it covers and its pessimistic error `rate` on them."""

    tests: Path
    label: int
    rows: Rows
    rate: float


def candidates(cases: Cases, label: int, paths: Sequence[Path], limits: Pessimism) -> list[Candidate]:
    """The different rules that the paths come to, but for those that do no better than always guessing the class."""
    scales, rate = Scales(cases, label), cache(partial(pessimistic_rate, limits=limits))
    guessing = 1 - cases.by_class[label] / cases.by_class.sum()
    seen: set[frozenset[Test]] = set()
    rules = (_simplified(path, label, cases, scales, rate, seen) for path in paths)
    return [rule for rule in rules if rule and rule.rate < guessing]


def _simplified(
    path: Path, label: int, cases: Cases, scales: Scales, rate: Callable[..., float], seen: set[frozenset[Test]]
) -> Candidate | None:
    """None if no test is left, or if the rule meets one that an earlier path went through."""
    while path and frozenset(path) not in seen:
        seen.add(frozenset(path))
        sets = _each_left_out([cases.passing(test) for test in path], cases.everyone)
        *without, whole = scales.weigh(sets).tolist()
        rates, own = [rate(*weights) for weights in without], rate(*whole)
        no_worse = min(rates) <= own or any(wrong * whole[0] <= whole[1] * right for right, wrong in without)
        if not no_worse:
            return Candidate(path, label, sets[-1].copy(), own)
        weakest = rates.index(min(rates))
        path = path[:weakest] + path[weakest + 1 :]
    return None


def _each_left_out(sets: Sequence[Rows], everyone: Rows) -> Rows:
    """The rows in all the sets but the first, then in all but the second, and so on, and last those in all."""
    result = np.empty((len(sets) + 1, len(everyone)), np.uint64)
    result[0], later = everyone, everyone.copy()
    for index, rows in enumerate(sets):
        np.bitwise_and(result[index], rows, out=result[index + 1])
    for index in range(len(sets) - 1, 0, -1):
        later &= sets[index]
        result[index - 1] &= later
    return result


def pessimistic_rate(right: float, wrong: float, limits: Pessimism) -> float:
    return error_limit(right + wrong, wrong, limits) / (right + wrong) if right > 1e-6 else 1.0
