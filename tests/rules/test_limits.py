import pytest

from dss.errors import RuleFileError
from dss.rules import limits
from dss.rules.formatting import reformat
from dss.rules.parser import parse_ruleset
from dss.rules.source import read_source


def refusal(text):
    with pytest.raises(RuleFileError) as raised:
        parse_ruleset(text)
    last = raised.value.problems[-1]
    assert last.code == "limit"
    return last.message


def nested(depth):
    return "IF " + "".join(f"a > {i} {('AND', 'OR')[i % 2]} (" for i in range(depth)) + "a IN (1)" + ")" * depth


@pytest.mark.parametrize("condition", [nested(limits.MAX_NESTING), "IF " + "NOT " * limits.MAX_NESTING + "a > 1"])
def test_the_deepest_condition_can_be_formatted_and_tagged(condition):
    (rule,) = parse_ruleset(reformat(f"{condition} THEN x = y EVIDENCE {{}} @0")).rules
    assert not rule.learned


@pytest.mark.parametrize(
    "condition",
    [nested(limits.MAX_NESTING + 1), "IF " + "(" * 10**6, "IF " + "NOT " * 10**6],
    ids=["by one", "brackets", "nots"],
)
def test_nesting(condition):
    assert "nested more than 100 deep" in refusal(f"{condition} THEN x = y")


def test_size(tmp_path):
    with (tmp_path / "big.rules").open("wb") as stream:
        stream.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(RuleFileError, match="larger than 128 MiB"):
        read_source(tmp_path / "big.rules")


def test_too_many_rules_are_refused_before_they_are_parsed():
    assert "500,000 rules" in refusal("not a rule\n" + "THEN\n" * (limits.MAX_RULES + 1))


def test_only_statements_count_towards_the_limits():
    words = "input " * (limits.MAX_INPUTS + 1)
    assert len(parse_ruleset(f'# {words}\nIF a > 1 THEN x = y BECAUSE "{words}"').rules) == 1
    assert "100,000 inputs" in refusal(words)


def test_items_and_comments(monkeypatch):
    monkeypatch.setattr("dss.rules.syntax.MAX_ITEMS", 3)
    monkeypatch.setattr("dss.rules.comments.MAX_COMMENTS", 3)
    assert parse_ruleset("#\n#\n#\nIF a IN (1, 2, 3) THEN x = y").rules
    assert "more than 3 items" in refusal("IF a IN (1, 2, 3, 4) THEN x = y")
    assert "more than 3 comments" in refusal("#\n" * 4)


@pytest.mark.parametrize("marks", ["\u0301\u0316", r"\u0301\u0316"])
def test_a_pile_of_combining_marks(marks):
    assert "combining marks" in refusal(f'IF a = "e{marks * 100_000}" THEN x = y')


def test_errors_stop_at_the_limit_even_on_one_line_with_many_labels():
    labels = ", ".join(f"label{i}" for i in range(5_000))
    rules = " ".join(f"IF TRUE THEN x = label{i}x" for i in range(5_000))
    with pytest.raises(RuleFileError) as raised:
        parse_ruleset(f'RULESET "t" DECIDE x: {{{labels}}} {rules} END')
    assert len(raised.value.problems) == limits.MAX_PROBLEMS + 1
    assert raised.value.problems[7].hint == 'Did you mean "label7"?'
    assert len(str(raised.value)) < 500 * limits.MAX_PROBLEMS


def test_a_sketchs_inputs_count_too(monkeypatch):
    monkeypatch.setattr("dss.rules.sketch.MAX_INPUTS", 2)
    assert parse_ruleset("IF a > 1 AND b > 1 AND a < 5 THEN x = y").rules
    assert "more than 2 inputs" in refusal("IF a > 1 AND b > 1 AND c > 1 THEN x = y")


@pytest.mark.parametrize("junction", ["AND", "OR"])
def test_a_junction_of_too_many_conditions_is_refused_where_it_passes_the_limit(junction, monkeypatch):
    monkeypatch.setattr("dss.rules.syntax.MAX_OPERANDS", 3)
    assert parse_ruleset(f"IF {f' {junction} '.join(['x IN (1, 2, 3, 4)'] * 3)} THEN y = a").rules
    with pytest.raises(RuleFileError, match=f"{junction} joins more than 3 conditions"):
        parse_ruleset(f"IF {f' {junction} '.join(['x > 1'] * 4)} THEN y = a")
