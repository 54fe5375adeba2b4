import subprocess
import sys
from dataclasses import replace
from datetime import date
from itertools import product
from random import Random

import pytest

import dss
from dss.analysis import what_if
from dss.analysis.what_if.atlas import Atlas
from dss.analysis.what_if.search import FARTHEST
from dss.rules.conditions import Missing, atoms
from dss.rules.parser import parse_ruleset
from dss.rules.printer import format_ruleset
from dss.rules.values import to_number
from tests.engine.brute_force import fillings, first_rules, holds
from tests.engine.generators import FILLINGS, NEW_LABEL, random_case, random_ruleset


def rules_of(seed):
    random = Random(seed)
    ruleset = random_ruleset(random)
    ruleset = replace(ruleset, inputs=tuple(replace(each, fixed=random.random() < 0.15) for each in ruleset.inputs))
    return random, dss.Rules("", ruleset, "random")


def sure_outcome(ruleset, case):
    """The outcome of every filling, if they agree."""
    outcomes = {None if rule is None else ruleset.rules[rule].outcome for rule in first_rules(ruleset, case)}
    return outcomes.pop() if len(outcomes) == 1 else None


def neighbours(ruleset, case):
    """Every case that the inputs which are not FIXED can make of this one, with the names of those that differ."""
    choices = [[case.get(each.name), *([] if each.fixed else [None, *FILLINGS[each.name]])] for each in ruleset.inputs]
    for values in product(*map(dict.fromkeys, choices)):
        other = {each.name: value for each, value in zip(ruleset.inputs, values, strict=True) if value is not None}
        yield other, [each.name for each in ruleset.inputs if other.get(each.name) != case.get(each.name)]


def meets(goal, outcome, now):
    if outcome is None or goal in ("any", outcome):
        return outcome is not None
    return outcome > now if goal == "higher" else goal == "lower" and outcome < now


def distance(rules, case, other, names):
    scales, total = Atlas(rules.engine).scales, 0.0
    for declared, scale in zip(rules.ruleset.inputs, scales, strict=True):
        old, new = case.get(declared.name, declared.default), other.get(declared.name)
        if declared.name in names and new is None:
            total += FARTHEST
        elif declared.name in names and old not in (None, NEW_LABEL, new):
            total += abs(to_number(new) - to_number(old)) / scale if scale else 1.0
    return total


def condition_of(ruleset, text):
    declarations = format_ruleset(replace(ruleset, inputs=tuple(map(unbounded, ruleset.inputs)), rules=()))
    outcome = '"A"' if ruleset.target.labels else "1"
    return parse_ruleset(declarations.replace("END", f"IF {text} THEN y = {outcome} END")).rules[0].condition


def unbounded(declared):
    return replace(declared, low=None, high=None)


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in (0, 100, 200)], ids=str)
def test_what_ifs_are_true_and_of_the_fewest_inputs_and_none_is_missed(seeds):
    for seed in seeds:
        random, rules = rules_of(seed)
        ruleset, case = rules.ruleset, random_case(random, rules.ruleset)
        if seed % 2:
            case = {each.name: random.choice(FILLINGS[each.name]) for each in ruleset.inputs}
        decision = rules.decide(case, full=True)
        reached = [(sure_outcome(ruleset, other), other, names) for other, names in neighbours(ruleset, case)]
        reached = [
            each for each in reached if NEW_LABEL not in each[1].values() or rules.decide(each[1]).status == "decided"
        ]
        for found in decision.what_if:
            ways = [(other, names) for end, other, names in reached if meets(found["goal"], end, decision.decision)]
            assert found["proved"] or NEW_LABEL in case.values(), seed
            if found["case"] is None:
                assert not ways or not found["proved"], seed
                continue
            after, names = rules.decide(found["case"]), [change["input"] for change in found["changes"]]
            assert (after.status, after.decision, after.rule) == ("decided", found["decision"], found["rule"]), seed
            assert meets(found["goal"], after.decision, decision.decision), seed
            assert not any(each.fixed for each in ruleset.inputs if each.name in names), seed
            assert len(names) == min(len(names) for _, names in ways) or not found["proved"], seed

            conditions = [condition_of(ruleset, change["condition"]) for change in found["changes"]]
            for outcome, other, differing in reached:
                missing = set(names) - other.keys()
                asked = {atom.input for each in conditions for atom in atoms(each) if atom == Missing(atom.input)}
                alike = set(differing) <= set(names) and missing == asked and NEW_LABEL not in map(other.get, names)
                if alike and all(holds(each, other, missing) for each in conditions):
                    assert outcome == found["decision"], seed


def test_no_case_of_as_few_changes_is_nearer(monkeypatch):
    moves = []
    verified = what_if.Adviser._verified
    monkeypatch.setattr(what_if.Adviser, "_verified", lambda *given: moves.append(given[-1]) or verified(*given))
    for seed in range(300, 500):
        random, rules = rules_of(seed)
        ruleset = rules.ruleset
        case = {each.name: random.choice(FILLINGS[each.name]) for each in ruleset.inputs if random.random() < 0.85}
        moves.clear()
        rules.decide(case, full=True)
        for move in moves:
            for other, names in neighbours(ruleset, case):
                if len(names) == move.inputs and sure_outcome(ruleset, other) == move.outcome:
                    assert move.distance <= distance(rules, case, other, names) * (1 + 1e-12), seed


