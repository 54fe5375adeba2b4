import json
import math
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

import dss
from dss.data.dataset import Column
from dss.rules.conditions import atoms
from dss.rules.printer import format_condition, format_ruleset
from dss.rules.values import Kind
from dss.trees.formats import tree_json
from dss.trees.to_rules import tree_to_rules
from dss.trees.tree import Node, Tree
from tests.trees.tables import fit, random_dataset, tree_text

TARGET = Column("y", Kind.LABELS, np.empty(0, np.int32), ("no", "yes"))
X = Column("x", Kind.NUMBER, np.empty(0))


def walk(tree, case):
    node, parent = tree.root, None
    while node.children:
        value = case[node.input.name]
        if node.input.kind.ordered:
            node, parent = node.children[sum(value > cut for cut in node.cuts)], node
        else:
            label = node.input.labels.index(value)
            node, parent = next(child for group, child in node.label_branches() if label in group), node
    return tree.outcome(node, parent)


def edges(tree, column):
    if not column.kind.ordered:
        return list(column.labels)
    cuts = [cut for node in tree.nodes() if node.children and node.input.name == column.name for cut in node.cuts]
    return [0.0, *(x for cut in cuts for x in (math.nextafter(cut, -math.inf), cut, math.nextafter(cut, math.inf)))]


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("c45", {}),
        ("c45", {"prune": "none"}),
        ("id3", {}),
        ("cls", {}),
        ("c50", {}),
        ("sliq", {"prune": "none"}),
        ("cart", {"folds": 2}),
        ("id3", {"prune": "reduced-error"}),
    ],
)
def test_tree_rules_and_both_engines_agree_at_and_beside_each_threshold(algorithm, options):
    for seed in range(30):
        data, random = random_dataset(seed), np.random.default_rng(seed)
        ruleset, tree = fit(data, algorithm, **options)
        rules = dss.parse(format_ruleset(ruleset))
        assert rules.ruleset == ruleset
        assert all(rule.learned for rule in ruleset.rules)
        assert sum(sum(rule.evidence.values()) for rule in ruleset.rules) == pytest.approx(data.weights.sum(), abs=0.01)
        for rule in ruleset.rules:
            names = [atom.input for atom in atoms(rule.condition)]
            assert len(names) == len(set(names))
        table = pa.table({column.name: random.choice(edges(tree, column), 80) for column in data.inputs})
        expected = [walk(tree, case) for case in table.to_pylist()]
        decisions = [rules.decide(case) for case in table.to_pylist()]
        assert [(decision.decision, decision.status) for decision in decisions] == [(e, "decided") for e in expected]
        assert rules.score(table)["decision"].to_pylist() == expected


def written(root):
    return [(format_condition(r.condition), r.outcome, r.evidence) for r in tree_to_rules(Tree(root, TARGET))]


def test_sibling_leaves_of_one_outcome_merge_with_the_labels_that_no_case_had():
    hue = Column("hue", Kind.LABELS, np.empty(0, np.int32), ("red", "green", "blue", "grey"))
    root = Node(
        [2.0, 7.0], hue, groups=((0,), (1,), (3,)), children=[Node([0.0, 4.0]), Node([2.0, 0.0]), Node([0.0, 3.0])]
    )
    assert written(root) == [('hue IN ("red", "blue", "grey")', "yes", {"yes": 7}), ('hue = "green"', "no", {"no": 2})]


def test_a_leaf_that_no_case_reached_has_empty_evidence():
    hue = Column("hue", Kind.LABELS, np.empty(0, np.int32), ("red", "green", "blue"))
    mixed = Node([1.0, 5.0], X, cuts=(1.0,), children=[Node([1.0, 0.0]), Node([0.0, 5.0])])
    root = Node([3.0, 5.0], hue, groups=((0,), (1,)), children=[mixed, Node([2.0, 0.0])])
    assert written(root)[-1] == ('hue = "blue"', "yes", {})


def test_a_long_list_is_written_as_its_complement():
    code = Column("code", Kind.LABELS, np.empty(0, np.int32), tuple(f"c{i}" for i in range(500)))
    root = Node([2.0, 7.0], code, groups=((0,), (9,)), children=[Node([0.0, 7.0]), Node([2.0, 0.0])])
    assert [condition for condition, _, _ in written(root)] == ['code NOT IN ("c9")', 'code = "c9"']


def test_a_test_whose_leaves_all_agree_is_dropped():
    assert written(Node([1.0, 5.0], X, cuts=(1.0,), children=[Node([1.0, 2.0]), Node([0.0, 3.0])])) == [
        ("TRUE", "yes", {"no": 1, "yes": 5})
    ]


def test_a_tree_thousands_of_levels_deep_needs_no_recursion():
    nodes = [Node([1.0, 1.0]) for _ in range(3000)]
    for depth, (node, rest) in enumerate(pairwise(nodes)):
        node.input, node.cuts, node.children = X, (float(depth),), [Node([1.0 - depth % 2, depth % 2.0]), rest]
    nodes[-1].weights = [0.0, 1.0]
    tree = Tree(nodes[0], TARGET)
    assert written(tree.root)[1500] == ("1499 < x <= 1500", "no", {"no": 1})
    assert tree_text(tree).count("\n") == 2 * 2999
    assert tree_json(tree).count('"threshold"') == 2999


def test_dates_and_bins_in_the_tree_files():
    day = Column("day", Kind.DATE, np.empty(0))
    tree = Tree(Node([3.0, 3.5], day, (0.0, 31.0), (), [Node([2.0, 0.5]), Node([0.0, 3.0]), Node([1.0, 0.0])]), TARGET)
    assert tree_text(tree).splitlines() == [
        "day <= 1970-01-01: no (2.5 cases, 0.5 wrong)",
        "1970-01-01 < day <= 1970-02-01: yes (3 cases)",
        "day > 1970-02-01: no (1 case)",
    ]
    assert json.loads(tree_json(tree))["thresholds"] == ["1970-01-01", "1970-02-01"]
