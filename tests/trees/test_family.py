"""sliq, cart and c50, early stopping, costs, and measures from plugins."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import dss
from dss.data.dataset import Column, Dataset
from dss.data.reading import read_dataset
from dss.plugin.algorithms import Growth, build_tree
from dss.rules.conditions import atoms
from dss.rules.model import Spread
from dss.rules.values import Kind
from dss.trees.formats import FORMATS, tree_json
from tests.trees.tables import fit, random_dataset, tree_text, with_numeric_target

FAULTS = Path(__file__).parent.parent / "data" / "faults"


def table(inputs, y, weights=None):
    target = Column("y", Kind.NUMBER, y)
    if y.dtype.kind == "i":
        target = Column("y", Kind.LABELS, y.astype(np.int32), tuple(f"c{i}" for i in range(y.max() + 1)))
    weights = np.ones(len(y)) if weights is None else weights
    return Dataset("t", tuple(inputs), target, weights, tuple(column.name for column in inputs))


def impurity(data, rows):
    """Weighted Gini index or squared error."""
    weights, y = data.weights[rows], data.target.values[rows]
    if data.target.kind.ordered:
        return weights @ (y - np.average(y, weights=weights)) ** 2
    return weights.sum() - (np.bincount(y, weights) ** 2).sum() / weights.sum()


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_unpruned_cart_makes_the_splits_of_scikit_learn_ties_aside(classes):
    random, same, tied = np.random.default_rng(classes), 0, 0
    for weighted in (False, True):
        x = random.normal(size=(1500, 5)).astype(np.float32).astype(float)
        y = x[:, 0] * x[:, 1] + np.sin(3 * x[:, 2]) + random.normal(0, 0.3, len(x))
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y) if classes else y
        weights = random.uniform(1, 3, len(x)) if weighted else np.ones(len(x))
        data = table([Column(f"x{i}", Kind.NUMBER, x[:, i].copy()) for i in range(5)], y, weights)
        learner = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(random_state=0)
        theirs = learner.fit(x, y, sample_weight=weights).tree_
        pending = [(fit(data, "cart", prune="none")[1].root, 0, np.arange(len(x)))]
        while pending:
            node, other, rows = pending.pop()
            if not node.children:
                assert impurity(data, rows) == pytest.approx(0, abs=1e-9)
                continue
            left, their_left = (
                node.input.values[rows] <= node.cuts[0],
                x[rows, theirs.feature[other]] <= theirs.threshold[other],
            )
            if node.input.name == f"x{theirs.feature[other]}" and (left == their_left).all():
                same += 1
                assert node.cuts[0] == pytest.approx(theirs.threshold[other], abs=1e-6)
                others = (theirs.children_left[other], theirs.children_right[other])
                pending += zip(node.children, others, (rows[left], rows[~left]), strict=True)
            else:
                tied += 1
                ours, peer = (impurity(data, rows[side]) + impurity(data, rows[~side]) for side in (left, their_left))
                assert ours == pytest.approx(peer, abs=1e-9)
    assert same > max(tied, 100)


def label_table(seed, width, classes):
    random = np.random.default_rng(seed)
    codes = random.integers(0, width, 400)
    y = random.normal(size=width)[codes] + random.normal(size=400)
    y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y) if classes else y
    return table([Column("x", Kind.LABELS, codes.astype(np.int32), tuple(map(str, range(width))))], y), codes


@pytest.mark.parametrize(("width", "classes"), [(2, 3), (7, 0), (7, 2), (7, 4), (10, 3), (11, 2), (11, 0)])
def test_two_groups_are_the_best_of_all_subsets(width, classes):
    for seed in range(4):
        data, codes = label_table(seed, width, classes)

        def left_over(group, data=data, codes=codes):
            return impurity(data, np.isin(codes, group)) + impurity(data, ~np.isin(codes, group))

        subsets = (s for size in range(1, width // 2 + 1) for s in itertools.combinations(range(width), size))
        root = fit(data, "cart", prune="none", max_depth=1)[1].root
        assert left_over(root.groups[0]) == pytest.approx(min(map(left_over, subsets)))


@pytest.mark.parametrize("width", [30, 3000])
def test_many_labels_and_classes_are_still_grouped(width):
    codes = np.random.default_rng(0).integers(0, width, 9000)
    data = table([Column("x", Kind.LABELS, codes.astype(np.int32), tuple(map(str, range(width))))], codes % 3)
    assert [len(rule.evidence) for rule in fit(data, "sliq")[0].rules] == [1, 1, 1]


def entropy(counts):
    return -sum(count * math.log2(count / sum(counts)) for count in counts if count)


def test_merged_groups_follow_the_obvious_procedure():
    for seed in range(12):
        data, codes = label_table(seed, width := 3 + seed, 3)
        counts = np.array([np.bincount(data.target.values[codes == label], minlength=3) for label in range(width)])

        def bits(*groups, counts=counts):
            return sum(entropy(counts[list(group)].sum(0)) for group in groups)

        groups, stages = [(label,) for label in range(width)], []
        while (k := len(groups)) > 1:
            ways = sum((-1) ** j * math.comb(k, j) * (k - j) ** width for j in range(k)) // math.factorial(k)
            gain = bits(range(width)) - bits(*groups) - math.log2(ways)
            stages.append((gain / entropy([counts[list(group)].sum() for group in groups]), sorted(groups)))
            a, b = min(itertools.combinations(groups, 2), key=lambda pair: bits(pair[0] + pair[1]) - bits(*pair))
            groups = [*(group for group in groups if group not in (a, b)), tuple(sorted(a + b))]
        tree = build_tree(data, Growth(choice="gain ratio", labels="merged groups", max_depth=1))
        assert sorted(tree.root.groups) == max(stages)[1]


def test_winnowing_drops_noise_and_keeps_the_signal(caplog):
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 30))
    data = table([Column(f"x{i}", Kind.NUMBER, x[:, i].copy()) for i in range(30)], 1 * (x[:, 3] > 0) + (x[:, 7] > 1))
    ruleset = fit(data, "c50", winnow=True)[0]
    assert {atom.input for rule in ruleset.rules for atom in atoms(rule.condition)} == {"x3", "x7"}
    assert "of 30 inputs" in caplog.text


def test_a_regression_tree_through_the_rule_file():
    rows = [
        {"size": n // 4, "hue": "rg"[n % 2], "price": 1e9 + (n > 19) * 10.5 + n % 2 + n % 4 // 2 / 4} for n in range(40)
    ]
    rules = dss.parse(dss.learn(rows, algorithm="cart", types={"price": "number"}).text)
    assert len(rules.ruleset.rules) == 4
    assert rules.ruleset.rules[0].evidence == Spread(10, 1e9 + 0.125, 0.125)
    assert rules.decide({"size": 30, "hue": "r"}).decision == 1e9 + 10.625
    unsure = rules.decide({"hue": "r"})
    assert (unsure.status, unsure.decision) == ("estimated", 1e9 + 5.375)


def test_a_target_far_from_zero_is_split_as_one_near_it():
    """Its spread is so few floats wide that rounding moves the mean by a good part of that."""
    random = np.random.default_rng(0)
    x = random.normal(size=20_000)
    steps = np.round(30 * (x + random.normal(size=len(x))))

    def cuts(offset):
        target = Column("y", Kind.NUMBER, offset + steps)
        data = Dataset("far", (Column("x", Kind.NUMBER, x),), target, np.ones(len(x)), ("x",))
        return [node.cuts for node in fit(data, "cart", prune="none", max_depth=3)[1].nodes()]

    assert cuts(2.0**50) == cuts(0.0)


def test_a_regression_leaf_holds_its_share_of_the_unknown_cases():
    for seed in range(15):
        data = with_numeric_target(random_dataset(seed, missing=0.2))
        leaves = [node for node in fit(data, "cart", prune="none")[1].nodes() if not node.children]
        assert sum(leaf.weight * leaf.mean for leaf in leaves) == pytest.approx(data.weights @ data.target.values)


def depths(tree):
    found = {tree.root: 0}
    for node in tree.nodes():
        found |= dict.fromkeys(node.children, found[node] + 1)
    return found


@pytest.mark.parametrize("algorithm", ["id3", "c45", "sliq"])
def test_early_stopping(algorithm):
    data = random_dataset(0, rows=400, missing=0)

    def grown(**options):
        tree = fit(data, algorithm, prune="none", steps=1000, **options)[1]
        assert 1 < len(depths(tree)) < whole
        return tree

    whole = len(depths(fit(data, algorithm, prune="none")[1]))
    assert max(depths(grown(max_depth=2)).values()) == 2
    assert all(sum(c.weight >= 15 for c in node.children) >= 2 for node in grown(min_cases=15).tests_upward())
    assert all(max(node.weights) < 0.7 * node.weight for node in grown(purity=0.7).tests_upward())

    def gains(**options):
        steps = fit(data, algorithm, prune="none", steps=1000, **options)[1].steps
        return [c.gain for step in steps for c in step.candidates if c.input == step.winner]

    free = gains()
    assert gains(min_gain=min(free) - 1e-4) == free
    assert min(gains(min_gain=min(free) + 1e-4), default=math.inf) > min(free)


def test_a_tree_1200_levels_deep_learns_prints_and_decides():
    data = read_dataset(FAULTS / "18a-deep.csv").dataset
    tree = fit(data, "cart", prune="none")[1]
    assert max(depths(tree).values()) > 1100
    assert tree_text(tree).count(":") == tree_json(tree).count("weights") // 2 + 1 == 1200
    assert all("leaves folded" in FORMATS[suffix](tree) for suffix in (".svg", ".dot"))
    rules = dss.parse(dss.learn(FAULTS / "18a-deep.csv", algorithm="cart", prune="none").text)
    assert all(len(list(atoms(rule.condition))) == 1 for rule in rules.ruleset.rules)
    assert [rules.decide({"x": x}).decision for x in range(2400)] == list("aabb" * 600)
    assert rules.decide({}).status == "estimated"


def test_a_measure_in_plain_python_gives_the_tree_of_the_built_in_one():
    def gain(branches):
        return (entropy(branches.sum(0)) - sum(map(entropy, branches))) / branches.sum()

    for seed, labels in itertools.product(range(8), ["each", "two groups", "merged groups"]):
        data = random_dataset(seed, rows=60)
        if labels == "two groups" and len(data.target.labels) == 2:
            continue
        trees = [
            build_tree(data, Growth(measure=m, labels=labels, corrections=True, min_cases=2)) for m in (gain, "entropy")
        ]
        assert tree_text(trees[0]) == tree_text(trees[1])


@pytest.mark.parametrize("algorithm", ["c45", "id3", "cart"])
def test_costs_steer_the_outcome_and_leave_the_evidence_real(algorithm):
    rows = [{"plan": "basic", "leaves": "yes" if n % 4 == 0 else "no"} for n in range(80)]
    rows += [{"plan": "gold", "leaves": "yes" if n == 0 else "no"} for n in range(80)]
    assert dss.learn(rows, algorithm=algorithm).decide({"plan": "basic"}).decision == "no"
    rules = dss.learn(rows, algorithm=algorithm, cost={"YES": 5})
    assert 'COST {"yes": 5}' in rules.text
    assert [(r.outcome, r.evidence) for r in rules.ruleset.rules] == [
        ("yes", {"yes": 20, "no": 60}),
        ("no", {"yes": 1, "no": 79}),
    ]
