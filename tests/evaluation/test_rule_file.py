"""A rule file, measured on a table."""

import json
from pathlib import Path

import pytest

import dss
from dss.evaluation.api import evaluate

RULES = """
RULESET "offers"
INPUT age: INTEGER 0..120
INPUT zone: {"01", "2"}
DECIDE offer: {"yes", "no"} COST {"no": 4}
RULE minors: IF age < 18 THEN offer = "no"
RULE near: IF zone = "01" THEN offer = "yes"
END
"""
CASES = """Offer,age,zone
no,10,2
 YES ,12,01
yes,30,01
Yes,40,01
yes,50,2
no,,01
no,200,01
maybe,60,01
,70,01
"""


@pytest.fixture
def measured(run_dss):
    Path("offers.rules").write_text(RULES)

    def run(text, *arguments, name="cases.csv"):
        Path(name).write_text(text)
        return run_dss("evaluate", name, "--rules", "offers.rules", *arguments)

    return run


def test_the_declarations_read_the_table_and_no_decision_is_wrong(measured):
    result = json.loads(measured(CASES, "--json").stdout)
    assert result["confusion"] == {
        "yes": {"yes": 2, "no": 1, "maybe": 0, "(none)": 1},
        "no": {"yes": 0, "no": 1, "maybe": 0, "(none)": 2},
        "maybe": {"yes": 1, "no": 0, "maybe": 0, "(none)": 0},
    }
    assert [result[key] for key in ("rows", "accuracy", "cost", "rules", "conditions")] == [8, 3 / 8, 11, 2, 2]
    assert result["statuses"] == {"decided": 5, "invalid": 1, "no_rule": 1, "undetermined": 1, "estimated": 0}
    assert [(rule["rule"], rule["cases"], rule["errors"]) for rule in result["by_rule"]] == [
        ("minors", 2, 1),
        ("near", 3, 1),
    ]
    assert result["notices"] == [
        'left out 1 row with no "offer"',
        'the rules have no class "maybe", so they are wrong on 1 row',
        "no decision for 1 invalid row; `dss score` says why",
    ]
    assert "A row with no decision counts as wrong." in measured(CASES).stdout


def test_another_cost_and_another_column_of_answers(measured):
    result = json.loads(measured(CASES.replace("Offer", "truth"), "-t", "truth", "--cost", "YES=10", "--json").stdout)
    assert (result["costs"], result["cost"]) == ({"no": 4, "yes": 10}, 29)


def test_a_default_that_stands_in_for_a_whole_column_brings_a_note(caplog):
    rules = dss.parse("INPUT x: NUMBER DEFAULT 5 IF x > 1 THEN y = p ELSE y = q")
    table = [{"status": "open", "y": "p"}]
    evaluate(table, rules=rules)
    note = "with no column for x, the DEFAULT stands in for every row"
    assert caplog.messages == rules.diff(rules, table).data.notices == [note]


def test_row_weights_count(measured):
    header = "@relation r\n@attribute age numeric\n@attribute zone {01,2}\n@attribute offer {no,yes}\n@data\n"
    result = json.loads(measured(header + "10,2,no,{3}\n10,2,yes\n", "--json", name="cases.arff").stdout)
    assert (result["rows"], result["accuracy"], result["by_rule"][0]["cases"]) == (2, 0.75, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,zone\n1,2\n", 'no column "offer"'),
        ("age,offer\n1,no\n", 'the rules test "zone"'),
        ("age,zone,offer\n1,2,\n", '"offer" has no values'),
        ("age,zone,offer\n", "no rows"),
    ],
)
def test_a_table_that_cannot_be_measured(measured, text, message):
    done = measured(text)
    assert (done.exit_code, message in done.stderr) == (1, True), done.stderr


def test_a_table_of_many_batches_keeps_each_answer_with_its_row(measured):
    rows = "".join(f"{'yes' if n % 97 >= 18 else 'no'},{n % 97},01,{'x' * 60}\n" for n in range(150_000))
    result = json.loads(measured("offer,age,zone,note\n" + rows, "--json").stdout)
    assert (result["rows"], result["accuracy"]) == (150_000, 1)


def test_classes_that_are_numbers_match_as_labels_do():
    rules = dss.learn([{"x": x, "y": int(x == "a")} for x in "aaabbb"])
    assert evaluate([{"x": "a", "y": 1.0}, {"x": "b", "y": 0.0}, {"x": "b", "y": None}], rules=rules).accuracy == 1


def test_a_number():
    rules = dss.parse('RULESET "r" INPUT x: NUMBER DECIDE y: NUMBER IF x < 5 THEN y = 1 END')
    result = evaluate([{"x": 1, "y": 4}, {"x": 2, "y": -3}, {"x": 9, "y": 0}], rules=rules).to_dict()
    assert (result["mae"], result["undecided"]) == (3.5, 1)
    assert result["rmse"] == result["by_rule"][0]["rmse"] == pytest.approx(12.5**0.5)
    with pytest.raises(dss.DssError, match='row 2: the rules decide a number, but "y" holds "lots"'):
        evaluate([{"x": 1, "y": "4"}, {"x": 2, "y": "lots"}], rules=rules)


@pytest.mark.parametrize(("answer", "outcome"), [(1e200, 1), (1, -1e200)])
def test_a_number_too_large_to_square_is_refused(answer, outcome):
    rules = dss.parse(f'RULESET "r" INPUT x: NUMBER DECIDE y: NUMBER IF x < 5 THEN y = {outcome} END')
    with pytest.raises(dss.DssError, match="too large to square"):
        evaluate([{"x": 1, "y": answer}], rules=rules)


@pytest.mark.parametrize(("target", "algorithm"), [("species", "c45"), ("sex", "c45rules"), ("body_mass_g", "cart")])
def test_measuring_on_the_training_rows_brings_a_note(examples, tmp_path, caplog, target, algorithm):
    header, *rows = (examples / "penguins.csv").read_text().splitlines(keepends=True)
    for name, half in (("even.csv", rows[::2]), ("odd.csv", rows[1::2])):
        (tmp_path / name).write_text(header + "".join(half))
    rules = dss.learn(tmp_path / "odd.csv", target=target, algorithm=algorithm)
    evaluate(tmp_path / "even.csv", rules=rules)
    assert "evidence matches" not in caplog.text
    evaluate(tmp_path / "odd.csv", rules=rules)
    assert "evidence matches" in caplog.text
