"""sprint's levels and subtrees against sliq, with no JVM."""

import re

import numpy as np
import pyarrow as pa
import pytest

import dss
from benchmarks import agrawal
from dss.data.reading import read_dataset
from tests.spark.support import as_table, sliq, sprint
from tests.trees.tables import random_dataset

OPTIONS = [
    {},
    {"prune": "none"},
    {"prune": "laplace", "min_cases": 3},
    {"prune": "pessimistic", "raising": False},
    {"prune": "none", "max_depth": 3, "purity": 0.8},
    {"prune": "none", "min_gain": 0.03},
    {"prune": "none", "cost": {"c0": 2.5}, "min_cases": 0, "max_depth": 6},
]


@pytest.mark.parametrize("seed", range(28))
def test_random_tables_give_the_rules_of_sliq(seed):
    table, options = as_table(random_dataset(seed)), OPTIONS[seed % len(OPTIONS)]
    for task_rows in (1, 30, 1000):
        assert sprint(table, task_rows=task_rows, **options)[0] == sliq(table, **options)


@pytest.mark.parametrize("name", ["soybean", "vote", "autos", "colic", "hypothyroid", "audiology", "credit-a"])
def test_real_tables_with_gaps_give_the_rules_of_sliq(corpus, name):
    table = as_table(read_dataset(corpus / "data" / "uci" / f"{name}.arff").dataset)
    for task_rows in (len(table) // 15, len(table)):
        assert sprint(table, task_rows=task_rows)[0] == sliq(table)


def test_the_work_goes_from_all_levels_to_one_task():
    table = agrawal.table(400).drop_columns(["elevel", "car", "zipcode"])
    (first, levels), (second, both), (third, task) = (sprint(table, task_rows=rows) for rows in (1, 60, 400))
    assert first == second == third == sliq(table)
    assert (len(levels.counted) > 6, levels.finished) == (True, [])
    assert (len(both.counted) > 2, both.finished[0] > 4) == (True, True)
    assert (task.counted, task.finished) == ([], [1])


def test_a_level_too_large_for_memory_takes_several_passes(monkeypatch):
    monkeypatch.setattr("dss.spark.growing.CELLS_AT_ONCE", 1)
    text, parts = sprint(table := agrawal.table(500, missing=0.1), task_rows=100)
    assert (text, set(parts.counted)) == (sliq(table), {1})


def test_the_earliest_of_many_tied_inputs_wins():
    random = np.random.default_rng(1)
    columns = random.integers(0, 4, (12, 200))
    inputs = {f"x{index}": columns[index % 12] for index in range(1, 35)}
    table = pa.table({**inputs, "y": np.where(columns[0] + columns[11] + random.integers(0, 2, 200) > 3, "a", "b")})
    assert sprint(table, task_rows=1, min_gain=0.05)[0] == sliq(table, min_gain=0.05)


def test_noise_is_pruned_before_it_reaches_the_driver():
    table = agrawal.table(8_000, noise=0.2)
    (text, pruned), (_, unpruned) = (sprint(table, prune=method) for method in ("mdl", "none"))
    assert text == sliq(table)
    assert pruned.collected * 5 < unpruned.collected


def test_quantile_cuts_cost_little_and_keep_the_evidence_true():
    table, test = agrawal.table(60_000), agrawal.table(60_000, seed=2)
    cut, exact = dss.parse(sprint(table, task_rows=10_000)[0]), dss.parse(sliq(table))
    right = [np.mean(np.array(r.score(test)["decision"].to_pylist()) == np.array(test["group"])) for r in (cut, exact)]
    assert right[0] > right[1] - 0.002
    assert cut.recount(table)[0].text == cut.text
    assert set(map(float, re.findall(r"loan <= ([\d.]+)", cut.text))) <= set(table["loan"].to_pylist())


def test_partitions_and_task_size_change_no_quantile_rule():
    table = agrawal.table(3_000)
    runs = [sprint(table, count, max_values=100, quantiles=20, task_rows=rows) for count, rows in ((1, 3000), (5, 200))]
    assert runs[0][0] == runs[1][0]
    assert len(set(re.findall(r"loan <= ([\d.]+)", runs[0][0]))) < 20


@pytest.mark.parametrize(
    "columns",
    [
        {"y": ["a", "b", "a"]},
        {"x": [1, 2, 3], "y": ["a", "a", "a"]},
        {"x": [1, 1, 1, None], "y": ["a", "b", "a", "b"]},
        {"x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], "y": [0, 0, 0, 0, 0, None, 1, 1, 1, 1]},
    ],
)
def test_degenerate_tables(columns):
    assert sprint(pa.table(columns), task_rows=1)[0] == sliq(pa.table(columns))
