"""The grower's working at a node, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Threshold = float | str


@dataclass(frozen=True)
class Candidate:
    """An input's best test. `gain` is net of `penalty`; `tried` holds the first of its `cuts`, each with its gain."""

    input: str
    verdict: str
    gain: float | None = None
    penalty: float = 0.0
    split_information: float | None = None
    ratio: float | None = None
    threshold: Threshold | None = None
    cuts: int = 0
    tried: tuple[tuple[Threshold, float], ...] = ()


@dataclass(frozen=True)
class Part:
    """A branch of the winning test, with its share of the cases whose value is unknown."""

    test: str
    cases: float
    impurity: float


@dataclass(frozen=True)
class Comparison:
    method: str
    figures: dict[str, float]
    verdict: str


@dataclass(frozen=True)
class Step:
    """`number` counts level by level, from 1. `reasons` say why `winner` won or, without one, why growth stopped."""

    number: int
    path: tuple[str, ...]
    cases: float
    counts: dict[str, float]
    measure: str
    impurity: float
    candidates: tuple[Candidate, ...]
    winner: str | None
    reasons: tuple[str, ...]
    branches: tuple[Part, ...] = ()
    pruning: list[Comparison] = field(default_factory=list)

    @classmethod
    def of(cls, written: Mapping[str, Any]) -> Step:
        """From its own JSON."""
        parts = {
            "candidates": tuple(Candidate(**each) for each in written["candidates"]),
            "branches": tuple(Part(**each) for each in written["branches"]),
            "pruning": [Comparison(**each) for each in written["pruning"]],
        }
        members: dict[str, Any] = {**written, **parts}
        return cls(**members)


def figure(value: float) -> str:
    """Three decimals, as in the textbooks, unless they would hide a small value."""
    return f"{value:.3g}" if 0 < abs(value) < 0.001 else f"{value + 0.0:.3f}"
