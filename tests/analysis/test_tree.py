import json
from random import Random
from xml.etree import ElementTree

import pytest

import dss
from dss.analysis import as_tree as module
from dss.analysis.as_tree import NO_RULE, as_tree
from dss.engine.engine import Engine
from dss.errors import RuleFileError
from tests.analysis.all_cases import all_cases, holding, read_condition
from tests.engine.brute_force import holds
from tests.engine.generators import random_ruleset


def test_each_case_reaches_one_leaf_with_its_rule_and_each_leaf_is_reached():
    for seed in range(100):
        ruleset = random_ruleset(Random(seed))
        root, names = as_tree(Engine(ruleset)), ruleset.rule_names()
        tests = {text: read_condition(ruleset, text) for text in {node.condition for node in root.by_level()}}
        reached = set()
        for case in all_cases(ruleset):
            node = root
            while node.children:
                (node,) = [child for child in node.children if holds(tests[child.condition], *case)]
            assert node.remark == next((names[i] for i in holding(ruleset, case)), ""), (seed, case)
            assert (node.title == NO_RULE) == (not node.remark)
            reached.add(node)
        assert reached == {node for node in root.by_level() if not node.children}, seed


@pytest.mark.parametrize("table", ["play-tennis.txt", "penguins.csv"])
def test_a_learned_file_gives_its_own_tree_back(run_dss, examples, tmp_path, table):
    run_dss("learn", examples / table, "-o", "learned.rules", "--tree", "grown.txt")
    grown, rebuilt = (tmp_path / "grown.txt").read_text(), run_dss("tree", "learned.rules").stdout
    rules = dss.load("learned.rules")
    leaves = [line.rpartition("(")[2][:-1] for line in rebuilt.splitlines() if ": " in line]
    assert leaves == rules.ruleset.rule_names()
    assert rebuilt.splitlines()[0] == grown.splitlines()[0]
    assert sum(as_tree(rules.engine).weights.values()) == pytest.approx(14 if "tennis" in table else 344, abs=12)
    if "tennis" in table:
        assert [line.split(" (")[0] for line in rebuilt.splitlines()] == [
            line.split(" (")[0] for line in grown.splitlines()
        ]


def test_files_and_json(run_dss, examples, tmp_path):
    nodes = json.loads(run_dss("tree", examples / "loans.rules", "-o", "loans.svg", "--json").stdout)["nodes"]
    assert ElementTree.parse(tmp_path / "loans.svg").getroot().tag.endswith("svg")
    assert nodes[0]["input"] == "age"
    assert nodes[nodes[0]["children"][0]] == {
        "condition": "age < 18",
        "branch": "< 18",
        "weights": {},
        "outcome": "decline",
        "rule": "minors",
    }
    assert run_dss("tree", examples / "loans.rules", "-o", "loans.png").exit_code == 2


def test_the_tree_never_replaces_the_rules(run_dss, tmp_path):
    (tmp_path / "draft.txt").write_text("IF a > 1 THEN y = p")
    assert run_dss("tree", "draft.txt", "-o", "draft.txt").exit_code == 2
    assert run_dss("tree", "draft.txt").stdout == "a > 1: p (#1)\na <= 1: (no rule)\n"


def test_a_tree_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_NODES", 500)
    rules = dss.parse("\n".join(f"IF a{i} > 0 AND b{i} > 0 THEN y = c{i}" for i in range(40)))
    with pytest.raises(RuleFileError, match="the limit is 620 nodes"):
        as_tree(rules.engine)
