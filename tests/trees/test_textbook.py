"""Quinlan's weather table, against the figures that the textbooks work out by hand."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dss
from dss.data.dataset import Dataset
from dss.data.reading import read_dataset
from dss.rules.printer import format_condition
from dss.trees import building, splits
from dss.trees.encoding import encode


def scores(data):
    """The grower's own gain and split information for each input at the root."""
    with ThreadPoolExecutor(1) as pool:
        encoded, cases = encode(data, True, pool)
    search = splits.Search(splits.BY_GAIN, np.arange(len(data.inputs)), 0.0, building._logs(len(data)))
    sheet = splits.new_sheet(encoded.inputs, 2)
    splits.best_input(cases, 0, len(data), np.bincount(cases.classes, cases.weights), encoded.inputs, search, sheet)
    names = [column.name for column in data.inputs]
    return [dict(zip(names, sheet.scores[:, what], strict=True)) for what in (splits.GAIN, splits.SPLIT_INFORMATION)]


@pytest.fixture
def weather(examples):
    return read_dataset(examples / "play-tennis.txt").dataset


def test_gains_at_the_root(weather):
    gain, information = scores(weather)
    assert gain == pytest.approx({"Outlook": 0.247, "Humidity": 0.152, "Wind": 0.048, "Temp": 0.029}, abs=5e-4)
    assert information["Outlook"] == pytest.approx(1.577, abs=5e-4)
    assert gain["Outlook"] / information["Outlook"] == pytest.approx(0.156, abs=5e-4)


def test_an_input_that_tells_all_gains_the_whole_entropy(weather):
    told = Dataset("told", (weather.target,), weather.target, weather.weights, ("PlayTennis",))
    assert scores(told)[0]["PlayTennis"] == pytest.approx(0.940, abs=5e-4)


def test_gains_under_sunny(weather):
    outlook = weather.inputs[0]
    gain, _ = scores(weather.take(outlook.values == outlook.labels.index("Sunny")))
    assert gain == pytest.approx({"Outlook": 0, "Humidity": 0.971, "Temp": 0.571, "Wind": 0.020}, abs=5e-4)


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
