"""Each pruner on a tree small enough to work by hand."""

import itertools
import math

import numpy as np
import pytest

from dss.data.dataset import Column, Dataset
from dss.data.folds import stratified_folds, stratified_sample
from dss.errors import OptionError
from dss.rules.values import Kind
from dss.trees.counting import errors_saved, recount
from dss.trees.pruners import Pessimistic, ReducedError, laplace, mdl
from dss.trees.steps import Step
from dss.trees.tree import Node, Tree
from dss.trees.weakest_link import CostComplexity, cut_links, link_strengths, prune_globally
from tests.trees.tables import fit, random_dataset, with_numeric_target

X = Column("x", Kind.NUMBER, np.empty(0))
DATA = Dataset("t", (X,), Column("y", Kind.LABELS, np.empty(0, np.int32), ("a", "b")), np.empty(0), ("x",))


def split(*children, cut=0.0):
    children = [child if isinstance(child, Node) else Node(list(map(float, child))) for child in children]
    weights = [sum(weights) for weights in zip(*(child.weights for child in children), strict=True)]
    cuts = tuple(cut + i for i in range(len(children) - 1))
    return Node(weights, X, cuts, children=children, step=Step(0, (), 0, {}, "", 0, (), None, ()))


def figures(node):
    return pytest.approx(tuple(node.step.pruning[-1].figures.values()), abs=5e-4)


def test_laplace():
    # b: (2 + 1) / 8 = 0.375 against 5/6 * 3/7 + 1/6 * 1/3 = 0.413.   d: 2/5 against 2/3 * 1/2 + 1/3 * 1/3 = 0.444.
    # c: 3/6 against 3/4 * 0.4 + 1/4 * 1/3 = 0.383.   The root: 5/12 = 0.417 against 0.6 * 0.375 + 0.4 * 0.383 = 0.378.
    b, d = split((3, 2), (1, 0)), split((1, 1), (0, 1))
    c = split(d, (1, 0))
    root = laplace(DATA, lambda _: Tree(split(b, c), DATA.target)).root
    assert [figures(node) for node in (b, d, c, root)] == [(0.375, 0.413), (0.4, 0.444), (0.5, 0.383), (0.417, 0.378)]
    assert [bool(node.children) for node in (b, d, c, root)] == [False, False, True, True]


def test_pessimistic():
    # With no errors a leaf is charged N (1 - 0.25^(1/N)): 1.238 + 1.285 + 0.75 = 3.273.
    # One error in 16 has f = 1.5/16, and an upper limit of 0.1547 by the normal approximation: 2.476.
    root = Pessimistic()(DATA, lambda _: Tree(split((6, 0), (9, 0), (0, 1)), DATA.target)).root
    assert figures(root) == (2.476, 3.273)
    assert not root.children


def test_mdl():
    # A leaf is 1 bit and its errors; a numeric test is 2 bits and its children.
    weak, strong = split((9, 0), (0, 3)), split((9, 0), (0, 4))
    root = mdl(DATA, lambda _: Tree(split(weak, strong), DATA.target)).root
    assert [figures(node) for node in (weak, strong, root)] == [(4, 4), (5, 4), (8, 10)]
    assert not root.children


def test_mdl_charges_a_test_on_labels_by_how_often_its_input_is_tested():
    hue = Column("hue", Kind.LABELS, np.empty(0, np.int32), ("r", "g", "b"))
    inner = split((9, 0), (0, 9))
    root = split(inner, (0, 20))
    for node, groups in ((root, ((0, 1), (2,))), (inner, ((0,), (1,)))):
        node.input, node.cuts, node.groups = hue, (), groups
    mdl(DATA, lambda _: Tree(root, DATA.target))
    assert figures(inner) == (10, 3 + math.log(2))


def test_reduced_error():
    # Eight rows in each quarter of x, so that each held-out half has the classes of the quarters: a, a, b, a.
    x = np.repeat([0.0, 1, 2, 3], 8)
    target = Column("y", Kind.LABELS, (x == 2).astype(np.int32), ("a", "b"))
    data = Dataset("t", (Column("x", Kind.NUMBER, x),), target, np.ones(32), ("x",))
    held = np.bincount(x[stratified_sample(data, 0.5, 1)].astype(int))
    wrong, right = split((4, 0), (0, 1), cut=0.5), split((0, 3), (4, 0), cut=2.5)
    root = ReducedError(0.5)(data, lambda _: Tree(split(wrong, right, cut=1.5), target)).root
    # `wrong` calls the second quarter b, and `right` rescues the third.
    assert [figures(node) for node in (wrong, right)] == [(0, held[1]), (held[2], 0)]
    assert [node.weights for node in Tree(root, target).nodes()] == [[24, 8], [16, 0], [8, 8], [0, 8], [8, 0]]


def test_cost_complexity():
    # Of 100 cases: `low` fixes 1 error with 1 leaf, `high` 10 with 1; then the root fixes 45 - 6 - 10 = 29 with 1.
    low, high = split((44, 5), (0, 1)), split((10, 0), (1, 39))
    tree = Tree(split(low, high), DATA.target)
    assert link_strengths(tree) == pytest.approx({low: 0.01, high: 0.10, tree.root: 0.28})


