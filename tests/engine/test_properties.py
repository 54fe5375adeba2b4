import json
from random import Random

import pytest

from dss.engine import index, possible
from dss.engine.engine import Engine
from dss.engine.table import score_columns
from dss.rules import conditions
from dss.rules.printer import format_condition
from tests.engine.brute_force import fillings, first_rule, first_rules, holds
from tests.engine.generators import NEW_LABEL, as_columns, random_case, random_ruleset

SEEDS = range(6)


def trials(seed, rulesets=70, cases=12):
    random = Random(seed)
    for _ in range(rulesets):
        ruleset = random_ruleset(random)
        yield ruleset, [random_case(random, ruleset) for _ in range(cases)]


def decisions(seed):
    for ruleset, cases in trials(seed):
        engine = Engine(ruleset)
        for case in cases:
            yield ruleset, case, engine.decide(case)


def allowed_answers(ruleset, case):
    """Each (status, decision) that the statuses' definitions allow, whatever the estimate; ... is any outcome."""
    first = first_rules(ruleset, case)
    rules = [ruleset.rules[i] for i in first - {None}]
    new = {name for name, value in case.items() if value == NEW_LABEL}

    def reads_new(rule):
        return not new.isdisjoint(conditions.tested_inputs(rule.condition))

    if not rules:
        return {("no_rule", None)}
    undetermined = {("undetermined", None)}
    policies = [rule for rule in rules if not rule.learned]
    if None in first or any(map(reads_new, policies)):
        return undetermined
    literal = [ruleset.rules[i] for i in first_rules(ruleset, case, keep_new_labels=True) - {None}]
    opposed = {rule.outcome for rule in literal if not rule.learned and reads_new(rule)}
    outcomes = {rule.outcome for rule in rules}
    if len(outcomes) == 1 and not any(map(reads_new, rules)):
        return undetermined if opposed - outcomes else {("decided", *outcomes)}
    demanded = {rule.outcome for rule in policies} | opposed
    if len(policies) == len(rules) or len(demanded) > 1:
        return undetermined
    if demanded:
        return undetermined | {("estimated", *demanded)}
    estimated = {("estimated", outcome) for outcome in outcomes} if ruleset.target.labels else {("estimated", ...)}
    return estimated if any(rule.evidence for rule in rules) else estimated | undetermined


@pytest.mark.parametrize("seed", SEEDS)
def test_status_and_possible_agree_with_trying_every_filling(seed, monkeypatch):
    monkeypatch.setattr(index, "BLOCK", [2048, 3][seed % 2])
    monkeypatch.setattr(possible, "_MANY", [8, 0][seed // 2 % 2])
    seen = set()
    for ruleset, case, decision in decisions(seed):
        assert {(decision.status, decision.decision), (decision.status, ...)} & allowed_answers(ruleset, case)
        names = [ruleset.rule_names()[i] for i in sorted(first_rules(ruleset, case) - {None})]
        alone = decision.status == "decided" and len(names) == 1
        assert (decision.rule, decision.possible) == ((names[0], []) if alone else (None, names))
        json.dumps(decision.to_dict(), allow_nan=False)
        seen.add(decision.status)
    assert seen == {"no_rule", "decided", "estimated", "undetermined"}


@pytest.mark.parametrize("seed", SEEDS)
def test_needs_names_every_unknown_that_can_change_the_outcome(seed):
    for ruleset, case, decision in decisions(seed):
        assert bool(decision.needs) <= (decision.status in ("estimated", "undetermined"))
        assert all(case.get(name, NEW_LABEL) == NEW_LABEL for name in decision.needs)
        outcomes = {}
        for filling in fillings(ruleset, case):
            rule = first_rule(ruleset, case, filling)
            outcome = None if rule is None else ruleset.rules[rule].outcome
            assert outcomes.setdefault(tuple(filling[name] for name in decision.needs), outcome) == outcome


@pytest.mark.parametrize("seed", SEEDS)
def test_the_path_holds_for_every_filling_and_is_enough_for_a_complete_case(seed):
    for ruleset, case, decision in decisions(seed):
        atoms = [atom for rule in ruleset.rules for atom in conditions.atoms(rule.condition)]
        by_text = {format_condition(test): test for atom in atoms for test in (atom, conditions.Not(atom))}
        path = conditions.And(tuple(by_text[step["condition"]] for step in decision.path))
        missing = {declared.name for declared in ruleset.inputs} - case.keys()
        assert all(holds(path, filling, missing) for filling in fillings(ruleset, case))
        if decision.rule and len(fillings(ruleset, case)) == 1:
            rule = ruleset.rules[ruleset.rule_names().index(decision.rule)]
            others = [other for other in fillings(ruleset, {}) if holds(path, other, missing)]
            assert all(holds(rule.condition, other, missing) for other in others)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_answer_does_not_depend_on_what_was_asked_before(seed):
    for ruleset, cases in trials(seed, rulesets=25, cases=30):
        engine = Engine(ruleset)
        engine.prepare()
        assert [engine.decide(case) for case in cases] == [Engine(ruleset).decide(case) for case in cases]


@pytest.mark.usefixtures("_compiled_or_not")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_agrees_with_one_case_at_a_time(seed, monkeypatch):
    monkeypatch.setattr(index, "BLOCK", [2048, 3][seed % 2])
    for ruleset, cases in trials(seed, rulesets=40, cases=80):
        names = [declared.name for declared in ruleset.inputs]
        for name, wrong in {"x": float("inf"), "r": 1.5, "n": 0.5, "shut": "z", "ajar": " P ", "town": " "}.items():
            for row in (len(name), 7) if name in names else ():
                cases[row][name] = wrong
        cases = [{name: case[name] for name in names if name in case} for case in cases]
        scored = score_columns(Engine(ruleset), as_columns(ruleset, cases), len(cases))
        scored.validate(full=True)
        engine = Engine(ruleset)
        for case, row in zip(cases, scored.to_pylist(), strict=True):
            one = engine.decide(case).to_dict()
            one["warnings"] = "; ".join(one["warnings"] + [error["message"] for error in one.get("errors", ())])
            assert row == {key: one[key] for key in row}
