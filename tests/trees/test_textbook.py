"""Quinlan's weather table, against the figures that the textbooks work out by hand."""

import pytest

import dss
from dss.data.reading import read_dataset
from dss.rules.printer import format_condition
from tests.trees.tables import fit


@pytest.fixture(params=["id3", "c45"])
def steps(request, examples):
    return fit(read_dataset(examples / "play-tennis.txt").dataset, request.param, steps=20)[1].steps


def gains(step):
    return {candidate.input: candidate.gain for candidate in step.candidates if candidate.gain is not None}


def test_the_root(steps):
    assert steps[0].impurity == pytest.approx(0.940, abs=5e-4)
    assert gains(steps[0]) == pytest.approx(
        {"Outlook": 0.247, "Humidity": 0.152, "Wind": 0.048, "Temp": 0.029}, abs=5e-4
    )
    outlook = steps[0].candidates[0]
    assert (outlook.split_information, outlook.ratio) == pytest.approx((1.577, 0.156), abs=5e-4)


def test_under_sunny(steps):
    assert steps[1].path == ('Outlook = "Sunny"',)
    assert gains(steps[1]) == pytest.approx({"Humidity": 0.971, "Temp": 0.571, "Wind": 0.020}, abs=5e-4)


def written(rules):
    return [(format_condition(rule.condition), rule.outcome, dict(rule.evidence)) for rule in rules.ruleset.rules]


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_the_five_rules(examples, algorithm):
    assert written(dss.learn(examples / "play-tennis.txt", algorithm=algorithm)) == [
        ('Outlook = "Sunny" AND Humidity = "High"', "No", {"No": 3}),
        ('Outlook = "Sunny" AND Humidity = "Normal"', "Yes", {"Yes": 2}),
        ('Outlook = "Overcast"', "Yes", {"Yes": 4}),
        ('Outlook = "Rain" AND Wind = "Weak"', "Yes", {"Yes": 3}),
        ('Outlook = "Rain" AND Wind = "Strong"', "No", {"No": 2}),
    ]


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_the_five_rules_in_vietnamese(examples, algorithm, caplog):
    rules = dss.learn(examples / "choi-tennis.csv", algorithm=algorithm)
    assert written(rules) == [
        ('`Quang cảnh` = "Nắng" AND `Độ ẩm` = "Cao"', "Không", {"Không": 3}),
        ('`Quang cảnh` = "Nắng" AND `Độ ẩm` = "TB"', "Có", {"Có": 2}),
        ('`Quang cảnh` = "Âm u"', "Có", {"Có": 4}),
        ('`Quang cảnh` = "Mưa" AND Gió = "Nhẹ"', "Có", {"Có": 3}),
        ('`Quang cảnh` = "Mưa" AND Gió = "Mạnh"', "Không", {"Không": 2}),
    ]
    assert "Ngày" in caplog.text
    assert "INPUT Ngày: TEXT" in rules.text
    assert "D14" not in rules.text
