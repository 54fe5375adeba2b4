from dataclasses import replace

import numpy as np
import pytest

from dss.data.dataset import Column, Dataset
from dss.rules.values import Kind
from dss.trees.building import build_tree
from dss.trees.cuts import _follow_records
from dss.trees.formats import tree_json
from dss.trees.settings import Growth
from tests.trees.tables import random_dataset

C45 = Growth(choice="gain ratio", corrections=True, min_cases=2)


def assert_blocks_change_nothing(data, growth):
    """A node that keeps its working tries every cut."""
    every_cut = build_tree(data, replace(growth, steps=10**6))
    assert tree_json(build_tree(data, growth)) == tree_json(every_cut)
    return every_cut


@pytest.mark.parametrize("growth", [C45, Growth(min_cases=40)], ids=["c45", "plain gain"])
def test_passing_over_blocks_gives_the_tree_of_trying_every_cut(growth):
    for seed in range(25):
        assert_blocks_change_nothing(random_dataset(seed, rows=3000), replace(growth, max_depth=3))


@pytest.mark.parametrize("classes", [2, 3, 40])
def test_near_ties_fall_the_same_way_on_a_faint_signal(classes):
    """Here neighbouring cuts differ by less than the tolerance, so the winner depends on every cut before it."""
    for seed in range(6):
        random = np.random.default_rng(seed)
        values = random.random(150_000)
        codes = np.where(random.random(len(values)) < 0.1 * values, 0, random.integers(0, classes, len(values)))
        target = Column("y", Kind.LABELS, codes.astype(np.int32), tuple(f"c{i}" for i in range(classes)))
        data = Dataset("faint", (Column("x", Kind.NUMBER, values),), target, np.ones(len(values)), ("x",))
        assert assert_blocks_change_nothing(data, replace(C45, max_depth=1)).root.cuts


def test_the_records_that_are_followed_always_include_the_true_one():
    """As among millions of rows, where no one case can break a tie."""
    tolerance, settled = 5.0, 0
    for seed in range(200):
        gains = np.random.default_rng(seed).normal(0.3, 1, 600).cumsum()
        peak = floor = gains.max() / 2
        record, records, count = 0.0, np.full(100, floor), 1
        for saved in gains:
            record = saved if saved - record > tolerance else record
            if saved > peak:
                peak, count = saved, _follow_records(records, count, saved, floor, tolerance)
            assert max(record, floor) in records[:count]
        settled += count == 1
    assert 20 < settled < 180
