"""`dss learn`, `dss.learn`, `dss plugins` and `dss demo`."""

import json
import logging
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import dss
from dss.cli import progress


@pytest.fixture
def weather(examples, run_dss):
    return Path(shutil.copy(examples / "play-tennis.txt", "weather.txt"))


def test_the_summary_and_both_tree_files(run_dss, weather):
    result = run_dss("learn", weather, "-o", "w.rules", "--tree", "t.txt", "--tree", "t.json", "--json")
    summary = json.loads(result.stdout)
    assert (summary["rows"], summary["rules"], summary["conditions"]) == (14, 5, 9)
    assert set(summary["seconds"]) == {"load", "fit", "write"}
    assert summary["version"] == dss.load("w.rules").version
    assert Path("t.txt").read_text().splitlines()[:2] == ['Outlook = "Sunny"', '|   Humidity = "High": No (3 cases)']
    assert json.loads(Path("t.json").read_text())["values"] == [["Sunny"], ["Overcast"], ["Rain"]]


def test_the_same_data_gives_the_same_bytes_by_any_route(run_dss, weather):
    Path("other name.csv").write_bytes(weather.read_bytes().replace(b";", b",").replace(b"\n", b"\r\n"))
    rules = dss.learn(weather)
    assert run_dss("learn", "other name.csv").stdout == rules.text
    assert dss.parse(rules.text).ruleset == rules.ruleset
    assert run_dss("fmt", "-", stdin=rules.text).stdout == rules.text


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('THEN PlayTennis = "No"', 'THEN PlayTennis = "Yes"', 1),
        lambda text: text.replace("RULE r2", "# Keep this one.\nRULE r2"),
        lambda text: text[: text.index("RULE r5")] + "END\n",
        lambda text: text.replace("END", 'TEST "t": GIVEN Outlook = "Overcast" EXPECT PlayTennis = "Yes"\nEND'),
        lambda text: text[:-40],
        lambda text: "IF a > 1 THEN b = c",
    ],
    ids=["outcome", "comment", "deleted rule", "test", "broken", "by hand"],
)
def test_edits_are_replaced_only_by_force(run_dss, weather, edit):
    learned = dss.learn(weather)
    Path("w.rules").write_text(edit(learned.text))
    refused = run_dss("learn", weather, "-o", "w.rules")
    assert refused.exit_code == 1
    assert "--force" in refused.stderr
    with pytest.raises(dss.DssError, match="force=True"):
        learned.save("w.rules")
    assert Path("w.rules").read_text() == edit(learned.text)
    assert run_dss("learn", weather, "-o", "w.rules", "--force").exit_code == 0
    assert Path("w.rules").read_text() == learned.text


