"""Where the marks of each plot go. The page's template draws them."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from dss.evaluation.measures import ClassScores, Scores
from dss.evaluation.results import Evaluation, Model
from dss.evaluation.tables import amount

_MOST_POINTS = 600


@dataclass(frozen=True)
class Axis:
    """Called with a value, it gives how far along that lies, from 0 to 1."""

    ticks: list[float]
    label: Callable[[float], str]

    @classmethod
    def around(cls, values: Iterable[float], label: Callable[[float], str] = "{:,.10g}".format) -> Axis:
        values = list(values) or [0]
        low, high = min(values), max(values)
        rough = (high - low or abs(high) or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
        last = math.ceil(high / step - 1e-9)
        return cls([n * step for n in range(min(math.floor(low / step + 1e-9), last - 1), last + 1)], label)

    def __call__(self, value: float) -> float:
        return round((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0] or 1), 4)


@dataclass(frozen=True)
class Mark:
    """A model's headline figure, with its interval, at a name or at a number of rows."""

    at: str | float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Plot:
    figure: str
    axis: Axis
    marks: list[Mark]


def comparison(evaluation: Evaluation) -> Plot:
    """Each model, and last the best that no rules at all can do. Where there are costs, they are what counts."""
    scores, costs = evaluation.models[0].scores, bool(evaluation.costs)
    if isinstance(scores, ClassScores):
        label, best = min(scores.baselines.items(), key=lambda pair: pair[1].cost)
        value: float | None = best.cost if costs else best.accuracy
    else:
        label, value = "the mean", scores.baselines["mean"]["rmse"]
    marks = [_mark(model.name, model.scores, costs) for model in evaluation.models]
    return _plot(scores, [*marks, Mark(f"always {label}", *[value or 0] * 3)], costs)


def curve(model: Model, costs: bool) -> tuple[Plot, Axis]:
    plot = _plot(model.scores, [_mark(point.rows, point.scores, costs) for point in model.curve], costs)
    return plot, Axis.around([0, max(model.curve[-1].rows, 6)], amount)


def scatter(model: Model) -> tuple[list[tuple[float, float]], Axis]:
    """The actual and the decided number of some cases, taken evenly."""
    decisions = model.decisions.take(~np.isnan(model.decisions.decided))
    step = len(decisions.actual) // _MOST_POINTS + 1
    points = list(zip(decisions.actual[::step].tolist(), decisions.decided[::step].tolist(), strict=True))
    return points, Axis.around(value for point in points for value in point)


def _mark(at: str | float, scores: Scores, costs: bool) -> Mark:
    if not isinstance(scores, ClassScores):
        return Mark(at, *[scores.rmse or 0] * 3)
    return Mark(at, *[scores.cost] * 3) if costs else Mark(at, scores.accuracy, *scores.interval)


def _plot(scores: Scores, marks: list[Mark], costs: bool) -> Plot:
    ends = [end for mark in marks for end in (mark.low, mark.high)]
    if costs or not isinstance(scores, ClassScores):
        return Plot("Cost" if costs else "RMSE", Axis.around([0, *ends]), marks)
    return Plot("Accuracy", Axis.around(ends, lambda share: f"{100 * share:.6g}%"), marks)
