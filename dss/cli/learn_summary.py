"""What `dss learn` says of the rules that it has learned."""

from dataclasses import replace
from typing import Any

from dss.engine.splits import class_weights, weight_of
from dss.engine.wording import listed, rounded
from dss.learning import Learned
from dss.rules.model import RuleSet, Spread
from dss.text import counted

# About a page of rules.
_READABLE = 30


def kept_policies(learned: Learned) -> list[str]:
    ruleset = learned.rules.ruleset
    return [name for name, rule in zip(ruleset.rule_names(), ruleset.rules, strict=True) if rule.evidence is None]


def figures(learned: Learned) -> dict[str, Any]:
    ruleset = learned.rules.ruleset
    return {
        "target": ruleset.target.name,
        "rows": learned.rows,
        "rows_learned": learned.rows_learned,
        "rules": len(ruleset.rules),
        "conditions": ruleset.condition_count(),
        "version": learned.rules.version,
        "seconds": {step: round(seconds, 4) for step, seconds in learned.seconds.items()},
    }


def summary(learned: Learned, algorithm: str) -> str:
    ruleset, policies = learned.rules.ruleset, kept_policies(learned)
    ruleset = replace(ruleset, rules=tuple(rule for rule in ruleset.rules if rule.evidence is not None))
    size = f"{counted(len(ruleset.rules), 'rule')} with {counted(ruleset.condition_count(), 'condition')}"
    lines = [f"{algorithm} learned {size} for {ruleset.target.name}, from {counted(learned.rows_learned, 'row')}."]
    lines += _fit(ruleset)
    if learned.tree and ruleset.target.labels and len(ruleset.rules) > _READABLE:
        lines.append("For a list short enough to read, try --algorithm compact.")
    if policies:
        lines.append(f"Kept what a person wrote: {listed(policies, most=8)}.")
    return "\n".join(lines)


def _fit(ruleset: RuleSet) -> list[str]:
    total = right = squares = 0.0
    for rule in ruleset.rules:
        evidence = rule.evidence or {}
        total += weight_of(evidence)
        if isinstance(evidence, Spread):
            squares += evidence.count * (evidence.sd**2 + (evidence.mean - float(rule.outcome)) ** 2)
        else:
            right += evidence.get(str(rule.outcome), 0.0)
    if not total:
        return []
    if ruleset.target.costs:
        return [_cost(ruleset)]
    if ruleset.target.labels:
        return [f"They fit {right / total:.1%} of those rows; expect less on new cases."]
    return [f"Their RMSE on those rows is {rounded((squares / total) ** 0.5)}; expect more on new cases."]


def _cost(ruleset: RuleSet) -> str:
    """With costs the best rules may be less accurate than a constant answer, so accuracy would read as failure."""
    costs = ruleset.target.costs
    weights = class_weights(rule.evidence or {} for rule in ruleset.rules)
    at_stake = {label: weight * costs.get(label, 1) for label, weight in weights.items()}
    saved = sum(
        class_weights([r.evidence or {}]).get(str(r.outcome), 0) * costs.get(str(r.outcome), 1) for r in ruleset.rules
    )
    safest, total = max(at_stake, key=at_stake.__getitem__), sum(at_stake.values())
    return (
        f"Their errors on those rows cost {total - saved:,.0f}, against {total - at_stake[safest]:,.0f} "
        f"for always deciding {safest}; expect more on new cases."
    )