def test_a_file_that_was_only_saved_again_is_replaced(run_dss, weather):
    Path("w.rules").write_bytes(dss.learn(weather).text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert run_dss("learn", weather, "-o", "w.rules", "--algorithm", "cls").exit_code == 0
    assert "Learned by cls" in Path("w.rules").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--algorithm", "c4.5"], 2, "Did you mean c45?"),
        (["--set", "confidance=0.1"], 2, "Did you mean confidence?"),
        (["--set", "confidence=0.9"], 2, "less than or equal to 0.5"),
        (["--set", "min_cases=nan"], 2, "min_cases cannot be"),
        (["--set", "min_cases"], 2, "KEY=VALUE"),
        (["--prune", "hard"], 2, "pessimistic"),
        (["--cost", "Yes=0"], 2, "cannot be Yes=0"),
        (["--cost", "Yess=2"], 2, 'Did you mean "Yes"?'),
        (["--bins", "1"], 2, "bins cannot be 1"),
        (["--tree", "t.png"], 2, ".json"),
        (["--tree", "weather.txt"], 2, "named twice"),
        (["-o", "weather.txt", "--force"], 2, "named twice"),
        (["-o", "nowhere/w.rules"], 1, "cannot write"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run_dss, weather, arguments, status, message):
    before = weather.read_bytes()
    result = run_dss("learn", weather, *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert list(Path().iterdir()) == [weather]
    assert weather.read_bytes() == before


def test_filling_and_binning_work_with_c45(examples, caplog):
    rules = dss.learn(examples / "penguins.csv", target="species", fill="commonest", bins=3)
    assert all(weight.is_integer() for rule in rules.ruleset.rules for weight in rule.evidence.values())
    assert 'c45 (bins=3, fill="commonest")' in rules.text
    assert "filled 19 missing values" in caplog.text
    assert "into at most 3 ranges" in caplog.text


def test_a_continuous_target_is_never_taken_for_classes(run_dss, examples):
    result = run_dss("learn", examples / "penguins.csv", "--target", "bill_length_mm")
    assert result.exit_code == 1
    assert "--algorithm cart" in result.stderr


def test_small_tables_never_load_the_compiler(examples, tmp_path):
    script = "import sys; from dss.cli.main import main; main(['demo', '--no-serve'], standalone_mode=False)"
    command = [sys.executable, "-c", f"{script}; assert 'numba' not in sys.modules"]
    shown = subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True, text=True)
    assert shown.returncode == 0, shown.stderr
    assert "Yes, because" in shown.stdout
    assert len(list(tmp_path.glob("*/*.rules"))) == 4


def test_compiling_is_announced_once_an_install_and_again_if_a_callee_changes(tmp_path):
    def run(factor):
        (tmp_path / "inner.py").write_text(f"from dss.jit import kernel\n@kernel\ndef scaled(x): return {factor} * x\n")
        command = [sys.executable, "-B", "-c", "import outer; print(outer.compiled(outer.entry)(1))"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    outer = "from dss.jit import *\nfrom inner import scaled\n@kernel\ndef entry(x): return scaled(x)\n"
    (tmp_path / "outer.py").write_text(outer)
    assert [run(2), run(2), run(3)] == [(2, True), (2, False), (3, True)]


def test_long_work_shows_its_step(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", 0.01)
    shown = ""
    with progress.reporting():
        logging.getLogger("dss").info("growing the tree, 40%")
        for _ in range(1000):
            if shown := capsys.readouterr().err:
                break
            time.sleep(0.02)
    assert shown == "growing the tree, 40%...\n"


def test_plugins_lists_each_with_its_package_and_options(run_dss):
    listed = json.loads(run_dss("plugins", "--json").stdout)
    c45 = next(algorithm for algorithm in listed["algorithms"] if algorithm["name"] == "c45")
    assert c45["package"] == "dss-rules"
    assert {option["name"]: option["default"] for option in c45["options"]}["confidence"] == 0.25
    assert {"arff", "csv"} <= {loader["name"] for loader in listed["loaders"]}
    assert "confidence=0.25" in run_dss("plugins").stdout


@pytest.mark.parametrize(
    ("weight", "status", "message"), [(0, 1, "add up to 0"), (1e300, 1, "up to 1e+15"), (0.05, 0, "0.8 cases in 16")]
)
def test_weights_that_cannot_be_learned_from_are_named(run_dss, weight, status, message):
    rows = "".join(f"{n},{'ab'[n > 7]},{{{weight}}}\n" for n in range(16))
    Path("t.arff").write_text(f"@relation t\n@attribute x numeric\n@attribute y {{a,b}}\n@data\n{rows}")
    result = run_dss("learn", "t.arff")
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


def test_with_costs_the_summary_gives_the_cost(run_dss):
    Path("t.csv").write_text("plan,leaves\n" + "basic,yes\n" * 20 + "basic,no\n" * 60 + "gold,no\n" * 79 + "gold,yes\n")
    shown = run_dss("learn", "t.csv", "--cost", "yes=5", "-o", "t.rules").stdout
    assert "cost 65, against 105 for always deciding no" in shown
