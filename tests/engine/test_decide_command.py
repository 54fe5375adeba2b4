import json

import pytest

import dss


@pytest.fixture
def decide(run_dss, examples):
    return lambda *arguments: run_dss("decide", examples / "loans.rules", *arguments)


def test_the_report_gives_the_outcome_the_reason_and_the_path(decide):
    result = decide("age=17")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "offer = decline",
        "  status      decided",
        "  rule        minors",
        "  why         decline, because age (17) is under 18 (Applicants must be adults)",
        "  path        age < 18  (given 17)",
    ]


def test_json_is_the_decision_and_no_decision_is_no_failure(decide, examples):
    result = decide("monthly income=9000", "age=", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == dss.load(examples / "loans.rules").decide({"monthly income": 9000}).to_dict()


def test_an_invalid_case_exits_with_1(decide):
    result = decide("agee=17", "flagged=\x1b[2J")
    assert result.exit_code == 1
    assert 'did you mean "age"?' in result.stdout
    assert "\x1b" not in result.stdout
    assert decide("age=17", "colour=red", "--ignore-extra").exit_code == 0


@pytest.mark.parametrize("arguments", [("monthly", "income=9000"), ("age=17", "age=40")])
def test_wrong_usage_exits_with_2(decide, arguments):
    assert decide(*arguments).exit_code == 2


def test_a_name_may_be_in_backticks_and_either_side_may_hold_an_equals_sign(run_dss, tmp_path):
    (tmp_path / "odd.rules").write_text('IF `a=b` = "<=50K" THEN y = "hit"')
    for pair in ("a=b=<=50K", "`a=b`=<=50K"):
        assert run_dss("decide", "odd.rules", pair).stdout.startswith("y = hit")


def test_a_missing_file_is_named(run_dss):
    result = run_dss("decide", "absent.rules")
    assert (result.exit_code, "absent.rules" in result.stderr) == (1, True)
