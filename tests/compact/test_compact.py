"""compact as its users meet it."""

import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import dss
from dss.evaluation.trials import Trial
from dss.rules.conditions import Member, atoms
from dss.rules.printer import format_ruleset
from dss_plugins.algorithms.compact import cases as coding
from dss_plugins.algorithms.compact.cases import Cases
from dss_plugins.algorithms.compact.scanning import MOST_LISTED
from dss_plugins.algorithms.compact.sizing import Sizer
from dss_plugins.algorithms.compact.thresholds import deciders, exact
from tests.trees.tables import fit, random_dataset

FAULTS = Path(__file__).parent.parent / "data" / "faults"


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    """Many small fits are quicker compiled. The last test covers plain Python."""
    monkeypatch.setattr(coding, "TINY", 0)


def learn(table, **options):
    return dss.learn(pa.table(table) if isinstance(table, dict) else table, algorithm="compact", **options)


def decisions(rules, table):
    return rules.score(pa.table(table))["decision"].to_pylist()


def loans(rows, seed=0, noise=0.0):
    random = np.random.default_rng(seed)
    age, income = random.integers(18, 80, rows), random.uniform(0, 6000, rows).round(2)
    housing = random.choice(["own", "rent", "parents", "hostel"], rows)
    good = ((income > 2500) & np.isin(housing, ["own", "rent"])) | (age > 60)
    offer = np.where(good != (random.random(rows) < noise), "approve", "decline")
    return {"age": age, "income": income, "housing": housing, "shoe": random.normal(40, 3, rows), "offer": offer}


@pytest.mark.parametrize("seed", range(20))
def test_the_printed_file_decides_as_the_list_was_fitted(seed):
    data = random_dataset(seed, rows=90)
    cases = Cases.of(data)
    listing = exact(Sizer(cases, 1, 0).best, cases)
    ruleset = dss.parse(format_ruleset(fit(data, "compact")[0])).ruleset
    served = Trial.of(ruleset, data, data).decisions
    assert np.array_equal(served.rules, deciders(listing, [column.values for column in data.inputs], len(data)))
    assert ruleset.rules[-1].otherwise


@pytest.mark.parametrize("noise", [0, 0.1])
def test_it_finds_planted_rules(noise):
    rules, test = learn(loans(3000, noise=noise)), loans(3000, seed=1)
    assert rules.ruleset.condition_count() <= 4
    assert np.mean(decisions(rules, test) == test["offer"]) > 0.995


def test_thresholds_are_exact_and_round():
    table = loans(1000)
    rules = learn(table)
    assert decisions(rules, table) == list(table["offer"])
    assert " 2500" in rules.text


def test_it_finds_two_inputs_that_matter_only_together():
    bits = np.random.default_rng(0).choice(["on", "off"], (6, 600))
    table = {f"switch{i}": column for i, column in enumerate(bits)} | {
        "lamp": np.where(bits[1] == bits[4], "lit", "dark")
    }
    rules = learn(table)
    assert decisions(rules, table) == list(table["lamp"])
    assert rules.ruleset.condition_count() == 4


def test_noise_alone_gives_next_to_no_rules():
    assert learn(loans(2000, noise=0.5)).ruleset.condition_count() <= 6


def test_dates():
    days = [date(2024, 1, 1) + timedelta(days) for days in range(200)]
    rules = learn({"sent": days, "late": ["yes" if day > date(2024, 5, 17) else "no" for day in days]})
    assert rules.ruleset.condition_count() == 1
    assert [rules.decide({"sent": day}).decision for day in ("2024-05-17", "2024-05-18")] == ["no", "yes"]


def test_a_gap_decides_only_where_the_table_had_gaps():
    income = [None if row % 4 == 0 else row for row in range(200)]
    table = {"income": income, "risk": ["high" if each is None or each < 50 else "low" for each in income]}
    gappy, whole = learn(table).decide({}), learn(pa.table(table).drop_null()).decide({})
    assert (gappy.decision, gappy.status) == ("high", "decided")
    assert whole.status == "estimated"


