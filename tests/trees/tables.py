"""Datasets and comparisons that the tests of trees share."""

import json
from dataclasses import replace

import numpy as np
import pytest

from dss.data.dataset import Column, Dataset
from dss.learner import Learner
from dss.rules.values import Kind
from dss.trees.formats import FORMATS, tree_json

tree_text = FORMATS[".txt"]


def random_dataset(seed, rows=None, missing=None):
    """Numbers and labels with a noisy signal and, by the seed, gaps, weights, near ties and unlabelled rows."""
    random = np.random.default_rng(seed)
    rows, classes = rows or int(random.integers(5, 140)), int(random.integers(2, 6))
    missing = random.choice([0, 0, 0.1, 0.4]) if missing is None else missing
    signal, columns = random.normal(0, random.choice([0.3, 1]), rows), []
    for index in range(random.integers(1, 7)):
        gaps = random.random(rows) < missing
        if random.random() < 0.5:
            width = int(random.choice([2, 3, 5, 12, 40]))
            codes = random.integers(0, width, rows)
            signal += random.normal(size=width)[codes]
            values = np.where(gaps, -1, codes).astype(np.int32)
            columns.append(Column(f"x{index}", Kind.LABELS, values, tuple(f"v{i}" for i in range(width + 1))))
        else:
            values = random.normal(size=rows).round(random.integers(0, 3))
            signal += np.sin(2 * values)
            values = values * random.choice([1, 1, 1e-4, 1e-9]) + random.choice([0, 4e-6], rows) * random.integers(2)
            columns.append(Column(f"x{index}", Kind.NUMBER, np.where(gaps, np.nan, values)))
    codes = np.searchsorted(np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1]), signal).astype(np.int32)
    target = Column("y", Kind.LABELS, codes, tuple(f"c{i}" for i in range(classes)))
    weights = np.ones(rows) if random.random() < 0.6 else random.choice([0, 0.5, 1, 1, 3], rows)
    data = Dataset("random", tuple(columns), target, weights, tuple(column.name for column in columns))
    if random.random() < 0.2:
        kept = data.take(np.arange(3, rows))
        return Dataset("random", kept.inputs, kept.target, kept.weights, data.names, data.take(np.arange(3)).inputs)
    return data


def fit(data, algorithm="c45", **options):
    return Learner.named(algorithm, options).fit(data)


def case_at(data, row):
    """The known inputs of one row, as a caller would send them."""
    known = [(column, column.values[row]) for column in data.inputs if not column.take([row]).missing()[0]]
    return {column.name: float(value) if column.kind.ordered else column.labels[value] for column, value in known}


def assert_same_tree(tree, expected, tolerance=1e-3):
    pending = [(json.loads(tree_json(tree)), expected, "root")]
    while pending:
        ours, theirs, path = pending.pop()
        assert ours["weights"] == pytest.approx(theirs["weights"], abs=tolerance), path
        for key in ("attribute", "threshold", "values"):
            assert ours.get(key) == theirs.get(key), path
        children = zip(ours.get("children", ()), theirs.get("children", ()), strict=True)
        pending += [(a, b, f"{path}/{ours['attribute']}[{i}]") for i, (a, b) in enumerate(children)]


def with_numeric_target(data):
    values = data.target.values + np.random.default_rng(0).normal(0, 0.3, len(data))
    return replace(data, target=Column("y", Kind.NUMBER, values))
