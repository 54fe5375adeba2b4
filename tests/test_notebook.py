import inspect

import pytest
from lxml import etree, html

import dss
from dss.plugin import hookspecs

MARKUP = "<script>alert(1)</script><b>$x$ &amp;"


def rows(shown):
    return [[cell.text_content() for cell in row] for row in html.fromstring(shown._repr_html_()).iter("tr")]


@pytest.fixture
def loans(examples):
    return dss.load(examples / "loans.rules")


def test_rules_are_a_table(loans, examples):
    assert rows(loans)[0] == ["rule", "if", "then offer", "evidence"]
    assert rows(loans)[-1] == ["ELSE", "otherwise", "refer", "policy"]
    learned = rows(dss.learn(examples / "play-tennis.txt"))
    assert ['Outlook = "Overcast"', "Yes", "Yes: 4"] in [row[1:] for row in learned]


def test_rules_for_a_number_show_their_spread():
    rules = dss.learn({"x": [1, 1], "y": [0.5, 1.5]}, algorithm="cart")
    assert rows(rules)[1][2:] == ["1", "cases 2, sd 0.5"]


def test_a_decision_shows_why_and_what_it_needs(loans):
    decided = loans.decide({"age": 17}, full=True)
    assert dict(rows(decided))["why"] == decided.explanation
    assert dict(rows(decided))["path"] == "age < 18 (given 17)"
    assert "what if" in dict(rows(decided))
    assert "age" in dict(rows(loans.decide({})))["needs"]
    assert dict(rows(loans.decide({"age": -1})))["why"].startswith("age must be at least 0")


def test_users_text_stays_text():
    text = f'RULE `{MARKUP}`: IF `{MARKUP}` = "{MARKUP}" THEN `y{MARKUP}` = "{MARKUP}" BECAUSE "{MARKUP}"'
    rules = dss.parse(text, name=MARKUP)
    for shown in rules, rules.decide({MARKUP: MARKUP}), rules.decide({}), rules.decide({MARKUP + "!": 1}):
        page = html.fromstring(shown._repr_html_())
        assert {node.tag for node in page.iter()} <= {"div", "p", "strong", "span", "table", "tr", "th", "td", "br"}
        assert MARKUP in page.text_content()
    drawing = etree.fromstring(rules.tree()._repr_svg_())
    assert MARKUP in "".join(drawing.itertext())
    assert not drawing.findall(".//{*}script")


def test_output_is_bounded():
    long = ", ".join(f'"label {n}"' for n in range(5000))
    lines = [f'IF k IN ({long}) THEN y = "a"', *(f'IF x = {n} THEN y = "c{n % 500}"' for n in range(998))]
    rules = dss.parse("\n".join([*lines, 'ELSE y = "last"']))
    assert rows(rules)[-2][1].startswith("960 more rules")
    assert rows(rules)[-1][2] == "last"
    assert len(rules._repr_html_()) < 30_000
    assert len(rules.decide({"k": "other"})._repr_html_()) < 10_000


@pytest.mark.parametrize("owner", [dss.Rules, hookspecs])
def test_help_can_read_every_signature(owner):
    functions = inspect.getmembers(owner, inspect.isfunction)
    assert functions
    assert all(str(inspect.signature(function)).startswith("(") for _, function in functions)
