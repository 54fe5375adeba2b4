"""Small random rule sets and cases, and the values that stand for every filling of each input."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np

from dss.data.dataset import Column
from dss.rules.conditions import ALWAYS, And, Between, Compare, Member, Missing, Not, Or, all_of
from dss.rules.model import Input, Rule, RuleSet, Spread, Target
from dss.rules.tag import evidence_tag
from dss.rules.values import Kind, to_number

DAYS = [date(2024, 2, 27) + timedelta(days=i) for i in range(5)]
INSTANTS = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(microseconds=i) for i in (0, 1, 2, 3, 10**6, 10**7)]
JUST_OVER_1 = math.nextafter(1.0, 2.0)

# Each input, the constants that rules compare it with, and a value at, beside and between all of those.
INPUTS = [
    (Input("x", Kind.NUMBER), [1.0, JUST_OVER_1, 2.0], [math.nextafter(1.0, 0.0), 1.0, JUST_OVER_1, 1.5, 2.0, 3.0]),
    (Input("r", Kind.NUMBER, low=0.0, high=1.0), [0.0, 0.5, 1.0, 7.0], [0.0, 0.25, 0.5, 0.75, 1.0]),
    (Input("n", Kind.INTEGER, low=0.0, high=3.0), [-1.0, 0.0, 1.0, 1.5, 2.0, 3.0], [0.0, 1.0, 2.0, 3.0]),
    (Input("day", Kind.DATE), DAYS[1:4], DAYS),
    (Input("at", Kind.DATETIME), [INSTANTS[1], INSTANTS[2], INSTANTS[4]], INSTANTS),
    (Input("town", Kind.TEXT), ["Huế", "Bern"], ["HUẾ", "bern", "Oslo"]),
    (Input("shut", Kind.LABELS, ("a", "b", "c")), ["a", "b", "c"], ["a", "b", "c"]),
    (Input("ajar", Kind.LABELS, ("p", "q", "s"), open=True), ["p", "q", "s"], ["p", "q", "s"]),
    (Input("pair", Kind.LABELS, ("u", "v"), open=True), ["u", "v"], ["u", "v"]),
]
CONSTANTS = {declared.name: constants for declared, constants, _ in INPUTS}
FILLINGS = {declared.name: fillings for declared, _, fillings in INPUTS}
CLASSES = ("A", "B", "C")
NEW_LABEL = "novel"


def learned(condition, outcome, evidence, **more):
    return Rule(condition, outcome, evidence=evidence, tag=evidence_tag(condition, outcome), **more)


def random_ruleset(random):
    inputs = [declared for declared, _, _ in random.sample(INPUTS, 3)]
    inputs = [replace(i, default=random.choice(FILLINGS[i.name])) if random.random() < 0.1 else i for i in inputs]
    if random.random() < 0.15:
        target = Target("y", Kind.NUMBER)
    else:
        target = Target("y", Kind.LABELS, CLASSES, {"B": 4.0} if random.random() < 0.3 else {})
    rules = []
    if random.random() < 0.6:
        rules = [_rule(random, target, all_of(path), 1) for path in _leaves(random, inputs, [], 3)]
        for _ in range(random.choice([0, 0, 1, 2])):
            _tamper(random, rules)
    for _ in range(random.randint(0, 2) if rules else random.choice([1, 2, 3, 5, 14])):
        rule = _rule(random, target, _condition(random, inputs, 2), 0.3)
        rules.insert(random.choice([0, random.randint(0, len(rules))]), rule)
    if random.random() < 0.5:
        rules.append(replace(_rule(random, target, ALWAYS, 0.4), otherwise=True))
    return RuleSet("random", tuple(inputs), target, tuple(rules))


def random_case(random, ruleset):
    case = {}
    for declared in ruleset.inputs:
        if declared.open and random.random() < 0.2:
            case[declared.name] = NEW_LABEL
        elif random.random() < 0.55:
            case[declared.name] = random.choice(FILLINGS[declared.name])
    return case


def as_columns(ruleset, cases):
    columns = {}
    for declared in ruleset.inputs:
        cells = [case.get(declared.name) for case in cases]
        if declared.kind.ordered:
            values = np.array([np.nan if cell is None else to_number(cell) for cell in cells], float)
            columns[declared.name] = Column(declared.name, declared.kind, values)
        else:
            codes = {text: i for i, text in enumerate(dict.fromkeys(cell for cell in cells if cell is not None))}
            values = np.array([codes.get(cell, -1) for cell in cells], np.int32)
            columns[declared.name] = Column(declared.name, declared.kind, values, tuple(codes))
    return columns


def _rule(random, target, condition, chance_of_evidence):
    outcome = random.choice(CLASSES[: random.randint(2, 3)] if target.labels else [0.1, 0.7, 5.0])
    if random.random() >= chance_of_evidence:
        return Rule(condition, outcome)
    if random.random() < 0.1:
        return learned(condition, outcome, {})
    if not target.labels:
        return learned(condition, outcome, Spread(random.randint(1, 9), outcome, 1.0))
    return learned(condition, outcome, {label: random.randint(1, 9) / 2 for label in {outcome: 0, "C": 0}})


def _tamper(random, rules):
    at = random.randrange(len(rules))
    edit = random.choice(["delete", "stale", "move"])
    if edit == "stale":
        rules[at] = replace(rules[at], tag="000000")
    elif edit == "move":
        rules.insert(0, rules.pop(at))
    elif len(rules) > 1:
        del rules[at]


def _leaves(random, inputs, path, depth):
    if not depth or (path and random.random() < 0.25):
        return [path]
    declared = random.choice(inputs)
    name, value = declared.name, random.choice(CONSTANTS[declared.name])
    if declared.kind.ordered:
        tests = [Compare(name, "<=", value), Compare(name, ">", value)]
    elif declared.labels and random.random() < 0.7:
        tests = [Compare(name, "=", label) for label in declared.labels]
    else:
        tests = [Compare(name, "=", value), Compare(name, "!=", value)]
    return [leaf for test in tests for leaf in _leaves(random, inputs, [*path, test], depth - 1)]


def _condition(random, inputs, depth):
    if depth and random.random() < 0.65:
        junction = random.choice([And, And, Or, Not])
        if junction is Not:
            return Not(_condition(random, inputs, depth))
        return junction(tuple(_condition(random, inputs, depth - 1) for _ in range(random.randint(2, 3))))
    declared = random.choice(inputs)
    name, constants, draw = declared.name, CONSTANTS[declared.name], random.random()
    if draw < 0.1:
        return Missing(name, random.random() < 0.5)
    if draw < 0.35:
        return Member(name, tuple(random.sample(constants, random.randint(1, len(constants)))), random.random() < 0.5)
    if not declared.kind.ordered:
        return Compare(name, random.choice(["=", "!="]), random.choice(constants))
    if draw < 0.55:
        return Between(name, *sorted(random.sample(constants, 2)), random.random() < 0.5, random.random() < 0.5)
    return Compare(name, random.choice(["=", "!=", "<", "<=", ">", ">="]), random.choice(constants))
