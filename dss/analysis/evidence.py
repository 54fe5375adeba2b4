"""Counts the cases that each rule decides, which are its evidence."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Dataset
from dss.engine.engine import Engine
from dss.engine.layout import Layout
from dss.engine.splits import weight_of
from dss.engine.table import match_rows
from dss.engine.table.columns import Cases
from dss.engine.verdict import Judge, Verdict
from dss.rules.evidence import class_evidence, spread_evidence
from dss.rules.model import Evidence, Rule, RuleSet, Spread
from dss.rules.tag import evidence_tag
from dss.trees.counting import mean_and_squares

# The share that a rule takes of the rows with one verdict.
_PART = np.dtype([("verdict", np.intp), ("rule", np.intp), ("share", np.float64)])
_ROUNDS = 200


def with_evidence(ruleset: RuleSet, data: Dataset) -> RuleSet:
    """Every rule, ELSE too, with fresh evidence from the rows of `data` that it decides.

    A row that several rules could decide is shared among them as its estimate is. One that is invalid, or for which
    no rule holds, counts for nothing.
    """
    engine, tally = Engine(ruleset), _Tally(data)
    cases = Cases(engine, {column.name: column for column in data.inputs}, len(data))
    matches = match_rows(engine, cases)
    outright = (matches.first >= 0) & (cases.errors.codes == 0)
    outright[matches.doubtful] = False
    rule_of = np.array(engine.layout.rule_of, np.intp)
    sums = tally.sums(outright, rule_of[matches.first[outright]], len(ruleset.rules))
    if len(matches.doubtful):
        layout = Layout(_weighted(ruleset, tally.weights(sums).tolist()))
        judge, verdicts = Judge(layout), dict[Verdict, int]()
        alike = [verdicts.setdefault(judge.settle(point), len(verdicts)) for point in cases.points(matches.samples)]
        by_verdict = tally.sums(matches.doubtful, np.array(alike)[matches.groups], len(verdicts))
        parts = np.array([(i, *part) for i, each in enumerate(verdicts) for part in _shares(each).items()], _PART)
        if all(rule.evidence is None for rule in ruleset.rules):
            listed = np.array([not all(map(layout.splits.leaves.__contains__, each.boxes)) for each in verdicts])
            _settle(parts, listed, tally.weights(sums), tally.weights(by_verdict))
        for total, counts in zip(sums.T, by_verdict.T, strict=True):
            total += np.bincount(parts["rule"], parts["share"] * counts[parts["verdict"]], len(total))
    return replace(ruleset, rules=tuple(map(_tagged, ruleset.rules, map(tally.evidence, sums.tolist()), strict=True)))


class _Tally:
    """Sums are weights by class or, for a number, the weighted powers 0 to 2 of its distance from the mean."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._numeric = data.target.kind.ordered
        self._centre = float(data.target.values.mean()) if self._numeric and len(data) else 0.0

    def sums(self, rows: NDArray[Any], slots: NDArray[np.intp], size: int) -> NDArray[np.float64]:
        values, weights = self._data.target.values[rows], self._data.weights[rows]
        if self._numeric:
            sums = [np.bincount(slots, weights * (values - self._centre) ** power, size) for power in range(3)]
            return np.column_stack(sums).astype(float)
        classes = len(self._data.target.labels)
        return np.bincount(slots * classes + values, weights, size * classes).reshape(size, classes).astype(float)

    def weights(self, sums: NDArray[np.float64]) -> NDArray[np.float64]:
        return sums[:, 0] if self._numeric else sums.sum(axis=1)

    def evidence(self, sums: list[float]) -> Evidence:
        if not self._numeric:
            return class_evidence(self._data.target.labels, sums)
        mean, squares = mean_and_squares(sums, self._centre)
        return spread_evidence(sums[0], mean, math.sqrt(squares / sums[0])) if sums[0] else {}


def _weighted(ruleset: RuleSet, outright: list[float]) -> RuleSet:
    """The rules as the estimate should see them. One with no evidence yet weighs as the rows that it surely decides."""
    old = {i: weight_of(rule.evidence) for i, rule in enumerate(ruleset.rules) if rule.evidence is not None}
    scale = (sum(old.values()) or 1) / (sum(outright[i] for i in old) or 1) if old else 1
    rules = []
    for i, rule in enumerate(ruleset.rules):
        weight, outcome = old.get(i, outright[i] * scale), rule.outcome
        evidence: Evidence = {outcome: weight} if isinstance(outcome, str) else Spread(weight, outcome, 0.0)
        rules.append(_tagged(rule, evidence if weight else {}))
    return replace(ruleset, rules=tuple(rules))


def _shares(verdict: Verdict) -> dict[int, float]:
    if verdict.rule is not None:
        return {verdict.rule: 1.0}
    if verdict.estimate:
        return verdict.estimate.weights
    return {rule: 1 / len(verdict.possible) for rule in verdict.possible}


def _settle(
    parts: NDArray[Any], listed: NDArray[np.bool_], outright: NDArray[np.float64], loads: NDArray[np.float64]
) -> None:
    """Moves the shares to those that the evidence which they make would give, so that counting again changes nothing.

    Among `listed` rules, which form no tree, a share is in proportion to the weight. This is the EM algorithm.
    """
    verdicts, rules, shares = parts["verdict"], parts["rule"], parts["share"]
    for _ in range(_ROUNDS):
        weights = (outright + np.bincount(rules, shares * loads[verdicts], len(outright)))[rules]
        totals = np.bincount(verdicts, weights, len(loads))[verdicts]
        before = shares.copy()
        np.divide(weights, totals, out=shares, where=listed[verdicts] & (totals > 0))
        if np.abs(shares - before) @ loads[verdicts] < 1e-4:
            return


def _tagged(rule: Rule, evidence: Evidence) -> Rule:
    return replace(rule, evidence=evidence, tag=evidence_tag(rule.condition, rule.outcome))
