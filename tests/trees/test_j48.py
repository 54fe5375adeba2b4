"""The trees and the cross-validated accuracy of Weka's J48, on 46 public tables."""

import csv
import json

import numpy as np
import pytest

import dss
from dss.data.reading import ReadOptions, read_dataset
from dss.rules.printer import format_ruleset
from tests.trees.tables import assert_same_tree, case_at, fit


@pytest.fixture(scope="module")
def tables(corpus):
    paths = sorted((corpus / "data" / "uci").glob("*.arff"))
    assert len(paths) == 46
    return {p.stem: read_dataset(p, ReadOptions(target="class" if p.stem == "wine" else None)).dataset for p in paths}


def test_every_tree_is_the_same_node_for_node(corpus, tables, subtests):
    for name, data in tables.items():
        with subtests.test(name):
            assert_same_tree(fit(data)[1], json.loads((corpus / "reference" / "j48" / f"{name}.json").read_text()))


def accuracy(data, folds):
    right = 0
    for fold in range(10):
        rules = dss.parse(format_ruleset(fit(data.take(folds != fold))[0]))
        for row in np.flatnonzero(folds == fold):
            right += rules.decide(case_at(data, row)).decision == data.target.labels[data.target.values[row]]
    return 100 * right / len(data)


def test_the_printed_rules_are_as_accurate(corpus, tables):
    with (corpus / "reference" / "cross-validation.tsv").open() as file:
        j48 = {
            row["data"]: float(row["accuracy"])
            for row in csv.DictReader(file, delimiter="\t")
            if row["learner"] == "j48"
        }
    lead = {}
    for name, data in tables.items():
        folds = np.array(list((corpus / "reference" / "folds" / f"{name}.txt").read_text().strip()), int)
        lead[name] = round(accuracy(data, folds) - j48[name], 2)
    print({name: points for name, points in lead.items() if points}, "mean", np.mean(list(lead.values())))
    assert abs(np.mean(list(lead.values()))) <= 0.1
    assert {name: points for name, points in lead.items() if points <= -1} == {}
