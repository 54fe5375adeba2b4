import json
import subprocess
import sys
from itertools import combinations

import pytest

import dss
from dss.analysis import cover
from dss.analysis.check import check, check_text
from dss.analysis.diff import diff

HEADER = """INPUT age: INTEGER 0..120
INPUT income: NUMBER
INPUT day: DATE
INPUT home: {"own", "rent", ...}
INPUT town: TEXT
DECIDE y: {"p", "q"}
"""


def findings(rules, code, **more):
    return [each for each in check_text(HEADER + rules, **more).findings if each.code == code]


@pytest.mark.parametrize(
    ("rules", "gaps"),
    [
        ("IF age <= 17 THEN y = p IF age >= 18 THEN y = q", []),
        ("IF day <= 2024-02-29 THEN y = p IF day >= 2024-03-01 THEN y = q", []),
        ("IF income <= 17 THEN y = p IF income >= 18 THEN y = q", [("17 < income < 18", {"income": 17.5})]),
        ("IF income < 5 THEN y = p IF income > 5 THEN y = q", [("income = 5", {"income": 5})]),
        ("IF income <= 2500 THEN y = p", [("income > 2500", {"income": 4000})]),
        ("IF day < 2024-03-10 THEN y = p", [("day >= 2024-03-10", {"day": "2024-04-01"})]),
        ("IF 18 <= age < 65 THEN y = p", [("(age < 18 OR age >= 65)", {"age": 10})]),
        ('IF town = "Huế" THEN y = p', [('town != "Huế"', {"town": "other"})]),
        ("IF town IS NOT MISSING THEN y = p", [("town IS MISSING", {"town": None})]),
        ("IF home = own THEN y = p IF home = rent THEN y = q", []),
    ],
)
def test_gaps_in_words(rules, gaps):
    assert [(each.when, each.example) for each in findings(rules, "gap")] == gaps


def test_a_rule_that_two_others_shadow_together():
    (found,) = findings("IF age < 40 THEN y = p\nIF age >= 30 THEN y = p\nIF income > 0 THEN y = q", "shadowed")
    assert (found.line, found.severity, found.rules) == (9, "warning", ("#3", "#1", "#2"))


def test_idle_conditions_are_named_once_and_a_guard_against_new_labels_is_not_idle():
    rules = "IF age > 30 AND age > 20 AND income > 1 AND income > 1 AND home IN (own, rent) THEN y = p"
    assert [each.message.partition("without ")[2] for each in findings(rules, "idle-condition")] == [
        "age > 20",
        "income > 1",
    ]


def test_a_rule_for_undeclared_labels_is_told_from_a_contradiction():
    assert findings("IF home NOT IN (own, rent) THEN y = p", "only-new-labels")
    assert findings("IF age > 17 AND age < 18 THEN y = p", "never-holds")


def test_tests_run_and_cover_rules():
    rules = 'IF age < 18 THEN y = p\nELSE y = q\nTEST "wrong": GIVEN age = 3 EXPECT y = q'
    assert [(each.line, each.severity) for each in findings(rules, "test-failed")] == [(9, "error")]
    assert [each.rules for each in findings(rules, "untested")] == [("ELSE",)]


def test_data_ranks_gaps_and_shows_what_it_lacks():
    rules = 'IF age < 50 AND income > 0 THEN y = p\nIF age >= 50 AND income > 9 THEN y = p\nIF town = "x" THEN y = q'
    data = b"age,income,town\n10,-1,a\n60,5,a\n61,5,b\n62,,a\n500,5,a\n70,5,x\n70,20,a\n"
    assert [each.rows for each in findings(rules, "gap", data=data)] == [2, 1]
    assert not findings(rules, "not-in-data", data=data)
    for lacking in (b"age,income\n1,2\n", b"age,income,town\n1,2,\n"):
        assert [each.line for each in findings(rules, "not-in-data", data=lacking)] == [9]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "c50", "cart"])
