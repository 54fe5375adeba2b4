import math

import numpy as np
import pytest

from benchmarks import agrawal
from dss.data.dataset import Column, Dataset
from dss.data.reading import read_dataset
from dss.jit import compiled
from dss.rules.values import Kind
from dss.trees import building, encoding
from dss.trees.formats import tree_json
from tests.trees.slow_c45 import SlowC45
from tests.trees.tables import assert_same_tree, fit, random_dataset

OPTIONS = [{}, {}, {"prune": "none"}, {"min_cases": 1, "confidence": 0.5}, {"raising": False}, {"min_cases": 5}]


@pytest.fixture(params=["plain", "compiled"])
def kernels(request, monkeypatch):
    plain = request.param == "plain"
    for module in (building, encoding):
        monkeypatch.setattr(module, "fastest", lambda function, tiny: function if plain else compiled(function))
    return request.param


def test_equals_the_obvious_implementation(kernels):
    raised = 0
    for seed in range(40) if kernels == "plain" else range(40, 240):
        data, options = random_dataset(seed), OPTIONS[seed % len(OPTIONS)]
        slow = SlowC45(data, **options)
        raised += slow.raised
        assert_same_tree(fit(data, **options)[1], slow.document(), 1e-5)
    assert raised, "no case exercised subtree raising"


@pytest.mark.parametrize("missing", [0, 0.1])
def test_the_number_of_threads_changes_nothing(missing, monkeypatch):
    data, trees = read_dataset(agrawal.table(20_000, missing=missing)).dataset, set()
    for threads in (1, 2, 7):
        monkeypatch.setattr("dss.threads.cores", lambda threads=threads: threads)
        trees.add(tree_json(fit(data)[1]))
    assert len(trees) == 1
    assert len(trees.pop()) > 2000


def test_learning_leaves_the_dataset_as_it_was():
    data, twin = random_dataset(3, rows=3000), random_dataset(3, rows=3000)
    fit(data)
    for ours, theirs in zip((*data.inputs, data.target), (*twin.inputs, twin.target), strict=True):
        np.testing.assert_array_equal(ours.values, theirs.values)
    np.testing.assert_array_equal(data.weights, twin.weights)


def halves(values):
    target = Column("y", Kind.LABELS, (np.arange(len(values)) >= len(values) // 2).astype(np.int32), ("low", "high"))
    return Dataset("halves", (Column("x", Kind.NUMBER, np.array(values)),), target, np.ones(len(values)), ("x",))


@pytest.mark.parametrize(
    "values",
    [
        [1.1e-6, 1.2e-6, 1.3e-6, 1.4e-6, 1.5e-6, 1.6e-6],
        [1.2e308, 1.3e308, 1.4e308, 1.5e308, 1.6e308, 1.7e308],
        [-1.7e308, -1.6e308, -1.5e308, 1.5e308, 1.6e308, 1.7e308],
        [1 + i * math.ulp(1) for i in range(1, 7)],
        [i * 5e-324 for i in range(1, 7)],
    ],
    ids=["tiny", "huge", "far apart", "adjacent floats", "subnormal"],
)
def test_a_threshold_falls_between_the_classes_at_any_scale(values, kernels):
    assert fit(halves(values))[1].root.cuts == (values[2],)
