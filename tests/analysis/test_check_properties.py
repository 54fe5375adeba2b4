"""`check` against trying every case."""

from dataclasses import replace
from random import Random

import pytest

from dss.analysis import cover
from dss.analysis.check import check
from dss.analysis.check.idle import IdleParts
from dss.engine.engine import Engine
from dss.rules.boxes import Budget
from dss.rules.conditions import ALWAYS, And, Not, Or
from tests.analysis.all_cases import all_cases, completions, holding, read_condition
from tests.engine.brute_force import holds
from tests.engine.generators import random_ruleset

SEEDS = range(100)


@pytest.fixture(params=[12, 1], ids=["plain", "shortcuts"])
def _few(request, monkeypatch):
    monkeypatch.setattr(cover, "_FEW", request.param)


def expected_findings(ruleset):
    rules, names = ruleset.rules, ruleset.rule_names()
    orders = {tuple(holding(ruleset, case)) for case in all_cases(ruleset)}
    found = set()
    for i, rule in enumerate(rules):
        held = [order for order in orders if i in order]
        decided = [order for order in held if order[0] == i]
        if rule.evidence is not None and not rule.learned:
            found.add(("stale-evidence", names[i]))
        if not held:
            wider = any(holds(rule.condition, *case) for case in all_cases(ruleset, new_labels=True))
            found.add(("only-new-labels" if wider else "never-holds", names[i]))
        elif not decided:
            found.add(("shadowed", names[i]))
        elif all(order[1:] and rules[order[1]].outcome == rule.outcome for order in decided):
            found.add(("redundant", names[i]))
        for first in {order[0] for order in held} - {i}:
            if not rule.otherwise and not rules[first].learned:
                if rule.learned:
                    found.add(("overridden", names[i], names[first]))
                elif rules[first].outcome != rule.outcome:
                    found.add(("overlap", names[i], names[first]))
    return found


@pytest.mark.usefixtures("_few")
def test_no_finding_is_false_and_none_is_missed():
    seen = set()
    for seed in SEEDS:
        ruleset = random_ruleset(Random(seed))
        report = check(Engine(ruleset))
        found = [
            (each.code, *each.rules[: 2 if each.code in ("overlap", "overridden") else 1])
            for each in report.findings
            if each.code not in ("gap", "untested", "idle-condition")
        ]
        assert sorted(found) == sorted(expected_findings(ruleset)), seed
        seen.update(code for code, *_ in found)
    assert seen >= {"stale-evidence", "never-holds", "shadowed", "redundant", "overlap", "overridden"}


@pytest.mark.usefixtures("_few")
def test_gaps_read_back_as_exactly_the_cases_without_a_rule():
    for seed in SEEDS:
        ruleset = random_ruleset(Random(seed))
        gaps = [read_condition(ruleset, each.when) for each in check(Engine(ruleset)).findings if each.code == "gap"]
        for case in all_cases(ruleset):
            assert sum(holds(gap, *case) for gap in gaps) == (not holding(ruleset, case)), (seed, case)


@pytest.mark.usefixtures("_few")
def test_examples_are_true():
    for seed in SEEDS:
        ruleset = random_ruleset(Random(seed))
        engine, names = Engine(ruleset), ruleset.rule_names()
        for finding in check(engine).findings:
            if finding.example is None:
                continue
            assert engine.decide(finding.example).status != "invalid"
            orders = [[names[i] for i in holding(ruleset, case)] for case in completions(ruleset, finding.example)]
            true = [
                not order if finding.code == "gap" else finding.rules[0] in order and order[0] == finding.rules[1]
                for order in orders
            ]
            # An input that has to be missing can have no value in an example, although the finding may depend on it.
            assert any(true) if None in finding.example.values() else all(true), (seed, finding)


def shortened(condition):
    """Each way to take one part out, with that part."""
    if isinstance(condition, Not):
        yield from ((Not(rest), part) for rest, part in shortened(condition.operand))
    elif isinstance(condition, And | Or):
        for i, operand in enumerate(condition.operands):
            before, after = condition.operands[:i], condition.operands[i + 1 :]
            yield type(condition)(before + after), operand
            yield from ((type(condition)((*before, rest, *after)), part) for rest, part in shortened(operand))


def test_idle_conditions_are_those_that_can_go():
    for seed in range(80):
        ruleset = random_ruleset(Random(seed))
        ruleset = replace(ruleset, rules=ruleset.rules[:5])
        engine, cases = Engine(ruleset), all_cases(ruleset, new_labels=True)
        findings = check(engine).findings
        for rule, name in zip(ruleset.rules, ruleset.rule_names(), strict=True):
            codes = [each.code for each in findings if each.rules[:1] == (name,)]
            if rule.condition == ALWAYS or {"never-holds", "only-new-labels"} & set(codes):
                continue
            truth = [holds(rule.condition, *case) for case in cases]
            idle = [
                part
                for rest, part in shortened(And((rule.condition,)))
                if all(holds(rest, *case) == held for case, held in zip(cases, truth, strict=True))
            ]
            assert ("idle-condition" in codes) == bool(idle), (seed, name)
            named = list(IdleParts(engine.layout.space).find(rule.condition, Budget(10**6)))
            assert set(named[-1:]) <= set(idle), (seed, name)
