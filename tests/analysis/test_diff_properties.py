"""`diff` against deciding every case by both rule sets."""

from dataclasses import replace
from datetime import UTC, datetime, time
from itertools import product
from random import Random

import pytest

from dss.analysis import cover
from dss.analysis.diff import diff
from dss.analysis.diff.joint import Joint
from dss.engine.engine import Engine
from dss.rules.conditions import ALWAYS, And, Between, Compare, Member, Not, Or
from dss.rules.model import Rule
from dss.rules.values import Kind
from tests.analysis.all_cases import all_cases, holding, read_condition
from tests.engine.brute_force import holds
from tests.engine.generators import DAYS, FILLINGS, _condition, random_ruleset


@pytest.fixture(params=[12, 1], ids=["plain", "shortcuts"])
def _few(request, monkeypatch):
    monkeypatch.setattr(cover, "_FEW", request.param)


def edited(random, ruleset):
    rules = [rule for rule in ruleset.rules if not rule.otherwise]
    closing = [rule for rule in ruleset.rules if rule.otherwise]
    outcomes = ruleset.target.labels or (0.1, 0.7)
    for edit in random.choices(["add", "delete", "move", "outcome", "else", "twice"], k=random.choice([0, 1, 1, 2, 6])):
        at = random.randrange(len(rules) + 1)
        if edit == "add":
            rules.insert(at, Rule(_condition(random, ruleset.inputs, 2), random.choice(outcomes)))
        elif edit == "else":
            closing = random.choice([[], [Rule(ALWAYS, random.choice(outcomes), otherwise=True)]])
        elif at < len(rules):
            rule = rules[at] if edit == "twice" else rules.pop(at)
            if edit == "outcome":
                rules.insert(at, replace(rule, outcome=random.choice(outcomes)))
            elif edit != "delete":
                rules.insert(random.randint(0, len(rules)), rule)
    return replace(ruleset, rules=(*rules, *closing))


def outcome(ruleset, case):
    return next((ruleset.rules[i].outcome for i in holding(ruleset, case)), None)


def assert_examples_are_true(old, new, difference):
    for change in difference.changes:
        before, after = (engine.decide(change.example) for engine in (old, new))
        assert (before.decision, before.status) == (change.old, change.old_status), change
        assert (after.decision, after.status) == (change.new, change.new_status), change
    for note in difference.declarations + difference.unknowns:
        if note.example is not None:
            before, after = (engine.decide(note.example) for engine in (old, new))
            assert (before.decision, before.status) != (after.decision, after.status), note


@pytest.mark.usefixtures("_few")
def test_changes_are_exactly_the_cases_that_get_another_outcome():
    verdicts = set()
    for seed in range(200):
        random = Random(seed)
        old = random_ruleset(random)
        new = edited(random, old)
        engines = Engine(old), Engine(new)
        difference = diff(*engines)
        changes = [(read_condition(new, change.when), (change.old, change.new)) for change in difference.changes]
        changed = {False: False, True: False}
        for case in all_cases(replace(new, rules=old.rules + new.rules)):
            outcomes = outcome(old, case), outcome(new, case)
            changed[bool(case[1])] |= outcomes[0] != outcomes[1]
            if not case[1]:
                listed = [pair for when, pair in changes if holds(when, *case)]
                assert listed == [outcomes] * (outcomes[0] != outcomes[1]), (seed, case)
        assert difference.proved
        assert difference.equivalent != changed[False], seed
        if difference.equivalent:
            assert any(note.code == "missing-changed" for note in difference.unknowns) == changed[True], seed
        assert_examples_are_true(*engines, difference)
        verdicts.add(difference.equivalent)
    assert verdicts == {True, False}


def at_midnight(condition):
    if isinstance(condition, Not):
        return Not(at_midnight(condition.operand))
    if isinstance(condition, And | Or):
        return type(condition)(tuple(map(at_midnight, condition.operands)))
    if condition.input != "day":
        return condition
    fields = {Compare: ["value"], Between: ["low", "high"]}.get(type(condition), [])
    if isinstance(condition, Member):
        return replace(condition, values=tuple(datetime.combine(day, time(), UTC) for day in condition.values))
    return replace(condition, **{f: datetime.combine(getattr(condition, f), time(), UTC) for f in fields})


REDECLARED = {
    "x": [{"low": 1.0}, {"kind": Kind.INTEGER}, {"high": 1.5}],
    "r": [{"high": 7.0}, {"low": 0.5}, {"kind": Kind.INTEGER}],
    "n": [{"kind": Kind.NUMBER}, {"high": 2.0}, {"high": 3.5}],
    "day": [{"kind": Kind.DATETIME}],
    "at": [{"fixed": True}],
    "town": [
        {"kind": Kind.LABELS, "labels": ("Bern", "Huế")},
        {"kind": Kind.LABELS, "labels": ("Huế", "Bern"), "open": True},
    ],
    "shut": [
        {"labels": ("c", "a", "b")},
        {"labels": ("d", "a", "b", "c")},
        {"open": True},
        {"kind": Kind.TEXT, "labels": ()},
    ],
    "ajar": [{"labels": ("s", "q", "p")}, {"labels": ("p", "q", "s", "t")}, {"open": False}],
    "pair": [{"kind": Kind.TEXT, "labels": (), "open": False}, {"labels": ("v", "u")}],
}
FURTHER = {
    "x": [0.0, 2.5],
    "r": [3.0, 7.0, 8.0],
    "n": [0.5, 4.0],
    "day": [datetime.combine(DAYS[1], time(12), UTC)],
    "shut": ["d", "zzz"],
    "ajar": ["t", "zzz"],
    "pair": ["zzz"],
}


@pytest.mark.usefixtures("_few")
def test_other_declarations_never_hide_a_change():
    for seed in range(120):
        random = Random(seed)
        old = random_ruleset(random)
        old = replace(old, inputs=tuple(replace(each, default=None) for each in old.inputs))
        new = edited(random, old) if seed % 3 else old
        inputs = [replace(i, **random.choice(REDECLARED[i.name])) if random.random() < 0.4 else i for i in old.inputs]
        new = replace(new, inputs=tuple(random.sample(inputs, len(inputs))))
        if any(each.name == "day" and each.kind is Kind.DATETIME for each in inputs):
            new = replace(new, rules=tuple(replace(rule, condition=at_midnight(rule.condition)) for rule in new.rules))
        engines = random.sample([Engine(old), Engine(new)], 2)
        difference = diff(*engines)
        assert_examples_are_true(*engines, difference)
        shared = replace(new, inputs=tuple(axis.input for axis in Joint(*engines).space.axes))
        changes = [(read_condition(shared, change.when), (change.old, change.new)) for change in difference.changes]
        names = [each.name for each in old.inputs]
        for values in product(*(FILLINGS[name] + FURTHER.get(name, []) for name in names)):
            case = dict(zip(names, values, strict=True))
            before, after = (engine.decide(case) for engine in engines)
            if before.warnings and after.warnings:
                continue
            if (before.decision, before.status == "invalid") != (after.decision, after.status == "invalid"):
                assert not difference.equivalent, (seed, case)
            if not (before.warnings or after.warnings or before.errors or after.errors):
                listed = [pair for when, pair in changes if holds(when, case)]
                assert listed == [(before.decision, after.decision)] * (before.decision != after.decision), (seed, case)
