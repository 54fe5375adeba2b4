"""How good some decisions are. Every count is a sum of row weights, for one repeat of the test."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from dss.data.dataset import Column
from dss.data.labels import unique_names
from dss.engine.wording import plain_number
from dss.errors import DataError, Problem
from dss.evaluation.decisions import STATUSES, Decisions
from dss.learner import LARGEST_TARGET
from dss.rules.model import Outcome, RuleSet
from dss.rules.printer import format_condition

NO_DECISION = "(none)"
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class ClassScore:
    """`precision` is None for a class that was never decided, and `recall` for one that never occurred."""

    cases: float
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Baseline:
    accuracy: float
    cost: float


@dataclass(frozen=True)
class ClassScores:
    """`confusion` goes by actual class, then by decision. `baselines` are those of always deciding each class."""

    accuracy: float
    interval: tuple[float, float]
    kappa: float | None
    cost: float
    confusion: dict[str, dict[str, float]]
    classes: dict[str, ClassScore]
    baselines: dict[str, Baseline]


@dataclass(frozen=True)
class NumberScores:
    """The errors are those of the rows that got a decision. `baselines` are those of always deciding their mean."""

    rmse: float | None
    mae: float | None
    undecided: float
    baselines: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class RuleScore:
    """The cases that a rule alone decided, with their `errors` or, for a number, their `rmse`."""

    rule: str
    condition: str | None
    outcome: Outcome
    cases: float
    coverage: float
    errors: float | None
    rmse: float | None


Scores = ClassScores | NumberScores


def measure(decisions: Decisions, target: Column, costs: Mapping[str, float], repeats: int = 1) -> Scores:
    if not decisions.weights.sum() > 0:
        hint = "Give rows that have a target and a weight above 0."
        raise DataError(Problem("too-few-rows", "there is no case to test on", hint))
    if target.kind.ordered:
        if (np.abs([decisions.actual, decisions.decided]) > LARGEST_TARGET).any():
            message = f'an answer or a decision for "{target.name}" is past {LARGEST_TARGET:g}, too large to square'
            raise DataError(Problem("bad-target", message, "Scale it, or name a marker for gaps with --missing."))
        return _number_scores(decisions, repeats)
    return _class_scores(decisions, target.labels, costs, repeats)


def count_statuses(decisions: Decisions, repeats: int = 1) -> dict[str, float]:
    counts = np.bincount(decisions.statuses, decisions.weights, len(STATUSES)) / repeats
    return dict(sorted(zip(STATUSES, map(count, counts), strict=True), key=lambda pair: -pair[1]))


def score_rules(ruleset: RuleSet, decisions: Decisions) -> list[RuleScore]:
    alone, numeric = decisions.take(decisions.rules >= 0), ruleset.target.kind.ordered
    losses = (alone.decided - alone.actual) ** 2 if numeric else alone.decided != alone.actual
    cases, lost = (np.bincount(alone.rules, alone.weights * x, len(ruleset.rules)).tolist() for x in (1, losses))
    total = float(decisions.weights.sum())
    return [
        RuleScore(
            name,
            None if rule.otherwise else format_condition(rule.condition),
            rule.outcome,
            count(weight),
            weight / (total or 1),
            None if numeric else count(loss),
            math.sqrt(loss / weight) if numeric and weight else None,
        )
        for name, rule, weight, loss in zip(ruleset.rule_names(), ruleset.rules, cases, lost, strict=True)
    ]


def wilson_interval(share: float, cases: float) -> tuple[float, float]:
    """The 95% score interval (Wilson, 1927), which holds up with few cases and near 0 or 1."""
    centre = share + _Z**2 / (2 * cases)
    reach = _Z * math.sqrt(share * (1 - share) / cases + (_Z / (2 * cases)) ** 2)
    low, high = (end / (1 + _Z**2 / cases) for end in (centre - reach, centre + reach))
    return min(max(low, 0.0), share), max(min(high, 1.0), share)


def count(weight: float) -> float:
    """Without the noise that adding fractions leaves."""
    return plain_number(float(f"{weight:.12g}"))


def _class_scores(decisions: Decisions, labels: Sequence[str], costs: Mapping[str, float], repeats: int) -> ClassScores:
    size, weights = len(labels), decisions.weights
    cells = decisions.actual * (size + 1) + decisions.decided % (size + 1)
    matrix = np.bincount(cells, weights, size * (size + 1)).reshape(size, size + 1) / repeats
    right, actual, decided = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)[:size]
    total, prices = actual.sum(), np.array([costs.get(label, 1.0) for label in labels])
    accuracy, by_chance = float(right.sum() / total), float(actual / total @ (decided / total))
    # Kish's effective number of rows: neither heavy weights nor testing the same rows again narrow the interval.
    rows = 1 / float(np.square(weights / weights.sum()).sum()) / repeats
    columns = unique_names([*labels, NO_DECISION])[: size + bool(matrix[:, size].any())]
    return ClassScores(
        accuracy=accuracy,
        interval=wilson_interval(accuracy, rows),
        kappa=_ratio(accuracy - by_chance, 1 - by_chance),
        cost=count((actual - right) @ prices),
        confusion={
            label: dict(zip(columns, (count(cell) if cell else 0 for cell in row), strict=False))
            for label, row in zip(labels, matrix.tolist(), strict=True)
        },
        classes={
            label: ClassScore(count(actual[i]), _ratio(right[i], decided[i]), _ratio(right[i], actual[i]))
            for i, label in enumerate(labels)
        },
        baselines={
            label: Baseline(float(actual[i] / total), count(np.delete(actual * prices, i).sum()))
            for i, label in enumerate(labels)
        },
    )


def _number_scores(decisions: Decisions, repeats: int) -> NumberScores:
    undecided = np.isnan(decisions.decided)
    actual, weights, decided, *_ = decisions.take(~undecided)
    own = _errors(decided - actual, weights)
    baseline = _errors(actual - actual @ weights / (weights.sum() or 1), weights)
    left = count(decisions.weights[undecided].sum() / repeats)
    return NumberScores(own["rmse"], own["mae"], left, {"mean": baseline})


def _errors(misses: NDArray[np.float64], weights: NDArray[np.float64]) -> dict[str, float | None]:
    total = weights.sum()
    if not total:
        return {"rmse": None, "mae": None}
    return {"rmse": math.sqrt(np.square(misses) @ weights / total), "mae": float(np.abs(misses) @ weights / total)}


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None