def test_a_test_that_pays_only_through_its_children_goes_with_them():
    left, right = split((5, 0), (0, 5)), split((0, 5), (5, 0))
    tree = Tree(split(left, right), DATA.target)
    assert link_strengths(tree) == pytest.approx(dict.fromkeys([left, right, tree.root], 10 / 3 / 20))


def test_global_pruning_spends_one_standard_error():
    # 6 errors in 100 allow sqrt(6 * 0.94) = 2.37 more: `low` adds 1, and `high` would add 10.
    low, high = split((44, 5), (0, 1)), split((10, 0), (1, 39))
    prune_globally(Tree(split(low, high), DATA.target))
    assert (bool(low.children), bool(high.children)) == (False, True)


def least_cost(node, price):
    below = sum(least_cost(child, price) for child in node.children) if node.children else math.inf
    return min(node.error + price, below)


@pytest.mark.parametrize("numeric", [False, True])
def test_cutting_links_gives_the_subtree_of_least_cost(numeric):
    for seed, price in itertools.product(range(15), (0.001, 0.01, 0.05)):
        data = with_numeric_target(random_dataset(seed)) if numeric else random_dataset(seed)
        tree = fit(data, "cart", prune="none")[1]
        best = least_cost(tree.root, price * tree.root.weight)
        cut_links(link_strengths(tree), price, "")
        leaves = [node for node in tree.nodes() if not node.children]
        assert sum(leaf.error + price * tree.root.weight for leaf in leaves) == pytest.approx(best)


def slow_error(tree, node, data, row, parent=None):
    if not node.children:
        outcome, actual = tree.outcome(node, parent), data.target.values[row]
        return (outcome - actual) ** 2 if data.target.kind.ordered else outcome != data.target.labels[actual]
    column = next(column for column in data.inputs if column.name == node.input.name)
    if column.missing()[row]:
        return sum(child.weight / node.weight * slow_error(tree, child, data, row, node) for child in node.children)
    if column.kind.ordered:
        return slow_error(tree, node.children[sum(column.values[row] > cut for cut in node.cuts)], data, row, node)
    child = next(child for labels, child in node.label_branches() if column.values[row] in labels)
    return slow_error(tree, child, data, row, node)


def total_error(tree, data):
    return sum(data.weights[row] * slow_error(tree, tree.root, data, row) for row in range(len(data)))


@pytest.mark.parametrize(("algorithm", "numeric"), [("c45", False), ("c50", False), ("id3", False), ("cart", True)])
def test_counting_by_levels_equals_walking_row_by_row(algorithm, numeric):
    for seed in range(25):
        data = with_numeric_target(random_dataset(seed)) if numeric else random_dataset(seed)
        half = np.arange(len(data)) % 2 == 0
        tree, unseen = fit(data.take(half), algorithm, prune="none")[1], data.take(~half)
        stump = Tree(Node(tree.root.weights, mean=tree.root.mean), tree.target)
        expected = total_error(stump, unseen) - total_error(tree, unseen)
        assert sum(errors_saved(tree, unseen).values()) == pytest.approx(expected, abs=1e-6)


def test_recounting_the_training_cases_changes_nothing():
    for seed in range(25):
        tree = fit(data := random_dataset(seed), "c45", prune="none")[1]
        grown = {node: node.weights for node in tree.nodes()}
        recount(tree, data)
        assert all(node.weights == pytest.approx(weights, abs=1e-5) for node, weights in grown.items())


def test_cross_validation_picks_the_price_that_trying_each_would():
    for seed in range(6):
        data = random_dataset(seed, rows=60)

        def pruned(part, price):
            tree = fit(part, "cart", prune="none")[1]
            cut_links(link_strengths(tree), price, "")
            return tree

        steps = sorted({0.0, *link_strengths(pruned(data, -1)).values()})
        prices = [*(math.sqrt(a * b) for a, b in itertools.pairwise(steps)), math.inf]
        masks = [stratified_folds(data, 3, 1) == fold for fold in range(3)]
        errors = [sum(total_error(pruned(data.take(~m), price), data.take(m)) for m in masks) for price in prices]
        best = max(price for price, error in zip(prices, errors, strict=True) if error < min(errors) + 1e-9)
        ours = CostComplexity(3)(data, lambda part: pruned(part, -1))
        assert len(list(ours.nodes())) == len(list(pruned(data, best).nodes()))


PRUNERS = ["pessimistic", "reduced-error", "cost-complexity", "mdl", "laplace"]


@pytest.mark.parametrize("algorithm", ["cls", "id3", "c45", "c50", "sliq", "cart"])
def test_every_pruner_works_with_every_algorithm(algorithm):
    data = random_dataset(0, rows=300, missing=0)
    whole = len(fit(data, algorithm, prune="none")[0].rules)
    sizes = [len(fit(data, algorithm, prune=prune)[0].rules) for prune in PRUNERS]
    assert max(sizes) <= whole
    assert min(sizes) < whole
    for rows, prune in itertools.product((1, 2, 3), PRUNERS):
        assert fit(data.take(np.arange(rows)), algorithm, prune=prune)[0].rules


@pytest.mark.parametrize("prune", ["pessimistic", "mdl", "laplace"])
def test_a_pruner_that_needs_classes_says_so(prune):
    with pytest.raises(OptionError, match="Use cost-complexity"):
        fit(with_numeric_target(random_dataset(1)), "cart", prune=prune)
