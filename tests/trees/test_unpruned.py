"""cls and id3, and the filling and binning that they begin with."""

import math
from collections import Counter

import numpy as np
import pytest

import dss
from dss.data.dataset import Column, Dataset
from dss.data.prepare import bin_numbers, fill_commonest
from dss.errors import OptionError
from dss.rules.conditions import tested_inputs as inputs_of
from dss.rules.printer import format_condition
from dss.rules.values import Kind
from tests.trees.tables import fit, random_dataset


def entropy(data, rows):
    weights = Counter()
    for row in rows:
        weights[data.target.values[row]] += data.weights[row]
    return -sum(w * math.log2(w / weights.total()) for w in weights.values() if w)


def parts(column, rows):
    return [[row for row in rows if column.values[row] == value] for value in sorted(set(column.values[rows]))]


@pytest.mark.parametrize("algorithm", ["cls", "id3"])
def test_each_node_takes_the_input_that_the_definition_gives(algorithm):
    for seed in range(60):
        data = bin_numbers(fill_commonest(random_dataset(seed)), 4)
        pending = [(fit(data, algorithm)[1].root, list(range(len(data))))]
        while pending:
            node, rows = pending.pop()
            assert sum(node.weights) == pytest.approx(data.weights[rows].sum())
            weighty = [row for row in rows if data.weights[row]]
            able = [column for column in data.inputs if len(set(column.values[weighty])) > 1]
            if not able or entropy(data, rows) < 1e-9:
                assert not node.children
                continue
            left = [sum(entropy(data, part) for part in parts(column, rows)) for column in able]
            best = next(column for column, bits in zip(able, left, strict=True) if bits < min(left) + 1e-6)
            chosen = able[0] if algorithm == "cls" else best
            assert node.input.name == chosen.name
            pending += zip(node.children, parts(chosen, rows), strict=True)


def first_input(rules):
    return inputs_of(rules.ruleset.rules[0].condition)[0]


def test_cls_follows_an_order_or_a_seed(examples):
    table = examples / "play-tennis.txt"
    assert first_input(dss.learn(table, algorithm="cls")) == "Outlook"
    assert first_input(dss.learn(table, algorithm="cls", order="wind, Temp")) == "Wind"
    assert first_input(dss.learn(table, algorithm="cls", order=["Temp"])) == "Temp"
    assert len({first_input(dss.learn(table, algorithm="cls", seed=seed)) for seed in range(20)}) == 4
    assert dss.learn(table, algorithm="cls", seed=3).text == dss.learn(table, algorithm="cls", seed=3).text
    with pytest.raises(OptionError, match='Did you mean "Wind"'):
        dss.learn(table, algorithm="cls", order="Wnid")


def test_id3_learns_parity_although_no_single_input_gains():
    table = [{"a": a, "b": b, "odd": "yes" if a != b else "no"} for a in "pq" for b in "pq"] * 2
    rules = dss.learn(table, algorithm="id3")
    assert [rules.decide(row).decision for row in table] == [row["odd"] for row in table]


@pytest.mark.parametrize("algorithm", ["cls", "id3"])
def test_bins_print_as_ranges_and_both_steps_are_announced(algorithm, caplog):
    table = [{"size": n + 0.5, "hue": "red", "fit": "yes" if 4 <= n < 12 else "no"} for n in range(16)]
    table[0]["hue"] = None
    rules = dss.learn(table, algorithm=algorithm).ruleset.rules
    assert [format_condition(rule.condition) for rule in rules] == ["size <= 3.5", "3.5 < size <= 11.5", "size > 11.5"]
    assert "filled 1 missing value" in caplog.text
    assert "binned size into at most 4 ranges" in caplog.text


def numbers(values, weights=None):
    target = Column("y", Kind.LABELS, np.zeros(len(values), np.int32), ("a",))
    weights = np.array(weights or [1.0] * len(values))
    return Dataset("t", (Column("x", Kind.NUMBER, np.array(values, float)),), target, weights, ("x",))


def test_the_commonest_value_goes_by_weight():
    assert fill_commonest(numbers([1, 1, 7, np.nan], [1.0, 1, 5, 1])).inputs[0].values.tolist() == [1, 1, 7, 7]


def test_one_very_common_value_takes_only_one_range():
    binned = bin_numbers(numbers([0] * 90 + list(range(1, 10)) + [np.nan]), 4).inputs[0].values
    assert Counter(binned[:-1]) == {0: 90, 3: 3, 6: 3, 9: 3}
    assert np.isnan(binned[-1])
