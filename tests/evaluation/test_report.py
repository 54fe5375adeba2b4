"""The page, and the text for the terminal."""

from html.parser import HTMLParser

import pytest

import dss
from dss.evaluation.api import evaluate
from dss.evaluation.plots import Axis

MARKUP = '"><script>x</script>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], {}, ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def page_of(tmp_path):
    def page(evaluation):
        evaluation.save_report(tmp_path / "report.html")
        return Page(tmp_path / "report.html")

    return page


def test_users_text_stays_text_and_the_page_needs_no_other_file(page_of):
    table = [{f"a{MARKUP}": f"{x}{MARKUP}", f"y{MARKUP}": f"{MARKUP}{x}\x1b[2J"} for x in "pq" * 10]
    evaluation = evaluate(table, algorithm=["c45", "c45rules"], folds=2, curve=True, cost={f"{MARKUP}p\x1b[2J": 2})
    page = page_of(evaluation)
    assert "script" not in page.tags
    assert not page.attributes.keys() & {"src", "href"}
    assert f"Rules for y{MARKUP}" in page.text
    assert page.tags.count("polyline") == 2
    assert "\x1b" not in page.text + str(evaluation)


def test_the_page_has_every_rule_and_the_figures(page_of, examples):
    rules = dss.learn(examples / "penguins.csv", target="species")
    evaluation = evaluate(examples / "penguins.csv", rules=rules)
    text = " ".join(page_of(evaluation).text.split())
    assert f"{evaluation.accuracy:.1%}" in text
    assert all(f"IF {rule.condition} THEN species = {rule.outcome}" in text for rule in evaluation.models[0].by_rule)


def test_the_page_says_when_a_size_is_a_mean(page_of):
    table = [{"x": x, "y": x} for x in "pq" * 6]
    assert "rules, on average" in page_of(evaluate(table, folds=2)).text
    assert "rules, on average" not in page_of(evaluate(table, holdout=True)).text


def test_a_short_list_shows_its_conditions_whole():
    condition = " AND ".join(f"a_long_name_for_input_{n} > 0" for n in range(6))
    table = [{f"a_long_name_for_input_{n}": 1 for n in range(6)} | {"y": "p"}]
    assert condition in str(evaluate(table, rules=dss.parse(f"IF {condition} THEN y = p")))


def test_many_classes_show_their_commonest_mistakes(page_of):
    table = [{"x": n + 0.5, "y": f"c{n}"} for n in range(12)]
    evaluation = evaluate(table, rules=dss.parse("IF x < 5 THEN y = c0"))
    assert "Commonest mistakes" in page_of(evaluation).text
    assert ["c5", "(none)", "1"] in [line.split() for line in str(evaluation).splitlines()]


@pytest.mark.parametrize(("limit", "points"), [(9, 2), (0, 0)])
def test_a_number_is_plotted_even_if_nothing_is_decided(page_of, limit, points):
    rules = dss.parse(f'RULESET "r" INPUT x: NUMBER DECIDE y: NUMBER IF x < {limit} THEN y = 1 END')
    evaluation = evaluate([{"x": 1, "y": 1}, {"x": 2, "y": 1}], rules=rules)
    assert page_of(evaluation).tags.count("circle") == 2 + points
    assert "always the mean" in str(evaluation)


@pytest.mark.parametrize("values", [[0], [1, 1], [0.44, 0.99], [-3, 1e-9], [1e-12, 3e-12], [5e6, 5e6 + 1], [0, 1e100]])
def test_an_axis_holds_its_values_between_a_few_ticks(values):
    axis = Axis.around(values)
    assert 2 <= len(set(map(axis.label, axis.ticks))) == len(axis.ticks) <= 8
    assert all(0 <= axis(value) <= 1 for value in values)
