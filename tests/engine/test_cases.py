"""What is accepted as a value or a name, and what is said of the rest."""

import json
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

import dss

RULES = dss.parse("""
RULESET "every type"
INPUT x: NUMBER
INPUT age: INTEGER 0..120
INPUT day: DATE
INPUT at: DATETIME
INPUT id: TEXT
INPUT flag: {"yes", "no"}
INPUT grade: {"1", "2.0", "Aa", "aa", "Nắng"}
INPUT home: {"own", "rent", ...}
DECIDE y: {"known", "other"}
IF x IS NOT MISSING OR age IS NOT MISSING OR day IS NOT MISSING OR at IS NOT MISSING OR id IS NOT MISSING
  OR flag IS NOT MISSING OR grade IS NOT MISSING THEN y = "known"
ELSE y = "other"
END
""")


@pytest.mark.parametrize(
    ("name", "sent", "read"),
    [
        ("x", " 15 ", 15),
        ("x", "-.5e1", -5),
        ("x", np.float32(0.5), 0.5),
        ("x", np.array(2.5), 2.5),
        ("x", Decimal("0.1"), 0.1),
        ("x", Fraction(1, 4), 0.25),
        ("x", 10**300, 1e300),
        ("age", 120.0, 120),
        ("age", np.uint8(0), 0),
        ("day", "2024-02-29", "2024-02-29"),
        ("day", date(2024, 2, 29), "2024-02-29"),
        ("day", pd.Timestamp("2024-02-29"), "2024-02-29"),
        ("day", np.datetime64("2024-02-29", "ns"), "2024-02-29"),
        ("at", "2024-02-29 10:00", "2024-02-29T10:00:00Z"),
        ("at", "2024-02-29T00:30:00+02:00", "2024-02-28T22:30:00Z"),
        ("at", datetime(2024, 2, 29, 1, tzinfo=timezone(timedelta(hours=1))), "2024-02-29T00:00:00Z"),
        ("at", date(2024, 2, 29), "2024-02-29T00:00:00Z"),
        ("id", 12345678901234567891, "12345678901234567891"),
        ("id", 7.0, "7"),
        ("id", " 100%s ", "100%s"),
        ("flag", True, "yes"),
        ("flag", np.False_, "no"),
        ("flag", " YES", "yes"),
        ("grade", 1, "1"),
        ("grade", 1.0, "1"),
        ("grade", 2, "2.0"),
        ("grade", np.str_("aa"), "aa"),
        ("grade", "NA\u0306\u0301NG", "Nắng"),
    ],
)
def test_values_are_read_as_their_inputs_type(name, sent, read):
    (step,) = json.loads(json.dumps(RULES.decide({name: sent}).to_dict()))["path"]
    assert (step["input"], step["value"]) == (name, read)


@pytest.mark.parametrize("sent", [None, "", " \t\u00a0", pd.NA, pd.NaT, np.datetime64("NaT", "s")])
def test_a_null_or_a_blank_is_missing(sent):
    assert RULES.decide({declared.name: sent for declared in RULES.ruleset.inputs}).decision == "other"


@pytest.mark.parametrize(
    ("name", "code", "values"),
    [
        (
            "x",
            "wrong-type",
            ["abc", "1_000", "nan", "inf", "1,5", "٣", "0x10", "1\n2", True, np.True_, [1], {}, 1j, b"1"],
        ),
        ("x", "wrong-type", [date(2024, 1, 1), np.array([1.0]), np.timedelta64(1, "ns"), object(), "\ud800"]),
        ("x", "not-finite", [float("nan"), -float("inf"), "1e999", 10**5000, Decimal("sNaN"), np.float64("nan")]),
        ("age", "wrong-type", [17.5, "17.5", True]),
        ("age", "out-of-range", [-1, 121, "121", 10**30]),
        (
            "day",
            "wrong-type",
            ["2023-02-29", "01/02/2024", 20240229, "2024-01-01+02:00", datetime(2024, 1, 1, 9, tzinfo=UTC)],
        ),
        ("at", "wrong-type", ["noon", 1.7e9, "0001-01-01T00:00:00+05:00"]),
        ("id", "wrong-type", [["a"], {"a": 1}]),
        ("flag", "unknown-label", ["maybe", 1]),
        ("grade", "unknown-label", ["AA", True, "\ud800"]),
        ("home", "wrong-type", [["own"]]),
        ("home", "not-finite", [float("nan"), 10**5000]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_value_is_invalid(name, code, values):
    for sent in values:
        decision = RULES.decide({name: sent})
        assert (decision.status, decision.decision) == ("invalid", None)
        assert [(error["input"], error["code"]) for error in decision.errors] == [(name, code)]
        json.dumps(decision.to_dict(), ensure_ascii=False).encode()


def test_all_errors_come_at_once():
    decision = RULES.decide({"agee": 1, "x": "abc", 7: 1, "flag": "yes", " FLAG": "no", "age": 200})
    assert [error["message"] for error in decision.errors] == [
        '"agee" is not an input (did you mean "age"?)',
        'x must be a number such as 1250.5, not "abc"',
        "an input's name must be text, not 7",
        'flag is given twice, as "flag" and " FLAG"',
        "age must be at least 0 and at most 120, not 200",
    ]


def test_two_spellings_of_one_input_are_invalid_even_when_extra_keys_are_ignored():
    assert RULES.decide({"AGE": 1, "Age": 1}, ignore_extra=True).errors[0]["code"] == "duplicate-input"


def test_the_target_is_ignored_and_other_extra_keys_on_request():
    assert RULES.decide(MappingProxyType({" Age ": 3, "Y": "anything"})).decision == "known"
    assert RULES.decide({"age": 3, "colour": "red", None: 1}, ignore_extra=True).decision == "known"


def test_names_that_differ_only_in_case_stay_apart():
    inputs = "INPUT ab: NUMBER INPUT AB: NUMBER INPUT Y: NUMBER"
    engine = dss.parse(f'RULESET "r" {inputs} DECIDE y: {{"a"}} ELSE y = "a" END').engine
    assert [engine.match_input(name) for name in (" ab", "AB", "Ab", "Y", "y")] == ["ab", "AB", None, "Y", None]


@pytest.mark.parametrize("case", [None, [("age", 1)], "age=1"])
def test_a_case_that_is_no_mapping_is_invalid(case):
    assert RULES.decide(case).status == "invalid"


def test_a_new_label_warns_even_where_no_rule_tests_it():
    decision = RULES.decide({"age": 3, "home": "rnet"})
    assert decision.status == "decided"
    assert decision.warnings == [
        'home has the new label "rnet", which counts as unknown (the nearest declared label is "rent")'
    ]


def test_the_nearest_of_very_many_labels_is_found_from_either_end():
    labels = ", ".join(f'"{i:04} Street"' for i in range(2000))
    rules = dss.parse(f'RULESET "r" INPUT s: {{{labels}, "Riverside", ...}} DECIDE y: {{"a"}} ELSE y = "a" END')
    for slip in ("Riversde", "Xiverside"):
        assert '"Riverside"' in rules.decide({"s": slip}).warnings[0]
