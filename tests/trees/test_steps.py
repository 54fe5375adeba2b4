import json
from pathlib import Path

import pytest

from dss.trees.formats import tree_json
from dss.trees.working import steps_text
from tests.trees.tables import fit, random_dataset

HUMIDITY = [85, 90, 78, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 80]


@pytest.fixture
def numeric_weather(examples, run_dss):
    header, *rows = (line.split(";") for line in (examples / "play-tennis.txt").read_text().splitlines())
    rows = [[*row[:2], str(humidity), *row[3:]] for row, humidity in zip(rows, HUMIDITY, strict=True)]
    Path("weather.csv").write_text("\n".join(map(",".join, [header, *rows])))
    return "weather.csv"


def test_the_terminal_shows_formula_filter_penalty_lowering_and_pruning(run_dss, numeric_weather):
    shown = run_dss("learn", numeric_weather, "-o", "w.rules", "--steps").stdout
    for line in [
        "entropy = - 5/14 log2(5/14) - 9/14 log2(9/14) = 0.940",
        "gain under the average",
        "gain does not cover the penalty",
        "Outlook has the best gain ratio, 0.156",
        "the midpoint 77.5 is lowered to 75",
        "A leaf: all its cases have one outcome.",
        "Pessimistic pruning: as a leaf 6.761, as a subtree 5.392",
    ]:
        assert line in shown


def test_textbook_mode_matches_a_calculation_by_hand(run_dss, numeric_weather):
    result = json.loads(run_dss("learn", numeric_weather, "--set", "textbook=true", "--steps", "--json").stdout)
    humidity = result["steps"][0]["candidates"][2]
    # At 82.5 the sides are 7:2 and 2:3, so the gain is 0.940 - 9/14 * 0.764 - 5/14 * 0.971.
    assert (humidity["threshold"], humidity["penalty"], humidity["cuts"]) == (82.5, 0, 8)
    assert (humidity["gain"], humidity["ratio"]) == pytest.approx((0.102, 0.109), abs=5e-4)
    assert [threshold for threshold, _ in humidity["tried"]] == [67.5, 72.5, 76.5, 79, 82.5, 87.5, 92.5, 95.5]
    assert "Humidity <= 77.5" in result["text"]


def test_textbook_mode_does_not_split_ever_smaller_fractions_of_cases():
    for seed in range(5):
        data = random_dataset(seed, rows=80, missing=0.4)
        lightest = data.weights[data.weights > 0].min()
        for node in fit(data, textbook=True, prune="none")[1].tests_upward():
            assert sorted(child.weight for child in node.children)[-2] > lightest - 1e-6


def test_the_winners_branches_give_its_gain(run_dss, examples):
    shown = run_dss("learn", examples / "play-tennis.txt", "-a", "sliq", "--steps").stderr
    # 0.459 - 10/14 * 0.5 = 0.102
    assert 'Outlook IN ("Sunny", "Rain"): 10/14 of the cases, gini 0.500' in shown
    assert "Outlook has the best gain, 0.102" in shown


def test_a_tiny_target_keeps_its_figures_and_its_tests(run_dss):
    Path("t.csv").write_text("a,b,y\n" + "p,u,1.5e-9\np,v,1.7e-9\nq,u,3.5e-9\nq,v,3.7e-9\n" * 6)
    result = run_dss("learn", "t.csv", "-a", "cart", "--prune", "reduced-error", "--steps")
    assert "learned 4 rules" in result.stderr
    assert "ties" not in result.stderr
    assert "a has the best gain, 1e-18." in run_dss("learn", "t.csv", "-a", "cart", "--steps").stderr


def test_markdown_keeps_labels_as_text_and_names_a_tie(run_dss):
    Path("t.csv").write_text("a|b,twin,y\n" + "<b>x</b>,p,yes\n*z*,q,no\n" * 3)
    assert run_dss("learn", "t.csv", "--steps-to", "steps.md", "-o", "t.rules").exit_code == 0
    written = Path("steps.md").read_text()
    assert "| a\\|b | 1.000 | 1.000 | 1.000 |" in written
    assert "it ties with twin" in written
    assert "<b>" not in written


@pytest.mark.parametrize("algorithm", ["cls", "c45", "c50", "sliq", "cart"])
def test_keeping_steps_is_bounded_and_changes_no_tree(algorithm):
    for seed in range(10):
        data = random_dataset(seed, rows=200)
        tree = fit(data, algorithm, steps=7, folds=2)[1]
        assert tree_json(tree) == tree_json(fit(data, algorithm, folds=2)[1])
        assert 1 <= steps_text(tree.steps).count("Step ") <= 7
        assert all(len(candidate.tried) <= 24 for step in tree.steps for candidate in step.candidates)
