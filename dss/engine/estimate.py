"""What the evidence says of a case that several rules could decide: C4.5's estimate (Quinlan 1993, chapter 3)."""

from typing import NamedTuple, cast

from dss.engine.layout import Layout
from dss.engine.splits import proportions_of, weight_of
from dss.rules.model import Evidence, Outcome

_TIE = 1e-6


class Estimate(NamedTuple):
    """`chances` are by class, and None for a number. `weights` are the learned rules' parts in it, and sum to one."""

    outcome: Outcome
    chances: dict[str, float] | None
    weights: dict[int, float]


def estimate(layout: Layout, candidates: list[int], possible: list[int], unknown: tuple[int, ...]) -> Estimate | None:
    """`candidates` are boxes and `possible` are rules. None if no evidence bears on the case."""
    learned = [rule for rule in possible if layout.evidence[rule] is not None]
    if not learned:
        return None
    weights, chances = _by_splits(layout, candidates, unknown)
    if not any(weights.values()) or not all(map(weights.__contains__, learned)):
        evidence = {rule: cast(Evidence, layout.evidence[rule]) for rule in learned}
        weights = {rule: weight_of(each) for rule, each in evidence.items()}
        chances = dict(proportions_of(evidence.values()))
    total = sum(weights.values())
    if not total:
        return None
    weights = {rule: weight / total for rule, weight in weights.items()}
    outcomes = set(map(layout.outcomes.__getitem__, possible))
    if not layout.target.labels:
        mean = sum(weight * cast(float, layout.outcomes[rule]) for rule, weight in weights.items())
        # Rounding must not carry the mean of equal outcomes away from them.
        numbers = cast(set[float], outcomes)
        return Estimate(min(max(mean, min(numbers)), max(numbers)), None, weights)
    mass = sum(chances.values())
    if not mass:
        return None
    chances = {label: chances[label] / mass for label in sorted(chances, key=layout.class_order.__getitem__)}
    return Estimate(_cheapest(layout, cast(set[str], outcomes), chances), chances, weights)


def _by_splits(
    layout: Layout, candidates: list[int], unknown: tuple[int, ...]
) -> tuple[dict[int, float], dict[str, float]]:
    """Counts each leaf that the case reaches, even one that a policy overrides: its past cases still happened."""
    leaves, rule_of, evidence = layout.splits.leaves, layout.rule_of, layout.evidence
    weights: dict[int, float] = {}
    chances: dict[str, float] = {}
    for box in candidates:
        if box in leaves and evidence[rule_of[box]] is not None:
            shares, proportions = leaves[box]
            weight = 1.0
            for dimension in unknown:
                if dimension in shares:
                    weight *= shares[dimension]
            weights[rule_of[box]] = weight
            for label, proportion in proportions:
                chances[label] = chances.get(label, 0.0) + weight * proportion
    return weights, chances


def _cheapest(layout: Layout, outcomes: set[str], chances: dict[str, float]) -> str:
    """Naming a class saves the cost of missing it, so the greatest expected saving is the least expected cost."""
    costs = layout.target.costs
    best, record = "", -1.0
    for label in sorted(outcomes, key=layout.class_order.__getitem__):
        saving = chances.get(label, 0.0) * costs.get(label, 1.0)
        if saving > record + _TIE:
            best, record = label, saving
    return best
