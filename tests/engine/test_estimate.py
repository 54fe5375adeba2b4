"""The estimate from rules alone, against walking the tree that they came from."""

import json
from dataclasses import replace
from random import Random

import pytest

from dss.engine import possible
from dss.engine.engine import Engine
from dss.rules.conditions import Between, Compare, Member, all_of
from dss.rules.model import Input, Rule, RuleSet, Spread, Target
from dss.rules.values import Kind
from tests.engine.generators import learned


def walk(node, case, parent=None):
    """C4.5's class probabilities, the slow and obvious way."""
    total = sum(node["weights"])
    if not total:
        return [weight / sum(parent["weights"]) for weight in parent["weights"]]
    if "children" not in node:
        return [weight / total for weight in node["weights"]]
    value, children = case.get(node["attribute"]), node["children"]
    if value is None:
        answers = [(sum(child["weights"]) / total, walk(child, case, node)) for child in children]
        return [sum(share * answer[i] for share, answer in answers) for i in range(len(node["weights"]))]
    if "threshold" in node:
        return walk(children[value > node["threshold"]], case, node)
    return walk(
        next(child for child, labels in zip(children, node["values"], strict=True) if value in labels), case, node
    )


def rules_of(tree):
    """The tree's rules, and the values worth trying for each input."""
    classes = tuple(f"c{i}" for i in range(len(tree["weights"])))
    rules, values, pending = [], {}, [(tree, tree, {})]
    while pending:
        node, parent, path = pending.pop()
        if "children" not in node:
            weights = node["weights"] if any(node["weights"]) else parent["weights"]
            evidence = {label: weight for label, weight in zip(classes, node["weights"], strict=True) if weight}
            condition = all_of([condition_of(name, test) for name, test in path.items()])
            rules.append(learned(condition, classes[weights.index(max(weights))], evidence))
            continue
        name = node["attribute"]
        if "threshold" in node:
            cut, (low, high) = node["threshold"], path.get(name, (None, None))
            tests = [(low, cut), (cut, high)]
            values.setdefault(name, {}).update(dict.fromkeys([cut, cut + 1e-4]))
        else:
            tests = node["values"]
            values.setdefault(name, {}).update(dict.fromkeys(label for labels in tests for label in labels))
        pending += [(child, node, path | {name: t}) for child, t in zip(node["children"], tests, strict=True)][::-1]
    inputs = tuple(
        Input(name, Kind.LABELS, tuple(seen), open=True)
        if isinstance(next(iter(seen)), str)
        else Input(name, Kind.NUMBER)
        for name, seen in values.items()
    )
    ruleset = RuleSet("tree", inputs, Target("class_", Kind.LABELS, classes), tuple(rules))
    return ruleset, {name: list(seen) for name, seen in values.items()}


def condition_of(name, test):
    if isinstance(test, list):
        return Member(name, tuple(test))
    low, high = test
    if low is None:
        return Compare(name, "<=", high)
    return Compare(name, ">", low) if high is None else Between(name, low, high, False, True)


def random_tree(random, depth, ranges, labelled):
    """Few inputs and thresholds, so that different branches often make the same test."""
    names = [name for name, (low, high) in ranges.items() if high - low > 1] + labelled
    if not depth or not names or random.random() < 0.15:
        return {"weights": [random.randint(1, 40) / 4 for _ in range(3)]}
    name = random.choice(names)
    if name in ranges:
        low, high = ranges[name]
        cut = random.randint(low + 1, high - 1)
        children = [random_tree(random, depth - 1, ranges | {name: r}, labelled) for r in ((low, cut), (cut, high))]
        node = {"threshold": float(cut)}
    else:
        children = [random_tree(random, depth - 1, ranges, [n for n in labelled if n != name]) for _ in range(3)]
        if random.random() < 0.3:
            children[random.randrange(3)] = {"weights": [0.0] * 3}
        node = {"values": [["p"], ["q", "r"], ["s"]]}
    weights = [sum(each) for each in zip(*(child["weights"] for child in children), strict=True)]
    return node | {"attribute": name, "children": children, "weights": weights}


def assert_same_probabilities(tree, random, cases, edit=lambda ruleset: ruleset):
    ruleset, values = rules_of(tree)
    engine = Engine(edit(ruleset))
    compared = 0
    for _ in range(cases):
        case = {name: random.choice(seen) for name, seen in values.items() if random.random() < 0.6}
        decision = engine.decide(case | ({"veto": "no"} if "veto" in engine.tested else {}))
        assert decision.status in ("decided", "estimated")
        if decision.possible:
            chances = [decision.probabilities.get(label, 0) for label in ruleset.target.labels]
            assert chances == pytest.approx(walk(tree, case), abs=1e-4)
            compared += 1
    return compared


def with_a_policy_and_an_else(ruleset):
    veto, otherwise = Rule(Compare("veto", "=", "yes"), "c0"), Rule(all_of([]), "c1", otherwise=True)
    inputs = (*ruleset.inputs, Input("veto", Kind.LABELS, ("yes", "no")))
    return replace(ruleset, inputs=inputs, rules=(veto, *ruleset.rules, otherwise))


@pytest.mark.parametrize("edit", [lambda ruleset: ruleset, with_a_policy_and_an_else])
def test_the_estimate_is_that_of_a_random_tree(edit):
    random = Random(1)
    trees = [random_tree(random, 5, {"x": (0, 5), "y": (0, 4)}, ["a", "b"]) for _ in range(120)]
    assert sum(assert_same_probabilities(tree, random, 12, edit) for tree in trees) > 500