def test_learned_rules_and_the_example_pass_strictly(examples, algorithm):
    assert check(dss.learn(examples / "play-tennis.txt", algorithm=algorithm).engine).ok(strict=True)
    assert check(dss.load(examples / "loans.rules").engine).ok(strict=True)


def test_exit_statuses_and_json(run_dss, tmp_path):
    (tmp_path / "gap.rules").write_text("IF a > 1 THEN y = p")
    assert run_dss("check", "gap.rules").exit_code == 0
    strict = run_dss("check", "gap.rules", "--strict", "--json")
    assert (strict.exit_code, json.loads(strict.stdout)["ok"]) == (1, False)
    for content in (b"IF a > THEN y = p", HEADER.encode() + b"IF agee > 1 THEN y = p", b"IF a = \xff THEN y = p"):
        (tmp_path / "bad.rules").write_bytes(content)
        result = run_dss("check", "bad.rules", "--json")
        (finding,) = json.loads(result.stdout)["findings"]
        assert (result.exit_code, finding["severity"], finding["line"]) == (1, "error", content.count(b"\n") + 1)


def pigeons(holes):
    """Of more pigeons than holes, two share one. No short proof by cases shows it."""
    inputs = [f"INPUT p{i}: INTEGER 1..{holes}" for i in range(holes + 1)]
    pairs = combinations(range(holes + 1), 2)
    rules = [f"IF p{i} = {hole} AND p{j} = {hole} THEN y = a" for i, j in pairs for hole in range(1, holes + 1)]
    return "\n".join([*inputs, "DECIDE y: {a, b}", *rules])


def test_past_the_budget_the_answer_is_not_proved(run_dss, tmp_path, monkeypatch):
    monkeypatch.setattr(cover, "STEPS", 5_000)
    monkeypatch.setattr(cover, "STEPS_A_BOX", 0)
    assert check_text(pigeons(2)).proved
    report = check_text(pigeons(7))
    assert not report.proved
    assert not report.ok(strict=True)
    assert {each.code for each in report.findings} == {"not-proved", "untested"}
    assert report.text().splitlines()[-1].startswith("Not proved")

    assert diff(*(dss.parse(f"{pigeons(2)}\nELSE y = {outcome}").engine for outcome in "ab")).equivalent
    for outcome in "ab":
        (tmp_path / outcome).write_text(f"{pigeons(7)}\nELSE y = {outcome}")
    result = run_dss("diff", "a", "b")
    assert (result.exit_code, result.stdout[:10]) == (1, "Not proved")


def test_large_tables_and_rising_thresholds_are_proved_within_the_steps_for_their_size(monkeypatch):
    monkeypatch.setattr(cover, "STEPS", 0)
    cells = [f"IF {i} <= a < {i + 1} AND {j} <= b < {j + 1} THEN y = v{i}" for i in range(50) for j in range(50)]
    header = "INPUT a: INTEGER 0..49\nINPUT b: INTEGER 0..49\nIF a < 20 AND b > 30 THEN y = first\n"
    report = check_text(header + "\n".join(cells[:-1]))
    assert report.proved
    assert [each.when for each in report.findings if each.code == "gap"] == ["a = 49 AND b = 49"]
    assert sum(each.code == "shadowed" for each in report.findings) == 20 * 19
    assert len(report.text().splitlines()) < 100

    old, new = (dss.parse("\n".join(f"IF x {sign} {i} THEN y = v{i % 2}" for i in range(500))) for sign in ("<", "<="))
    assert check(old.engine).proved
    assert diff(old.engine, new.engine).proved


def test_without_data_no_table_library_is_imported(examples):
    script = """
import sys
from dss.cli.main import main
for arguments in (["check", sys.argv[1]], ["diff", sys.argv[1], sys.argv[1]], ["tree", sys.argv[1]]):
    main(arguments, standalone_mode=False)
assert not {"numpy", "pyarrow", "numba", "sqlalchemy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, examples / "loans.rules"], check=True, capture_output=True)
