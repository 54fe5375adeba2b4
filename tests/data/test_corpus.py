"""Real files, against what other readers make of them."""

import json
import subprocess

import numpy as np
import pytest

import dss
from benchmarks.loading import weka_reader
from dss.data.opening import open_table
from dss.data.options import ReadOptions
from dss.rules.values import Kind
from dss.text import clean
from tests.data.helpers import read, refusal, values


def test_arff_equals_wekas_reading_cell_by_cell(corpus):
    if not (weka := weka_reader()):
        pytest.skip("needs Java, and Weka's jar named in DSS_WEKA_JAR")
    paths = sorted((corpus / "data").rglob("*.arff"))
    answers = subprocess.run([*weka, "cells", *paths], capture_output=True, check=True).stdout.splitlines()
    for path, answer in zip(paths, map(json.loads, answers), strict=True):
        if not (answer and answer["weights"]):
            assert refusal(read, path).hint
            continue
        target, labels, cells = answer["columns"][-1]
        numeric = not labels and any(isinstance(cell, float) for cell in cells)
        reading = read(path)
        if numeric and reading.columns[-1].kind is Kind.LABELS:
            reading = read(path, types={target: "number"})
        for column, (name, labels, cells) in zip(reading.columns, answer["columns"], strict=True):
            assert column.name == clean(name), path
            assert not labels or list(column.labels) == [clean(label) or "(blank)" for label in labels], (path, name)
            if column.kind.ordered:
                scale = {Kind.NUMBER: 1, Kind.DATE: 86_400_000, Kind.DATETIME: 0.001}[column.kind]
                np.testing.assert_allclose(
                    column.values * scale, np.array(cells, float), 1e-15, err_msg=f"{path} {name}"
                )
            else:
                assert values(column) == [None if cell is None else clean(cell) or "(blank)" for cell in cells], (
                    path,
                    name,
                )
        assert reading.dataset.weights.tolist() == np.array(answer["weights"])[~reading.columns[-1].missing()].tolist()


def test_the_guards_leave_the_benchmark_sets_whole(corpus):
    for path in (corpus / "data/uci").glob("*.arff"):
        assert not read(path).left_out, path


def test_csv_spectrum(corpus):
    paths = sorted((corpus / "data/csv-format/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        with open_table(path, ReadOptions()) as table:
            rows = [
                row for batch in table.batches() for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)
            ]
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_bytes())
        assert [dict(zip(table.names, row, strict=True)) for row in rows] == expected, path


def test_telco(corpus):
    reading = read(corpus / "data/business/Telco-Customer-Churn.csv")
    total = next(column for column in reading.columns if column.name == "TotalCharges")
    assert (reading.rows, list(reading.left_out), total.kind, total.missing().sum()) == (
        7043,
        ["customerID"],
        Kind.NUMBER,
        11,
    )


def test_bank(corpus):
    columns = {column.name: column for column in read(corpus / "data/business/bank-additional.csv").columns}
    assert (len(columns), columns["cons.price.idx"].values[0]) == (21, 92.893)
    assert refusal(read, corpus / "data/business/bank-additional-damaged.csv").line == 782


def test_adult_learns_and_scores_with_no_options(corpus):
    scored = dss.learn(corpus / "data/business/adult.data").score(corpus / "data/business/adult.test")
    wrong = np.array(scored["decision"].to_pylist()) != np.array(scored["class"].to_pylist())
    assert len(wrong) == 16_281
    assert wrong.mean() == pytest.approx(0.1415, abs=0.002)
