"""What a decision means, worked out by trying every filling. It shares no code with the engine."""

import operator
from itertools import product

from dss.rules.conditions import And, Between, Compare, Member, Missing, Not, Or
from tests.engine.generators import FILLINGS, NEW_LABEL

OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def holds(condition, values, missing=()):
    match condition:
        case Not(operand):
            return not holds(operand, values, missing)
        case And(operands):
            return all(holds(operand, values, missing) for operand in operands)
        case Or(operands):
            return any(holds(operand, values, missing) for operand in operands)
        case Missing(name, negated):
            return (name in missing) != negated
        case Compare(name, sign, constant):
            return OPERATORS[sign](_key(values[name]), _key(constant))
        case Member(name, constants, negated):
            return (_key(values[name]) in map(_key, constants)) != negated
        case Between(name, low, high, low_closed, high_closed):
            value = values[name]
            return (low < value or (low_closed and low == value)) and (value < high or (high_closed and value == high))


def _key(value):
    return value.casefold() if isinstance(value, str) else value


def fillings(ruleset, case, keep_new_labels=False):
    choices = {}
    for declared in ruleset.inputs:
        value = case.get(declared.name, declared.default)
        unknown = value is None or (value == NEW_LABEL and not keep_new_labels)
        choices[declared.name] = FILLINGS[declared.name] if unknown else [value]
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def first_rule(ruleset, case, filling):
    missing = filling.keys() - case.keys()
    return next((i for i, rule in enumerate(ruleset.rules) if holds(rule.condition, filling, missing)), None)


def first_rules(ruleset, case, keep_new_labels=False):
    """The position of every possible rule, and None if there is a gap."""
    return {first_rule(ruleset, case, filling) for filling in fillings(ruleset, case, keep_new_labels)}