def test_many_classes():
    table = {"size": np.arange(1200) / 10, "grade": [f"g{row // 40}" for row in range(1200)]}
    assert np.mean(np.array(decisions(learn(table), table)) == table["grade"]) > 0.97


def test_no_rule_lists_a_crowd_of_labels():
    shops = np.random.default_rng(0).integers(0, 120, 4000)
    table = {"shop": [f"s{shop}" for shop in shops], "open": np.where(shops % 2, "yes", "no")}
    rules = learn(table)
    sets = [atom for rule in rules.ruleset.rules for atom in atoms(rule.condition) if isinstance(atom, Member)]
    assert max(len(atom.values) for atom in sets) <= MOST_LISTED
    assert decisions(rules, table) == list(table["open"])


def test_a_cost_buys_fewer_misses():
    random = np.random.default_rng(0)
    risk = random.random(2000)
    table = {"risk": risk, "churn": np.where(random.random(2000) < risk, "yes", "no")}
    plain, costly = learn(table), learn(table, cost={"yes": 5})
    assert [rules.decide({"risk": 0.33}).decision for rules in (plain, costly)] == ["no", "yes"]


def test_a_class_too_scarce_to_fill_a_range():
    amount, hour = np.random.default_rng(0).random((2, 80_000))
    table = {"amount": amount, "hour": hour, "kind": np.where(abs(amount - 0.6) < 0.0002, "fraud", "fair")}
    rules = learn(table, cost={"fraud": 100})
    assert rules.ruleset.condition_count() <= 2
    assert decisions(rules, table) == list(table["kind"])


def test_weights_count_as_cases():
    data = random_dataset(1, rows=30, missing=0)
    light, heavy = (fit(replace(data, weights=np.full(len(data), each)), "compact")[0] for each in (0.001, 1000.0))
    assert len(light.rules) == 1 < len(heavy.rules)


@pytest.mark.parametrize(
    ("table", "outcome"),
    [
        (FAULTS / "18c-conflict.csv", "p"),
        (FAULTS / "09-weights.arff", "no"),
        ({"x": [1.5], "y": ["a"]}, "a"),
        ({"x": [1, 1, 1], "y": ["a", "b", "b"]}, "b"),
        ({"x": pa.array([None] * 3, pa.float64()), "y": ["a", "b", "b"]}, "b"),
        ({"x": [1, 2, 3], "y": ["a", "a", "a"]}, "a"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"max_rules": 3, "sizes": True}])
def test_a_table_with_nothing_to_learn_gives_else_alone(table, outcome, options):
    assert [(rule.otherwise, rule.outcome) for rule in learn(table, **options).ruleset.rules] == [(True, outcome)]


def test_max_rules_gives_the_list_that_its_table_shows(run_dss, examples):
    command = "learn", examples / "penguins.csv", "--target", "species", "--algorithm", "compact", "-o", "p.rules"
    result = run_dss(*command, "--max-rules", 2)
    ruleset = dss.load("p.rules").ruleset
    chosen = next(line.split() for line in result.stderr.splitlines() if "chosen" in line)
    assert chosen[:2] == ["2", str(ruleset.condition_count())]
    assert len(ruleset.rules) == 2
    assert run_dss(*command, "--max-rules", 0).exit_code != 0


def test_sizes_adds_an_honest_error_and_changes_no_rule(caplog):
    table = loans(800, noise=0.2)
    assert learn(table, sizes=True).ruleset.rules == learn(table).ruleset.rules
    rows = [line.split() for line in caplog.messages[-1].splitlines()[2:]]
    held_out = {int(row[0]): float(row[3].rstrip("%")) for row in rows}
    assert held_out[1] > 35
    assert 17 < held_out[3] < 26


def test_a_tiny_table_needs_no_numba_and_gives_the_same_rules_with_it(examples):
    penguins = examples / "penguins.csv"
    script = (
        "import dss, sys; print(dss.learn(sys.argv[1], algorithm='compact', target='species').text, end='');"
        "assert 'numba' not in sys.modules"
    )
    plain = subprocess.run([sys.executable, "-c", script, penguins], capture_output=True, text=True, check=True)
    assert learn(penguins, target="species").text == plain.stdout
