"""Each file in faults/ stands for a kind of fault that users have met in other tools."""

import csv
import io
import re
import unicodedata

import pytest

import dss
from dss.plugin.registry import installed
from tests.data.helpers import FAULTS, cells, read, refusal

CAFE = {"café": ["crème", "thé", "maïs"], "price": [3, 2, 4]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("01-na-category.csv", {"region": ["NA", "EU", "NA", "AP", None, "EU"], "spend": [10, 20, None, 40, 50, None]}),
        ("01-na-category.csv", {"addon": ["None", "Basic", "null", "None", "Basic", "null"]}),
        ("02-leading-zeros.csv", {"branch": ["007", "07", "7", "007", "010"], "visits": [0, 3, 10, 2, 0]}),
        ("04-blank-number.csv", {"total": [19.5, None, 240.75, None, 60]}),
        ("05-decimal-comma.csv", {"weight": [1.5, 12.25, -0.75, 10]}),
        ("06a-utf8-bom.csv", CAFE),
        ("06b-latin1.csv", CAFE),
        ("10-date-string.arff", {"sent": ["2021-03-04T08:30:00Z", "2021-12-31T23:59:59Z", None]}),
        ("10-date-string.arff", {"due": ["2021-03-05", "2022-01-02", None]}),
        ("10-date-string.arff", {"note": ["fragile, 50% glass", "(blank)", None]}),
        ("11-quoting.arff", {"coat type": ["matt", "semi, gloss", "'wet'", "?", None, "5% tint"]}),
        ("12a-trailing-comma.arff", {"flow": [1.5, 2.5, 3], "heat": [20, 35, 22], "state": ["good", "worn", "good"]}),
        ("13-period.names", {"site": ["St.Ives"] * 2 + ["out of town"] * 2, "class": [">9K"] * 2 + ["<=9K"] * 2}),
        ("13-period.test", {"floor area": [95.5, 15, None], "class": [">9K", "<=9K", "<=9K"]}),
    ],
)
def test_cells(name, expected):
    found = cells(FAULTS / name)
    assert {column: found[column] for column in expected} == expected


def decisions(rules, name):
    return rules.score(FAULTS / name)["decision"].to_pylist()


def test_an_option_overrides_leading_zeros():
    assert cells(FAULTS / "02-leading-zeros.csv", types={"branch": "number"})["branch"] == [7, 7, 7, 7, 10]


@pytest.mark.parametrize("name", ["class", "size, cm", "owner's pick", 'the "grade"', "if"])
def test_rules_on_an_awkward_name_parse_again(name):
    path = FAULTS / "03-awkward-names.csv"
    others = [other for other in read(path).dataset.names if other != name]
    assert len(others) == 4
    rules = dss.parse(dss.learn(path, ignore=others).text)
    assert decisions(rules, path.name) == ["keep", "keep", "drop", "drop"]


def test_composed_and_decomposed_accents_are_one():
    path, target = FAULTS / "07-vietnamese-forms.csv", unicodedata.normalize("NFC", "đi chơi")
    assert [len(column.labels) for column in read(path).columns] == [2, 2]
    assert len(dss.learn(path, target=target).ruleset.rules) == 2


def test_weights_outvote_rows():
    assert read(FAULTS / "09-weights.arff").dataset.weights.tolist() == [1, 0.5, 0.5, 4]
    assert [rule.outcome for rule in dss.learn(FAULTS / "09-weights.arff").ruleset.rules] == ["no"]


def test_a_file_that_is_cut_short_names_the_line():
    problem = refusal(read, FAULTS / "12b-cut-short.arff")
    assert (problem.line, problem.message) == (8, "expected 3 values, found 1")


def test_periods_make_no_new_classes():
    assert read(FAULTS / "13-period.test").dataset.target.labels == (">9K", "<=9K")
    assert decisions(dss.learn(FAULTS / "13-period.data"), "13-period.test")[:2] == [">9K", "<=9K"]


def test_an_id_is_left_out():
    path = FAULTS / "14-id-column.csv"
    assert '"ticket"' in read(path).notices[0]
    assert decisions(dss.learn(path), path.name) == ["yes"] * 6 + ["no"] * 6


def test_unseen_labels_are_estimated(run_dss):
    run_dss("learn", FAULTS / "15-unseen-train.csv", "-o", "vans.rules")
    rows = list(csv.DictReader(io.StringIO(run_dss("score", "vans.rules", FAULTS / "15-unseen-predict.csv").stdout)))
    assert [row["decision"] for row in rows] == ["yes", "no", "yes", "yes"]
    assert [row["status"] for row in rows] == ["decided", "decided", "estimated", "estimated"]


def test_a_tiny_threshold_keeps_its_digits():
    rules = dss.learn(FAULTS / "16a-tiny-threshold.csv")
    assert len(rules.ruleset.rules) == 2
    assert 0.0000013 <= float(re.search(r"dose <= (\S+)", rules.text)[1]) < 0.0000014


@pytest.mark.parametrize("algorithm", installed().algorithms)
def test_every_algorithm_ends_without_gain(algorithm):
    assert dss.learn(FAULTS / "18b-no-gain.csv", algorithm=algorithm).ruleset.rules
    assert [rule.outcome for rule in dss.learn(FAULTS / "18c-conflict.csv", algorithm=algorithm).ruleset.rules] == ["p"]


def test_rows_without_a_target_are_left_out_but_scored():
    path = FAULTS / "20-missing-target.csv"
    reading = read(path)
    assert (reading.rows, len(reading.dataset), len(reading.dataset.unlabelled[0].values)) == (7, 5, 2)
    assert reading.notices == ['left out 2 rows with no "grows"']
    assert [decision is not None for decision in decisions(dss.learn(path), path.name)] == [True] * 7