def test_passed_holds_the_earlier_rules_and_what_stopped_each():
    for seed in range(300):
        random, rules = rules_of(seed)
        ruleset, case = rules.ruleset, random_case(random, rules.ruleset)
        if seed % 2:
            case = {each.name: random.choice(FILLINGS[each.name]) for each in ruleset.inputs}
        decision, names = rules.decide(case, full=True), ruleset.rule_names()
        if seed % 2:
            earlier = names[: names.index(decision.rule)] if decision.rule else names
            assert [each["rule"] for each in decision.passed] == earlier, seed
        for passed in decision.passed if seed % 3 == 0 else ():
            conditions = (
                condition_of(ruleset, passed["condition"]),
                ruleset.rules[names.index(passed["rule"])].condition,
            )
            for filling in fillings(ruleset, case):
                assert not any(holds(each, filling, filling.keys() - case.keys()) for each in conditions), seed


def test_a_what_if_has_a_condition_a_case_and_a_sentence(examples):
    case = {"age": 41, "monthly income": 2000, "housing": "own"}
    loans = dss.load(examples / "loans.rules")
    full = loans.decide(case, full=True).to_dict()
    assert full.pop("what_if")[0] == {
        "goal": "approve",
        "decision": "approve",
        "rule": "steady",
        "changes": [{"input": "monthly income", "from": 2000, "to": 2501, "condition": "`monthly income` > 2500"}],
        "case": case | {"monthly income": 2501},
        "explanation": "approve if monthly income were above 2500",
        "proved": True,
    }
    assert full.pop("passed")[0] == {"rule": "minors", "condition": "age < 18", "values": {"age": 41}}
    assert full == loans.decide(case).to_dict()
    assert loans.decide({"age": -1}, full=True).to_dict().items() >= {"passed": [], "what_if": []}.items()


@pytest.mark.parametrize(
    ("declared", "test", "given", "changed"),
    [
        ("NUMBER", "x > 2.45", 0, 2.46),
        ("NUMBER", "x < 0", 7, -1),
        ("NUMBER 0..1", "x > 0.9995", 0, 0.9996),
        ("NUMBER", "5 < x <= 5.5", 0, 5.1),
        ("INTEGER", "x > 2.5", 0, 3),
        ("INTEGER 0..9", "x < 0 OR x > 8", 0, 9),
        ("DATE", "x < 2024-03-01", date(2025, 1, 1), "2024-02-29"),
        ("TEXT", 'x = "Huế"', "Bern", "Huế"),
        ("NUMBER", "x IS MISSING", 1, None),
    ],
)
def test_the_new_value_is_plain_and_valid(declared, test, given, changed):
    rules = dss.parse(f'RULESET "r" INPUT x: {declared} DECIDE y: {{a, b}} IF {test} THEN y = a ELSE y = b END')
    (found,) = rules.decide({"x": given}, full=True).what_if
    assert found["changes"][0]["to"] == changed


def test_a_move_counts_by_its_share_of_the_declared_range():
    text = """RULESET "r" INPUT u: NUMBER 0..%d INPUT v: NUMBER 0..100 DECIDE y: {a, b}
    IF u >= 9 OR v >= 20 THEN y = a ELSE y = b END"""
    sentences = [
        dss.parse(text % top).decide({"u": 0, "v": 0}, full=True).what_if[0]["explanation"] for top in (10, 90)
    ]
    assert sentences == ["a if v were at least 20", "a if u were at least 9"]


def test_past_the_steps_the_answer_is_not_proved(monkeypatch):
    blocks = "\n".join(f"IF x{i} > 0 AND x{i + 1} > 0 THEN y = b" for i in range(40))
    rules = dss.parse(f"{blocks}\nIF TRUE THEN y = a")
    monkeypatch.setattr(what_if, "STEPS", 2_000)
    (found,) = rules.decide({f"x{i}": 1 for i in range(41)}, full=True).what_if
    assert (found["case"], found["proved"]) == (None, False)
    assert found["explanation"].startswith("not proved")


def test_a_full_explanation_needs_no_heavy_library(examples):
    script = "import sys, dss; dss.load(sys.argv[1]).decide({}, full=True).to_dict(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, examples / "loans.rules"], check=True, capture_output=True)
    assert not {b"numpy", b"numba", b"pyarrow"}.intersection(loaded.stdout.split())


def test_one_input_is_found_where_hundreds_of_leaves_agree_across_an_unknown():
    cells = ((x, u) for x in range(40) for u in range(40))
    rules = " ".join(f"IF x = {x} AND u = {u} THEN y = {'a' if x == 39 or x == u else 'b'}" for x, u in cells)
    rules = dss.parse(f'RULESET "r" INPUT x: INTEGER 0..39 INPUT u: INTEGER 0..39 DECIDE y: {{a, b}} {rules} END')
    found, _ = rules.decide({}, full=True).what_if
    assert (found["case"], found["proved"]) == ({"x": 39}, True)
