"""Statuses, paths and sentences, on rules that a person could have written."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

import dss
from dss.engine import possible, verdict
from dss.engine.engine import Engine
from dss.engine.testing import failed_tests
from dss.errors import RuleFileError
from dss.rules.conditions import Compare, all_of
from dss.rules.model import Input, Rule, RuleSet, Target
from dss.rules.values import Kind
from tests.engine.generators import learned, random_case, random_ruleset

HEADER = """RULESET "r"
INPUT n: INTEGER
INPUT day: DATE
INPUT home: {"own", "rent", "50%s", ...}
INPUT flag: {"yes", "no"} DEFAULT "no"
DECIDE y: {"a", "b"}
"""


def rules(body):
    return dss.parse(f"{HEADER}{body}\nEND")


@pytest.fixture(scope="module")
def loans(examples):
    return dss.load(examples / "loans.rules")


@pytest.fixture
def weather():
    sunny = Compare("outlook", "=", "sunny")
    inputs = (Input("outlook", Kind.LABELS, ("sunny", "rainy"), open=True), Input("humidity", Kind.NUMBER))
    leaves = (
        learned(all_of([sunny, Compare("humidity", "<=", 75.0)]), "yes", {"yes": 412.0, "no": 9.5}, name="r1"),
        learned(all_of([sunny, Compare("humidity", ">", 75.0)]), "no", {"no": 3.0}, name="r2"),
        learned(Compare("outlook", "=", "rainy"), "yes", {}, name="r3"),
    )
    return Engine(RuleSet("w", inputs, Target("play", Kind.LABELS, ("yes", "no")), leaves), name="w", version="v1")


def test_a_learned_rule_gives_its_path_and_evidence(weather):
    decision = weather.decide({"outlook": "sunny", "humidity": 75})
    assert decision.to_dict() == {
        "decision": "yes",
        "status": "decided",
        "rule": "r1",
        "ruleset": "w",
        "version": "v1",
        "path": [
            {"input": "outlook", "value": "sunny", "condition": 'outlook = "sunny"'},
            {"input": "humidity", "value": 75, "condition": "humidity <= 75"},
        ],
        "explanation": "yes, because outlook is sunny and humidity (75) is at most 75; 98% of 422 such cases were yes",
        "confidence": 413 / 423.5,
        "probabilities": {"yes": 412 / 421.5, "no": 9.5 / 421.5},
        "evidence": {"yes": 412, "no": 9.5},
        "possible": [],
        "needs": [],
        "warnings": [],
    }
    assert {key: getattr(decision, key) for key in decision.to_dict()} == decision.to_dict()


def test_an_empty_leaf_has_no_confidence(weather):
    decision = weather.decide({"outlook": "rainy"})
    assert (decision.confidence, decision.probabilities, decision.evidence) == (None, None, {})
    assert decision.explanation == "yes, because outlook is rainy; no past case was like this one"


def test_an_estimate_gives_what_is_known_and_what_to_find_out(weather):
    decision = weather.decide({"outlook": "sunny"})
    assert (decision.rule, decision.possible, decision.needs) == (None, ["r1", "r2"], ["humidity"])
    assert [step["input"] for step in decision.path] == ["outlook"]
    assert decision.explanation == (
        "yes is the best estimate, given that outlook is sunny but humidity is not known; "
        "going by 424 past cases, the chance of yes is 97%; find out humidity to settle it"
    )


def test_a_new_label_is_at_best_estimated(weather):
    decision = weather.decide({"outlook": "suny", "humidity": 10})
    assert (decision.status, decision.decision, decision.needs) == ("estimated", "yes", ["outlook"])


@pytest.mark.parametrize("case", [{"outlook": "sunny", "humidity": 1}, {"outlook": "suny"}, {"humidity": "x"}])
def test_changing_an_answer_harms_no_later_one(weather, case):
    before = repr(weather.decide(case).to_dict())
    for value in weather.decide(case).to_dict().values():
        for item in value if isinstance(value, list) else ():
            if isinstance(item, dict):
                item.clear()
        if isinstance(value, list | dict):
            value.clear()
    assert repr(weather.decide(case).to_dict()) == before


def test_a_missing_age_never_slips_past_the_rule_for_minors(loans):
    decision = loans.decide({"monthly income": 9000, "housing": "own", "flagged": "no"})
    assert (decision.status, decision.decision, decision.needs) == ("undetermined", None, ["age"])
    assert decision.explanation == (
        "no decision yet, because age is not known; the answer could be decline (minors: Applicants must be adults), "
        "approve (steady) or refer (ELSE); find out age to settle it"
    )


@pytest.mark.parametrize("test", ['home != "own"', 'home NOT IN ("own", "rent", "50%s")', "home IS NOT MISSING"])
@pytest.mark.parametrize("outcomes", ["ab", "ba"])
def test_a_misspelt_label_never_buys_a_decision(test, outcomes):
    decision = rules(f'IF {test} THEN y = "{outcomes[0]}" ELSE y = "{outcomes[1]}"').decide({"home": "onw"})
    assert (decision.status, decision.needs) == ("undetermined", ["home"])
    assert "check the spelling of home" in decision.explanation


def test_a_default_stands_in_after_is_missing_is_settled():
    decision = rules('IF flag IS MISSING AND flag = "no" THEN y = "a"').decide({"flag": " "})
    assert decision.path == [
        {"input": "flag", "value": None, "condition": "flag IS MISSING"},
        {"input": "flag", "value": "no", "condition": 'flag = "no"', "default": True},
    ]
    assert decision.explanation.endswith("; flag was not given, so its default (no) stood in")


@pytest.mark.parametrize(
    ("body", "case", "sentence"),
    [
        ('IF n < 5 THEN y = "a" BECAUSE "Under 5% only"', {"n": 1}, "a, because n (1) is under 5 (Under 5% only)"),
        ('IF n < 5 THEN y = "a"', {"n": 9}, "no decision, because no rule covers this case"),
        ('IF n < 5 THEN y = "a" ELSE y = "b"', {"n": 9}, "b, because no earlier rule holds"),
        ('IF NOT (n < 5 OR n = 7) THEN y = "a"', {"n": 9}, "a, because n (9) is at least 5 and n (9) is not 7"),
        ('IF n > 1 OR home = "own" OR n > 50 THEN y = "a"', {"n": 9}, "a, because n (9) is above 1"),
        ('IF NOT 1 <= n < 5 THEN y = "a"', {"n": 9}, "a, because n (9) is under 1 or at least 5"),
        ('IF home = "50%s" THEN y = "a"', {"home": "50%s"}, "a, because home is 50%s"),
        ('IF day > 2024-01-01 THEN y = "a"', {"day": "2024-01-02"}, "a, because day (2024-01-02) is after 2024-01-01"),
        ('IF n <= 4 OR n >= 5 THEN y = "a"', {}, "a, because rule #1 holds, whatever n may be"),
        (
            'IF day <= 2024-02-29 THEN y = "a" IF day >= 2024-03-01 THEN y = "a"',
            {},
            "a, because every rule that could apply (#1 and #2) says so, whatever day may be",
        ),
        (
            'IF n < 5 THEN y = "a"',
            {},
            "no decision yet, because n is not known; the answer could be a (#1), or no rule may apply; "
            "find out n to settle it",
        ),
        ('ELSE y = "a"', {"n": "5%"}, 'no decision, because n must be a whole number, not "5%"'),
    ],
)
def test_sentences(body, case, sentence):
    assert rules(body).decide(case).explanation == sentence


def test_needs_leaves_out_an_input_that_only_chooses_between_rules_of_one_outcome():
    decision = rules('IF n < 5 THEN y = "a" IF home = "own" THEN y = "b" ELSE y = "b"').decide({})
    assert decision.needs == ["n"]


def pigeonholes(holes):
    """More pigeons than holes: some two always share, but it takes an exponential search to see it."""
    pigeons = range(holes + 1)
    inputs = tuple(Input(f"p{i}", Kind.INTEGER, low=1.0, high=float(holes)) for i in pigeons)
    shared = [
        Rule(all_of([Compare(f"p{i}", "=", hole + 1.0), Compare(f"p{j}", "=", hole + 1.0)]), "shared")
        for i in pigeons
        for j in range(i)
        for hole in range(holes)
    ]
    return Engine(RuleSet("p", inputs, Target("y", Kind.LABELS, ("shared",)), tuple(shared)))


def test_what_cannot_be_proved_in_time_counts_as_possible():
    assert pigeonholes(3).decide({}).status == "decided"
    decision = pigeonholes(9).decide({})
    assert (decision.status, decision.warnings) == ("undetermined", [verdict.NOT_PROVED])


@pytest.mark.parametrize("evidence", [False, True])
def test_a_rule_for_each_of_many_labels_takes_few_steps(evidence, monkeypatch):
    monkeypatch.setattr(possible, "STEPS", 0)
    monkeypatch.setattr(possible, "STEPS_A_BOX", 2)
    labels = tuple(f"l{i}" for i in range(5000))
    tests = [Compare("code", "=", label) for label in labels]
    body = tuple(learned(test, "a", {"a": 1.0}) if evidence else Rule(test, "a") for test in tests)
    engine = Engine(RuleSet("c", (Input("code", Kind.LABELS, labels),), Target("y", Kind.LABELS, ("a",)), body))
    decision = engine.decide({})
    assert (decision.status, len(decision.possible), decision.warnings) == ("decided", 5000, [])
    assert engine.decide({"code": "l4999"}).rule == "#5000"


def test_a_rule_with_too_many_alternatives_is_refused_with_its_line():
    condition = " AND ".join(f"(a{i} > 0 OR b{i} > 0)" for i in range(40))
    with pytest.raises(RuleFileError, match="too many alternatives") as refusal:
        Engine(dss.parse(f'IF a0 > 5 THEN y = "a"\nIF {condition} THEN y = "a"').ruleset)
    assert refusal.value.problems[0].line == 2


def test_threads_share_an_engine_whose_memo_stays_bounded(monkeypatch):
    monkeypatch.setattr(verdict, "MEMO_SIZE", 100)
    random = Random(3)
    ruleset = max((random_ruleset(random) for _ in range(10)), key=lambda each: len(each.rules))
    cases = [random_case(random, ruleset) for _ in range(1000)]
    engine = Engine(ruleset)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(engine.decide, cases)) == list(map(Engine(ruleset).decide, cases))
    assert len(engine.judge._memo) < 12


def test_a_files_failed_tests_come_with_their_lines(loans):
    assert failed_tests(loans.engine) == []
    engine = rules(
        'IF n < 5 THEN y = "a"\n'
        'TEST "fine": GIVEN n = 9 EXPECT no_rule\n'
        'TEST "wrong outcome": GIVEN n = 1 EXPECT y = "b"\n'
        'TEST "wrong status": GIVEN day = 2024-01-01 EXPECT decided'
    ).engine
    assert [(problem.line, problem.message) for problem in failed_tests(engine)] == [
        (9, 'the test "wrong outcome" expects "b" but gets "a" (decided) from rule #1'),
        (10, 'the test "wrong status" expects decided but gets undetermined'),
    ]


@pytest.mark.parametrize(
    ("job", "unwanted"),
    [("rules.engine.prepare(); rules.decide({})", "numpy pyarrow numba"), ("rules.score([row] * 500)", "numba")],
)
def test_small_jobs_load_no_heavy_library(examples, job, unwanted):
    script = (
        f"import sys, dss; rules = dss.load({str(examples / 'loans.rules')!r}); "
        f"row = {{'age': 30, 'monthly income': None, 'housing': 'own'}}; {job}; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not set(unwanted.split()) & set(loaded)
