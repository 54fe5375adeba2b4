from dataclasses import replace
from random import Random

import numpy as np
import pytest

import dss
from dss.data.dataset import Column
from dss.engine import table
from dss.engine.engine import Engine
from dss.engine.table import index as table_index
from dss.engine.table import score_columns
from dss.rules.values import Kind
from tests.engine.generators import as_columns, random_case, random_ruleset
from tests.engine.test_estimate import random_tree, rules_of


@pytest.mark.usefixtures("_compiled_or_not")
def test_unreadable_cells_absent_columns_and_new_labels(examples):
    columns = {
        "age": Column("age", Kind.INTEGER, np.array([17, np.nan, 130, 40]), unreadable={1: "old"}),
        "housing": Column("housing", Kind.LABELS, np.array([0, 1, -1, 1], np.int32), (" OWN", "rnet")),
    }
    scored = score_columns(dss.load(examples / "loans.rules").engine, columns, 4).to_pydict()
    assert scored["status"] == ["decided", "invalid", "invalid", "undetermined"]
    assert scored["decision"] == ["decline", None, None, None]
    assert scored["warnings"] == [
        "",
        'age must be a whole number, not "old"',
        "age must be at least 0 and at most 120, not 130",
        'housing has the new label "rnet", which counts as unknown (the nearest declared label is "rent")',
    ]


@pytest.mark.usefixtures("_compiled_or_not")
@pytest.mark.parametrize("rows", [0, 2])
def test_rules_that_test_nothing(rows):
    engine = dss.parse('RULESET "r" DECIDE y: NUMBER ELSE y = 2.5 END').engine
    assert score_columns(engine, {}, rows)["decision"].to_pylist() == [2.5] * rows


def test_batches_of_many_rules_agree_with_one_case_and_judge_each_group_once(monkeypatch):
    monkeypatch.setattr(table, "ROWS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(table, "SMALL_BATCH", 0)
    monkeypatch.setattr(table_index, "_CHUNK", 300)
    random = Random(5)
    trees = (random_tree(random, 13, dict.fromkeys("wxyz", (0, 60)), ["a", "b"]) for _ in range(20))
    ruleset, values = next(each for each in map(rules_of, trees) if len(each[0].rules) > 2100)
    cases = [{name: random.choice(seen) for name, seen in values.items() if random.random() < 0.9} for _ in range(1000)]
    engine = Engine(ruleset)
    expected = [(one.decision, one.status, one.rule, one.confidence, "") for one in map(engine.decide, cases)]

    settled = []
    settle = engine.judge.settle
    monkeypatch.setattr(engine.judge, "settle", lambda *case: settled.append(case) or settle(*case))
    for _ in range(2):
        scored = score_columns(engine, as_columns(ruleset, cases * 3), 3000)
        assert [tuple(row.values()) for row in scored.to_pylist()] == expected * 3
    assert 100 < len(settled) < sum(len(case) < len(values) for case in cases)

    # Complete rows have a kernel of their own. Without its first rules, the file leaves some of them to none.
    engine = Engine(replace(ruleset, rules=ruleset.rules[40:]))
    complete = [{name: random.choice(seen) for name, seen in values.items()} for _ in range(3000)]
    fired = score_columns(engine, as_columns(ruleset, complete), 3000)["rule"].to_pylist()
    assert fired == [engine.decide(case).rule for case in complete]
    assert None in fired


@pytest.mark.usefixtures("_compiled_or_not")
def test_a_class_has_the_probability_that_it_has_for_one_case():
    for seed in range(60):
        random = Random(seed)
        engine = Engine(random_ruleset(random))
        cases = [random_case(random, engine.ruleset) for _ in range(10)]
        if engine.ruleset.target.labels:
            scored = score_columns(engine, as_columns(engine.ruleset, cases), 10, probability="C")
            chances = [engine.decide(case).probabilities for case in cases]
            assert scored["probability"].to_pylist() == [each and each.get("C", 0) for each in chances], seed


def test_a_short_float_counts_by_its_digits_alone_and_in_a_table():
    rules, tenth = dss.parse("IF x <= 0.1 THEN y = low ELSE y = high"), np.float32(0.1)
    assert rules.decide({"x": tenth}).decision == "low"
    assert rules.score({"x": np.array([tenth])})["decision"].to_pylist() == ["low"]
