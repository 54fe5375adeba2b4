"""The parts that an algorithm puts together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from dss.data.dataset import Dataset
from dss.trees.search import Measure
from dss.trees.tree import Tree

Grow = Callable[[Dataset], Tree]
# A pruner is handed the means to grow, so that it can hold cases out or cross-validate.
Pruner = Callable[[Dataset, Grow], Tree]

Impurity = Literal["entropy", "gini"]
Choice = Literal["gain", "gain ratio", "order"]
Grouping = Literal["each", "two groups", "merged groups"]
_WORDS = {"measure": get_args(Impurity), "choice": get_args(Choice), "labels": get_args(Grouping)}


@dataclass(frozen=True, kw_only=True)
class Growth:
    """How to grow a tree."""

    # "entropy", "gini", or a function from a branch-by-class array of weights to the gain of that split.
    # With a numeric target the measure is always variance.
    measure: Impurity | Measure = "entropy"
    # A node takes the input with the best gain or gain ratio, or the first in `order` that separates its cases.
    choice: Choice = "gain"
    # The inputs to try first; the rest follow in the table's order. The earliest wins a tie.
    order: tuple[str, ...] = ()
    # A branch for each label, for two groups of labels, or for as many groups as give the best gain ratio.
    labels: Grouping = "each"
    # Whether a numeric input is cut in two. If not, each distinct value has a branch, so bin such inputs first.
    thresholds: bool = True
    # C4.5's: a penalty and a least size for cuts, thresholds that are real values, and the average-gain filter.
    corrections: bool = False
    # Whether to undo the subtrees that fix no training error.
    collapse: bool = False
    # Two branches of a test must each have this weight of cases. With 0, it is the weight of the lightest row.
    min_cases: float = 0
    min_gain: float = 0
    max_depth: int | None = None
    # A node is a leaf once one class has this share of it.
    purity: float = 1
    # How many nodes keep their working, from the root down.
    steps: int = 0

    def __post_init__(self) -> None:
        for name, allowed in _WORDS.items():
            value = getattr(self, name)
            if value not in allowed and not (name == "measure" and callable(value)):
                raise ValueError(f"{name} cannot be {value!r}; choose from {', '.join(allowed)}")
