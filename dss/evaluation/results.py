"""What an evaluation found."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from dss.evaluation.decisions import Decisions
from dss.evaluation.measures import ClassScores, RuleScore, Scores
from dss.files import StrPath, write_text


@dataclass(frozen=True)
class CurvePoint:
    """The result of learning from this many `rows`."""

    rows: float
    rules: float
    conditions: float
    scores: Scores

    def to_dict(self) -> dict[str, Any]:
        names = ("accuracy", "interval", "cost") if isinstance(self.scores, ClassScores) else ("rmse", "mae")
        figures = {name: getattr(self.scores, name) for name in names}
        return {"rows": self.rows, **figures, "rules": self.rules, "conditions": self.conditions}


@dataclass(frozen=True)
class Model:
    """The results of one rule file or algorithm. Over several folds, `rules` and `conditions` are means.

    Each fold has rules of its own. So `by_rule` then holds those learned from every row, and `by_rule_on` says that
    they are counted on their "training" rows and not on "test" rows.
    """

    name: str
    description: str
    scores: Scores
    rules: float
    conditions: float
    statuses: dict[str, float]
    by_rule: list[RuleScore]
    by_rule_on: str
    decisions: Decisions = field(repr=False, compare=False)
    curve: tuple[CurvePoint, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "accuracy": None,
            "rules": self.rules,
            "conditions": self.conditions,
            "confusion": None,
            **asdict(self.scores),
            "statuses": self.statuses,
            **({"curve": [point.to_dict() for point in self.curve]} if self.curve else {}),
            "by_rule_on": self.by_rule_on,
            "by_rule": [vars(rule).copy() for rule in self.by_rule],
        }


@dataclass(frozen=True)
class Evaluation:
    """`rows` were tested in each repeat, and the same ones for all the `models`."""

    data: str
    target: str
    method: str
    rows: int
    costs: Mapping[str, float]
    models: tuple[Model, ...]

    @property
    def accuracy(self) -> float | None:
        """That of the first model; None for a number."""
        scores = self.models[0].scores
        return scores.accuracy if isinstance(scores, ClassScores) else None

    def to_dict(self) -> dict[str, Any]:
        """One model's figures stand at the top level, and those of several under `models`."""
        shared = {"data": self.data, "target": self.target, "method": self.method, "rows": self.rows}
        models = [model.to_dict() for model in self.models]
        return {**shared, "costs": dict(self.costs), **(models[0] if len(models) == 1 else {"models": models})}

    def save_report(self, path: StrPath) -> None:
        """Writes one printable HTML page, which needs no other file."""
        from dss.evaluation.report import report_html

        write_text(path, report_html(self))

    def __str__(self) -> str:
        from dss.evaluation.terminal import report_text

        return report_text(self)
