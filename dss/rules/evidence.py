"""Counted cases in the form that a rule file shows them."""

import math
from collections.abc import Iterable

from dss.rules.model import Evidence, Spread


def class_evidence(classes: Iterable[str], weights: Iterable[float]) -> Evidence:
    return {label: _weight(weight) for label, weight in zip(classes, weights, strict=False) if weight > 0}


def spread_evidence(weight: float, mean: float, sd: float) -> Evidence:
    return Spread(_weight(weight), readable(mean, sd), readable(sd, sd))


def readable(number: float, spread: float) -> float:
    """`number` to four figures, and to as many more as show a thousandth of `spread`."""
    if not number or not spread:
        return float(f"{number:.12g}")
    return float(f"{number:.{min(max(4, 4 + math.ceil(math.log10(abs(number)) - math.log10(spread))), 17)}g}")


def _weight(weight: float) -> float:
    """Short enough to read, and never zero."""
    return round(float(weight), 4) if weight >= 0.1 else float(f"{weight:.4g}")
