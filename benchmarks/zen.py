"""Learned rules as a decision table for GoRules' ZEN engine, in its JSON decision model."""

import json

from dss.rules.conditions import Between, Compare, Member, atoms
from dss.rules.values import format_ordered


def decision_model(ruleset):
    """A first-hit table that gives `decision` and `rule`. Each rule must test an input at most once, with AND."""
    tested = {atom.input for rule in ruleset.rules for atom in atoms(rule.condition)}
    columns = {declared.name: f"in{i}" for i, declared in enumerate(ruleset.inputs) if declared.name in tested}
    rows = [
        {"_id": name, "decision": _constant(rule.outcome), "rule": _constant(name)}
        | dict.fromkeys(columns.values(), "")
        | {columns[atom.input]: _cell(atom) for atom in atoms(rule.condition)}
        for name, rule in zip(ruleset.rule_names(), ruleset.rules, strict=True)
    ]
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": column, "name": name, "field": name} for name, column in columns.items()],
        "outputs": [{"id": name, "name": name, "field": name} for name in ("decision", "rule")],
        "rules": rows,
    }
    return {
        "nodes": [
            {"id": "request", "name": "request", "type": "inputNode"},
            {"id": "rules", "name": "rules", "type": "decisionTableNode", "content": table},
            {"id": "response", "name": "response", "type": "outputNode"},
        ],
        "edges": [
            {"id": "in", "sourceId": "request", "targetId": "rules"},
            {"id": "out", "sourceId": "rules", "targetId": "response"},
        ],
    }


def _cell(atom):
    match atom:
        case Compare(_, "=", value):
            return _constant(value)
        case Compare(_, operator, value):
            return f"{operator} {_constant(value)}"
        case Between(_, low, high, low_closed, high_closed):
            return f"{'[' if low_closed else '('}{_constant(low)}..{_constant(high)}{']' if high_closed else ')'}"
        case Member(_, values, False):
            return ", ".join(map(_constant, values))
        case Member(_, values, True):
            return f"not in [{', '.join(map(_constant, values))}]"
    raise ValueError(f"no ZEN cell for {atom}")


def _constant(value):
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else format_ordered(value)