def test_the_estimate_is_that_of_each_reference_tree(corpus):
    paths = sorted((corpus / "reference" / "j48").glob("*.json"))
    assert sum(assert_same_probabilities(json.loads(path.read_text()), Random(1), 30) for path in paths) > 800


def leaf(*weights):
    return {"weights": list(weights)}


def split(name, low, high):
    weights = [one + other for one, other in zip(low["weights"], high["weights"], strict=True)]
    return {"attribute": name, "threshold": 0.0, "children": [low, high], "weights": weights}


# With x unknown and y low, the tree says c0 (90% of cases have a low x), though the two leaves hold more c1.
LOPSIDED = split("x", split("y", leaf(2, 0), split("z", leaf(0, 80), leaf(8, 0))), split("y", leaf(0, 9), leaf(1, 0)))


def test_branch_shares_outweigh_the_leaves_own_counts():
    decision = Engine(rules_of(LOPSIDED)[0]).decide({"y": -1})
    assert (decision.status, decision.decision, decision.needs) == ("estimated", "c0", ["x"])
    assert decision.probabilities == pytest.approx({"c0": 0.9, "c1": 0.1})
    assert decision.evidence == {"c0": 2, "c1": 9}
    assert decision.confidence == pytest.approx((0.9 * 11 + 1) / 13)


@pytest.mark.parametrize("edit", ["deleted", "edited", "moved"])
def test_the_tree_survives_a_change_to_one_rule(edit):
    ruleset, _ = rules_of(LOPSIDED)
    first, second, third, *rest = ruleset.rules
    rules = {
        "deleted": (first, second, *rest),
        "edited": (
            first,
            second,
            replace(third, condition=all_of([Compare("y", ">", 0.0), Compare("z", ">", 5.0)])),
            *rest,
        ),
        "moved": (*rest[:1], first, second, third, *rest[1:]),
    }[edit]
    engine = Engine(replace(ruleset, rules=rules))
    assert engine.decide({"y": -1}).probabilities["c0"] == pytest.approx(0.9 if edit == "moved" else 82 / 92)
    assert engine.decide({"y": 1}).status == ("estimated" if edit == "moved" else "undetermined")


def test_rules_that_overlap_have_their_evidence_summed():
    ruleset, _ = rules_of(LOPSIDED)
    rules = (
        learned(Compare("x", "<=", 0.0), "c0", {"c0": 3.0}),
        learned(Compare("y", "<=", 0.0), "c1", {"c0": 1.0, "c1": 6.0}),
        learned(all_of([]), "c0", {"c0": 50.0}, otherwise=True),
    )
    decision = Engine(replace(ruleset, rules=rules)).decide({"y": -1})
    assert (decision.decision, decision.probabilities) == ("c1", {"c0": 0.4, "c1": 0.6})


@pytest.mark.parametrize(("costs", "outcome"), [({}, "c0"), ({"c1": 9.0}, "c0"), ({"c1": 9.1}, "c1")])
def test_the_least_expected_cost_wins_and_a_tie_goes_to_the_first_class(costs, outcome):
    ruleset, _ = rules_of(LOPSIDED)
    decision = Engine(replace(ruleset, target=replace(ruleset.target, costs=costs))).decide({"y": -1})
    assert decision.decision == outcome
    assert ("above the 10% break-even (missing c1 costs 9.1 times as much" in decision.explanation) == (outcome == "c1")


def test_a_number_is_estimated_by_the_weighted_mean():
    rules = (
        learned(Compare("x", "<=", 0.0), 10.0, Spread(3.0, 10.0, 0.0)),
        learned(Compare("x", ">", 0.0), 30.0, Spread(1.0, 30.0, 0.0)),
    )
    engine = Engine(RuleSet("prices", (Input("x", Kind.NUMBER),), Target("price", Kind.NUMBER), rules))
    decision = engine.decide({})
    assert (decision.status, decision.decision, decision.confidence, decision.probabilities) == (
        "estimated",
        15,
        None,
        None,
    )
    assert decision.evidence == pytest.approx({"count": 4, "mean": 15, "sd": 75**0.5})
    assert (
        engine.decide({"x": 0}).explanation
        == "10, because x (0) is at most 0; 3 such cases averaged 10, give or take 0"
    )


def test_a_very_deep_tree_needs_neither_recursion_nor_a_search(monkeypatch):
    monkeypatch.setattr(possible, "_Search", None)
    tree = leaf(1, 0)
    for depth in range(1200, 0, -1):
        tree = split("xy"[depth % 2], leaf(depth % 2, 1 - depth % 2), tree) | {"threshold": float(depth)}
    decision = Engine(rules_of(tree)[0]).decide({})
    assert (decision.status, len(decision.possible), decision.warnings) == ("estimated", 1201, [])
    assert decision.probabilities["c0"] == pytest.approx(601 / 1201)


def test_a_tree_whose_evidence_is_all_stale_still_needs_no_search(monkeypatch):
    monkeypatch.setattr(possible, "_Search", None)
    ruleset, _ = rules_of(LOPSIDED)
    decision = Engine(replace(ruleset, rules=tuple(replace(rule, tag=None) for rule in ruleset.rules))).decide({})
    assert (decision.status, len(decision.possible)) == ("undetermined", 5)
